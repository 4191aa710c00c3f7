package demo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	_ "modernc.org/sqlite" // the driver
)

// table has columns as both engines write them, but for the type MONEY.
type table struct {
	name    string
	columns []string
	rows    iter.Seq[[]any]
}

func tables() []table {
	s := newShop()
	return []table{
		{"customers", []string{
			"customer_id INTEGER PRIMARY KEY", "customer_code TEXT NOT NULL", "segment TEXT NOT NULL",
			"country TEXT NOT NULL", "region TEXT NOT NULL", "signup_date DATE NOT NULL",
		}, s.customerRows()},
		{"products", []string{
			"product_id INTEGER PRIMARY KEY", "product_name TEXT NOT NULL", "category TEXT NOT NULL",
			"list_price MONEY NOT NULL", "unit_cost MONEY NOT NULL",
		}, s.productRows()},
		{"orders", []string{
			"order_id INTEGER PRIMARY KEY", "order_date DATE NOT NULL",
			"customer_id INTEGER NOT NULL REFERENCES customers (customer_id)",
			"product_id INTEGER NOT NULL REFERENCES products (product_id)",
			"country TEXT NOT NULL", "region TEXT NOT NULL", "channel TEXT NOT NULL", "category TEXT NOT NULL",
			"payment_method TEXT NOT NULL", "status TEXT NOT NULL", "coupon TEXT", "is_gift BOOLEAN NOT NULL",
			"quantity INTEGER NOT NULL", "unit_price MONEY NOT NULL", "discount MONEY NOT NULL", "amount MONEY NOT NULL",
		}, s.orderRows()},
	}
}

func (t table) create(moneyType string) string {
	return "CREATE TABLE " + t.name + " (" + strings.ReplaceAll(strings.Join(t.columns, ", "), "MONEY", moneyType) + ")"
}

// WriteSQLite writes the shop to path, replacing any file there. The file appears whole or not at all.
func WriteSQLite(ctx context.Context, path string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".demo-*")
	if err == nil {
		defer os.Remove(draft.Name())
		err = errors.Join(fillSQLite(ctx, draft.Name()), draft.Sync(), draft.Close())
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("cannot write the demo shop to %s: %w", path, err)
	}
	return nil
}

func fillSQLite(ctx context.Context, path string) (err error) {
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?_pragma=journal_mode(off)&_pragma=synchronous(off)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, t := range tables() {
		if err := t.insert(ctx, tx); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (t table) insert(ctx context.Context, tx *sql.Tx) error {
	// REAL, because SQLite would store a whole NUMERIC as an integer, and divide it as one.
	if _, err := tx.ExecContext(ctx, t.create("REAL")); err != nil {
		return err
	}
	marks := strings.Repeat(", ?", len(t.columns)-1)
	insert, err := tx.PrepareContext(ctx, "INSERT INTO "+t.name+" VALUES (?"+marks+")") //nolint:gosec // our own names
	if err != nil {
		return err
	}
	defer insert.Close()
	// The transaction watches ctx; the driver would start a goroutine for each row to do so too.
	unwatched := context.WithoutCancel(ctx)
	for row := range t.rows {
		for i, value := range row {
			if day, ok := value.(time.Time); ok {
				row[i] = day.Format(time.DateOnly)
			}
		}
		if _, err := insert.ExecContext(unwatched, row...); err != nil {
			return errors.Join(ctx.Err(), err)
		}
	}
	return nil
}

// WritePostgres creates the shop's tables in the database at url, in one transaction. It fails, and
// changes nothing, when one of them exists.
func WritePostgres(ctx context.Context, url string) error {
	conn, err := pgx.Connect(ctx, url)
	if err == nil {
		defer conn.Close(ctx)
		err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return fillPostgres(ctx, tx) })
	}
	if err != nil {
		return fmt.Errorf("cannot write the demo shop to PostgreSQL: %w", err)
	}
	return nil
}

func fillPostgres(ctx context.Context, tx pgx.Tx) error {
	for _, t := range tables() {
		if _, err := tx.Exec(ctx, t.create("NUMERIC(10, 2)")); err != nil {
			return err
		}
		names := make([]string, len(t.columns))
		for i, column := range t.columns {
			names[i], _, _ = strings.Cut(column, " ")
		}
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{t.name}, names, pgx.CopyFromRows(slices.Collect(t.rows))); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "ANALYZE "+t.name); err != nil {
			return err
		}
	}
	return nil
}
