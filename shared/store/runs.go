package store

import (
	"context"
	"errors"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

const (
	longestWait = 24 * time.Hour // counted from the question
	logLife     = 48 * time.Hour // beyond the longest possible run
)

// runRecord is a run with its lease.
type runRecord struct {
	chat.Run
	Process    string    `json:"process"` // the last to write it
	LeaseUntil time.Time `json:"lease_until,omitzero"`
	// How much of the answer and of the reasoning came from replies that are stored. The rest is an attempt.
	KeptContent  int `json:"kept_content,omitempty"`
	KeptThoughts int `json:"kept_thoughts,omitempty"`

	revision string
}

func (r runRecord) id() string { return r.RunRef.Run }

func logExpiry(run chat.Run) time.Time { return run.CreatedOn.Add(logLife) }

var errNoRun = chat.Errorf(chat.NotFound, "There is no such run in this thread. It may have been deleted or have expired.")

func (s *Store) run(ctx context.Context, thread, id string) (run runRecord, err error) {
	if !isID(thread) || !isID(id) {
		return run, errNoRun
	}
	run.revision, err = s.get(ctx, runKey(thread, id), &run)
	if errors.Is(err, ErrNoItem) {
		err = errNoRun
	}
	return run, err
}

// ownedRun returns a run of one of the owner's threads; an empty id is the thread's latest.
func (s *Store) ownedRun(ctx context.Context, owner, threadID, id string) (threadRecord, runRecord, error) {
	thread, err := s.thread(ctx, owner, threadID)
	if err != nil {
		return thread, runRecord{}, err
	}
	if id == "" {
		id = thread.LastRun
	}
	run, err := s.run(ctx, threadID, id)
	if err == nil && s.expired(run.CreatedOn) {
		err = errNoRun
	}
	return thread, run, err
}

// Run returns a run of one of the owner's threads; an empty id is the thread's latest.
func (s *Store) Run(ctx context.Context, owner, thread, id string) (chat.Run, error) {
	_, run, err := s.ownedRun(ctx, owner, thread, id)
	return run.Run, err
}

// Refresh reads a run again.
func (s *Store) Refresh(ctx context.Context, run chat.Run) (chat.Run, error) {
	record, err := s.run(ctx, run.Thread, run.Run)
	return record.Run, err
}

// runWrites returns the writes that replace a run, unless it has changed since it was read, and add
// frames to its log. The run is first, and is left as it will be once they are committed.
func (s *Store) runWrites(run *runRecord, frames []chat.Frame) []Write {
	for i := range frames {
		run.LastSeq++
		frames[i].Seq = run.LastSeq
	}
	run.Process, run.ChangedOn = s.process, now()
	writes := []Write{put(runKey(run.Thread, run.id()), run).when(run.revision)}
	run.revision = writes[0].Revision
	if len(frames) > 0 {
		writes = append(writes, put(framesKey(run.Run, run.LastSeq), frames).until(logExpiry(run.Run)))
	}
	return writes
}

// commitRun commits runWrites with more, and wakes this process's viewers. On failure run is unchanged.
func (s *Store) commitRun(ctx context.Context, run *runRecord, frames []chat.Frame, more ...Write) error {
	next := *run
	if err := s.commit(ctx, append(s.runWrites(&next, frames), more...)...); err != nil {
		return err
	}
	*run = next
	if len(frames) > 0 {
		s.watchers.wake(run.id())
	}
	return nil
}

// Frames returns the frames after seq of a run that Run returned, or Gone once its log has expired.
func (s *Store) Frames(ctx context.Context, run chat.Run, seq int) ([]chat.Frame, error) {
	if now().After(logExpiry(run)) {
		return nil, chat.Errorf(chat.Gone, "This run's frames have expired. Read its answer from the thread.")
	}
	return s.frames(ctx, run, seq)
}

func (s *Store) frames(ctx context.Context, run chat.Run, seq int) ([]chat.Frame, error) {
	span := exchanges(run.Thread, FramePrefix, run.Exchange, run.Exchange)
	span.From = framesKey(run, seq+1).Sort
	batches, err := list[[]chat.Frame](ctx, s, span)
	var frames []chat.Frame
	for _, batch := range batches {
		for _, frame := range batch {
			if frame.Seq == seq+len(frames)+1 { // a range can miss a commit that lands while it reads
				frames = append(frames, frame)
			}
		}
	}
	return frames, err
}

// replay applies a run's frames after *seen. It is ErrCondition if the log does not yet show all that the run counts.
func (s *Store) replay(ctx context.Context, run chat.Run, transcript *chat.Transcript, seen *int) error {
	if *seen >= run.LastSeq {
		return nil
	}
	frames, err := s.frames(ctx, run, *seen)
	for _, frame := range frames {
		transcript.Apply(frame)
		*seen = frame.Seq
	}
	if err == nil && *seen < run.LastSeq && now().Before(logExpiry(run)) {
		return ErrCondition
	}
	return err
}

func (s *Store) transcript(ctx context.Context, run chat.Run) (transcript chat.Transcript, err error) {
	seen := 1 // the session frame adds nothing
	err = retry(ctx, func() error { return s.replay(ctx, run, &transcript, &seen) })
	return transcript, err
}
