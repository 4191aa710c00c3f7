package sqlguard

import (
	"fmt"
	"strings"
)

// rowFunctions make rows from their arguments alone. Any other function in
// FROM may be a view with parameters, or take a table by name.
var rowFunctions = words(`unnest generate_series generate_subscripts range sequence numbers zeros generator flatten
	explode explode_outer posexplode inline stack values split_to_table strtok_split_to_table string_split string_to_table
	regexp_split_to_table regexp_matches json_table xmltable openjson json_each json_each_text json_tree jsonb_each jsonb_each_text
	json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text json_to_recordset
	jsonb_to_recordset json_object_keys jsonb_object_keys jsonb_path_query`)

// fromItem looks at token i, where a table may stand. inner is the clause
// that the walk will enter if the token is a bracket.
func (w *walker) fromItem(i int, c, inner *clause) error {
	t := w.at(i)
	c.wantsTable, c.aliases = false, false
	switch {
	case t.key == "(":
		if key := w.key(i + 1); key != "select" && key != "from" && (key != "values" || w.key(i+2) != "(") {
			inner.startTable()
			c.aliases = true
		}
	case t.key == "{": // ODBC's { OJ a LEFT JOIN b }, or a parameter
		inner.startTable()
		if w.key(i+1) != "oj" {
			w.computedName(i)
		}
	case t.key == "[" || t.key == ":" && w.engines.may(duckdb) || t.key == "oj" && w.key(i-1) == "{":
		c.wantsTable = true
	case t.kind == symbolToken:
		if t.key == "$" || t.key == "?" || t.key == ":" {
			w.computedName(i)
		}
	case t.kind == numberToken, t.key == "table" && w.startsOperand(i+1):
	case (t.key == "select" || t.key == "from") && w.startsOperand(i+1) || t.key == "select" && w.key(i+1) == "*":
	case t.key == "lateral" || t.key == "only" || t.key == "stream":
		c.wantsTable, c.aliases = w.at(i+1).isName() || w.key(i+1) == "(" || w.at(i+1).kind == stringToken, true
		if !c.wantsTable || !w.engines.is(postgres) && w.key(w.pathEnd(i+1)) != "(" && w.key(i+1) != "(" || t.key == "stream" {
			return w.table(i)
		}
	case w.key(i+1) == ":" && w.engines.is(duckdb): // FROM alias: table
		w.alias(i)
		c.wantsTable = true
	case w.key(w.pathEnd(i)) == "(":
		return w.tableFunction(i, c)
	default:
		c.aliases = true
		return w.table(i)
	}
	return nil
}

func (w *walker) tableFunction(i int, c *clause) error {
	open := w.pathEnd(i)
	if open == i+1 && rowFunctions[w.key(i)] {
		return nil
	}
	c.aliases = true
	if w.key(i) != "identifier" {
		if err := w.table(i); err != nil {
			return err
		}
	}
	if w.found == nil {
		return nil
	}
	for j := open + 1; j < w.next(open)-1; j = w.next(j) {
		switch t := w.at(j); {
		case t.key == "select":
			return nil
		case t.kind == stringToken:
			w.found.addTable(splitName(t.text))
		case t.isName() && w.key(j-1) != "." && w.key(j-1) != "-" && w.key(j+1) != "=" && t.key != "table":
			w.found.addTable(w.path(j))
		}
	}
	return nil
}

// tableKeyword handles TABLE name, TABLE(name) and TABLE(function(...)).
func (w *walker) tableKeyword(i int, c *clause) {
	if !w.startsOperand(i + 1) {
		return
	}
	c.wantsTable = true
	if w.key(i+1) != "(" || w.key(w.pathEnd(i+2)) != "(" {
		w.star()
		w.subquery()
	}
}

// inKeyword handles x IN table, which SQLite and ClickHouse have, and ClickHouse's x IN (table).
func (w *walker) inKeyword(i int, c *clause) error {
	if !w.engines.may(sqlite|clickhouse) || c.call == "position" && !w.engines.may(sqlite) {
		return nil
	}
	name := i + 1
	if w.engines.may(clickhouse) {
		if name = w.pastOpeners(name); name > i+1 && w.key(w.pathEnd(name)) != ")" {
			return nil
		}
	}
	t := w.at(name)
	if !t.isName() && (t.kind != stringToken || name > i+1) || w.engines.is(clickhouse) && w.key(name+1) == "(" {
		return nil
	}
	w.star()
	w.subquery()
	return w.table(name)
}

// pathEnd is the index after the dotted name that starts at i.
func (w *walker) pathEnd(i int) int {
	for {
		i++
		switch key, after := w.key(i), w.at(i+1); {
		case key == "." && after.key == ".": // db..table
			i += 2
		case key == "." && after.kind != symbolToken && after.kind != endToken,
			key == "-" && w.engines.may(bigquery) && w.at(i-1).end+1 == after.start && after.kind != symbolToken:
			i++
		default:
			return min(i, len(w.tokens))
		}
		if w.at(i).kind == symbolToken {
			return i
		}
	}
}

// path is the parts of the dotted name that starts at i.
func (w *walker) path(i int) []string {
	var parts []string
	var part strings.Builder
	end := w.pathEnd(i)
	for ; i < end; i++ {
		if w.key(i) == "." {
			parts = append(parts, part.String())
			part.Reset()
		} else {
			part.WriteString(w.name(w.at(i)))
		}
	}
	if w.key(end) == "*" && w.engines.may(bigquery) && w.at(end-1).end == w.at(end).start {
		part.WriteByte('*')
	}
	parts = append(parts, part.String())
	if w.engines.is(bigquery|spark) || len(parts) == 1 && w.at(end-1).kind == stringToken && w.engines.is(snowflake) {
		return splitName(strings.Join(parts, ".")) // one pair of quotes may hold the whole path
	}
	return parts
}

// name is the token's text as the engine keeps it.
func (w *walker) name(t *token) string {
	const longestInPostgres = 63
	switch {
	case len(t.text) > longestInPostgres && w.engines.is(postgres):
		return strings.ToValidUTF8(t.text[:longestInPostgres], "")
	case w.engines.is(tsql):
		return strings.TrimRight(t.text, " ")
	}
	return t.text
}

// splitName reads a dotted name that was written inside a string.
func splitName(name string) []string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		parts[i] = strings.Trim(part, "\"` \t\r\n")
	}
	return parts
}

// table records the table named at i, and refuses one that is really a file.
func (w *walker) table(i int) error {
	end := w.pathEnd(i)
	if w.key(end) != "(" {
		for j := i; j < end; j++ {
			w.tokens[j].declares = true
		}
	}
	if err := w.refuseSource(i, end); err != nil || w.found == nil {
		return err
	}
	parts := w.path(i)
	w.addRowName(parts[len(parts)-1])
	if len(parts) > 1 || w.key(end) == "(" || !w.isCTE(i) {
		w.found.addTable(parts)
	}
	return nil
}

var (
	fileExtensions = words("csv tsv txt parquet json jsonl ndjson gz zst xlsx avro arrow db duckdb ddb sqlite shp gpkg geojson vortex lance")
	fileFormats    = words("csv json parquet orc text avro delta binaryfile xml jdbc libsvm image iceberg hudi")
	readingPragmas = words(`table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list foreign_key_check
		database_list collation_list function_list module_list pragma_list compile_options user_version schema_version
		application_id page_count page_size freelist_count encoding integrity_check quick_check`)
	sqliteFileTables = words("fsdir zipfile sqlite_dbpage sqlite_dbdata")
)

// refuseSource refuses the names that make an engine open a file or do work in place of reading a table.
func (w *walker) refuseSource(from, to int) error {
	if !w.engines.may(duckdb | spark | sqlite) {
		return nil
	}
	last := w.at(to - 1)
	name := last.folded()
	pragma, isPragma := strings.CutPrefix(name, "pragma_")
	if w.engines.may(sqlite) && (isPragma && !readingPragmas[pragma] || sqliteFileTables[name]) {
		return fmt.Errorf("%s is not a plain table, and reading it can have an effect; query a table or view", excerpt(last.text))
	}
	var isFile bool
	if w.engines.may(duckdb) && w.key(to) != "(" {
		stem, _, _ := strings.Cut(name, "?")
		dot := strings.LastIndexByte(stem, '.')
		isFile = last.kind == stringToken || (dot >= 0 || to-from > 1) && fileExtensions[stem[dot+1:]]
		for i := from; i < to; i++ {
			isFile = isFile || strings.ContainsAny(w.tokens[i].text, `/\*`)
		}
	}
	if w.engines.may(spark) && to-from > 1 && last.kind == quotedToken {
		isFile = isFile || strings.ContainsAny(name, "/:") || fileFormats[w.at(from).folded()]
	}
	if isFile {
		return fmt.Errorf("%s names a file or URL, not a table; query a table or view", excerpt(strings.Join(w.path(from), ".")))
	}
	return nil
}
