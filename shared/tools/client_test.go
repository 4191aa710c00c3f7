package tools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/tools"
)

const sqlLab = `{"pageType":"sqllab","sqlContext":{"activeEditor":{"databaseId":1,"sql":"SELECT 1"}}}`

func clientTool(name, schema, annotations string) (tool chat.ClientTool) {
	if err := json.Unmarshal(fmt.Appendf(nil, `{"name":%q,"input_schema":%s,"annotations":{%s}}`, name, schema, annotations), &tool); err != nil {
		panic(err)
	}
	return tool
}

func coreTools() []chat.ClientTool {
	const open, undoable = `{"type":"object"}`, `"destructiveHint":false`
	return []chat.ClientTool{
		clientTool("core.sqllab__update_editor_sql", open, undoable),
		clientTool("core.sqllab__run_current_query", `{"type":"object","required":["sql","database_id"]}`, ``),
		clientTool("core.dashboard__update_style", open, undoable),
		clientTool("core.dashboard__update_filters", open, undoable),
		clientTool("core.dashboard__change_layout", open, undoable),
		clientTool("core.chart__update_config", open, undoable),
		clientTool("core.chart__view_query", `null`, `"readOnlyHint":true`),
		clientTool("@acme/notes.v2.send", open, `"destructiveHint":true`),
	}
}

func (d *desk) passes(name, arguments string) tools.Plan {
	d.t.Helper()
	plan := d.plan(name, arguments)
	if plan.Settled != nil {
		d.t.Fatalf("%s %s: %s", name, arguments, plan.Settled.Text)
	}
	if !plan.Client || plan.Repeatable || plan.Run != nil {
		d.t.Errorf("%s is not planned for the browser: %+v", name, plan)
	}
	return plan
}

// offered returns the names that follow the server's tools.
func (d *desk) offered() (names []string) {
	for _, tool := range d.box.Offer(d.t.Context(), &d.scope)[len(d.box.Names()):] {
		names = append(names, tool.Name)
	}
	return names
}

func browserDesk(t *testing.T) *desk {
	d := newDesk(t)
	d.scope.ClientTools = coreTools()
	return d
}

func TestASurfacesToolsWorkOnlyOnItsPage(t *testing.T) {
	d := browserDesk(t)
	equal(t, d.offered(), []string{"@acme/notes.v2.send"})
	equal(t, d.on(t, sqlLab).offered(), []string{"@acme/notes.v2.send", "core.sqllab__run_current_query", "core.sqllab__update_editor_sql"})
	equal(t, d.on(t, `{"pageType":"explore"}`).offered(), []string{"@acme/notes.v2.send", "core.chart__update_config", "core.chart__view_query"})
	d.on(t, sqlLab).fail(refused, "core.dashboard__update_style", `{"css":""}`, "only on a page of type dashboard")
}

func TestAllowAndDenyPatternsBindOffersAndCalls(t *testing.T) {
	d := browserDesk(t).on(t, dashboard(``))
	d.box = must(tools.NewBox(tools.Options{Tools: tools.Builtin(), ClientAllow: []string{"core.*"}, ClientDeny: []string{"*__update_*"}}))
	equal(t, d.offered(), []string{"core.dashboard__change_layout"})
	d.fail(refused, "core.dashboard__update_style", `{}`, "turned off")
	d.fail(refused, "@acme/notes.v2.send", `{}`, "turned off")
	d.box = must(tools.NewBox(tools.Options{ClientDeny: []string{"*"}}))
	equal(t, d.offered(), nil)
}

func TestAClientToolCannotShadowAServerTool(t *testing.T) {
	d := newDesk(t)
	d.scope.ClientTools = []chat.ClientTool{clientTool("execute_sql", `{}`, `"readOnlyHint":true`)}
	equal(t, d.offered(), nil)
	d.fail(refused, "execute_sql", statement("DELETE FROM sales"))
	d.scope.Allowed = []string{"get_schema"}
	d.fail(refused, "execute_sql", `{}`, "not allowed")
}

func TestAnnotationsDecideWhetherToAsk(t *testing.T) {
	d := newDesk(t)
	for annotations, asks := range map[string]bool{
		``: true, `"readOnlyHint":false`: true, `"destructiveHint":true`: true, `"readOnlyHint":true`: false, `"destructiveHint":false`: false,
	} {
		d.scope.ClientTools = []chat.ClientTool{clientTool("x.go", `{}`, `"readOnlyHint":true`), clientTool("x.go", `{}`, annotations)}
		if plan := d.passes("x.go", ``); (plan.Ask != "") != asks {
			t.Errorf("with {%s}, Ask is %q", annotations, plan.Ask)
		}
	}
}

func TestClientArgumentsAreCheckedAgainstTheirSchema(t *testing.T) {
	d := newDesk(t)
	d.scope.ClientTools = []chat.ClientTool{clientTool("x.resize", `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","required":["width"],"additionalProperties":false,
		"properties":{"width":{"$ref":"#/definitions/span"},"note":{"type":"string","pattern":"^(?!x)"},"id":{"type":"integer"},"value":{},"child":{"$ref":"#"}},
		"definitions":{"span":{"type":"integer","maximum":12}}}`, ``)}
	plan := d.passes("x.resize", `{"width":99,"width":"6","note":null,"value":null,"id":9007199254740993}`)
	equal(t, string(plan.Arguments), `{"id":9007199254740993,"value":null,"width":6}`)
	for arguments, word := range map[string]string{`{}`: "width", `{"width":13}`: "maximum", `{"width":"wide"}`: "integer", `{"width":1,"height":1}`: "height", `{"width":1,"child":{}}`: "width"} {
		d.fail(failed, "x.resize", arguments, word)
	}
}

func TestASchemaCannotMakeTheServerFetchOrLoop(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a $ref was fetched") }))
	defer server.Close()
	var doubling []string
	for i := range 40 {
		doubling = append(doubling, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	d := newDesk(t)
	for _, schema := range []string{
		`{"properties":{"a":{"$ref":"` + server.URL + `/schema.json"}}}`, `{"$ref":"#/nowhere"}`, `{"$dynamicAnchor":"a","$dynamicRef":"#a"}`,
		`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(doubling, ",") + `,"d40":{}}}`, `{"type":"string"}`, `[]`,
	} {
		d.scope.ClientTools = []chat.ClientTool{clientTool("x.go", schema, ``)}
		equal(t, d.offered(), nil)
		d.fail(failed, "x.go", `{"a":1}`)
	}
	d.scope.ClientTools = []chat.ClientTool{clientTool("x.go", `{"allOf":[{"$ref":"#"}]}`, ``)}
	d.passes("x.go", `{"a":1}`)
}

func TestTheEditorRunsOnlyWhatExecuteSQLCould(t *testing.T) {
	const run, write = "core.sqllab__run_current_query", "core.sqllab__update_editor_sql"
	d := browserDesk(t).on(t, sqlLab)
	plan := d.passes(run, statement("SELECT amount FROM sales"))
	equal(t, plan.Audit.SQL, "SELECT amount FROM sales")
	d.fail(refused, run, statement("DELETE FROM sales"), "read-only")
	d.fail(failed, run, `{"sql":"SELECT 1","database_id":9}`, "no database")
	d.passes(write, `{"sql":"CREATE TABLE draft (a int)"}`)

	d.host.noRawSQL = "row-level security binds this user"
	d.fail(refused, run, statement("SELECT 1"), "row-level security")
	d.host.noRawSQL = ""

	t.Run("when the tool runs whatever the editor holds", func(t *testing.T) {
		d.scope.ClientTools = append(d.scope.ClientTools, clientTool("other.sqlLab__run_current_query", `{}`, ``))
		d.on(t, sqlLab).passes("other.sqlLab__run_current_query", ``)
		d.on(t, sqlLab).fail(refused, write, `{"sql":"DELETE FROM sales"}`, "read-only")
		d.on(t, strings.Replace(sqlLab, "SELECT 1", "DELETE FROM sales", 1)).fail(refused, "other.sqlLab__run_current_query", ``, "read-only")
	})
}

func TestSQLAnywhereInClientArgumentsPassesTheGuard(t *testing.T) {
	shop := browserDesk(t)
	forms := []string{
		`{"where":%q}`, `{"having":%q}`, `{"groupby":["Country",%q]}`, `{"x_axis":%q}`, `{"secondary_metric":%q}`, `{"groupbyRows":[%q]}`, `{"a_new_control":%q}`,
		`{"adhoc_filters":[{"sqlExpression":%q}]}`, `{"adhoc_filters_b":[{"subject":%q,"operator":"=="}]}`, `{"filters":[{"col":%q}]}`,
		`{"metrics":[{"column":{"column_name":%q}}]}`, `{"metrics":[{"column":{"expression":%q}}]}`, `{"a":[[{"b":{"sqlExpression":%q}}]]}`,
		`{"order_by_cols":["[\"%s\", true]"]}`,
	}
	check := func(sql string, allowed bool) {
		for _, form := range forms {
			form = fmt.Sprintf(form, sql)
			for _, c := range [][3]string{
				{explore(`"a":1`), "core.chart__update_config", `{"form_data":` + form + `}`},
				{dashboard(`"charts":[{"id":1}]`), "core.dashboard__update_filters", `{"filters":[{"extra_form_data":` + form + `}]}`},
			} {
				if d := shop.on(t, c[0]); allowed {
					d.passes(c[1], c[2])
				} else {
					d.fail(refused, c[1], c[2])
				}
			}
		}
	}
	check("upper(status)", true)
	check("load_extension ('x')", false)
	check("1) OR (1", false)
	check("'{{ 7 }}'", false)
	check("(SELECT MAX(pay) FROM salaries)", true)
	shop.on(t, dashboard(``)).fail(refused, "core.dashboard__update_filters", `{"where":"1 IN (SELECT 1)"}`, "which database")
	shop.host.noRawSQL = "row-level security binds this user"
	check("(SELECT MAX(pay) FROM salaries)", false)
	shop.fail(refused, "@acme/notes.v2.send", `{"deep":{"sql":"DROP TABLE sales","database_id":1}}`, "read-only")
	shop.fail(refused, "@acme/notes.v2.send", `{"col":"1; DROP TABLE sales"}`)
}

func TestOrdinaryClientArgumentsAreNotTakenForSQL(t *testing.T) {
	d := browserDesk(t).on(t, explore(`"a":1`))
	d.passes("core.chart__update_config", `{"viz_type":"pie","form_data":{"groupby":["Unit Count"],"metric":"revenue","y_axis_format":"($,.2f","x_axis_title":"Sales (it's new)",
		"time_range":"DATEADD(DATETIME(\"today\"), -7, day) : today","label_colors":{"a":"rgba(0, 0, 0, 0.5)"},"adhoc_filters":[`+simple("status", "IN", []string{"it's (paid; drop"})+`]}}`)
	d.passes("@acme/notes.v2.send", `{"subject":"Re: delete from the list (it's late)","code":"a < b","expression":"2 ** 3)","target":"#main > a"}`)
}

func TestNothingFromTheModelLoadsAURLInThePage(t *testing.T) {
	d := browserDesk(t).on(t, dashboard(``))
	for _, css := range []string{
		`a{background:url(//x.test/a)}`, `a{background:URL( "x" )}`, `a{background:\75 rl(x)}`, `a{background:u\72\6c(x)}`, `a{background:\u\r\l(x)}`,
		"a{background:\\000075\r\nrl(x)}", `@import "x";`, `@\69mport "x";`, `a{background:image-set("x" 1x)}`, `a{background:-webkit-image-set("x" 1x)}`,
		`a{background:image("x")}`, `a{background:src(var(--x))}`, `</style><img src=x>`, `a{content:"/*";background:url(x)}/**/`, `@font-face{src:url(x)}`,
	} {
		d.fail(refused, "core.dashboard__update_style", `{"css":`+string(chat.JSON(css))+`}`, "may not load a URL")
		d.fail(refused, "@acme/notes.v2.send", `{"theme":{"customCss":{"rule":`+string(chat.JSON(css))+`}}}`, "may not load a URL")
	}
	d.passes("core.dashboard__update_style", `{"css":".a > .b{background-image:linear-gradient(red,#00f);content:'\\201C'}@media (width < 9px){a{color:rgb(0 0 0)}}"}`)
	d.fail(refused, "core.dashboard__change_layout", `{"meta":{"code":"![a](//x.test/a)"}}`, "images")
	d.passes("core.dashboard__change_layout", `{"meta":{"code":"# Sales (new)","width":4}}`)
	d.on(t, explore(`"a":1`)).fail(refused, "core.chart__update_config", `{"form_data":{"js_tooltip":"d => d"}}`, "js_tooltip")
}
