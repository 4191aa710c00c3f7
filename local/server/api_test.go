package server_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/superset-loupe/loupe/local/client"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

func (l *loupe) document() *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromFile("../../shared/api/openapi.yaml")
	l.ok(err)
	l.ok(document.Validate(l.Context()))
	return document
}

// probe calls routes, and holds each exchange against the OpenAPI document.
type probe struct {
	*loupe
	spec   *openapi3.T
	thread string
	query  string
	header http.Header
}

func (p probe) send(route api.Route, body string) (int, string) {
	p.Helper()
	request, err := http.NewRequestWithContext(p.Context(), route.Method,
		p.URL+api.Prefix+strings.Replace(route.Path, "{uuid}", p.thread, 1)+p.query, strings.NewReader(body))
	p.ok(err)
	request.Header = http.Header{"Authorization": {"Bearer " + p.Token}, "Content-Type": {"application/json"}}
	maps.Copy(request.Header, p.header)
	response, err := http.DefaultClient.Do(request)
	p.ok(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	p.ok(err)

	item := p.spec.Paths.Find(api.Prefix + route.Path)
	request.Body = io.NopCloser(strings.NewReader(body))
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: map[string]string{"uuid": p.thread},
		Route:   &routers.Route{Spec: p.spec, PathItem: item, Operation: item.GetOperation(route.Method)},
		Options: &openapi3filter.Options{IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}}
	if response.StatusCode < http.StatusBadRequest {
		p.ok(openapi3filter.ValidateRequest(p.Context(), input))
	}
	p.ok(openapi3filter.ValidateResponse(p.Context(), &openapi3filter.ResponseValidationInput{RequestValidationInput: input,
		Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(text)), Options: input.Options}))
	return response.StatusCode, string(text)
}

func (p probe) expect(route api.Route, body string, want int, wants ...string) {
	p.Helper()
	got, text := p.send(route, body)
	if got != want {
		p.Fatalf("%s with %.200s: got %d %.300s, want %d", route.Name, body, got, text, want)
	}
	p.contains(text, wants...)
}

func TestTheOpenAPIDocumentListsExactlyTheRoutes(t *testing.T) {
	l := &loupe{TB: t}
	want, got := []string{"health GET /healthz"}, []string(nil)
	for _, route := range api.Routes {
		want = append(want, route.Name+" "+route.Method+" "+api.Prefix+route.Path)
	}
	for path, item := range l.document().Paths.Map() {
		for method, operation := range item.Operations() {
			got = append(got, operation.OperationID+" "+method+" "+path)
		}
	}
	l.equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func TestEveryRouteDoesItsJobAsDocumented(t *testing.T) {
	l := start(t, `tiers: {default: {provider: scripted, model: usual}, fast: {provider: scripted, model: quick}}
profiles: {narrow: {name: Narrow, tools: [get_schema], roles: [Admin]}}
limits: {runs_per_minute: 2}`,
		llmtest.Think("Hm.").Call("query_dataset", sumOfSales).Call("acme.look", nil), llmtest.Say("Done."), llmtest.Say("Quick."))
	run := l.post("", api.Question{Content: "First question", Page: canada, ClientTools: browserTools(l)})
	p, call := probe{loupe: l, spec: l.document(), thread: run.Thread}, l.pending(run)[0]

	p.expect(api.ListAgents, "", 200, `{"key":"narrow","name":"Narrow","description":"","tools":["get_schema"]}`)
	p.expect(api.ListModels, "", 200, `["usual","quick"]`)
	p.expect(api.SuggestPrompts, "", 200, `{"enabled":false,"prompts":[]}`)
	p.expect(api.GetThread, "", 200, `"title":"First question"`, `"status":"waiting"`)
	p.expect(api.PostToolResult, fmt.Sprintf(`{"run_id": %q, "call_id": %q, "result": {"a": 1}}`, run.RunID, call.CallID), 200)
	p.expect(api.Stream, "", 200, "id: 1\nevent: session\ndata: {", "event: done\ndata: {\"ok\":true}\n\n")
	p.expect(api.Cancel, fmt.Sprintf(`{"run_id": %q}`, run.RunID), 200)
	p.expect(api.PostFeedback, fmt.Sprintf(`{"message_uuid": %q, "liked": false, "comment": "No."}`, run.AssistantMessageUUID), 200)
	p.expect(api.UpdateThread, `{"title": "Renamed", "status": "archived"}`, 200, `"title":"Renamed","status":"archived"`)
	p.expect(api.GetThread, "", 200, `"liked":false`, `"status":"complete"`, `"message_count":2`)

	question := `{"content": "q", "model": "quick", "agent_key": "narrow", "request_id": "once"}`
	_, first := p.send(api.PostMessage, question)
	p.expect(api.PostMessage, question, 202, first)
	p.expect(api.Stream, "", 200, "Quick.")
	l.equal([]any{l.lastRequest().Model, l.lastRequest().ToolNames()}, []any{"quick", []string{"get_schema"}})
	p.expect(api.PostMessage, `{"content": "q"}`, 429, "2 questions a minute")

	p.expect(api.CreateThread, `{"title": "Newer"}`, 201, `"agent_key":"default"`)
	p.query = "/?limit=1"
	p.expect(api.ListThreads, "", 200, `"title":"Newer"`, `"next_cursor":"`+run.Thread)
	p.expect(api.DeleteThread, "", 200)
	p.expect(api.GetThread, "", 404)

	l.Token = "second-token"
	p.expect(api.CreateThread, `{"agent_key": "narrow"}`, 422, "default, analyst")
}

func TestNoRouteServesAStrangerOrAnotherUsersIDs(t *testing.T) {
	l := start(t, "", llmtest.Call("acme.change", nil))
	run := l.post("", api.Question{Content: "private words", ClientTools: browserTools(l)})
	call := l.pending(run)[0]
	body := fmt.Sprintf(`{"content": "q", "title": "t", "run_id": %q, "call_id": %q, "approved": true, "message_uuid": %q, "liked": true}`,
		run.RunID, call.CallID, run.AssistantMessageUUID)
	before, err := l.Thread(t.Context(), run.Thread)
	l.ok(err)

	p := probe{loupe: l, spec: l.document(), thread: run.Thread, query: "?run_id=" + run.RunID}
	for _, route := range api.Routes {
		for _, header := range []string{"", "Bearer ", "Bearer wrong", "Basic first-token"} {
			p.header = http.Header{"Authorization": {header}}
			p.expect(route, body, 401)
		}
		p.header = http.Header{"Authorization": {"Bearer second-token"}}
		if strings.Contains(route.Path, "{uuid}") || route.Name == api.PostFeedback.Name {
			p.expect(route, body, 404)
		} else if _, text := p.send(route, body); strings.Contains(text, "private words") || strings.Contains(text, run.Thread) {
			t.Errorf("%s answered %s", route.Name, text)
		}
	}
	after, err := l.Thread(t.Context(), run.Thread)
	l.ok(err)
	l.equal(after, before)
}

func TestAMalformedRequestIsToldWhyAndStoresNothing(t *testing.T) {
	l := start(t, "")
	thread, err := l.CreateThread(t.Context())
	l.ok(err)
	p := probe{loupe: l, spec: l.document(), thread: thread.UUID}
	tool := `{"name": "t", "input_schema": {}}`
	for _, test := range []struct {
		body   string
		status int
		want   string
	}{
		{`{"content": `, 400, "not the JSON"},
		{`{"content": "q"} {}`, 400, "after top-level value"},
		{`[]`, 400, "must be an object"},
		{`{"content": 5}`, 400, "content must be a string"},
		{"{\"content\": \"\xff\"}", 400, "not UTF-8"},
		{`{"content": "q", "page_context": ` + strings.Repeat(`{"a":`, 64) + "1" + strings.Repeat("}", 65), 400, "more than 64 deep"},
		{`{"content": "` + strings.Repeat("x", 1<<20) + `"}`, 413, "1 MiB"},
		{`{"content": " \n"}`, 422, "content is required"},
		{`{"content": "` + strings.Repeat("é", 100_001) + `"}`, 422, "100000 characters"},
		{`{"content": "q", "model": "other"}`, 422, "Choose from: usual"},
		{`{"content": "q", "agent_key": "other"}`, 422, "agent_key"},
		{`{"content": "q", "page_context": {"dashboardContext": {"charts": 1}}}`, 422, "dashboardContext.charts must be a list"},
		{`{"content": "q", "client_tools": [{"name": "t"}]}`, 422, "input_schema"},
		{`{"content": "q", "client_tools": [` + tool + "," + tool + `]}`, 422, "twice"},
		{`{"content": "q", "client_tools": [` + strings.Repeat(tool+",", 128) + tool + `]}`, 422, "limit is 128"},
	} {
		p.expect(api.PostMessage, test.body, test.status, test.want)
	}
	p.expect(api.UpdateThread, `{"status": "gone"}`, 422, "active or archived")
	p.expect(api.PostFeedback, `{"message_uuid": "x"}`, 422, "liked is required")
	p.expect(api.Cancel, `{}`, 422, "run_id is required")
	p.expect(api.Stream, "", 404)
	p.expect(api.GetThread, "", 200, `"messages":[]`)
	for _, p.query = range []string{"?limit=0", "?limit=x", "?cursor=x"} {
		p.expect(api.ListThreads, "", 400)
		p.expect(api.GetThread, "", 400)
	}
	p.header = http.Header{"Last-Event-Id": {"x"}}
	p.expect(api.Stream, "", 400, "Last-Event-ID")

	for path, want := range map[string]int{"/nothing": 404, "/feedback/": 405, "/thread/%00": 404} {
		_, err := l.Do(t.Context(), "GET", path, nil, nil)
		l.equal(status(err), want)
		l.equal(strings.HasSuffix(err.Error(), "."), true) // a message of ours, and not a status line
	}
}

func TestOnlyAConfiguredOriginMayUseTheAPIFromABrowser(t *testing.T) {
	l := start(t, "allowed_origins: ['https://bi.example.com']")
	for origin, want := range map[string]string{"https://bi.example.com": "https://bi.example.com", "https://other.example.com": "", "null": ""} {
		for _, method := range []string{http.MethodOptions, http.MethodGet} {
			request, err := http.NewRequestWithContext(t.Context(), method, l.URL+api.Prefix+"/thread/", nil)
			l.ok(err)
			request.Header.Set("Origin", origin)
			response, err := http.DefaultClient.Do(request)
			l.ok(err)
			l.ok(response.Body.Close())
			l.equal(response.Header.Get("Access-Control-Allow-Origin"), want)
		}
	}
}

func TestAStreamThatIsAlreadyReadToItsEndCloses(t *testing.T) {
	l := start(t, "", llmtest.Say("a"))
	got := l.ask("q")
	p := probe{loupe: l, spec: l.document(), thread: got.thread, header: http.Header{"Last-Event-Id": {fmt.Sprint(len(got.frames))}}}
	_, text := p.send(api.Stream, "")
	l.equal(slices.Collect(client.ReadFrames(strings.NewReader(text))), []chat.Frame(nil))
	p.header = http.Header{"Last-Event-Id": {"99"}}
	p.expect(api.Stream, "", 400, "only 4 frames")
}
