package embedded

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
)

// dialect writes the SQL that the engines spell differently.
type dialect interface {
	from(dataset host.Dataset) string
	// clock says how to treat an expression over a table as a time.
	clock(ctx context.Context, from, expression string) (clock, error)
	// truncate cuts a clock's SQL to one of host.Grains: to a date from P1D up.
	truncate(sql, grain string) string
	like(operand operand, pattern string, anyCase bool) string
	descending() string
}

// clock is SQL that compares, as times do, with the literals that it writes.
type clock struct {
	sql     string
	literal func(time.Time) string
	opaque  bool // the stored values are numbers, which people cannot read as times
}

// builder writes a host.Query as one SELECT with its values quoted in place, so that it runs as shown.
type builder struct {
	dialect  dialect
	dataset  host.Dataset
	now      time.Time
	rejected []chat.Filter
}

func (b *builder) build(ctx context.Context, query host.Query) (sql string, labels []string, err error) {
	var selected, groups, conditions []string
	choose := func(expression, label string) {
		if expression != identifier(label) {
			expression += " AS " + identifier(label)
		}
		selected, labels = append(selected, expression), append(labels, label)
	}
	for i, dimension := range query.GroupBy {
		expression, err := b.dimension(ctx, dimension)
		if err != nil {
			return "", nil, err
		}
		choose(expression, dimension.Label)
		groups = append(groups, strconv.Itoa(i+1))
	}
	for _, measure := range query.Metrics {
		expression, err := b.measure(measure)
		if err != nil {
			return "", nil, err
		}
		choose(expression, measure.Label)
	}
	if len(selected) == 0 {
		return "", nil, chat.Errorf(chat.Invalid, "The query selects nothing. Give a metric or a column to group by.")
	}
	for _, filter := range query.Filters {
		more, err := b.conditions(ctx, filter)
		if err != nil {
			return "", nil, err
		}
		conditions = append(conditions, more...)
	}
	order, err := b.order(query, labels)
	if err != nil {
		return "", nil, err
	}
	sql = "SELECT " + strings.Join(selected, ", ") + "\nFROM " + b.dialect.from(b.dataset) +
		clause("WHERE", append(conditions, enclosed(query.Where)...), "\n  AND ") +
		clause("GROUP BY", groups, ", ") +
		clause("HAVING", enclosed(query.Having), "\n  AND ") +
		clause("ORDER BY", order, ", ")
	if len(groups) > 0 {
		sql += fmt.Sprintf("\nLIMIT %d", query.Limits.Rows+1) // one more tells whether the result is cut
	}
	return sql, labels, nil
}

func (b *builder) dimension(ctx context.Context, dimension host.Dimension) (string, error) {
	o, ok := operand{sql: enclose(dimension.SQL)}, true
	if dimension.SQL == "" {
		o, ok = b.column(dimension.Label)
	}
	switch {
	case !ok:
		return "", chat.Errorf(chat.Invalid, "Dataset %s has no column %q. Read its schema to see the columns.", b.dataset.Name, dimension.Label)
	case dimension.Grain != "" && !slices.Contains(host.Grains, dimension.Grain):
		return "", chat.Errorf(chat.Invalid, "The time grain %q is not known here. Use one of %s.", dimension.Grain, strings.Join(host.Grains, ", "))
	case dimension.Grain == "" && o.Kind != host.Time:
		return o.sql, nil
	}
	c, err := b.clock(ctx, o)
	switch {
	case dimension.Grain != "":
		return b.dialect.truncate(c.sql, dimension.Grain), err
	case c.opaque:
		return c.sql, nil
	}
	return o.sql, nil // values that are not times can still be listed as they are
}

func (b *builder) clock(ctx context.Context, o operand) (clock, error) {
	return b.dialect.clock(ctx, b.dialect.from(b.dataset), o.sql)
}

func (b *builder) measure(measure host.Measure) (string, error) {
	if measure.SQL != "" {
		return fragment(measure.SQL), nil
	}
	var names []string
	for _, metric := range b.dataset.Metrics {
		if metric.Name == measure.Label {
			return fragment(metric.Expression), nil
		}
		names = append(names, metric.Name)
	}
	return "", chat.Errorf(chat.Invalid, "Dataset %s has no saved metric %q. It has %s.", b.dataset.Name, measure.Label, strings.Join(names, ", "))
}

// order ends with the groups, so that ties and cuts fall the same way every time.
func (b *builder) order(query host.Query, labels []string) ([]string, error) {
	var terms []string
	sorted := map[int]bool{}
	for _, order := range query.OrderBy {
		i := slices.Index(labels, order.Label)
		if i < 0 {
			return nil, chat.Errorf(chat.Invalid, "The query cannot be ordered by %q. Use one of %s.", order.Label, strings.Join(labels, ", "))
		}
		term := strconv.Itoa(i + 1)
		if order.Descending {
			term += b.dialect.descending()
		}
		terms, sorted[i] = append(terms, term), true
	}
	for i := range query.GroupBy {
		if !sorted[i] {
			terms = append(terms, strconv.Itoa(i+1))
		}
	}
	return terms, nil
}

func clause(keyword string, terms []string, separator string) string {
	if len(terms) == 0 {
		return ""
	}
	return "\n" + keyword + " " + strings.Join(terms, separator)
}

// fragment keeps a comment at the end of others' SQL from swallowing ours.
func fragment(sql string) string {
	if strings.Contains(sql, "--") {
		return sql + "\n"
	}
	return sql
}

func enclose(sql string) string { return "(" + fragment(sql) + ")" }

func enclosed(fragments []string) []string {
	out := make([]string, len(fragments))
	for i, sql := range fragments {
		out[i] = enclose(sql)
	}
	return out
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// quote relies on backslashes being ordinary, which the PostgreSQL engine sets for each statement.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
