package embedded_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/host/pgtest"
)

const oneRow = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1);"

func TestSQLiteRefusesWritesThatSkipTheGuard(t *testing.T) {
	f := load(t, newFile(t), oneRow)
	before, err := os.ReadFile(f.source)
	check(t, err)
	other := filepath.Join(filepath.Dir(f.source), "other.sqlite")
	for _, sql := range []string{
		"DELETE FROM t", "UPDATE t SET n = 2 RETURNING n", "WITH x AS (SELECT 1) INSERT INTO t SELECT * FROM x", "DROP TABLE t",
		"CREATE TEMP TABLE t (n)", "CREATE TEMP VIEW t AS SELECT 2", "ANALYZE", "REINDEX", "BEGIN EXCLUSIVE", "SAVEPOINT s",
		"ATTACH '" + other + "' AS o", "ATTACH 'file:" + f.source + "?mode=rw' AS o", "VACUUM", "VACUUM INTO '" + other + "'",
		"PRAGMA query_only = 0", "PRAGMA writable_schema = 1", "PRAGMA journal_mode = WAL", "PRAGMA user_version = 7",
		"PRAGMA locking_mode = EXCLUSIVE", "EXPLAIN PRAGMA case_sensitive_like = 1", "SELECT * FROM pragma_optimize",
		"SELECT 1; DELETE FROM t", "SELECT 1; PRAGMA case_sensitive_like = 1", "SELECT 1; SELECT 2", "SELECT 1\x00; DELETE FROM t",
		"SELECT load_extension('" + other + "')", "", "-- nothing", "SELECT ?",
	} {
		expect(t, f.run(sql)+" for "+sql, "invalid: SQLite refused")
	}
	expect(t, f.run("SELECT n, 'a' LIKE 'A' FROM t; -- the end"), "[[1,1]]")
	after, _ := os.ReadFile(f.source)
	if files, _ := os.ReadDir(filepath.Dir(f.source)); len(files) != 1 || !bytes.Equal(before, after) {
		t.Errorf("the folder changed: %v", files)
	}
}

func TestPostgresRefusesWritesThatSkipTheGuard(t *testing.T) {
	f := load(t, pgtest.URL(t), oneRow+`CREATE SEQUENCE s;
		CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING n'`)
	for _, sql := range []string{
		"DELETE FROM t", "DELETE FROM t RETURNING n", "WITH x AS (DELETE FROM t RETURNING n) SELECT * FROM x", "SELECT * INTO u FROM t",
		"EXPLAIN (ANALYZE) DELETE FROM t", "SELECT wipe()", "SELECT nextval('s')", "SELECT * FROM t FOR UPDATE", "TRUNCATE t",
		"SET TRANSACTION READ WRITE", "SET default_transaction_read_only = off", "COMMIT", "COMMIT; DELETE FROM t", "SELECT 1; SELECT 2",
		"SELECT set_config('transaction_read_only', 'off', false), wipe()", "DO $$BEGIN COMMIT; DELETE FROM t; END$$",
		"COPY t TO STDOUT", "VACUUM t", "SELECT 1\x00", "", "SELECT $1",
	} {
		expect(t, f.run(sql)+" for "+sql, "invalid: PostgreSQL refused")
	}
	// PostgreSQL may let these run in a read-only transaction; the rollback undoes them.
	for _, sql := range []string{
		"SELECT set_config('search_path', 'nowhere', false), pg_advisory_lock(1), lo_create(0)",
		"SELECT set_config('transaction_read_only', NULL, false), wipe()", "EXPLAIN (ANALYZE) CREATE TABLE u AS SELECT 1",
	} {
		f.run(sql)
	}
	expect(t, f.run(`SELECT n, is_called, to_regclass('u'), (SELECT count(*) FROM pg_largeobject_metadata),
		(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') FROM t, s`), "[[1,false,null,0,0]]")
}

const endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r"

func TestCancellingStopsAQueryBetweenRows(t *testing.T) {
	onBoth(t, oneRow, func(t *testing.T, f fixture) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := f.Execute(ctx, statement(endless+" WHERE n < 3")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		awaitQuiet(t, f)
	})
}

func TestReadingStopsAtTheLimit(t *testing.T) {
	onBoth(t, oneRow, func(t *testing.T, f fixture) {
		result, err := f.Execute(t.Context(), statement(endless))
		if err != nil || len(result.Rows) != roomy.Rows || !result.Truncated {
			t.Errorf("%d rows, truncated %v, %v", len(result.Rows), result.Truncated, err)
		}
		awaitQuiet(t, f)
	})
}

func TestAValueTooBigToHoldFailsItsQueryAlone(t *testing.T) {
	onBoth(t, oneRow, func(t *testing.T, f fixture) {
		sql := "SELECT zeroblob(70000000)"
		if strings.HasPrefix(f.source, "postgres") {
			sql = "SELECT repeat('x', 70000000)"
		}
		if _, err := f.Execute(t.Context(), statement(sql)); chat.CodeOf(err) != chat.Invalid || !strings.Contains(err.Error(), "too big") {
			t.Errorf("got %v", err)
		}
		expect(t, f.run("SELECT n FROM t"), "[[1]]")
	})
}

// awaitQuiet waits until the engine is no longer running the endless query.
func awaitQuiet(t *testing.T, f fixture) {
	t.Helper()
	const active = "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'WITH RECURSIVE%'"
	for deadline := time.Now().Add(time.Minute); strings.HasPrefix(f.source, "postgres") && f.run(active) != "[[0]]"; {
		if time.Now().After(deadline) {
			t.Fatal("the query is still running")
		}
		time.Sleep(10 * time.Millisecond)
	}
	expect(t, f.run("SELECT n FROM t"), "[[1]]")
}

func TestValidateRunsNothing(t *testing.T) {
	onBoth(t, oneRow, func(t *testing.T, f fixture) {
		if asked, err := f.Validate(t.Context(), statement(endless+" WHERE n < 0")); !asked || err != nil {
			t.Errorf("got %v, %v", asked, err)
		}
		f.write("ALTER TABLE t RENAME TO u")
		_, err := f.Validate(t.Context(), statement("SELECT n FROM t"))
		expect(t, outcome(host.Result{}, err), "invalid: ")
	})
}

func TestSessionsRunAtOnce(t *testing.T) {
	onBoth(t, oneRow, func(t *testing.T, f fixture) {
		var group sync.WaitGroup
		for range 24 {
			group.Go(func() {
				for range 10 {
					expect(t, f.countWhere("t", "n", "==", 1), "[[1]]")
				}
			})
		}
		group.Wait()
	})
}
