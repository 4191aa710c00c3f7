package sqlguard

import (
	"maps"
	"slices"
	"strings"
)

// engines is the set of engine families that a statement may be sent to.
type engines uint16

const (
	postgres engines = 1 << iota
	redshift
	mysql
	sqlite
	trino // also Presto and Athena
	snowflake
	bigquery
	duckdb
	clickhouse
	tsql
	spark // also Databricks and Hive
	oracle
	anyEngine engines = 1<<iota - 1
)

// may reports whether the engine can be one of those. It guards a refusal.
func (e engines) may(those engines) bool { return e&those != 0 }

// is reports whether the engine is surely one of those. It guards a permission.
func (e engines) is(those engines) bool { return e&^those == 0 }

// lexicon is a set of lexical rules.
type lexicon uint32

const (
	backslashInSingle   lexicon = 1 << iota // '\''
	backslashInDouble                       // "\""
	backslashInBacktick                     // `\``
	doubleQuotedStrings                     // "text" is a string, not a name
	escapeStrings                           // E'\''
	unicodeQuotes                           // U&'\0041' and U&"\0041"
	rawStrings                              // r'\'
	tripleQuotes                            // '''text''', and r'\'' still pairs the backslash
	qQuotes                                 // q'[text]'
	dollarQuotes                            // $$text$$
	dollarTags                              // $tag$text$tag$
	looseDollarTags                         // some versions take anything between two $ as a tag
	backtickNames                           // `name`
	bracketNames                            // [name]
	doubledBrackets                         // [na]]me]
	hashNames                               // #name and na#me
	digitNames                              // 2024_sales
	dashedNames                             // project-1.dataset
	atVariables                             // @name
	tclVariables                            // $name(anything)
	stagePaths                              // @stage/path
	nestedComments                          // /* /* */ */
	hashComments                            // # text
	slashComments                           // // text
	dashesNeedSpace                         // --1 is a double negation
	returnEndsComment                       // a bare carriage return ends a line comment
	continuedComments                       // a backslash carries a line comment over a newline
	runnableComments                        // /*! code */
	parsedHints                             // quotes count inside /*+ */
)

// dialect holds the lexicons that a server may apply, the usual one first.
type dialect struct {
	engines  engines
	lexicons []lexicon
}

// newDialect takes the usual rules, and those that a setting or version may flip.
func newDialect(e engines, usual lexicon, unsure ...lexicon) dialect {
	lexicons := []lexicon{usual}
	for _, rule := range unsure {
		for _, known := range lexicons {
			lexicons = append(lexicons, known^rule)
		}
	}
	return dialect{e, lexicons}
}

const (
	backslashes   = backslashInSingle | backslashInDouble
	postgresRules = escapeStrings | unicodeQuotes | dollarQuotes | dollarTags | nestedComments | returnEndsComment
	trinoRules    = unicodeQuotes | backtickNames | returnEndsComment
	hiveRules     = backslashes | doubleQuotedStrings | backtickNames | digitNames | returnEndsComment | parsedHints
	sparkOnly     = rawStrings | nestedComments | continuedComments
)

var dialects = map[string]dialect{
	"postgres": newDialect(postgres, postgresRules, backslashInSingle),
	"redshift": newDialect(redshift, postgresRules|backslashInSingle|hashNames, backslashInSingle, hashNames, nestedComments, bracketNames),
	"duckdb":   newDialect(duckdb, postgresRules, backtickNames), // version 2 takes backticks
	"mysql": newDialect(mysql,
		backslashes|doubleQuotedStrings|backtickNames|digitNames|atVariables|hashComments|dashesNeedSpace|runnableComments|parsedHints,
		backslashInSingle, backslashInDouble, doubleQuotedStrings),
	"sqlite":    newDialect(sqlite, backtickNames|bracketNames|atVariables|tclVariables),
	"trino":     newDialect(trino, trinoRules),
	"presto":    newDialect(trino, trinoRules),
	"athena":    newDialect(trino, trinoRules),
	"snowflake": newDialect(snowflake, backslashInSingle|dollarQuotes|stagePaths|slashComments|returnEndsComment, returnEndsComment, nestedComments),
	"bigquery": newDialect(bigquery,
		backslashes|backslashInBacktick|doubleQuotedStrings|tripleQuotes|backtickNames|digitNames|dashedNames|atVariables|hashComments|returnEndsComment),
	"clickhouse": newDialect(clickhouse,
		backslashes|backslashInBacktick|backtickNames|dollarQuotes|dollarTags|looseDollarTags|digitNames|nestedComments|hashComments|slashComments,
		nestedComments),
	"tsql":       newDialect(tsql, bracketNames|doubledBrackets|hashNames|atVariables|nestedComments|returnEndsComment, returnEndsComment),
	"spark":      newDialect(spark, hiveRules|sparkOnly, doubleQuotedStrings, backslashInDouble, dollarQuotes|dollarTags),
	"databricks": newDialect(spark, hiveRules|sparkOnly, doubleQuotedStrings, backslashInDouble, dollarQuotes|dollarTags),
	// Superset also reaches Spark under the engine name hive.
	"hive":   newDialect(spark, hiveRules, sparkOnly, doubleQuotedStrings, backslashInDouble),
	"oracle": newDialect(oracle, qQuotes|hashNames, returnEndsComment),
}

// engineNames maps the names that Superset and SQLAlchemy use to dialects.
var engineNames = map[string]string{
	"postgresql":   "postgres",
	"timescaledb":  "postgres",
	"mariadb":      "mysql",
	"sqlite3":      "sqlite",
	"awsathena":    "athena",
	"motherduck":   "duckdb",
	"clickhousedb": "clickhouse",
	"mssql":        "tsql",
}

// unknownDialect refuses what any engine's rules refuse, under any lexicon.
var unknownDialect = func() dialect {
	d := dialect{anyEngine, []lexicon{backtickNames | returnEndsComment}}
	for _, name := range Dialects() {
		d.lexicons = append(d.lexicons, dialects[name].lexicons...)
	}
	return d
}()

// Dialects lists the known dialects in alphabetical order. Superset's engine
// names for them work too, and any other name gets the strictest reading.
func Dialects() []string {
	return slices.Sorted(maps.Keys(dialects))
}

func dialectNamed(name string) dialect {
	name, _, _ = strings.Cut(strings.ToLower(name), "+") // postgresql+psycopg2
	if known, ok := engineNames[name]; ok {
		name = known
	}
	if d, ok := dialects[name]; ok {
		return d
	}
	return unknownDialect
}
