package page

import (
	"regexp"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/host"
)

// Find returns the item with this name or, failing that, the first whose name differs only in case.
func Find[T any](items []T, name string, nameOf func(*T) string) (found T, ok bool) {
	if name == "" {
		return found, false
	}
	for i := range items {
		if nameOf(&items[i]) == name {
			return items[i], true
		}
	}
	for i := range items {
		if strings.EqualFold(nameOf(&items[i]), name) {
			return items[i], true
		}
	}
	return found, false
}

// FindColumn finds a dataset's column by name.
func FindColumn(dataset host.Dataset, name string) (host.Column, bool) {
	return Find(dataset.Columns, name, func(column *host.Column) string { return column.Name })
}

// FindMetric finds a dataset's saved metric by name.
func FindMetric(dataset host.Dataset, name string) (host.Metric, bool) {
	return Find(dataset.Metrics, name, func(metric *host.Metric) string { return metric.Name })
}

// MainTimeColumn returns the dataset's main time column, or its only one, or "".
func MainTimeColumn(dataset host.Dataset) string {
	if dataset.TimeColumn != "" {
		return dataset.TimeColumn
	}
	var only string
	for _, column := range dataset.Columns {
		if column.Kind == host.Time {
			if only != "" {
				return ""
			}
			only = column.Name
		}
	}
	return only
}

// Aggregate returns the SQL of one of Superset's simple aggregates, such as COUNT_DISTINCT, over a column.
func Aggregate(dataset host.Dataset, function string, column host.Column) string {
	operand := column.Expression
	if operand == "" {
		operand = quote(dataset.Database.Dialect, column.Name)
	}
	if function == "COUNT_DISTINCT" {
		return "COUNT(DISTINCT " + operand + ")"
	}
	return function + "(" + operand + ")"
}

var (
	lowerCaseName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	doubleQuoted  = strings.Fields("postgres postgresql redshift sqlite duckdb trino presto athena awsathena clickhouse clickhousedb mssql tsql")
	backticked    = strings.Fields("mysql mariadb bigquery hive spark databricks impala starrocks doris pydoris oceanbase singlestoredb drill")
)

// quote leaves a plain name bare on other engines: some take double quotes for a string, and for those that
// fold names to upper case, such as Snowflake, Superset spells them in lower case.
func quote(dialect, name string) string {
	dialect, _, _ = strings.Cut(strings.ToLower(dialect), "+")
	mark := `"`
	if slices.Contains(backticked, dialect) {
		mark = "`"
	} else if !slices.Contains(doubleQuoted, dialect) && lowerCaseName.MatchString(name) {
		return name
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}
