package page

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
)

// Source says who set a filter.
type Source string

// The sources.
const (
	FromPage  Source = "page"  // the filter bar or a cross-filter
	FromChart Source = "chart" // the chart's own settings
	FromQuery Source = "query" // the model
)

// The operators of free SQL, which has no column or value.
const (
	OpWhere  = "SQL"
	OpHaving = "HAVING"
)

// Names that stand where a filter has no column to show.
const (
	timeRangeName  = "time_range"
	restrictedName = "restricted"
	unnamed        = "unnamed"
	noTimeRange    = "No filter"
)

type state int

const (
	live   state = iota
	idle         // the chart does not apply it either
	broken       // the chart may apply it, and Loupe cannot
)

// Condition is a filter as the model and the user are told of it.
type Condition struct {
	Col    string `json:"col"` // a column, an ad hoc column's label, or free SQL
	Op     string `json:"op"`
	Val    any    `json:"val,omitempty"`
	Source Source `json:"source"`
	Name   string `json:"name,omitempty"`   // of the control that set it
	Reason string `json:"reason,omitempty"` // why it did not apply, or is not known to

	SQL    string   `json:"-"` // of an ad hoc column, or free SQL
	reads  []string // the columns that SQL or a calculated column names
	state  state
	blank  bool   // it names no column
	digest string // of Val
}

// wish is a filter that has not met a dataset yet.
type wish struct {
	chat.Filter
	source Source
	name   string
	state  state
	reason string
	digest string // kept for a filter that many charts share
}

func (w wish) isRange() bool { return Operator(w.Op) == host.TemporalRange }

func (w wish) column() string {
	name, _ := columnOf(w.Col)
	return name
}

func (w wish) condition() Condition {
	name, sql := columnOf(w.Col)
	condition := Condition{Col: name, Op: Operator(w.Op), Val: w.Val, SQL: sql, Source: w.source, Name: w.name, Reason: w.reason, state: w.state}
	var err error
	switch condition.Op {
	case OpWhere, OpHaving:
		condition.SQL = cmp.Or(sql, name)
		condition.Col, condition.Val = condition.SQL, nil
	case host.TemporalRange:
		condition.Col = cmp.Or(name, timeRangeName)
		fallthrough
	default:
		if w.state == live {
			condition.Op, condition.Val, err = Normalize(w.Op, w.Val)
		}
	}
	if condition.digest = w.digest; w.digest == "" {
		condition.digest = digestOf(condition.Val)
	}
	if condition.Col == "" {
		condition.Col, condition.blank, err = cmp.Or(w.name, unnamed), true, errors.New("it names no column")
	}
	if err != nil && w.state == live {
		return condition.as(broken, err.Error())
	}
	return condition
}

func restricted(source Source) Condition {
	return Condition{Col: restrictedName, Source: source}.as(broken, "it uses a column that the assistant may not read")
}

func (c Condition) as(state state, reason string) Condition {
	c.state, c.Reason = state, reason
	return c
}

// unbounded is true of a time range that lets every row through.
func (c Condition) unbounded() bool {
	span, isText := c.Val.(string)
	return c.Op == host.TemporalRange && (c.Val == nil || isText && isUnbounded(span))
}

func isUnbounded(span string) bool {
	return strings.Trim(span, " :") == "" || strings.EqualFold(span, noTimeRange)
}

// key is the same for conditions that keep the same rows.
func (c Condition) key() string {
	op := c.Op
	if values, _ := c.Val.([]any); len(values) == 1 && op == "IN" {
		op = "=="
	}
	return cmp.Or(c.SQL, c.Col) + "\x00" + op + "\x00" + c.digest
}

// digestOf is short, and the same for the same values in any order.
func digestOf(value any) string {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	texts := make([]string, len(values))
	for i, value := range values {
		if text, isText := value.(string); isText {
			texts[i] = strconv.Itoa(len(text)) + `"` + text
		} else {
			texts[i] = fmt.Sprintf("%T %#[1]v", value)
		}
	}
	slices.Sort(texts)
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return string(sum[:16])
}

// namedIn reports whether a list of ignore_page_filters covers the condition. SQL on several columns needs
// them all, so that naming one column never drops a condition on another.
func (c Condition) namedIn(names []string) bool {
	named := func(name string) bool { return name != "" && hasFold(names, name) }
	if named(c.Col) || named(c.Name) || c.Op == host.TemporalRange && named(timeRangeName) {
		return true
	}
	return c.SQL != "" && len(c.reads) > 0 && !slices.ContainsFunc(c.reads, func(name string) bool { return !named(name) })
}

func hasFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// String words the condition for an error, within a bounded length.
func (c Condition) String() string {
	switch {
	case c.Op == OpWhere || c.Op == OpHaving || c.Op == "":
		return Clip(c.Col, maxSQL)
	case c.Val == nil:
		return Clip(c.Col, maxLabel) + " " + Clip(c.Op, maxLabel)
	default:
		return Clip(c.Col, maxLabel) + " " + Clip(c.Op, maxLabel) + " " + Clip(string(chat.JSON(Brief(c).Val)), maxSQL)
	}
}

// AddTo adds the condition to a query.
func (c Condition) AddTo(query *host.Query) {
	switch c.Op {
	case OpWhere:
		query.Where = append(query.Where, c.SQL)
	case OpHaving:
		query.Having = append(query.Having, c.SQL)
	default:
		query.Filters = append(query.Filters, c.filter())
	}
}

func (c Condition) filter() chat.Filter {
	if c.SQL == "" {
		return chat.Filter{Col: c.Col, Op: c.Op, Val: c.Val}
	}
	// Without the parentheses, an OR in the column would reach past this filter and loosen the others.
	column := map[string]any{"expressionType": "SQL", "label": c.Col, "sqlExpression": "(" + c.SQL + ")"}
	return chat.Filter{Col: column, Op: c.Op, Val: c.Val}
}
