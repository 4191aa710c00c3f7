package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/sqlguard"
)

// Table is rows, and the SQL that gave them.
type Table struct {
	SQL       string   `json:"executed_sql,omitempty"`
	Columns   []string `json:"columns"`
	Rows      [][]any  `json:"rows"`
	Truncated bool     `json:"truncated,omitempty"`
}

// references returns each result that would be right.
func (l Loupe) references(ctx context.Context, c Case) ([]Table, error) {
	var tables []Table
	if c.Rows != nil {
		written := Table{Columns: []string{}, Rows: c.Rows}
		for i := 0; len(c.Rows) > 0 && i < len(c.Rows[0]); i++ {
			written.Columns = append(written.Columns, fmt.Sprint(i+1))
		}
		tables = append(tables, written)
	}
	ctx, cancel := context.WithTimeout(ctx, l.Limits.Timeout())
	defer cancel()
	for _, sql := range c.SQL {
		result, err := l.execute(ctx, c, sql)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return nil, errors.New("it ran for longer than limits.timeout_seconds")
		} else if err != nil {
			return nil, err
		}
		if result.Truncated {
			return nil, errors.New("its result is larger than the assistant may read; raise limits.max_rows or limits.max_result_bytes")
		}
		tables = append(tables, Table{SQL: sql, Columns: result.Columns, Rows: result.Rows})
	}
	return tables, nil
}

var quotedText = regexp.MustCompile(`no such column: "([^"]*)"`)

// execute runs SQL as the user and behind the guard, since a file of cases may come from anyone.
func (l Loupe) execute(ctx context.Context, c Case, sql string) (host.Result, error) {
	database, err := l.Host.Database(ctx, cmp.Or(c.DatabaseID, 1))
	if err != nil {
		return host.Result{}, err
	}
	if database.NoRawSQL != "" {
		return host.Result{}, fmt.Errorf("give this case rows in place of sql: %s", database.NoRawSQL)
	}
	if err := sqlguard.Check(database.Dialect, sql); err != nil {
		return host.Result{}, err
	}
	result, err := l.Host.Execute(ctx, host.Statement{SQL: sql, Namespace: host.Namespace{DatabaseID: database.ID, Schema: c.Schema},
		Limits: host.Limits{Rows: l.Limits.MaxRows, Bytes: l.Limits.MaxResultBytes}})
	// Spider writes text in double quotes, relying on a habit of SQLite's that the embedded host turns off.
	if name := quotedText.FindStringSubmatch(fmt.Sprint(err)); name != nil && c.Database != "" {
		if mended := strings.ReplaceAll(sql, `"`+name[1]+`"`, "'"+strings.ReplaceAll(name[1], "'", "''")+"'"); mended != sql {
			return l.execute(ctx, c, mended)
		}
	}
	return result, err
}
