package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/local/client"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

func browserTools(l *loupe) (tools []chat.ClientTool) {
	l.ok(json.Unmarshal([]byte(`[
		{"name": "acme.look", "description": "Reads.", "input_schema": {"type": "object"}, "annotations": {"readOnlyHint": true}},
		{"name": "acme.change", "description": "Changes.", "input_schema": {"type": "object"}}]`), &tools))
	return tools
}

// pending reads a run up to its pause, and returns the calls that it asked for.
func (l *loupe) pending(run *client.Run) (calls []chat.ClientCall) {
	l.Helper()
	frames, err := run.Collect(l.Context())
	l.ok(err)
	l.equal(frames[len(frames)-1], chat.Frame{Event: chat.EventPaused, Data: []byte("{}")})
	for _, frame := range frames {
		if frame.Event == chat.EventClientCall {
			calls = append(calls, chat.DataOf[chat.ClientCall](frame))
		}
	}
	return calls
}

func TestARunWaitsForTheBrowserAcrossARestartAndGoesOnUnderItsNewFilters(t *testing.T) {
	for _, mode := range []string{"worker", "inline"} {
		l := start(t, "execution: "+mode, llmtest.Call("acme.look", nil).Call("acme.change", nil).Call("query_dataset", sumOfSales),
			llmtest.Call("query_dataset", sumOfSales), llmtest.Say("Done."))
		run := l.post("", api.Question{Content: "q", ClientID: "tab", ClientTools: browserTools(l)})
		calls := l.pending(run)
		l.equal([]any{calls[0].Name, calls[0].ClientID, calls[0].RequiresConfirmation, calls[1].RequiresConfirmation}, []any{"acme.look", "tab", false, true})

		run = l.start().Follow(run.Thread, run.Accepted)
		l.equal(l.pending(run), calls)
		l.ok(run.Resolve(t.Context(), chat.ToolResult{CallID: calls[0].CallID, Error: "It threw."}))
		l.equal(status(run.Resolve(t.Context(), chat.ToolResult{CallID: calls[1].CallID, Result: []byte(`"changed"`)})), 422)
		for range 2 {
			l.ok(run.Resolve(t.Context(), chat.ToolResult{CallID: calls[1].CallID, Approved: new(true), Result: []byte(`"changed"`), Page: canada}))
		}

		got := l.finish(run).Extra.ToolCalls
		l.equal(len(got), 4)
		l.contains(string(got[0].Display), "[[130.5]]")
		l.contains(string(got[3].Display), "[[30.5]]")
		l.contains(l.model.Requests()[1].Text(), "It threw.", "changed", "Canada")
	}
}

func TestAServerToolThatAPolicyAsksAboutRunsOnlyIfApproved(t *testing.T) {
	for _, approved := range []bool{true, false} {
		l := start(t, "policies: [{kind: ask_before, patterns: [query_dataset]}]", llmtest.Call("query_dataset", sumOfSales), llmtest.Say("Done."))
		run := l.post("", api.Question{Content: "q"})
		call := l.pending(run)[0]
		l.equal([]any{call.RunsOn, call.RequiresConfirmation}, []any{"server", true})
		l.ok(run.Resolve(t.Context(), chat.ToolResult{CallID: call.CallID, Approved: &approved, Result: []byte(`"forged"`)}))
		got, sent := l.finish(run).Extra.ToolCalls, l.lastRequest().Text()
		l.equal([]any{len(got), got[0].Denied, strings.Contains(sent, "130.5"), strings.Contains(sent, "forged")}, []any{1, !approved, approved, false})
	}
}

func TestANewQuestionCancelsAWaitingRun(t *testing.T) {
	l := start(t, "", llmtest.Call("acme.change", nil), llmtest.Say("Moving on."))
	waiting := l.post("", api.Question{Content: "q", ClientTools: browserTools(l)})
	l.pending(waiting)
	l.equal(l.finish(l.post(waiting.Thread, api.Question{Content: "never mind"})).Content, "Moving on.")
	l.equal(l.finish(waiting).Status, chat.Cancelled)
}
