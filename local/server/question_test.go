package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

func TestAQuestionIsAnsweredUnderThePagesFiltersOnEveryProviderAndMode(t *testing.T) {
	for _, format := range llmtest.Formats {
		for _, mode := range []string{"worker", "inline"} {
			t.Run(string(format)+" "+mode, func(t *testing.T) {
				model := llmtest.Start(t,
					llmtest.Think("Sum ", "it.").Say("One moment.").Call("query_dataset", sumOfSales).Usage(100, 10, 0),
					llmtest.Say("It is ", "30.5.").Usage(200, 5, 90), llmtest.Say("Yes."))
				l := (&loupe{TB: t, model: model, format: format, settings: "execution: " + mode}).start()
				got := l.finish(l.post("", api.Question{Content: "Total?", Page: canada}))

				l.equal(got.events(), "session thinking thoughts assistant_delta thinking checkpoint assistant_delta final done")
				l.equal([]any{got.Content, got.Extra.Thoughts, got.Extra.Model}, []any{"One moment.\n\nIt is 30.5.", "Sum it.", "usual"})
				l.equal(*got.Extra.Usage, chat.Usage{ModelCalls: 2, InputTokens: 300, OutputTokens: 15, CachedTokens: 90})
				l.contains(string(got.Extra.ToolCalls[0].Display), `"rows":[[30.5]]`, "Canada")
				l.contains(l.lastRequest().Text(), got.Extra.Context, "30.5")

				before := l.lastRequest().Turns
				l.finish(l.post(got.thread, api.Question{Content: "Sure?", Page: canada}))
				l.equal(l.lastRequest().Turns[:len(before)], before) // so that providers can cache it
				l.equal(strings.Count(l.lastRequest().Text(), got.Extra.Context), 1)
			})
		}
	}
}

func TestChinookGivesCanadasTotalWithoutTheModelNamingTheFilter(t *testing.T) {
	path, _ := filepath.Abs("../../../shared/data/chinook.sqlite")
	if _, err := os.Stat(path); err != nil {
		t.Skip("the Chinook sample database is not beside the project")
	}
	l := start(t, fmt.Sprintf("host: {database: %q, users: [{name: first, token: first-token}]}", path),
		llmtest.Call("query_dataset", `{"dataset": "Invoice", "metrics": ["SUM(Total)"]}`), llmtest.Say("Done."))
	page := `{"pageType": "dashboard", "dashboardContext": {"activeFilters": [{"name": "Country", "column": "BillingCountry", "value": "Canada"}]}}`
	l.contains(string(l.finish(l.post("", api.Question{Content: "Total?", Page: []byte(page)})).Extra.ToolCalls[0].Display), `"rows":[[303.96]]`)
}

func TestTextStreamsWhileTheModelIsStillWritingAndAViewerResumesAnywhere(t *testing.T) {
	gate := llmtest.NewGate()
	l := start(t, "", llmtest.Say("First").Hold(gate).Say(" second."))
	run := l.post("", api.Question{Content: "q"})
	l.equal(chat.DataOf[chat.Delta](l.readUntil(run, chat.EventDelta)).Delta, "First")
	thread, err := l.Thread(t.Context(), run.Thread)
	l.ok(err)
	l.equal([]any{thread.Messages[1].Status, thread.Messages[1].Content}, []any{chat.Streaming, "First"})

	gate.Release()
	whole := l.finish(run).frames
	for after := range whole {
		run.After = after
		rest, err := run.Collect(t.Context())
		l.ok(err)
		l.equal(rest, whole[after:])
	}
}

func TestABadCallGoesBackToTheModel(t *testing.T) {
	l := start(t, "",
		llmtest.Call("no_such_tool", nil).Call("execute_sql", `{"sql": `).Call("execute_sql", raw("SELECT nothing_here FROM sales")).
			Call("execute_sql", raw("DELETE FROM sales")).Call("execute_sql", raw("SELECT count(*), 9007199254740993, max(note) FROM sales")),
		llmtest.Say("Done."))
	got := l.ask("q")
	l.equal(got.Status, chat.Complete)
	for i, want := range []string{"no_such_tool", "JSON", "nothing_here", "DELETE", `[3,"9007199254740993",`} {
		result := l.lastRequest().Results()[i].Text
		l.contains(result, want)
		l.equal(strings.Count(result, "</untrusted_data>"), 1)
	}
	outcomes := map[string]int{}
	for _, call := range got.Extra.ToolCalls {
		outcomes[fmt.Sprint(call.OK, call.Denied)]++
	}
	l.equal(outcomes, map[string]int{"false false": 3, "false true": 1, "true false": 1})
}

func TestCallsRunInParallelAndCancelStopsTheQuery(t *testing.T) {
	l := start(t, "", llmtest.Call("execute_sql", raw(endless)).Call("query_dataset", sumOfSales), llmtest.Say("Fine."))
	run := l.post("", api.Question{Content: "q"})
	l.equal(chat.DataOf[chat.Checkpoint](l.readUntil(run, chat.EventCheckpoint)).Meta.ToolName, "query_dataset")
	_, err := l.Post(t.Context(), run.Thread, api.Question{Content: "another"})
	l.equal(status(err), 409)

	l.ok(run.Cancel(t.Context()))
	l.equal(l.finish(run).events(), "session thinking thinking checkpoint cancelled done")
	l.equal(l.finish(l.post(run.Thread, api.Question{Content: "next"})).Content, "Fine.") // the open call does not break the thread
	l.stop()                                                                              // which waits for every query
}

func TestCancelAndDeleteStopTheModelCall(t *testing.T) {
	for _, stop := range []string{"cancel", "delete"} {
		gate := llmtest.NewGate()
		l := start(t, "", llmtest.Say("Half").Hold(gate).Say(" more"))
		run := l.post("", api.Question{Content: "q"})
		var last chat.Event
		for frame, err := range run.Frames(t.Context()) {
			if l.ok(err); frame.Event == chat.EventDelta && stop == "cancel" {
				l.ok(run.Cancel(t.Context()))
			} else if frame.Event == chat.EventDelta {
				_, err = l.Do(t.Context(), "DELETE", "/thread/"+run.Thread, nil, nil)
				l.ok(err)
			}
			last = frame.Event
		}
		l.equal(last, chat.EventDone)
		<-gate.Left()
	}
}

func TestARetryReplacesHalfAnAnswer(t *testing.T) {
	t.Parallel()
	l := start(t, "", llmtest.Say("Looking.").Call("query_dataset", sumOfSales),
		llmtest.Think("Hm.").Say("It is 1").Cut(), llmtest.Fail(llmtest.Throttled), llmtest.Say("It is 130.5."))
	got := l.ask("q")
	l.equal([]string{got.Content, got.Extra.Thoughts}, []string{"Looking.\n\nIt is 130.5.", ""})
	l.contains(got.events(), "assistant_delta reset")
}

func TestAFallbackAnswersAndIsNamed(t *testing.T) {
	l := start(t, "tiers: {default: {provider: scripted, model: usual, fallbacks: [{provider: scripted, model: spare}]}}",
		llmtest.Say("Ha").Fail(llmtest.Overloaded), llmtest.Say("Here."))
	got := l.ask("q")
	l.equal([]string{got.Content, got.Extra.Model, l.lastRequest().Model}, []string{"Here.", "spare", "spare"})
}

func TestAFailedRunSaysWhyAndLeavesTheThreadUsable(t *testing.T) {
	again := llmtest.Call("query_dataset", sumOfSales)
	for want, test := range map[string]struct {
		settings string
		script   []llmtest.Reply
	}{
		"key or credentials":  {"", []llmtest.Reply{llmtest.Fail(llmtest.BadKey)}},
		"refused by provider": {"", []llmtest.Reply{llmtest.Fail(llmtest.Invalid)}},
		"its reply was empty": {"", []llmtest.Reply{{}, {}, {}, {}}},
		"limit of 2 turns":    {"limits: {max_turns: 2}", []llmtest.Reply{again, again}},
		"time limit":          {"profiles: {default: {limits: {timeout_seconds: 3}}}", []llmtest.Reply{llmtest.Call("execute_sql", raw(endless))}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			l := start(t, test.settings, append(test.script, llmtest.Say("Fine."))...)
			got := l.ask("q")
			l.equal(got.Status, chat.Failed)
			l.contains(got.Extra.Error, want)
			l.equal(chat.DataOf[chat.Failure](got.frames[len(got.frames)-2]).Error, got.Extra.Error)
			l.equal(l.finish(l.post(got.thread, api.Question{Content: "next", AgentKey: "analyst"})).Content, "Fine.")
		})
	}
}

func TestARunStopsWhenTheDaysTokensAreSpent(t *testing.T) {
	l := start(t, "limits: {tokens_per_day: 1000}", llmtest.Call("query_dataset", sumOfSales).Usage(990, 20, 0))
	l.contains(l.ask("q").Extra.Error, "tokens for today")
	_, err := l.Post(t.Context(), "", api.Question{Content: "q"})
	l.equal(status(err), 429)
}

func TestAnAnswerCutByTheModelSaysSo(t *testing.T) {
	l := start(t, "", llmtest.Say("It is").Stop(llm.StopLength))
	l.contains(strings.Join(l.ask("q").Extra.Notices, ""), "output limit")
}

func TestHistoryLimitsHoldAndAreAnnounced(t *testing.T) {
	for _, limit := range []string{"history_messages: 3", "history_characters: 130"} {
		l := start(t, "limits: {"+limit+"}", llmtest.Say("a"), llmtest.Say("b"), llmtest.Say("c"))
		first := l.ask(strings.Repeat("oldest ", 10))
		second := l.finish(l.post(first.thread, api.Question{Content: strings.Repeat("middle ", 8)}))
		third := l.finish(l.post(first.thread, api.Question{Content: "newest"}))
		sent := l.lastRequest().Text()
		l.equal([]any{strings.Contains(sent, "oldest"), strings.Contains(sent, "middle"), len(second.Extra.Notices)}, []any{false, true, 0})
		l.contains(third.Extra.Notices[0], "history limit")
	}
}

func TestAConversationTooLargeForTheModelIsShortened(t *testing.T) {
	l := start(t, "", llmtest.Say("a"), llmtest.Call("execute_sql", raw("SELECT hex(zeroblob(50000))")), llmtest.Fail(llmtest.TooLarge), llmtest.Say("Fits."))
	got := l.finish(l.post(l.ask("earlier question").thread, api.Question{Content: "q"}))
	l.equal([]any{got.Content, strings.Contains(l.lastRequest().Text(), "earlier question")}, []any{"Fits.", false})
	l.contains(l.lastRequest().Results()[0].Text, "[truncated: this is the first 32768 of")
}

func TestARestartTakesOverARunAndRepeatsNoFinishedWork(t *testing.T) {
	l := start(t, "", llmtest.Call("query_dataset", sumOfSales), llmtest.Say("Half").Hold(llmtest.NewGate()), llmtest.Say("Whole."))
	run := l.post("", api.Question{Content: "q"})
	l.readUntil(run, chat.EventDelta)
	got := l.start().finish(run)
	l.equal([]string{got.Content, got.events()}, []string{"Whole.", "session thinking checkpoint assistant_delta reset assistant_delta final done"})
}
