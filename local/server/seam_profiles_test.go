package server_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/assemble"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
	"github.com/superset-loupe/loupe/shared/prompt"
)

func TestAProfileSetsTheTierToolsPromptAndLimitsForItsRoles(t *testing.T) {
	l := start(t, `tiers: {default: {provider: scripted, model: usual}, fast: {provider: scripted, model: quick}, reasoning: {provider: scripted, model: deep}}
profiles: {narrow: {name: Narrow, tier: fast, tools: [execute_sql], roles: [Admin], limits: {max_rows: 1}, sections: [{id: terse, text: Be terse.}]}}`,
		llmtest.Call("query_dataset", sumOfSales).Call("execute_sql", raw("SELECT id FROM sales")), llmtest.Say("Done."), llmtest.Say("Done."))
	calls := l.finish(l.post("", api.Question{Content: "q", AgentKey: "narrow"})).Extra.ToolCalls
	request := l.lastRequest()
	l.equal([]any{request.Model, request.ToolNames(), calls[0].ToolName, calls[0].Denied}, []any{"quick", []string{"execute_sql"}, "query_dataset", true})
	l.contains(request.System, "Be terse.")
	l.contains(string(calls[1].Display), `"rows":[[1]]`, `"truncated":true`)

	l.Token = "second-token"
	var agents []api.Agent
	_, err := l.Do(t.Context(), "GET", "/agent/", nil, &agents)
	l.ok(err)
	_, err = l.Post(t.Context(), "", api.Question{Content: "q", AgentKey: "narrow"})
	l.equal([]any{len(agents), status(err)}, []any{2, 422})
	l.equal(l.finish(l.post("", api.Question{Content: "q", AgentKey: "analyst"})).Extra.Model, "deep")
}

func TestDenyListsRefuseAndLeaveTheReadOnlyPolicyInPlace(t *testing.T) {
	for policy, refused := range map[string]string{
		"{kind: deny_tables, patterns: [sales]}": "SELECT id FROM sales", "{kind: deny_columns, patterns: [sales.note]}": "SELECT * FROM sales",
	} {
		l := start(t, "policies: ["+policy+"]",
			llmtest.Call("execute_sql", raw(refused)).Call("execute_sql", raw("CREATE TABLE t (a)")).Call("execute_sql", raw("SELECT 1")), llmtest.Say("Done."))
		calls := l.ask("q").Extra.ToolCalls
		l.equal([]bool{calls[0].Denied, calls[1].Denied, calls[2].OK}, []bool{true, true, true})
		l.contains(calls[1].Error, "read-only")
	}
}

func TestPromptSectionsAreAddedReplacedAndDisabledAndTheZoneIsUsed(t *testing.T) {
	l := start(t, "prompt: {time_zone: Asia/Tokyo, disable: [style, knowledge], sections: [{id: role, text: You are Abacus.}, {id: year, text: The year starts in April.}]}",
		llmtest.Say("Done."))
	l.ask("q")
	system := l.lastRequest().System
	l.equal([]bool{strings.HasPrefix(system, "You are Abacus.\n\n# Evidence"), strings.HasSuffix(system, "April."), strings.Contains(system, "# Answering"), strings.Contains(system, "# Knowledge")},
		[]bool{true, true, false, false})
	l.contains(l.lastRequest().Question(), "time zone Asia/Tokyo")
}

func TestQuestionsAskedAtOnceCannotPassTheMinutesBudget(t *testing.T) {
	l := start(t, "limits: {runs_per_minute: 2}", llmtest.Say("One."), llmtest.Say("Two."), llmtest.Say("Another user's."))
	var asking sync.WaitGroup
	for range 6 {
		asking.Go(func() {
			run, err := l.Post(t.Context(), "", api.Question{Content: "q"})
			if err == nil {
				_, err = run.Collect(t.Context())
			}
			if err != nil && status(err) != 429 {
				t.Error(err)
			}
		})
	}
	asking.Wait()
	l.equal(len(l.model.Requests()), 2)
	l.Token = "second-token"
	l.equal(l.ask("q").Status, chat.Complete)
}

func TestAMutatorThatTheConfigurationNamesHasTheLastWord(t *testing.T) {
	registry := assemble.Builtin()
	registry.Mutators["last"] = func(sections []prompt.Section) ([]prompt.Section, error) { return sections[len(sections)-1:], nil }
	l := (&loupe{TB: t, registry: registry, model: llmtest.Start(t, llmtest.Say("Done.")), settings: "prompt: {mutator: last, sections: [{id: a, text: Only this.}]}"}).start()
	l.ask("q")
	l.equal(l.lastRequest().System, "Only this.")
}

func TestAskingBackEndsTheRunWithNoFurtherModelCall(t *testing.T) {
	l := start(t, "", llmtest.Say("I see two.").Call("ask_user", object{"question": "Which one?", "choices": []string{"Gross", "Net"}}), llmtest.Say("Done."))
	got := l.ask("q")
	l.equal([]any{got.Status, got.Content, got.Extra.Usage.ModelCalls}, []any{chat.Complete, "I see two.\n\nWhich one?", 1})
	l.equal(l.finish(l.post(got.thread, api.Question{Content: "Net"})).Content, "Done.")
}
