package sqlguard_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/superset-loupe/loupe/shared/sqlguard"
)

// checkStatementLaws holds for any text at all.
func checkStatementLaws(t rapid.TB, dialect, sql string) {
	checkErr := sqlguard.Check(dialect, sql)
	reading, readErr := sqlguard.Read(dialect, sql)
	if checkErr != nil {
		if readErr == nil {
			t.Fatalf("in %s, Check refuses %q but Read accepts it", dialect, sql)
		}
		if reason := checkErr.Error(); len(reason) > 400 || !utf8.ValidString(reason) {
			t.Fatalf("the reason for %q is unfit to show: %q", sql, reason)
		}
		return
	}
	for _, name := range reading.Conditions {
		if !slices.Contains(reading.Names, name) {
			t.Fatalf("%q: condition %q is not among the names", sql, name)
		}
	}
	for _, write := range []string{sql + "\n\n; DROP TABLE t", "DROP TABLE t;" + sql} {
		if sqlguard.Check(dialect, write) == nil {
			t.Fatalf("%s accepts %q", dialect, write)
		}
	}
}

// checkExpressionLaws holds that an accepted expression hides nothing that follows it.
func checkExpressionLaws(t rapid.TB, dialect, expr string) {
	if _, err := sqlguard.ReadExpression(dialect, expr); err != nil {
		return
	}
	sql := "SELECT 1 FROM t JOIN u ON (" + expr + "), secret WHERE region = 'x'"
	reading, err := sqlguard.Read(dialect, sql)
	if err == nil && (!readsTable(reading, "secret") || !slices.Contains(reading.Conditions, "region")) {
		t.Fatalf("%s accepts the expression %q, which changes the rest of %q: %+v", dialect, expr, sql, reading)
	}
	if sqlguard.Check(dialect, sql+"; DROP TABLE t") == nil {
		t.Fatalf("%s accepts the expression %q, which hides a later statement", dialect, expr)
	}
}

func TestLawsHoldForGeneratedText(t *testing.T) {
	texts := rapid.OneOf(soup, disguised(postgresTails))
	rapid.Check(t, func(t *rapid.T) {
		dialect, sql := evenly(t, everyDialect), texts.Draw(t, "sql")
		checkStatementLaws(t, dialect, sql)
		checkExpressionLaws(t, dialect, strings.TrimPrefix(sql, "SELECT "))
	})
}

func TestAnyTextInAStringIsOnlyALiteral(t *testing.T) {
	texts := rapid.OneOf(soup, rapid.String()).Filter(func(s string) bool { return !strings.ContainsAny(s, "\\{\x00") })
	rapid.Check(t, func(t *rapid.T) {
		dialect, text := evenly(t, []string{"postgres", "mysql", "sqlite", "trino", "tsql", "oracle", "snowflake"}), texts.Draw(t, "text")
		reading, err := sqlguard.Read(dialect, "SELECT '"+strings.ReplaceAll(text, "'", "''")+"'")
		if err != nil || !slices.Equal(reading.Literals, []string{text}) || len(reading.Names)+len(reading.Tables) > 0 {
			t.Fatalf("got %+v, %v", reading, err)
		}
	})
}

func addSeeds(f *testing.F, edit func(string) string) {
	for _, file := range []string{"accepted.txt", "refused.txt", "reads-secret.txt"} {
		place := ""
		for _, s := range loadStatements(f, file) {
			if s.place != place {
				place = s.place
				f.Add(uint8(slices.Index(everyDialect, s.dialect)), edit(s.sql))
			}
		}
	}
}

func FuzzStatement(f *testing.F) {
	addSeeds(f, strings.Clone)
	f.Fuzz(func(t *testing.T, dialect uint8, sql string) {
		checkStatementLaws(t, everyDialect[int(dialect)%len(everyDialect)], sql)
	})
}

func FuzzExpression(f *testing.F) {
	addSeeds(f, func(sql string) string { return "(" + sql + ")" })
	f.Fuzz(func(t *testing.T, dialect uint8, expr string) {
		checkExpressionLaws(t, everyDialect[int(dialect)%len(everyDialect)], expr)
	})
}
