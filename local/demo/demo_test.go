package demo_test

import (
	"context"
	"database/sql"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/superset-loupe/loupe/local/demo"
	"github.com/superset-loupe/loupe/shared/host/pgtest"
)

func open(t *testing.T, driver, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func scan(t *testing.T, db *sql.DB, query string, into ...any) {
	t.Helper()
	if err := db.QueryRowContext(t.Context(), query).Scan(into...); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
}

func TestShop(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.sqlite")
	if err := demo.WriteSQLite(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	db := open(t, "sqlite", path)

	t.Run("has about 100,000 orders over two years", func(t *testing.T) {
		var count int
		var first, last string
		scan(t, db, "SELECT COUNT(*), MIN(order_date), MAX(order_date) FROM orders", &count, &first, &last)
		if count < 97_000 || count > 103_000 || first != "2025-01-01" || last != "2026-12-31" {
			t.Errorf("%d orders from %s to %s", count, first, last)
		}
	})

	t.Run("falls furthest in the drop month", func(t *testing.T) {
		var month string
		var ratio float64
		scan(t, db, `SELECT month, revenue / LAG(revenue, 1, revenue) OVER (ORDER BY month) AS ratio
			FROM (SELECT substr(order_date, 1, 7) AS month, SUM(amount) AS revenue FROM orders GROUP BY 1)
			ORDER BY ratio`, &month, &ratio)
		if month != demo.DropMonth || ratio > 0.8 {
			t.Errorf("the worst month is %s, at %.2f of the one before", month, ratio)
		}
	})

	t.Run("owes the drop to one value", func(t *testing.T) {
		var share float64
		scan(t, db, `SELECT SUM(change) FILTER (WHERE `+demo.DropColumn+` = '`+demo.DropValue+`') / SUM(change)
			FROM (SELECT *, CASE substr(order_date, 1, 7) WHEN '`+demo.DropMonth+`' THEN amount
				WHEN strftime('%Y-%m', '`+demo.DropMonth+`-01', '-1 month') THEN -amount END AS change FROM orders)`, &share)
		if math.Abs(share-1) > 0.15 {
			t.Errorf("%s explains %.2f of the drop", demo.DropValue, share)
		}
	})

	t.Run("has the same rows in PostgreSQL, and never overwrites them", func(t *testing.T) {
		url := pgtest.URL(t)
		if err := demo.WritePostgres(t.Context(), url); err != nil {
			t.Fatal(err)
		}
		if err := demo.WritePostgres(t.Context(), url); err == nil || !strings.Contains(err.Error(), "already exists") {
			t.Errorf("writing twice: %v", err)
		}
		const digest = `SELECT SUM(CAST(ROUND((amount + unit_cost) * 100) AS BIGINT) * (order_id % 97)
			* length(payment_method || segment || product_name || COALESCE(coupon, '')))
			FROM orders JOIN customers USING (customer_id) JOIN products USING (product_id)
			WHERE NOT is_gift AND order_date >= '2025-03-04'`
		var want, got int64
		scan(t, db, digest, &want)
		scan(t, open(t, "pgx", url), digest, &got)
		if got != want {
			t.Errorf("digest %d, but %d in SQLite", got, want)
		}
	})
}

func TestAnInterruptedWriteLeavesNoFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	err := demo.WriteSQLite(ctx, filepath.Join(dir, "shop.sqlite"))
	if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
		t.Errorf("error %v, files %v", err, left)
	}
}

func BenchmarkWriteSQLite(b *testing.B) {
	path := filepath.Join(b.TempDir(), "shop.sqlite")
	for b.Loop() {
		if err := demo.WriteSQLite(b.Context(), path); err != nil {
			b.Fatal(err)
		}
	}
}
