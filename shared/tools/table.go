package tools

import (
	"fmt"
	"slices"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/page"
)

// KindSQLResult is the Kind of a Table.
const KindSQLResult = "sql_result"

// Table is the display of a query: the rows that the model got, and how they were made.
type Table struct {
	Kind        string           `json:"kind"`
	ExecutedSQL string           `json:"executed_sql"`
	Columns     []string         `json:"columns"`
	Rows        [][]any          `json:"rows"`
	RowCount    int              `json:"row_count"`
	Truncated   bool             `json:"truncated"`
	Applied     []page.Condition `json:"applied_filters"`
	Ignored     []page.Condition `json:"ignored_filters"`
	Unverified  []page.Condition `json:"unverified_filters"`

	DatabaseID int    `json:"database_id"`
	Catalog    string `json:"catalog,omitempty"`
	Schema     string `json:"schema,omitempty"`
	DatasetID  int    `json:"dataset_id,omitempty"`

	Query *Recipe `json:"query,omitempty"`
	*Explanation
}

// modelTable puts the rows last, so that nothing else is lost if the text is cut.
type modelTable struct {
	*Explanation
	Applied    []page.Condition `json:"applied_filters"`
	Ignored    []page.Condition `json:"ignored_filters,omitempty"`
	Unverified []page.Condition `json:"unverified_filters,omitempty"`
	Notes      []string         `json:"notes,omitempty"`
	Truncated  bool             `json:"truncated"`
	RowCount   int              `json:"row_count"`
	Columns    []string         `json:"columns"`
	Rows       [][]any          `json:"rows"`
}

const truncatedNote = "The result was cut: there is more than these rows show, so do not total or count them."

func newTable(result host.Result, filters page.Report, in host.Namespace) Table {
	return Table{
		Kind: KindSQLResult, ExecutedSQL: result.SQL, Columns: orEmpty(result.Columns), Rows: orEmpty(result.Rows),
		RowCount: len(result.Rows), Truncated: result.Truncated,
		Applied: orEmpty(filters.Applied), Ignored: orEmpty(filters.Ignored), Unverified: orEmpty(filters.Unverified),
		DatabaseID: in.DatabaseID, Catalog: in.Catalog, Schema: in.Schema,
	}
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Result gives the model and the user the same rows: as many as keep the model's JSON whole within the limit.
func (t Table) Result(call *Call, notes ...string) Result {
	model := modelTable{Explanation: t.Explanation, Applied: briefs(t.Applied), Ignored: briefs(t.Ignored), Unverified: briefs(t.Unverified), Columns: t.Columns}
	encode := func() []byte {
		model.Notes, model.Truncated, model.RowCount, model.Rows = notes, t.Truncated, t.RowCount, t.Rows
		if t.Truncated {
			model.Notes = append(slices.Clip(notes), truncatedNote)
		}
		return chat.JSON(model)
	}
	text := encode()
	for len(text) > call.Limits.Bytes && t.RowCount > 1 {
		for excess := len(text) - call.Limits.Bytes; excess > 0 && t.RowCount > 1; t.RowCount-- {
			excess -= len(chat.JSON(t.Rows[t.RowCount-1])) + 1
		}
		t.Rows, t.Truncated = t.Rows[:t.RowCount], true
		text = encode()
	}
	count := plural(t.RowCount, "row")
	if t.Truncated {
		count = "first " + count
	}
	return Result{Summary: fmt.Sprintf("%s (%s)", page.Clip(call.Summary, maxSummary-32), count), Value: string(text), Display: t, SQL: t.ExecutedSQL}
}

func briefs(conditions []page.Condition) []page.Condition {
	short := make([]page.Condition, len(conditions))
	for i, condition := range conditions {
		short[i] = page.Brief(condition)
	}
	return short
}
