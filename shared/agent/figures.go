package agent

import (
	"context"
	"slices"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/figures"
)

// complete ends a run that has its answer, with its figures traced.
func (w *worker) complete(ctx context.Context, step *chat.Step) error {
	transcript := w.lease.Transcript()
	answer, evidence := string(transcript.Content), figures.Evidence{Calls: transcript.ToolCalls, Page: transcript.Context}
	for _, exchange := range w.lease.History {
		evidence.Questions = append(evidence.Questions, exchange.Question)
	}
	traced := figures.Trace(answer, evidence)
	// Earlier answers' results cost a read, and each is one more chance of a coincidence.
	if w.lease.Run().Exchange > 0 && slices.ContainsFunc(traced, func(figure chat.Figure) bool { return !figure.Found }) {
		var err error
		if evidence.Calls, err = w.earlierCalls(ctx); err != nil {
			return err
		}
		for _, found := range figures.Trace(answer, evidence) {
			if i, ok := slices.BinarySearchFunc(traced, found.At, func(figure chat.Figure, at int) int { return figure.At - at }); ok && !traced[i].Found {
				traced[i] = found
			}
		}
	}
	return w.lease.Finish(new(w.progress(step)), chat.Ending{Status: chat.Complete, Figures: traced})
}
