package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

// ErrLeaseLost says that the run was ended or taken over by someone else.
var ErrLeaseLost = errors.New("the run was ended or taken over")

var errLeaseOver = errors.New("the lease was given up")

const writeTimeout = 10 * time.Second

// Lease is the right to work on a run. It renews itself, and is safe for concurrent use.
type Lease struct {
	Input   chat.Input
	Token   string
	History []chat.Exchange // as it was when the lease was taken

	store   *Store
	ctx     context.Context
	end     context.CancelCauseFunc
	pace    chan struct{} // tells the keeper that there is something to write
	stopped chan struct{}

	writing turnstile // held across a commit; taken before mu
	over    error     // why nothing more may be written

	mu         sync.Mutex
	run        runRecord // as stored
	transcript chat.Transcript
	outbox     outbox
	usage      chat.Usage
	heardAt    time.Time // when the table last confirmed the lease
	wroteAt    time.Time
}

// turnstile is a lock that a fake clock can see a goroutine waiting for, as it cannot with a mutex.
type turnstile chan struct{}

func (t turnstile) Lock()   { t <- struct{}{} }
func (t turnstile) Unlock() { <-t }

// Context ends when the lease is lost, with ErrLeaseLost as its cause, or when Acquire's context ends.
func (l *Lease) Context() context.Context { return l.ctx }

// Run returns the run as last stored.
func (l *Lease) Run() chat.Run {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.run.Run
}

// Transcript returns what the frames so far add up to, written or not.
func (l *Lease) Transcript() chat.Transcript {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.transcript
}

// Progress is the state of the current step, and the frames that must be stored with it.
type Progress struct {
	Step   chat.Step
	Frames []chat.Frame
	Model  string // that wrote the reply, when it is new
}

// Count adds to the run's usage with the next write.
func (l *Lease) Count(usage chat.Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.usage = l.usage.Plus(usage)
}

// Save stores a step that is still under way.
func (l *Lease) Save(progress Progress) error { return l.write(&progress, nil, nil) }

// Advance stores a finished step and moves to the next. Unless keep is set it gives the lease up.
func (l *Lease) Advance(progress Progress, keep bool) error {
	return l.write(&progress, nil, func(run *runRecord) []Write {
		run.Step++
		if !keep {
			run.LeaseUntil = time.Time{}
		}
		return nil
	})
}

// Pause stores a step with calls that wait for the browser, stops the clock and removes the token.
func (l *Lease) Pause(progress Progress) error {
	return l.write(&progress, nil, func(run *runRecord) []Write {
		run.Status, run.LeaseUntil = chat.Waiting, time.Time{}
		run.TimeLeft, run.Deadline = run.Deadline.Sub(now()), run.CreatedOn.Add(longestWait)
		return []Write{remove(tokenKey(run.Run))}
	})
}

// Finish ends the run, storing its last step if progress is not nil.
func (l *Lease) Finish(progress *Progress, ending chat.Ending) error {
	return l.write(progress, &ending, nil)
}

// Close stops the keeper. A lease that is still held is given up, so that the next worker need not wait.
func (l *Lease) Close() {
	l.end(errLeaseOver)
	<-l.stopped
	_ = l.write(nil, nil, func(run *runRecord) []Write { // if this fails, the lease runs out
		run.LeaseUntil = time.Time{}
		return nil
	})
}

// write commits the outbox and any progress, renewing the lease. A write that fails may have landed, so
// it ends the lease: the next holder starts from what the table says.
func (l *Lease) write(progress *Progress, ending *chat.Ending, change func(*runRecord) []Write) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.over != nil {
		return l.over
	}
	run, transcript, frames, writes := l.draft(progress)
	if change != nil {
		writes = append(writes, change(&run)...)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.ctx), writeTimeout)
	defer cancel()

	var err error
	if ending == nil {
		err = l.store.commitRun(ctx, &run, frames, writes...)
	} else {
		err = retry(ctx, func() error {
			err := l.store.finish(ctx, run, transcript, slices.Clip(frames), *ending, writes...)
			if (errors.Is(err, ErrCondition) || errors.Is(err, ErrNoItem)) && l.lost(ctx) {
				return ErrLeaseLost
			}
			return err // a conflict on the user's budget is tried again
		})
		run.Status, run.LeaseUntil = ending.Status, time.Time{}
	}
	if errors.Is(err, ErrCondition) {
		err = ErrLeaseLost
	}
	if err != nil {
		l.quit(err)
		return err
	}
	l.mu.Lock()
	l.run, l.heardAt, l.wroteAt = run, time.Now(), time.Now()
	l.mu.Unlock()
	if run.LeaseUntil.IsZero() {
		l.quit(errLeaseOver)
	}
	return nil
}

// draft empties the outbox, and returns what the run and its log will be after the next write.
func (l *Lease) draft(progress *Progress) (runRecord, chat.Transcript, []chat.Frame, []Write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	run := l.run
	run.LeaseUntil, run.Usage = now().Add(LeaseTime), l.usage
	if progress == nil {
		return run, l.transcript, l.outbox.take(), nil
	}
	l.add(progress.Frames)
	l.outbox.spoke = nil
	if progress.Model != "" {
		run.Model = progress.Model
	}
	run.KeptContent, run.KeptThoughts = len(l.transcript.Content), len(l.transcript.Thoughts)
	return run, l.transcript, l.outbox.take(), []Write{put(stepKey(run.Run, run.Step), progress.Step)}
}

// lost asks the table whether someone else has written the run. The caller holds l.writing.
func (l *Lease) lost(ctx context.Context) bool {
	item, err := l.store.table.Get(ctx, runKey(l.run.Thread, l.run.id()))
	return errors.Is(err, ErrNoItem) || err == nil && item.Revision != l.run.revision
}

// quit ends the lease. The caller holds l.writing.
func (l *Lease) quit(cause error) {
	l.over = cause
	l.end(cause)
}
