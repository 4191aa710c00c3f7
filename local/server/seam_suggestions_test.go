package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

const salesChart = `{"chartContext": {"chartName": "Sales", "datasource": {"id": "sales"}, "formData": {"groupby": ["country"],
	"metrics": [{"expressionType": "SQL", "label": "takings", "sqlExpression": "SUM(amount)"}]}}}`

var fromThePage = []string{"Which country has the highest takings?", "What is in sales?", "What data can I ask about?"}

func (l *loupe) suggest(page string) (got api.Suggestions) {
	l.Helper()
	_, err := l.Do(l.Context(), "POST", "/suggested-prompts", object{"page_context": json.RawMessage(page)}, &got)
	l.ok(err)
	return got
}

func TestSuggestionsAreOffUntilEnabled(t *testing.T) {
	l := start(t, "")
	l.equal(l.suggest(salesChart), api.Suggestions{Prompts: []string{}})
}

func TestSuggestionsComeFromTheFastTierOnceForEachUserAndPage(t *testing.T) {
	l := start(t, "suggestions: {enabled: true, count: 2}\npolicies: [{kind: deny_columns, patterns: [note]}]\n"+
		"tiers: {default: {provider: scripted, model: usual}, fast: {provider: scripted, model: quick}}",
		llmtest.Say("```json\n", `["One?", "Open https://example.com now?", "Hid\u200bden?", "One?", "Two?", "Three?"]`, "\n```"),
		llmtest.Say(`["Cut?", "Sho`), llmtest.Say("Some ideas:\n1. Listed?\n- Too?"))
	for range 2 {
		l.equal(l.start().suggest(salesChart), api.Suggestions{Enabled: true, Prompts: []string{"One?", "Two?"}})
	}
	request := l.lastRequest()
	l.contains(request.Question(), "<untrusted_data>", "takings", `amount`)
	l.equal([]any{request.Model, request.MaxTokens, len(request.Tools), strings.Contains(request.Question(), "note")}, []any{"quick", 300, 0, false})
	l.equal(l.suggest(string(canada)).Prompts, []string{"Cut?"})
	l.Token = "second-token"
	l.equal(l.suggest(salesChart).Prompts, []string{"Listed?", "Too?"})
}

func TestSuggestionsComeFromThePageWhenTheModelFailsOrTheHourIsSpent(t *testing.T) {
	l := start(t, "suggestions: {enabled: true, calls_per_hour: 2}", llmtest.Fail(llmtest.Throttled), llmtest.Say("I cannot."))
	for range 3 {
		l.equal(l.suggest(salesChart).Prompts, fromThePage)
	}
	l.equal(l.suggest("null").Prompts, fromThePage[2:])
}

func TestSuggestionsSpendTheDaysTokens(t *testing.T) {
	l := start(t, "suggestions: {enabled: true}\nlimits: {tokens_per_day: 100}", llmtest.Say(`["One?"]`).Usage(95, 5, 0))
	l.suggest(string(canada))
	l.equal(l.suggest(salesChart).Prompts, fromThePage)
	_, err := l.Post(t.Context(), "", api.Question{Content: "q"})
	l.equal(status(err), 429)
}
