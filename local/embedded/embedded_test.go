package embedded_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/superset-loupe/loupe/local/demo"
	"github.com/superset-loupe/loupe/local/embedded"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/host/hosttest"
	"github.com/superset-loupe/loupe/shared/host/pgtest"
)

const token = "a-token-for-tests"

var (
	roomy = host.Limits{Rows: 500, Bytes: 1 << 18}
	count = []host.Measure{{Label: "count"}}
)

// fixture is a database, served by the host and open for the test to write to.
type fixture struct {
	host.Session
	t      testing.TB
	source string
	db     *sql.DB
}

func serve(t testing.TB, source string, catalog embedded.Catalog) *embedded.Host {
	t.Helper()
	h, err := embedded.Open(t.Context(), embedded.Options{Database: source, Users: map[string]string{token: "analyst"}, Catalog: catalog})
	check(t, err)
	t.Cleanup(func() { check(t, h.Close()) })
	return h
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t testing.TB, source string) *sql.DB {
	t.Helper()
	driver := "sqlite"
	if strings.HasPrefix(source, "postgres://") {
		driver = "pgx"
	}
	db, err := sql.Open(driver, source)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func newFile(t testing.TB) string { return filepath.Join(t.TempDir(), "test.sqlite") }

func load(t testing.TB, source, script string) fixture {
	t.Helper()
	f := fixture{t: t, source: source, db: connect(t, source)}
	f.write(script)
	f.Session = serve(t, source, embedded.Catalog{}).As(token)
	return f
}

func onBoth(t *testing.T, script string, test func(*testing.T, fixture)) {
	t.Run("SQLite", func(t *testing.T) { test(t, load(t, newFile(t), script)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, load(t, pgtest.URL(t), script)) })
}

func (f fixture) write(script string) {
	f.t.Helper()
	_, err := f.db.ExecContext(f.t.Context(), script)
	check(f.t, err)
}

func statement(sql string) host.Statement {
	return host.Statement{Namespace: host.Namespace{DatabaseID: embedded.DatabaseID}, SQL: sql, Limits: roomy}
}

func (f fixture) dataset(ref string) host.Dataset {
	f.t.Helper()
	dataset, err := f.Dataset(f.t.Context(), ref)
	check(f.t, err)
	return dataset
}

// run and query return the rows as JSON, or the error's code and message.
func (f fixture) run(sql string) string { return outcome(f.Execute(f.t.Context(), statement(sql))) }

func (f fixture) query(dataset string, query host.Query) string {
	query.Dataset, query.Limits = f.dataset(dataset), roomy
	return outcome(f.Query(f.t.Context(), query))
}

func (f fixture) countWhere(dataset string, col, op string, val any) string {
	return f.query(dataset, host.Query{Metrics: count, Filters: []chat.Filter{{Col: col, Op: op, Val: val}}})
}

func outcome(result host.Result, err error) string {
	if err != nil {
		return string(chat.CodeOf(err)) + ": " + err.Error()
	}
	return string(chat.JSON(result.Rows))
}

func expect(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got  %.400s\nwant %s", got, want)
	}
}

func TestTheContractHolds(t *testing.T) {
	run := func(t *testing.T, source string) {
		catalog := demo.Catalog()
		hosttest.Run(t, hosttest.Subject{
			Host: serve(t, source, catalog), Token: token, Oracle: connect(t, source), Dashboard: catalog.Dashboards[0].Title,
		})
	}
	t.Run("SQLite", func(t *testing.T) {
		path := newFile(t)
		check(t, demo.WriteSQLite(t.Context(), path))
		run(t, path)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := pgtest.URL(t)
		check(t, demo.WritePostgres(t.Context(), url))
		run(t, url)
	})
}

func TestCanadasInvoicesInChinook(t *testing.T) {
	const path = "../../../shared/data/chinook.sqlite"
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	f := fixture{t: t, Session: serve(t, path, embedded.Catalog{}).As(token)}
	expect(t, f.query("invoice", host.Query{
		Metrics: []host.Measure{{Label: "total", SQL: "SUM(Total)"}},
		Filters: []chat.Filter{{Col: "BillingCountry", Op: "==", Val: "Canada"}},
	}), "[[303.96]]")
}
