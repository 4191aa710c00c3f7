package tools_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/policy"
)

// FuzzPlan checks that no page and no arguments are an internal error.
func FuzzPlan(f *testing.F) {
	shop := newDesk(f, must(policy.DenyColumns([]string{"email"})))
	shop.scope.ClientTools = coreTools()
	for _, context := range []string{
		dashboard(`"id":1,` + inCanada + `,"charts":[{"id":5,"timeRange":"` + january + `","timeColumn":"sold_on"}]`),
		explore(`"x_axis":"sold_on","granularity_sqla":"shipped_on","adhoc_filters":[` + simple("amount", ">", 1) + `,` + free("WHERE", "id > 1") + `]`),
	} {
		f.Add(context, `{"dataset":1,"metrics":["SUM(amount) AS a"],"group_by":["status"],"filters":[{"col":"id","op":"in","val":[1]}],"order_by":[["a",true]],"time_grain":"day"}`)
		f.Add(context, statement("SELECT 1 FROM sales AS s JOIN people WHERE s.Country IN ('Canada') AND amount BETWEEN 1 AND 2 AND id IS NULL"))
		f.Add(context, `{"css":"a{b:\\75 c}","form_data":{"order_by_cols":["[\"a\"]"],"datasource":"2__table"}}`)
	}
	f.Fuzz(func(t *testing.T, context, arguments string) {
		if _, err := chat.ParsePage([]byte(context)); err != nil {
			t.Skip()
		}
		d := shop.on(t, context)
		d.scope.Page.Describe()
		for _, name := range []string{"query_dataset", "execute_sql", "core.chart__update_config"} {
			plan := d.plan(name, arguments)
			if !json.Valid(plan.Arguments) || plan.Arguments[0] != '{' || plan.Settled != nil && strings.HasPrefix(plan.Settled.Text, "Loupe hit an internal error") {
				t.Errorf("%s: %s: %+v", name, plan.Arguments, plan.Settled)
			}
		}
	})
}
