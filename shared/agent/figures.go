package agent

import (
	"context"

	"github.com/superset-loupe/loupe/shared/chat"
)

// complete ends a run that has its answer.
func (w *worker) complete(_ context.Context, step *chat.Step) error {
	return w.lease.Finish(new(w.progress(step)), chat.Ending{Status: chat.Complete})
}
