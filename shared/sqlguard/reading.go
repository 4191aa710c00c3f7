package sqlguard

import (
	"fmt"
	"strings"
)

// Table names a table or view without quotes, in the case that the statement
// used. Parts that the statement leaves out are empty.
type Table struct{ Catalog, Schema, Name string }

// MayBe reports whether t can be the table with that name, whatever its case.
// In BigQuery, a Name that ends in * stands for every table with that prefix.
func (t Table) MayBe(name string) bool {
	if prefix, ok := strings.CutSuffix(fold(t.Name), "*"); ok {
		return strings.HasPrefix(fold(name), prefix)
	}
	return fold(t.Name) == fold(name)
}

// Reading is what a statement or expression reads. Each list is in order of
// first use, without repeats.
type Reading struct {
	// Tables holds every table or view read, at any depth, and errs towards
	// too many. A name is left out as a CTE only where that CTE is in scope.
	Tables []Table
	// Names holds every identifier part, unquoted and in lower case, with the
	// keywords that an engine might take as names.
	Names []string
	// Conditions holds the Names that stand in a WHERE, ON, HAVING, QUALIFY,
	// PREWHERE or FILTER clause. A query nested there has clauses of its own.
	Conditions []string
	// Literals holds the decoded strings and the numbers, without signs.
	Literals []string
	// Star is set when columns may be returned without being named.
	Star bool
	// Subquery is set when there is a nested query, or another way to read a table.
	Subquery bool
}

// findings gathers a Reading over every reading of a text.
type findings struct {
	tables                      list[Table]
	names, conditions, literals list[string]
	star, subquery              bool
	readings                    int
	computed                    error
}

// list keeps values in order, without repeats.
type list[T comparable] struct {
	values []T
	seen   map[T]bool
}

func (l *list[T]) add(value T) {
	if l.seen == nil {
		l.seen = map[T]bool{}
	}
	if !l.seen[value] {
		l.seen[value] = true
		l.values = append(l.values, value)
	}
}

func (f *findings) reading() Reading {
	return Reading{
		Tables: f.tables.values, Names: f.names.values, Conditions: f.conditions.values, Literals: f.literals.values,
		Star: f.star, Subquery: f.subquery,
	}
}

func (f *findings) addTable(parts []string) {
	parts = append([]string{"", ""}, parts...)
	parts = parts[len(parts)-3:]
	f.tables.add(Table{Catalog: parts[0], Schema: parts[1], Name: parts[2]})
}

func (w *walker) star() {
	if w.found != nil {
		w.found.star = true
	}
}

func (w *walker) subquery() {
	if w.found != nil {
		w.found.subquery = true
	}
}

// computedName notes that token i picks a table or column in a way that the text does not show.
func (w *walker) computedName(i int) {
	if w.found != nil && w.found.computed == nil {
		w.found.computed = fmt.Errorf("%s picks a table or column while the query runs, so what it reads cannot be checked; write each name out", excerpt(w.at(i).text))
	}
}

// reserved words are never names, except in engines that reserve nothing.
var reserved = words("select from where and or not as on in is null join having union distinct case when then else group order table")

var joinWords = words("left right full inner outer cross natural using with for by all")

// alias notes token i, which follows a table, as a name for that table's rows.
func (w *walker) alias(i int) {
	t := w.at(i)
	if w.found == nil || t.declares || t.kind == numberToken || w.key(i-1) != "as" && (reserved[t.key] || joinWords[t.key]) {
		return
	}
	t.declares = w.key(i+1) != "("
	w.addRowName(t.text)
	if w.key(i+1) == "(" && w.isNameList(i+1) && t.key != "index" && t.key != "partition" {
		w.star() // t(a, b) renames columns by position
	}
}

func (w *walker) addRowName(name string) {
	if w.rowNames == nil {
		w.rowNames = map[string]bool{}
	}
	w.rowNames[fold(name)] = true
}

// gather adds the names and literals of a walked text. Only the usual
// reading gives conditions and literals, which must not err towards too many.
func (w *walker) gather() error {
	f := w.found
	usual := f.readings == 0
	f.readings++
	for i := range w.tokens {
		t := &w.tokens[i]
		if usual && (t.kind == stringToken || t.kind == numberToken) {
			f.literals.add(t.text)
		}
		switch {
		case t.kind == symbolToken:
			f.star = f.star || w.isWildcard(i)
		case t.isName() && (!reserved[t.key] || w.engines.may(spark|clickhouse)), w.isNameInString(i):
			w.gatherName(i, usual)
		}
	}
	return f.computed
}

// isNameInString reports whether the engine takes the string at i as a name, as SQLite does in t.'name'.
func (w *walker) isNameInString(i int) bool {
	if w.at(i).kind != stringToken {
		return false
	}
	inUsing := w.key(i-1) == "(" && w.key(i-2) == "using"
	return w.at(i).declares || w.key(i-1) == "." || w.key(i+1) == "." || inUsing || w.key(i-2) == "identifier"
}

func (w *walker) gatherName(i int, usual bool) {
	t := w.at(i)
	add := func(name string) {
		w.found.names.add(name)
		if usual && t.inCondition {
			w.found.conditions.add(name)
		}
	}
	name := strings.ToLower(w.name(t))
	if t.kind == stringToken || w.engines.may(bigquery|spark) && strings.Contains(name, ".") {
		for _, part := range splitName(name) {
			add(part)
		}
	}
	add(name)
	if t.key == "" && t.kind == quotedToken && usual && w.engines.is(sqlite) && t.inCondition && w.key(i-1) != "." && w.key(i+1) != "." {
		w.found.literals.add(t.text) // SQLite reads "text" as a string when no column has that name
	}
	w.found.star = w.found.star || w.isWholeRow(i)
	if w.key(i+1) == "(" {
		w.gatherCall(i)
	}
}

// gatherCall handles the functions that reach a table or column that is not written as a name.
func (w *walker) gatherCall(i int) {
	switch name := w.at(i).folded(); {
	case name == "identifier" && w.engines.may(snowflake|spark):
		if w.at(i+2).kind != stringToken || w.key(i+3) != ")" || w.key(i+4) == "." || w.key(i-1) == "." {
			w.computedName(i)
		}
	case name == "columns" && w.at(i-1).kind != stringToken:
		w.star()
	case readsByName.find(name, w.engines) != "":
		if w.at(i+2).kind != stringToken || w.key(i+3) != "," && w.key(i+3) != ")" {
			w.computedName(i)
		}
		w.found.addTable(splitName(w.at(i + 2).text))
		w.star()
		w.subquery()
	case w.engines.may(clickhouse) && clickhouseInFunctions[name] && !w.at(i-1).endsOperand() && w.key(i-1) != "not",
		hiddenReads.find(name, w.engines) != "":
		w.computedName(i)
	}
}

var clickhouseInFunctions = words("in notin globalin globalnotin nullin notnullin globalnullin globalnotnullin")

// starModifiers can follow the * of a select list.
var starModifiers = words(`except exclude replace rename apply like ilike glob similar not into union intersect
	where group order limit having`)

// isWildcard reports whether the symbol at i stands for columns: a * that is
// neither a product nor COUNT(*), or a column's position, as in $2 and #2.
func (w *walker) isWildcard(i int) bool {
	before := w.at(i - 1)
	switch w.key(i) {
	case "$":
		return w.engines.may(snowflake) && w.at(i+1).kind == numberToken
	case "#":
		return w.engines.may(duckdb) && w.at(i+1).kind == numberToken
	case "*":
		if before.key == "(" && w.key(i+1) == ")" {
			return w.key(i-2) != "count" && w.key(i-2) != "count_big"
		}
		if before.key == "[" && w.key(i+1) == "]" || before.key == "~" {
			return false
		}
		return !before.endsOperand() || before.key == "all" || !w.startsOperand(i+1) || starModifiers[w.key(i+1)] ||
			w.key(i+1) == "~" || w.key(i+1) == "!"
	}
	return false
}

// rowTakers are PostgreSQL functions that take a whole row, and so can be called as t.name.
var rowTakers = words(`to_json to_jsonb row_to_json json_agg jsonb_agg json_agg_strict jsonb_agg_strict array_agg any_value hstore
	concat quote_literal quote_nullable record_out record_send json_build_array jsonb_build_array min max`)

// isWholeRow reports whether the name at i is a table or alias used as a value.
func (w *walker) isWholeRow(i int) bool {
	t := w.at(i)
	name := t.folded()
	switch {
	case t.declares || w.key(i-1) == "as":
		return false
	case w.key(i-1) == "." && w.engines.may(postgres|redshift) && rowTakers[name] && w.key(i+1) != "(":
		return true
	case w.key(i+1) == ".":
		return w.rowNames[name] && w.key(i+3) == "(" && w.key(i+4) != "+" // DuckDB's t.to_json()
	case t.kind == quotedToken && w.engines.may(spark) && strings.ContainsAny(name, "*+?|[\\.{"):
		return true // Hive can read a quoted name as a pattern
	}
	return w.rowNames[name] && w.key(i+1) != "("
}
