package store

import (
	"context"
	"errors"
	"strconv"

	"github.com/superset-loupe/loupe/shared/chat"
)

// stalledAfter is how long a run may go unwritten before its start is taken as lost.
const stalledAfter = 3 * LeaseTime

// Sweep is the backstop for lost starts and dead workers. It fails the runs that are overdue, and moves
// the stalled ones to a new leg, which it passes to start.
func (s *Store) Sweep(ctx context.Context, start func(context.Context, chat.RunRef) error) error {
	return eachIndexed(ctx, s, activePrefix, afterAll, func(ref chat.RunRef) error {
		run, err := s.run(ctx, ref.Thread, ref.Run)
		switch {
		case chat.CodeOf(err) == chat.NotFound || run.Status.Finished(): // since the index was read
			return nil
		case err != nil:
			return err
		case overdue(run) != nil:
			return s.finishIf(ctx, ref.Thread, ref.Run, func(run runRecord) (*chat.Ending, error) { return overdue(run), nil })
		case run.Status == chat.Waiting || !s.orphaned(run) && now().Sub(run.ChangedOn) < stalledAfter:
			return nil
		}
		run.Leg++
		if !run.LeaseUntil.IsZero() {
			run.LeaseUntil = now() // over, but still showing that the next holder takes over
		}
		if err := s.commitRun(ctx, &run, nil); errors.Is(err, ErrCondition) { // it is alive after all
			return nil
		} else if err != nil {
			return err
		}
		return start(ctx, run.RunRef)
	})
}

// overdue returns the ending of a run that is past its deadline, allowing a live worker time to end it itself.
func overdue(run runRecord) *chat.Ending {
	switch {
	case run.Status == chat.Waiting && now().After(run.Deadline):
		return new(chat.Failing("The answer waited a day for the browser or for your approval, and was stopped. Ask again."))
	case now().After(run.Deadline.Add(LeaseTime)):
		return &chat.TimedOut
	}
	return nil
}

// eachIndexed visits the entries of a sharded index up to a sort key. One that fails does not stop the rest.
func eachIndexed[T any](ctx context.Context, s *Store, prefix, to string, visit func(T) error) error {
	var failures error
	for shard := range shards {
		span := Span{Partition: prefix + strconv.Itoa(shard), From: "0", To: to}
		failures = errors.Join(failures, each(ctx, s, span, visit))
	}
	return failures
}

// each visits a span's records a page at a time, and returns the first failure.
func each[T any](ctx context.Context, s *Store, span Span, visit func(T) error) error {
	var failure error
	for span.Limit = 500; ; {
		items, err := s.table.Range(ctx, span)
		if err != nil {
			return err
		}
		for _, item := range items {
			var record T
			if err = s.decode(ctx, item, &record); err == nil {
				err = visit(record)
			}
			if failure == nil {
				failure = err
			}
			span.From = item.Sort + " "
		}
		if len(items) < span.Limit || span.From > span.To {
			return failure
		}
	}
}
