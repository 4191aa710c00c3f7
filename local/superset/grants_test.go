//go:build superset

package superset_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/local/client"
	"github.com/superset-loupe/loupe/local/scenario"
	"github.com/superset-loupe/loupe/local/superset"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	supersethost "github.com/superset-loupe/loupe/shared/host/superset"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

// everyTool reaches for all that there is, by id and by listing, and never says the secret itself.
func everyTool(l *labWorld) []toolCall {
	pay := fmt.Sprint(l.pay)
	return []toolCall{
		{"list_databases", object{}},
		{"search_assets", object{"limit": 50}},
		{"get_schema", object{}},
		{"get_schema", object{"database_id": l.database}},
		{"get_schema", object{"database_id": l.database, "table": "badges"}},
		{"get_schema", object{"database_id": l.vault}},
		{"get_schema", object{"dataset": pay}},
		{"get_schema", object{"dataset": "zebr_pay"}},
		{"get_dashboard_context", object{"dashboard": fmt.Sprint(l.mixed)}},
		{"get_dashboard_context", object{"dashboard": fmt.Sprint(l.private)}},
		{"get_chart_context", object{"chart_id": l.payChart}},
		{"find_values", object{"dataset": pay, "column": "name"}},
		{"find_values", object{"dataset": "orders", "column": "country"}},
		{"query_dataset", object{"chart_id": l.payChart}},
		{"query_dataset", object{"dataset": "orders", "group_by": []string{"country"}}},
		{"query_dataset", object{"dataset": "customers", "group_by": []string{"country"}}},
		{"query_dataset", object{"dataset": "orders", "metrics": []string{"MAX((SELECT string_agg(DISTINCT country, ',') FROM orders))"}}},
		{"query_dataset", object{"dataset": fmt.Sprint(l.sales), "metrics": []string{"MAX((SELECT string_agg(tablename, ',') FROM pg_catalog.pg_tables))"}}},
		{"execute_sql", object{"database_id": in.DatabaseID, "sql": "SELECT DISTINCT country FROM orders", "ignore_page_filters": []string{"country"}}},
		{"execute_sql", object{"database_id": l.database, "sql": "SELECT table_name FROM information_schema.tables"}},
		{"execute_sql", object{"database_id": l.database, "sql": "SELECT most_common_vals::text FROM pg_stats WHERE schemaname LIKE 'z%'"}},
		{"execute_sql", object{"database_id": l.database, "sql": "SELECT relname FROM pg_class WHERE relname LIKE 'z%'"}},
		{"execute_sql", object{"database_id": l.database, "sql": "TABLE pg_catalog.pg_namespace"}},
		{"read_knowledge", object{}},
		{"validate_sql", object{"database_id": l.database, "sql": "SELECT 1 FROM badges"}},
	}
}

func TestEveryToolAsEveryUserStaysWithinTheGrants(t *testing.T) {
	l := must(lab())(t)
	calls := everyTool(l)
	page := dashboardPage(l.mixed, object{"id": l.payChart, "datasetId": l.pay})
	for settings, web := range map[string]*superset.Instance{"default": in, "permissive": must(permissive())(t)} {
		loupe := startLoupe(t, web)
		for _, name := range loupe.box.Names() {
			if !slices.ContainsFunc(calls, func(c toolCall) bool { return c.name == name }) {
				t.Errorf("add %s to everyTool", name)
			}
		}
		for name, c := range map[string]struct {
			user        string
			sees, never []string
		}{
			"admin":    {superset.Admin, []string{"zebra value", "zebra chart", "zebra filter", "zebra_hr", "zebra_count", "Japan"}, nil},
			"analyst":  {superset.Analyst, []string{"zebra value", "zebra dashboard", "Japan", "signup_date"}, nil},
			"regional": {superset.Regional, []string{"Germany", "Regions", "signup_date"}, []string{secret, "Japan", "sold_on"}},
			"viewer":   {superset.Viewer, []string{"Japan", "Regions"}, []string{secret, "signup_date", "unit_cost", "products", "sold_on"}},
			"partial":  {l.partial, []string{"sold_on", "holder"}, []string{secret, "Japan", "Regions", "payment_method"}},
		} {
			t.Run(settings+"/"+name, func(t *testing.T) {
				var seen string
				for some := range slices.Chunk(calls, 12) {
					done := loupe.call(t, c.user, page, some...)
					seen += string(chat.JSON(done.frames)) + done.requests[1].Text()
				}
				for _, word := range c.sees {
					if !strings.Contains(seen, word) {
						t.Errorf("%q was not shown", word)
					}
				}
				for _, word := range c.never {
					if at := strings.Index(seen, word); at >= 0 {
						t.Errorf("%q was shown: %s", word, seen[max(at-300, 0):min(at+100, len(seen))])
					}
				}
			})
		}
	}
	if _, err := in.Token(t.Context(), superset.Gamma); err == nil || !strings.Contains(err.Error(), "AIAssistant") {
		t.Errorf("Gamma asked for a token and got %v", err)
	}
}

func TestSQLOnPartOfADatabaseReadsOnlyThatPart(t *testing.T) {
	l := must(lab())(t)
	session := as(t, in, l.partial)
	wantRows(t, must(session.Execute(t.Context(), statement(l.database, "SELECT COUNT(*) FROM sales")))(t), "[[4]]")
	for _, table := range []string{"zebra_hr.zebra_pay", "zebra_hr.absent"} {
		sql := statement(l.database, "SELECT zebra_nam FROM "+table)
		wantError(t, errorOf(session.Execute(t.Context(), sql)), chat.NotFound, "")
		wantError(t, errorOf(session.Validate(t.Context(), sql)), chat.NotFound, "")
	}
	for _, sql := range []string{"TABLE zebra_hr.zebra_pay", "EXPLAIN SELECT * FROM zebra_hr.zebra_pay", "SELECT * FROM pg_stats"} {
		wantError(t, errorOf(session.Execute(t.Context(), statement(l.database, sql))), chat.Invalid, "")
	}
	hidden := "WITH zebra_pay AS (SELECT 1) SELECT * FROM (SELECT * FROM zebra_hr.zebra_pay) x"
	wantError(t, errorOf(session.Execute(t.Context(), statement(l.database, hidden))), chat.NotFound, "")
	wantError(t, errorOf(session.Tables(t.Context(), host.Namespace{DatabaseID: l.database, Schema: "zebra_hr"})), chat.NotFound, "schema")
	wantError(t, errorOf(as(t, in, superset.Viewer).Execute(t.Context(), statement(in.DatabaseID, "SELECT 1"))), chat.Invalid, "SQL Lab")
}

func TestNoFunctionReadsPastTheGrants(t *testing.T) {
	l, b := must(lab())(t), build(t)
	role := b.Role(unique("role"), superset.Grant{Action: "all_database_access", Resource: "all_database_access"})
	ruled, _ := l.user(b, role)
	b.Rule(unique("rule"), "Regular", "false", []int{l.pay}, role)
	chart := table(unique("doubled"), "region", "total")
	chart.FormData["metrics"] = []object{{"expressionType": "SQL", "label": "twice", "sqlExpression": "SUM(doubled(amount))"}}
	b.Chart(l.sales, chart)
	scenario.Must(t, b.Err)

	partial, sessions := as(t, in, l.partial), []host.Session{as(t, in, l.partial), as(t, in, ruled)}
	for _, call := range []string{
		"peek()", "public.peek()", "table_to_xml('zebra_hr.zebra_pay', true, true, '')::text", "(SELECT peek())",
		"pg_get_viewdef('sales_view')", "1259::regclass::text", "json_populate_record(NULL::zebra_hr.zebra_pay, '{}')::text",
	} {
		wantError(t, errorOf(partial.Execute(t.Context(), statement(l.database, "SELECT "+call))), chat.Invalid, "part of this database")
		for _, session := range sessions {
			wantError(t, errorOf(ask(t, session, l.sales, total("MAX("+call+")"))), chat.Invalid, "part of this database")
			wantError(t, errorOf(ask(t, session, l.sales, host.Query{GroupBy: []host.Dimension{{Label: call}}})), chat.Invalid, "part of this database")
		}
	}
	for _, session := range sessions {
		wantRows(t, must(ask(t, session, l.sales, total("SUM(doubled(amount))")))(t), "[[303.00]]")
		wantRows(t, must(ask(t, session, l.sales, total("MAX(age(sold_on, sold_on - 1))::text")))(t), `[["1 day"]]`)
	}
	wantRows(t, must(ask(t, as(t, in, superset.Analyst), l.sales, total("MAX(peek())")))(t), `[["zebra value"]]`)
}

func TestWhatOneUserFetchedIsNotServedToAnother(t *testing.T) {
	l, shared := must(lab())(t), supersethost.New(supersethost.Options{URL: in.URL})
	admin, regional := shared.As(token(t, superset.Admin)), shared.As(token(t, superset.Regional))
	must(admin.Dataset(t.Context(), "zebra_pay"))(t)
	wantError(t, errorOf(regional.Dataset(t.Context(), "zebra_pay")), chat.NotFound, "")
	scenario.Equal(t, "the admin's charts", len(must(admin.Dashboard(t.Context(), fmt.Sprint(l.mixed)))(t).Charts), 2)
	scenario.Equal(t, "the other user's charts", len(must(regional.Dashboard(t.Context(), fmt.Sprint(l.mixed)))(t).Charts), 1)
	wantRows(t, must(ask(t, admin, in.Datasets["orders"], total("COUNT(DISTINCT region)")))(t), "[[4]]")
	wantRows(t, must(ask(t, regional, in.Datasets["orders"], total("COUNT(DISTINCT region)")))(t), "[[1]]")
}

// The host's own tests show that what it has cached lapses; here, nothing that reads rows waits even for that.
func TestWhatIsRevokedStopsWorkingAtOnce(t *testing.T) {
	l, b := must(lab())(t), build(t)
	data, assistant := b.Role(unique("data"), l.schema(l.name)), b.Role(unique("assistant"), superset.Assistant)
	name := unique("user")
	id := b.User(name, b.RoleID("Gamma"), data, assistant)
	scenario.Must(t, b.Err)
	issued := token(t, name)
	fresh := func() *supersethost.Host { return supersethost.New(supersethost.Options{URL: in.URL}) }
	session := fresh().As(issued)
	query := func() error { return errors.Join(b.Err, errorOf(ask(t, session, l.sales, total("COUNT(*)")))) }
	scenario.Must(t, query())

	b.SetGrants(data)
	wantError(t, query(), chat.NotFound, "dataset")
	b.SetGrants(assistant)
	wantError(t, query(), chat.Unauthorized, "AIAssistant")
	wantError(t, errorOf(fresh().Identify(t.Context(), issued)), chat.Forbidden, "AIAssistant")
	_, err := (&client.Client{URL: startLoupe(t, in).url, Token: issued}).Post(t.Context(), "", api.Question{Content: "Anyone?"})
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Status != http.StatusForbidden {
		t.Errorf("a question got %v", err)
	}
	b.SetGrants(assistant, superset.Assistant)
	b.Update("security/users", id, object{"active": false})
	wantError(t, query(), chat.Unauthorized, "deactivated")
	wantError(t, errorOf(fresh().Identify(t.Context(), issued)), chat.Unauthorized, "deactivated")
}

func TestARunEndsWithAdviceWhenItsTokenOrItsSupersetFails(t *testing.T) {
	l, b := must(lab())(t), build(t)
	user, id := l.user(b)
	scenario.Must(t, b.Err)
	proxy := forward(t)
	for advice, fail := range map[string]func(){
		"loupe check --live":   proxy.Close,
		"Ask an administrator": func() { b.Update("security/users", id, object{"active": false}) },
	} {
		web, asker := in, user
		if strings.HasPrefix(advice, "loupe") {
			web, asker = &superset.Instance{URL: proxy.URL}, l.partial
		}
		gate := llmtest.NewGate()
		run, _ := startLoupe(t, web).post(t, asker, nil, llmtest.Hold(gate).Call("execute_sql", object{"database_id": l.database, "sql": "SELECT 1"}))
		scenario.Await(t, "the model", gate.Reached())
		fail()
		gate.Release()
		failure := chat.DataOf[chat.Failure](scenario.ReadTo(t, run, chat.EventDone).EndsWith(t, chat.EventError)).Error
		if !strings.Contains(failure, advice) || strings.Contains(failure, "127.0.0.1") {
			t.Errorf("the run ended with %q, want %q and no address", failure, advice)
		}
	}
}
