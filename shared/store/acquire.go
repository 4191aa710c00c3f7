package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

// LeaseTime is how long a silent worker keeps others from its run.
const LeaseTime = 10 * time.Second

// ErrBusy says that another worker holds the run's lease. Try again later.
var ErrBusy = errors.New("another worker holds the run")

// Acquire takes the lease for a step, and loads the run's input and token, and its exchange with up to
// earlier ones before it. When the step has been done already, or is not this leg's to do, the lease is
// nil and the run shows why. The caller must Close the lease.
func (s *Store) Acquire(ctx context.Context, ref chat.RunRef, earlier int) (lease *Lease, _ chat.Run, _ error) {
	var run runRecord
	err := retry(ctx, func() (err error) {
		run, err = s.run(ctx, ref.Thread, ref.Run)
		switch {
		case err != nil || run.RunRef != ref || run.Status == chat.Waiting || run.Status.Finished():
			return err
		case s.leased(run):
			return ErrBusy
		}
		lease, err = s.take(ctx, run, earlier)
		return err
	})
	return lease, run.Run, err
}

func (s *Store) leased(run runRecord) bool { return now().Before(run.LeaseUntil) && !s.orphaned(run) }

// orphaned reports whether the run was last written by a process that is known to be gone.
func (s *Store) orphaned(run runRecord) bool {
	return s.options.SoleProcess && run.Process != s.process
}

func (s *Store) take(ctx context.Context, run runRecord, earlier int) (*Lease, error) {
	lease := &Lease{store: s, run: run, usage: run.Usage, writing: make(turnstile, 1), pace: make(chan struct{}, 1), stopped: make(chan struct{})}
	lease.run.Status, lease.run.LeaseUntil = chat.Streaming, now().Add(LeaseTime)

	// The reads run beside the commit: if it lands, nothing has changed since the run was read.
	var err error
	readErr := s.together(
		func() error { err = s.commitRun(ctx, &lease.run, nil); return nil },
		func() (err error) { _, err = s.get(ctx, inputKey(run.Run), &lease.Input); return err },
		func() (err error) { lease.Token, err = s.token(ctx, run.Run); return err },
		func() (err error) { lease.History, err = s.history(ctx, run.Run, earlier); return err },
		func() (err error) { lease.transcript, err = s.transcript(ctx, run.Run); return err })
	if err != nil {
		return nil, err
	}
	lease.start(ctx)
	if readErr != nil {
		lease.Close()
		return nil, fmt.Errorf("load run %s: %w", run.id(), readErr)
	}
	if takeover := !run.LeaseUntil.IsZero(); takeover || lease.HasAttempt() {
		lease.Reset()
	}
	return lease, nil
}

func (s *Store) token(ctx context.Context, run chat.Run) (string, error) {
	var sealed []byte
	if _, err := s.get(ctx, tokenKey(run), &sealed); err != nil {
		return "", err
	}
	return s.options.Sealer.Unseal(ctx, run.Run, sealed)
}

// history returns a run's exchange, last, after the earlier ones that have not expired.
func (s *Store) history(ctx context.Context, run chat.Run, earlier int) ([]chat.Exchange, error) {
	type entry struct {
		chat.Exchange
		chat.Step
	}
	entries, err := list[entry](ctx, s, exchanges(run.Thread, historyPrefix, max(0, run.Exchange-earlier), run.Exchange))
	var history []chat.Exchange
	for _, entry := range entries {
		if !entry.AskedOn.IsZero() {
			history = append(history, entry.Exchange)
		} else if len(history) > 0 {
			last := &history[len(history)-1]
			last.Steps = append(last.Steps, entry.Step)
		}
	}
	if err == nil && len(history) == 0 {
		return nil, errNoRun
	}
	for len(history) > 1 && s.expired(history[0].AskedOn) {
		history = history[1:]
	}
	return history, err
}
