package policy_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/policy"
)

func says(decision policy.Decision, err error) policy.Policy {
	return policy.Func(func(context.Context, policy.Action) (policy.Decision, error) { return decision, err })
}

func TestChainGivesTheStrictestVerdictAndTheFirstReason(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	allow, ask, refuse := says(policy.Decision{}, nil), says(policy.Askf("first"), nil), says(policy.Refusef("no"), nil)
	panics := policy.Func(func(context.Context, policy.Action) (policy.Decision, error) { panic("hunter2") })
	for name, c := range map[string]struct {
		chain   policy.Chain
		verdict policy.Verdict
		reason  string
	}{
		"empty":                    {nil, policy.Allow, ""},
		"the first ask":            {policy.Chain{allow, ask, says(policy.Askf("second"), nil), allow}, policy.Ask, "first"},
		"a refusal after an ask":   {policy.Chain{ask, refuse, allow}, policy.Refuse, "no"},
		"an ask with no reason":    {policy.Chain{says(policy.Decision{Verdict: policy.Ask}, nil)}, policy.Ask, "A policy asks"},
		"a verdict that is absurd": {policy.Chain{says(policy.Decision{Verdict: 9}, nil)}, policy.Refuse, "A policy refused"},
		"an error":                 {policy.Chain{says(policy.Decision{}, errors.New("hunter2")), allow}, policy.Refuse, "A policy could not"},
		"a panic":                  {policy.Chain{ask, panics}, policy.Refuse, "A policy could not"},
		"a nil policy":             {policy.Chain{nil}, policy.Refuse, "A policy could not"},
	} {
		got, err := c.chain.Check(t.Context(), policy.Action{})
		if err != nil || got.Verdict != c.verdict || !strings.HasPrefix(got.Reason, c.reason) || strings.Contains(got.Reason, "hunter2") {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	lost := chat.Errorf(chat.Unavailable, "gone")
	if got, err := (policy.Chain{says(policy.Decision{}, lost)}).Check(t.Context(), policy.Action{}); got.Verdict != policy.Refuse || !errors.Is(err, lost) {
		t.Errorf("a lost host: got %+v, %v", got, err)
	}
}

func TestSizeCapsHoldForAnyTool(t *testing.T) {
	for word, read := range map[string]policy.Read{
		"501 rows":             {Rows: 501},
		"1001 SQL expressions": {Expressions: make([]string, 1001)},
		"bytes of SQL":         {Expressions: []string{strings.Repeat("a", 60_000), strings.Repeat("a", 60_000)}},
	} {
		got, _ := policy.Mandatory().Check(t.Context(), policy.Action{Reads: []policy.Read{{}, read}, Limits: host.Limits{Rows: 500}})
		if got.Verdict != policy.Refuse || !strings.Contains(got.Reason, word) {
			t.Errorf("got %+v, want a refusal of %s", got, word)
		}
	}
}

// warehouse has the same columns in every table.
type warehouse struct{ host.Session }

func (warehouse) Columns(context.Context, host.Namespace, string) ([]host.Column, error) {
	return []host.Column{{Name: "id"}, {Name: "SSN"}}, nil
}

func TestDenyListsReadEachDialect(t *testing.T) {
	tables, _ := policy.DenyTables([]string{"hr.pay_*"})
	columns, _ := policy.DenyColumns([]string{`"Staff".ssn`})
	for _, c := range []struct {
		dialect, sql string
		allowed      bool
	}{
		{"postgres", "SELECT id FROM hr.pay_2026", false},
		{"postgres", "SELECT id FROM pay_2026", false}, // the search path may lead to hr
		{"postgres", "SELECT id FROM shop.pay_2026", true},
		{"postgres", "WITH pay_2026 AS (SELECT 1 AS id) SELECT id FROM pay_2026", true},
		{"postgres", "SELECT id FROM staff", true},
		{"postgres", "SELECT ssn FROM visitors", true},
		{"postgres", `SELECT U&"\0073sn" FROM staff`, false},
		{"postgres", "SELECT s FROM staff s", false},
		{"postgres", "SELECT to_jsonb(staff) FROM staff", false},
		{"postgres", "SELECT b FROM staff s(a, b)", false},
		{"postgres", "TABLE staff", false},
		{"postgres", "SELECT id FROM staff NATURAL JOIN visitors", false},
		{"postgres", "SELECT most_common_vals FROM pg_stats", false},
		{"postgres", "SELECT column_name FROM information_schema.columns", false},
		{"mysql", "SHOW TABLES", false},
		{"mysql", "SHOW TABLES FROM hr", false},
		{"mysql", "DESCRIBE staff", false},
		{"duckdb", "FROM staff", false},
		{"duckdb", "DESCRIBE", false},
		{"duckdb", "SELECT COLUMNS('s.n') FROM staff", false},
		{"snowflake", "SELECT $2 FROM staff", false},
		{"snowflake", "SELECT id FROM IDENTIFIER('hr.pay_2026')", false},
		{"snowflake", "SELECT id FROM IDENTIFIER($name)", false},
		{"bigquery", "SELECT id FROM `p.hr.pa*`", false},
		{"bigquery", "SELECT id FROM `p.hr.events_*`", true},
	} {
		action := policy.Action{Host: warehouse{}, Reads: []policy.Read{{Database: host.Database{Dialect: c.dialect}, SQL: c.sql}}}
		got, err := policy.Chain{tables, columns}.Check(t.Context(), action)
		if err != nil || (got.Verdict == policy.Allow) != c.allowed || strings.Contains(got.Reason, "could not check") {
			t.Errorf("%s: %s: got %+v, %v", c.dialect, c.sql, got, err)
		}
	}
}

func TestAPatternThatCouldMatchNothingIsAnError(t *testing.T) {
	for _, construct := range []func([]string) (policy.Policy, error){policy.DenyTables, policy.DenyColumns, policy.AskBefore} {
		for _, pattern := range []string{"", " ", "pay["} {
			if _, err := construct([]string{"fine", pattern}); err == nil {
				t.Errorf("%q was accepted", pattern)
			}
		}
	}
	for _, pattern := range []string{"a.b.c.d", "hr."} {
		if _, err := policy.DenyTables([]string{pattern}); err == nil || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%q: got %v", pattern, err)
		}
	}
}
