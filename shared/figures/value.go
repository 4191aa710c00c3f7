package figures

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
)

// value is a number that a figure may stand for, and how it came about.
type value struct {
	kind   chat.SourceKind
	number float64
	form   form

	column *column // of a cell or a total
	rows   []int   // nil is all
	scaled bool    // number is a hundred times what the rows hold

	formula  string // of a derived value, with a %s for each operand
	operands []value
}

// as returns the number, if a figure of that form can mean it.
func (v value) as(shape form) (float64, bool) {
	stored := v.column != nil && v.kind != chat.FromCount && !v.scaled
	fits := v.form == shape || v.form == percent && shape == points ||
		stored && (shape == times || shape != amount && v.column.percents)
	return v.number, fits && !math.IsNaN(v.number)
}

// over returns a column's cell in one row, or its sum over several; nil is all.
func (c *column) over(rows []int) value {
	v := value{kind: chat.FromTotal, column: c, rows: rows}
	switch {
	case len(rows) == 1:
		v.kind, v.number = chat.FromCell, c.numbers[rows[0]]
	case rows == nil && c.Truncated || c.count == 0:
		v.number = math.NaN() // rows that were cut have no total
	case rows == nil:
		v.number = c.total
	default:
		for _, row := range rows {
			if !math.IsNaN(c.numbers[row]) {
				v.number += c.numbers[row]
			}
		}
	}
	return v
}

// readings returns a stored value, and the percentage that it is if it is a fraction.
func (v value) readings() []value {
	if !v.column.fractions {
		return []value{v}
	}
	scaled := v
	scaled.number, scaled.form, scaled.scaled = 100*v.number, percent, true
	return []value{v, scaled}
}

// fewRows is how many rows a sentence can speak of without naming one.
const fewRows = 3

// namedValues returns what a sentence can state outright: its subjects' values, and each result's only row,
// totals, size and, if it speaks of them, averages.
func namedValues(subjects []subject, results []*result, averages bool) (values []value) {
	add := func(r *result, rows []int) {
		for _, c := range r.measures {
			values = append(values, c.over(rows).readings()...)
		}
	}
	for _, s := range subjects {
		for i := 0; len(s.rows) > 1 && len(s.rows) <= fewRows && i < len(s.rows); i++ {
			add(s.result, s.rows[i:i+1])
		}
		if len(s.rows) == 1 || !s.result.Truncated || s.column < 0 {
			add(s.result, s.rows)
		}
	}
	for _, r := range results {
		if len(r.Rows) == 1 {
			add(r, []int{0})
			continue
		}
		if r.Truncated {
			continue
		}
		add(r, nil)
		values = append(values, value{kind: chat.FromCount, number: float64(len(r.Rows)), column: &column{result: r}})
		for _, c := range r.measures {
			if averages && c.count > 0 {
				values = append(values, value{kind: chat.FromDerived, number: c.total / float64(c.count),
					formula: fmt.Sprintf("%%s divided by its %d rows", c.count), operands: []value{c.over(nil)}})
			}
		}
	}
	return values
}

func (v value) text() string {
	switch {
	case v.kind == chat.FromCell:
		return v.column.text(v.rows[0], v.column.index)
	case v.scaled:
		v.number /= 100
	case v.form == percent:
		return rounded(v.number) + "%"
	}
	return rounded(v.number)
}

func rounded(number float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(number, 'f', 4, 64), "0"), ".")
}

// describe names a value, with its number in full.
func (v value) describe() string {
	switch v.kind {
	case chat.FromQuestion:
		return v.text() + " from your question"
	case chat.FromPage:
		return v.text() + " from the page"
	case chat.FromQuery:
		return v.text() + " from the query's own conditions"
	case chat.FromCount:
		return "the number of rows (" + v.text() + ")"
	case chat.FromDerived:
		names := make([]any, len(v.operands))
		for i, operand := range v.operands {
			names[i] = operand.describe()
		}
		return fmt.Sprintf(v.formula, names...)
	}
	name := v.column.Columns[v.column.index]
	if v.kind == chat.FromTotal {
		name = "the total of " + name
	}
	if label := v.label(); label != "" {
		name += " for " + label
	} else if len(v.rows) > 1 {
		name += fmt.Sprintf(" over %d rows", len(v.rows))
	}
	return fmt.Sprintf("%s (%s)", name, v.text())
}

// label returns the labels that all of a value's rows share.
func (v value) label() string {
	var shared []string
	for _, column := range v.column.labels {
		same := len(v.rows) > 0 && column != v.column.index
		for _, row := range v.rows {
			same = same && v.column.text(row, column) == v.column.text(v.rows[0], column)
		}
		if same && len(shared) < 3 && v.column.text(v.rows[0], column) != "" {
			shared = append(shared, fmt.Sprintf("%.60s", strings.TrimSuffix(v.column.text(v.rows[0], column), "T00:00:00")))
		}
	}
	return strings.Join(shared, ", ")
}

const mostCells = 50

func (v value) cells() (cells []chat.Cell) {
	for _, operand := range v.operands {
		cells = append(cells, operand.cells()...)
	}
	if v.column == nil {
		return cells
	}
	if v.rows == nil || len(v.rows) > mostCells {
		return []chat.Cell{{CallID: v.column.callID, Column: v.column.index}}
	}
	for _, row := range v.rows {
		cells = append(cells, chat.Cell{CallID: v.column.callID, Row: &row, Column: v.column.index})
	}
	return cells
}

func (v value) explain() *chat.Source {
	description := "is " + v.describe()
	if v.kind == chat.FromDerived {
		description += ", which is " + v.text()
	}
	return &chat.Source{Kind: v.kind, Description: description + ".", Cells: v.cells()}
}
