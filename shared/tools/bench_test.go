package tools_test

import "testing"

// The table has seven rows, so the time is nearly all Loupe's and the embedded host's own.
func BenchmarkPlanAndRun(b *testing.B) {
	d := newDesk(b).on(b, dashboard(`"id":1,`+inCanada+`,"charts":[{"id":1},{"id":2},{"id":3}]`))
	for _, call := range [][2]string{
		{"query_dataset", `{"dataset":"sales","chart_id":3,"metrics":["revenue","AVG(amount)"],"group_by":["status"],"filters":[{"col":"amount","op":">","val":0}]}`},
		{"execute_sql", statement("SELECT status, SUM(amount) FROM sales WHERE Country = 'Canada' GROUP BY 1")},
	} {
		b.Run(call[0], func(b *testing.B) {
			for b.Loop() {
				if outcome := d.call(call[0], call[1]); outcome.Failed {
					b.Fatal(outcome.Text)
				}
			}
		})
	}
}

func BenchmarkOffer(b *testing.B) {
	d := newDesk(b).on(b, dashboard(inCanada))
	d.scope.ClientTools = coreTools()
	for b.Loop() {
		d.box.Offer(b.Context(), &d.scope)
	}
}
