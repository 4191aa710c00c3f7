package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

// checkEvery bounds how long a step works on after its run is ended from another process.
const checkEvery = 400 * time.Millisecond

// outbox holds a lease's frames until they are written, merging neighbouring pieces of text.
type outbox struct {
	frames []chat.Frame
	event  chat.Event // of text
	text   []byte
	urgent bool         // write at once
	spoke  []chat.Event // the kinds of text that this step has begun
}

func (o *outbox) seal() {
	if len(o.text) > 0 {
		o.frames = append(o.frames, chat.NewFrame(o.event, chat.Delta{Delta: string(o.text)}))
		o.text = o.text[:0]
	}
}

func (o *outbox) take() []chat.Frame {
	o.seal()
	frames := o.frames
	o.frames, o.urgent = nil, false
	return frames
}

func (o *outbox) empty() bool { return len(o.frames) == 0 && len(o.text) == 0 }

// Stream adds text to the answer (EventDelta) or the reasoning (EventThoughts). A step's first piece is
// written at once, and later ones are merged. It does not wait for the table.
func (l *Lease) Stream(event chat.Event, text string) {
	text = strings.ToValidUTF8(text, "\uFFFD") // so that lengths survive JSON
	l.mu.Lock()
	defer l.mu.Unlock()
	box := &l.outbox
	first := !slices.Contains(box.spoke, event)
	if first {
		box.spoke, box.urgent = append(box.spoke, event), true
	}
	if first || box.empty() {
		signal(l.pace)
	}
	if event != box.event {
		box.seal()
	}
	box.event, box.text = event, append(box.text, text...)
	l.transcript.Append(event, text)
}

// Emit adds frames to the log. It does not wait for the table.
func (l *Lease) Emit(frames ...chat.Frame) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.add(frames)
	l.outbox.urgent = true
	signal(l.pace)
}

func (l *Lease) add(frames []chat.Frame) {
	l.outbox.seal()
	l.outbox.frames = append(l.outbox.frames, frames...)
	for _, frame := range frames {
		l.transcript.Apply(frame)
	}
}

// HasAttempt reports whether text has been streamed that belongs to no stored reply.
func (l *Lease) HasAttempt() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.transcript.Content) > l.run.KeptContent || len(l.transcript.Thoughts) > l.run.KeptThoughts
}

// Reset takes back the text that belongs to no stored reply.
func (l *Lease) Reset() {
	l.mu.Lock()
	kept := chat.Reset{
		Content:  string(l.transcript.Content[:min(l.run.KeptContent, len(l.transcript.Content))]),
		Thoughts: string(l.transcript.Thoughts[:min(l.run.KeptThoughts, len(l.transcript.Thoughts))]),
	}
	l.mu.Unlock()
	l.Emit(chat.NewFrame(chat.EventReset, kept))
}

// start runs the keeper, which writes the outbox, renews the lease and notices its loss.
func (l *Lease) start(ctx context.Context) {
	l.ctx, l.end = context.WithCancelCause(ctx)
	l.heardAt, l.wroteAt = time.Now(), time.Now()
	ended, unwatch := l.store.Watch(endOf(l.run.id()))
	go func() {
		defer close(l.stopped)
		defer unwatch()
		timer := time.NewTimer(checkEvery)
		defer timer.Stop()
		for l.ctx.Err() == nil {
			wait, chore := l.nextChore()
			if wait <= 0 {
				chore()
				continue
			}
			timer.Reset(wait)
			select {
			case <-ended:
				l.confirm()
			case <-l.pace:
			case <-timer.C:
			case <-l.ctx.Done():
			}
		}
	}()
}

func (l *Lease) nextChore() (time.Duration, func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	writeAt := l.wroteAt.Add(LeaseTime / 3)
	if l.outbox.urgent {
		writeAt = l.wroteAt
	} else if !l.outbox.empty() {
		writeAt = l.wroteAt.Add(l.store.options.MergeFor)
	}
	if checkAt := l.heardAt.Add(checkEvery); checkAt.Before(writeAt) {
		return time.Until(checkAt), l.confirm
	}
	return time.Until(writeAt), func() { _ = l.write(nil, nil, nil) } // a failure ends the lease's context
}

func (l *Lease) confirm() {
	l.writing.Lock()
	defer l.writing.Unlock()
	ctx, cancel := context.WithTimeout(l.ctx, LeaseTime/3)
	defer cancel()
	if l.over == nil && l.lost(ctx) {
		l.quit(ErrLeaseLost)
	}
	l.mu.Lock()
	l.heardAt = time.Now()
	l.mu.Unlock()
}
