package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
)

const (
	mostQueued    = 4096 // spans, for each sink
	mostInBatch   = 256
	exportTimeout = 5 * time.Second
	longestFlush  = time.Second
	cutMark       = "…[cut]"
)

// Recorder passes spans to sinks in the background. A nil Recorder records nothing.
type Recorder struct {
	queues     []*queue
	maxContent int
}

// NewRecorder returns nil when there is no sink. It keeps maxContent characters of each piece of content;
// 0 redacts it.
func NewRecorder(sinks []Sink, maxContent int) *Recorder {
	if len(sinks) == 0 {
		return nil
	}
	r := &Recorder{maxContent: maxContent}
	for i, sink := range sinks {
		r.queues = append(r.queues, &queue{sink: sink, name: fmt.Sprint("telemetry.sinks.", i)})
	}
	return r
}

// Record queues a span and returns at once. Content reaches a span only through the content function,
// which may be nil and is not called while content is redacted.
func (r *Recorder) Record(span Span, content func() map[string]string) {
	if r == nil {
		return
	}
	if span.Content = nil; r.maxContent > 0 && content != nil {
		span.Content = map[string]string{}
		for key, text := range content() {
			if text != "" {
				span.Content[key] = cut(text, r.maxContent)
			}
		}
	}
	for _, queue := range r.queues {
		queue.add(span)
	}
}

func cut(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			text = text[:at] + cutMark
			break
		}
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Flush waits for what is queued, before a function freezes. So that a broken sink does not slow each step
// of a run, it waits a second at most, and not at all for a sink that was late or failed the last time.
func (r *Recorder) Flush(ctx context.Context) { r.wait(ctx, longestFlush, false) }

// Close waits for every sink, for as long as one export may take, before a process exits.
func (r *Recorder) Close() { r.wait(context.Background(), exportTimeout, true) }

func (r *Recorder) wait(ctx context.Context, limit time.Duration, evenFailing bool) {
	if r == nil {
		return
	}
	limited, stop := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer stop()
	var waiting sync.WaitGroup
	for _, queue := range r.queues {
		waiting.Go(func() { queue.wait(limited, evenFailing) })
	}
	waiting.Wait()
}

// queue feeds one sink. It has a goroutine only while it has spans.
type queue struct {
	sink Sink
	name string

	mu       sync.Mutex
	spans    []Span
	drained  chan struct{} // nil while idle
	failing  bool
	lost     int
	warnedAt time.Time
}

func (q *queue) add(span Span) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.spans) == mostQueued {
		q.lost++
		return
	}
	if q.spans = append(q.spans, span); q.drained == nil {
		q.drained = make(chan struct{})
		go q.drain()
	}
}

func (q *queue) drain() {
	for batch := q.next(); batch != nil; batch = q.next() {
		began := time.Now()
		err := q.export(batch)
		if err != nil { // such as on a connection that died while the function was frozen
			err = q.export(batch)
		}
		q.report(len(batch), time.Since(began), err)
	}
}

// next returns nil, and leaves the queue idle, when it is empty.
func (q *queue) next() []Span {
	q.mu.Lock()
	defer q.mu.Unlock()
	size := min(len(q.spans), mostInBatch)
	if size == 0 {
		close(q.drained)
		q.spans, q.drained = nil, nil
		return nil
	}
	batch := q.spans[:size:size]
	q.spans = q.spans[size:]
	return batch
}

func (q *queue) export(batch []Span) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	ctx, stop := context.WithTimeout(context.Background(), exportTimeout)
	defer stop()
	return q.sink.Export(ctx, batch)
}

// report warns of lost spans at most once a minute.
func (q *queue) report(spans int, took time.Duration, err error) {
	q.mu.Lock()
	if q.failing = err != nil || took > longestFlush; err != nil {
		q.lost += spans
	}
	lost := 0
	if q.lost > 0 && time.Since(q.warnedAt) > time.Minute {
		lost, q.lost, q.warnedAt = q.lost, 0, time.Now()
	}
	q.mu.Unlock()
	if lost > 0 { // a sink's error can quote only what the sink was allowed to see
		slog.Warn("a telemetry sink lost spans", "sink", q.name, "spans", lost, "error", err)
	}
}

func (q *queue) wait(ctx context.Context, evenFailing bool) {
	q.mu.Lock()
	drained, failing := q.drained, q.failing
	q.mu.Unlock()
	if drained == nil || failing && !evenFailing {
		return
	}
	select {
	case <-drained:
	case <-ctx.Done():
		q.mu.Lock()
		defer q.mu.Unlock()
		q.failing = q.failing || q.drained != nil
	}
}
