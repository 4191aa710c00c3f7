package page_test

import (
	"testing"

	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/page"
)

func TestAggregateQuotesAsTheEngineDoes(t *testing.T) {
	for _, c := range [][3]string{
		{"postgresql", "user", `MAX("user")`},
		{"postgresql", `a"b`, `MAX("a""b")`},
		{"mysql+mysqldb", "a`b", "MAX(`a``b`)"},
		{"snowflake", "amount", "MAX(amount)"},
		{"snowflake", "Amount", `MAX("Amount")`},
		{"unheard-of", "amount", "MAX(amount)"},
	} {
		dataset := host.Dataset{Database: host.Database{Dialect: c[0]}}
		if got := page.Aggregate(dataset, "MAX", host.Column{Name: c[1]}); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[2])
		}
	}
}
