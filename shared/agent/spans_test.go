package agent

import (
	"context"
	"testing"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/llm"
)

type fixed llm.Reply

func (f fixed) Generate(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
	return llm.Reply(f), nil
}

func TestWithNoSinkTracingAllocatesNothing(t *testing.T) {
	a := &Agent{Providers: map[string]llm.Provider{"p": fixed{Parts: []chat.Part{chat.Text("Hello.")}}}}
	ctx, w, call, step := t.Context(), &worker{Agent: a}, &task{}, &chat.Step{}
	allocations := testing.AllocsPerRun(10, func() {
		w.trace = a.newTrace(chat.Run{}, chat.User{})
		w.trace.audited(nil)
		w.trace.within(ctx, call)
		_, _ = a.callModel(ctx, w.trace, config.Model{Provider: "p"}, llm.Request{}, nil)
		w.recordCall(ctx, call, chat.ToolCall{})
		w.recordAnswered(ctx, step)
		w.trace.ended(nil, chat.Run{Status: chat.Complete}, nil)
		a.Telemetry.Flush(ctx)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
