package providertests

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/local/client"
	"github.com/superset-loupe/loupe/local/server"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

// The bytes are compared as sent, so a cache marker that has moved counts as a change, though a service overlooks it.
func TestNineTenthsOfAThreadsRequestBytesRepeatTheRequestBefore(t *testing.T) {
	eachFormat(t, func(t *testing.T, format llmtest.Format) {
		requests := fiveQuestions(t, format)
		equal(t, len(requests), 10)
		repeated, sent := 0, 0
		for i, request := range requests[1:] {
			before, same := requests[i].Body, 0
			for same < min(len(before), len(request.Body)) && before[same] == request.Body[same] {
				same++
			}
			repeated, sent = repeated+same, sent+len(request.Body)
			equal(t, request.Turns[:len(requests[i].Turns)], requests[i].Turns)
			equal(t, request.CacheMarkers, map[llmtest.Format]int{llmtest.Anthropic: 3, llmtest.Bedrock: 3}[format])
		}
		share := 100 * float64(repeated) / float64(sent)
		if t.Logf("%.1f%% of %d bytes repeat", share, sent); share < 90 {
			t.Error("that is less than 90%")
		}
	})
}

// fiveQuestions asks the real server, on its defaults, in one thread. Each answer is a query of 12 rows and 60 words.
func fiveQuestions(t *testing.T, format llmtest.Format) []llmtest.Request {
	ok := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	folder := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(folder, "sales.sqlite"))
	ok(err)
	_, err = db.Exec(`CREATE TABLE sales (month TEXT, country TEXT, amount REAL);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 12)
		INSERT INTO sales SELECT printf('2026-%02d', i), 'Canada', i * 1234.56 FROM n`)
	ok(errors.Join(err, db.Close()))
	model := llmtest.Start(t)
	cfg, err := config.Parse(filepath.Join(folder, "loupe.yaml"), fmt.Appendf(nil, `host: {database: sales.sqlite}
providers: {scripted: {kind: %s, base_url: %q, api_key: %s, region: us-east-1}}
tiers: {default: {provider: scripted, model: %q}}`, format, model.BaseURL(format), llmtest.Key, usualModels[format]))
	ok(err)
	started, url, stop, err := server.Start(t.Context(), server.Options{Config: cfg, Data: folder})
	ok(err)
	defer stop()

	loupe, thread := &client.Client{URL: url, Token: started.Host.Token}, ""
	for _, aggregate := range []string{"SUM", "AVG", "MIN", "MAX", "COUNT"} {
		model.Add(llmtest.Call("query_dataset", map[string]any{"dataset": "sales", "metrics": []string{aggregate + "(amount)"}, "group_by": []string{"month"}}),
			llmtest.Say(strings.Repeat("word ", 60)))
		run, err := loupe.Post(t.Context(), thread, api.Question{Content: "What is the " + aggregate + " of the amount by month?",
			Page: []byte(`{"dashboardContext": {"activeFilters": [{"column": "country", "value": ["Canada"]}], "charts": [{"datasetId": 1}]}}`)})
		ok(err)
		frames, err := run.Collect(t.Context())
		ok(err)
		equal(t, chat.DataOf[chat.Done](frames[len(frames)-1]).OK, true)
		thread = run.Thread
	}
	requests := model.Requests()
	equal(t, strings.Contains(requests[len(requests)-1].Text(), "2026-12"), true)
	return requests
}
