package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
)

const (
	keepAliveEvery = 15 * time.Second
	slowestReader  = 30 * time.Second
	// The log is also read on a timer that backs off from the last frame, so a lost wake-up costs only time.
	firstPoll, lastPoll = 50 * time.Millisecond, time.Second
)

func (s *Server) stream(c *call) error {
	after, err := strconv.ParseUint(cmp.Or(c.Header.Get("Last-Event-ID"), "0"), 10, 26)
	if err != nil {
		return chat.Errorf(chat.Malformed, "Last-Event-ID must be the id of a frame of this run.")
	}
	run, err := s.Store.Run(c.Context(), c.user.ID, c.thread(), c.URL.Query().Get("run_id"))
	if err != nil {
		return err
	}
	if int(after) > run.LastSeq {
		return chat.Errorf(chat.Malformed, "Last-Event-ID is %d, but this run has only %d frames.", after, run.LastSeq)
	}
	return s.follow(c, run, int(after), s.MaxStream, appendFrame)
}

func appendFrame(out []byte, frame chat.Frame) []byte {
	if frame.Seq > 0 {
		out = append(strconv.AppendInt(append(out, "id: "...), int64(frame.Seq), 10), '\n')
	}
	out = append(append(append(out, "event: "...), frame.Event...), "\ndata: "...)
	return append(append(out, frame.Data...), "\n\n"...)
}

// viewer sends a run's log to one client, as server-sent events.
type viewer struct {
	*Server
	call    *call
	run     chat.Run
	after   int
	encode  func([]byte, chat.Frame) []byte
	started bool
}

// follow sends the frames after a number until the run is done or paused, or the limit (if not 0) has passed.
func (s *Server) follow(c *call, run chat.Run, after int, limit time.Duration, encode func([]byte, chat.Frame) []byte) error {
	ctx, stop := context.WithCancel(c.Context())
	defer stop()
	v := &viewer{Server: s, call: c, run: run, after: after, encode: encode}
	local, unwatch := s.Store.Watch(run.Run)
	defer unwatch()

	over, _, err := v.catchUp(ctx, true)
	if over || err != nil {
		return v.failed(err)
	}
	if limit > 0 {
		defer time.AfterFunc(limit, stop).Stop()
	}
	closing := ctx.Done()
	if s.Config.Execution == config.Inline {
		driven := make(chan struct{})
		go func() { defer close(driven); s.Drive(ctx, run.RunRef) }()
		defer func() { stop(); <-driven }()
		closing = driven // which is only between steps
	}
	var remote <-chan struct{}
	if s.Wakeups != nil {
		remote = s.Wakeups(ctx, run.Run)
	}
	return v.failed(v.tail(ctx, local, remote, closing))
}

func (v *viewer) tail(ctx context.Context, local, remote, closing <-chan struct{}) error {
	poll, keepAlive := time.NewTimer(firstPoll), time.NewTicker(keepAliveEvery)
	defer keepAlive.Stop()
	reading := v.call.Context() // outlives ctx, so that the last frames are still sent
	for wait := firstPoll; ; poll.Reset(wait) {
		select {
		case <-local:
		case <-remote:
		case <-poll.C:
			wait = min(2*wait, lastPoll)
		case <-keepAlive.C:
			if _, err := v.Identify(reading, v.call.token); err != nil && chat.CodeOf(err) != chat.Unavailable {
				return nil // the client learns why when it reconnects
			}
			if err := v.write([]byte(": keep-alive\n\n")); err != nil {
				return err
			}
		case <-closing:
			if ctx.Err() != nil {
				_, _, err := v.catchUp(reading, true)
				return err
			}
			closing = ctx.Done() // the run has paused, ended or moved to another worker; the log tells which
		}
		over, sent, err := v.catchUp(reading, wait == lastPoll)
		if over || err != nil {
			return err
		}
		if sent {
			wait = firstPoll
		}
	}
}

// catchUp sends what is new in the log, and reports whether the stream is over. A pause or an end adds a
// frame that is not text, so the run itself is read only after one, or when in doubt.
func (v *viewer) catchUp(ctx context.Context, inDoubt bool) (over, sent bool, _ error) {
	frames, err := v.Store.Frames(ctx, v.run, v.after)
	if err != nil {
		return true, false, err
	}
	var out []byte
	var last chat.Event
	for _, frame := range frames {
		out, last, v.after, sent = v.encode(out, frame), frame.Event, frame.Seq, true
	}
	if sent || !v.started {
		if err := v.write(out); err != nil || last == chat.EventDone {
			return true, sent, err
		}
	}
	if last == chat.EventDelta || last == chat.EventThoughts || !sent && !inDoubt {
		return false, sent, nil
	}
	run, err := v.Store.Refresh(ctx, v.run)
	if chat.CodeOf(err) == chat.NotFound { // its thread was deleted, which cancelled it
		out = v.encode(nil, chat.NewFrame(chat.EventCancelled, struct{}{})) // with no ids: the log is gone
		return true, sent, v.write(v.encode(out, chat.NewFrame(chat.EventDone, chat.Done{})))
	}
	switch {
	case err != nil:
		return true, sent, err
	case run.LastSeq > v.after: // written between the two reads; a wake-up or the timer follows
		return false, sent, nil
	case run.Status == chat.Waiting:
		return true, sent, v.write(v.encode(nil, chat.NewFrame(chat.EventPaused, struct{}{})))
	}
	return run.Status.Finished(), sent, nil
}

var errViewerLeft = chat.Errorf(chat.Gone, "The viewer left.")

func (v *viewer) write(out []byte) error {
	w := v.call.w
	if !v.started {
		v.started = true
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("X-Accel-Buffering", "no")
		w.WriteHeader(http.StatusOK)
	}
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(slowestReader)) // not every writer has deadlines
	if _, err := w.Write(out); err != nil || control.Flush() != nil {
		return errViewerLeft
	}
	_ = control.SetWriteDeadline(time.Time{})
	return nil
}

// failed returns an error that can still be the reply. After the first byte the stream just closes, which
// tells the client to reconnect.
func (v *viewer) failed(err error) error {
	if !v.started {
		return err
	}
	if chat.CodeOf(err) == chat.Internal && v.call.Context().Err() == nil {
		slog.Error("stream failed", "run", v.run.Run, "error", err)
	}
	return nil
}
