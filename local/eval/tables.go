package eval

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// withDatabases writes the tables of each case that has its own into a SQLite file in folder.
func withDatabases(ctx context.Context, cases []Case, folder string) ([]Case, error) {
	cases = slices.Clone(cases)
	for i, c := range cases {
		if len(c.Tables) == 0 {
			continue
		}
		cases[i].Database = filepath.Join(folder, "case"+strconv.Itoa(i+1)+".sqlite")
		db, err := sql.Open("sqlite", "file:"+url.PathEscape(cases[i].Database)+"?_pragma=synchronous(off)")
		if err != nil {
			return nil, err
		}
		for name, rows := range c.Tables {
			err = errors.Join(err, writeTable(ctx, db, name, rows[0], rows[1:]))
		}
		if err := errors.Join(err, db.Close()); err != nil {
			return nil, fmt.Errorf("case %s: cannot make its tables: %w", c.ID, err)
		}
	}
	return cases, nil
}

func writeTable(ctx context.Context, db *sql.DB, name string, header []any, rows [][]any) error {
	quote := func(name any) string { return `"` + strings.ReplaceAll(fmt.Sprint(name), `"`, `""`) + `"` }
	columns := make([]string, len(header))
	for i := range header {
		kind := " TEXT"
		if slices.ContainsFunc(rows, func(row []any) bool { _, isNumber := row[i].(json.Number); return isNumber }) {
			kind = " NUMERIC"
		}
		columns[i] = quote(header[i]) + kind
	}
	_, err := db.ExecContext(ctx, "CREATE TABLE "+quote(name)+" ("+strings.Join(columns, ", ")+")")
	for i := 0; i < len(rows) && err == nil; i++ {
		_, err = db.ExecContext(ctx, "INSERT INTO "+quote(name)+" VALUES (?"+strings.Repeat(", ?", len(header)-1)+")", rows[i]...)
	}
	return err
}
