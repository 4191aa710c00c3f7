package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/page"
)

// KindChart is the Kind of a Chart.
const KindChart = "chart"

// ChartType is one of chartTypes.
type ChartType string

var chartTypes = []string{"line", "bar", "area", "scatter", "pie"}

// Chart is the display of show_chart: some columns of an earlier result, and how to draw them.
type Chart struct {
	Kind         string           `json:"kind"`
	Type         string           `json:"chart_type"`
	Title        string           `json:"title"`
	X            string           `json:"x"`
	Y            []string         `json:"y"`
	Series       string           `json:"series,omitempty"`
	Columns      []string         `json:"columns"`
	Rows         [][]any          `json:"rows"`
	Truncated    bool             `json:"truncated"`
	Applied      []page.Condition `json:"applied_filters"`
	Ignored      []page.Condition `json:"ignored_filters"`
	Unverified   []page.Condition `json:"unverified_filters"`
	SourceCallID string           `json:"source_call_id"`
	ExploreURL   string           `json:"explore_url,omitempty"` // a path on Superset
}

type drawArguments struct {
	Type   ChartType `json:"chart_type"`
	X      string    `json:"x" jsonschema:"A column of the result, as are y and series."`
	Y      []string  `json:"y"`
	Series string    `json:"series,omitempty"`
	Title  string    `json:"title,omitempty"`
	CallID string    `json:"call_id,omitempty" jsonschema:"By default the latest result with these columns."`
}

func showChart() Tool {
	return New("show_chart", "Draws the rows of a query from an earlier turn.",
		func(ctx context.Context, call *Call, in drawArguments) (Run, error) {
			call.Summary = "Draw a chart"
			chart := Chart{Kind: KindChart, Type: strings.ToLower(string(in.Type))}
			if !slices.Contains(chartTypes, chart.Type) {
				return nil, unknown("chart_type", string(in.Type), chartTypes)
			}
			if len(in.Y) == 0 || chart.Type == "pie" && (len(in.Y) > 1 || in.Series != "") {
				return nil, invalidf("A chart needs a column in y, and a pie takes only one, with no series.")
			}
			names := slices.DeleteFunc(append([]string{in.X, in.Series}, in.Y...), func(name string) bool { return name == "" })
			source, table, err := call.earlierResult(ctx, in.CallID, names)
			if err != nil {
				return nil, err
			}
			if err := chart.fill(table, names, in.Series != ""); err != nil {
				return nil, err
			}
			chart.SourceCallID = source.CallID
			chart.Title = page.Clip(cmp.Or(strings.TrimSpace(in.Title), strings.Join(chart.Y, " and ")+" by "+chart.X), maxSummary)
			call.Summary = "Draw " + chart.Title
			if table.DatasetID != 0 { // as the user, who may have lost it since
				dataset, err := call.Page.Dataset(ctx, strconv.Itoa(table.DatasetID))
				if err != nil {
					return nil, err
				}
				chart.ExploreURL = table.Query.exploreURL(dataset, chart)
			}
			drawn := map[string]any{"drawn_from": source.Summary, "applied_filters": briefs(table.Applied), "truncated": table.Truncated}
			return func(context.Context) (Result, error) { return Result{Value: drawn, Display: chart}, nil }, nil
		})
}

// earlierResult finds the latest result that has the columns, or the one of this call.
func (c *Call) earlierResult(ctx context.Context, callID string, columns []string) (_ chat.ToolCall, _ Table, err error) {
	const mostListed = 5
	var calls []chat.ToolCall
	if c.Earlier != nil {
		if calls, err = c.Earlier(ctx); err != nil {
			return chat.ToolCall{}, Table{}, err
		}
	}
	var others []string
	for _, earlier := range slices.Backward(calls) {
		var table Table
		decoder := json.NewDecoder(bytes.NewReader(earlier.Display))
		decoder.UseNumber()
		if !earlier.OK || decoder.Decode(&table) != nil || len(table.Columns) == 0 || table.Kind == KindChart {
			continue
		}
		if (callID == "" || callID == earlier.CallID) && !slices.ContainsFunc(columns, func(name string) bool { return table.index(name) < 0 }) {
			return earlier, table, nil
		}
		if len(others) < mostListed {
			others = append(others, fmt.Sprintf("\ncall_id %s has %s", earlier.CallID, page.Clip(string(chat.JSON(table.Columns)), 3*maxSummary)))
		}
	}
	if len(others) == 0 {
		return chat.ToolCall{}, Table{}, invalidf("There is no result to draw yet. Run the query, and call show_chart in the turn after it.")
	}
	return chat.ToolCall{}, Table{}, invalidf("No earlier result fits. Use the columns of one of these, or run a query first:%s", strings.Join(others, ""))
}

func (t Table) index(name string) int {
	column, found := page.Find(t.Columns, strings.TrimSpace(name), func(column *string) string { return *column })
	if !found {
		return -1
	}
	return slices.Index(t.Columns, column)
}

// fill takes the named columns: x, perhaps a series, and then y. It refuses what would be drawn misleadingly.
func (c *Chart) fill(table Table, names []string, hasSeries bool) error {
	var places []int
	for _, name := range names {
		at := table.index(name)
		if slices.Contains(places, at) || slices.Contains(table.Columns[at+1:], table.Columns[at]) {
			return invalidf("The column %s appears twice. Use each once, with a name of its own.", table.Columns[at])
		}
		places, c.Columns = append(places, at), append(c.Columns, table.Columns[at])
	}
	c.X, c.Y = c.Columns[0], c.Columns[1:]
	if hasSeries {
		c.Series, c.Y = c.Columns[1], c.Columns[2:]
	}
	c.Truncated, c.Applied, c.Ignored, c.Unverified = table.Truncated, orEmpty(table.Applied), orEmpty(table.Ignored), orEmpty(table.Unverified)
	rows := table.Rows
	if table.Kind == KindExplanation && len(rows) > 1 { // only the first dimension, whose segments are one whole
		rows = slices.DeleteFunc(slices.Clone(rows), func(row []any) bool { return row[0] != rows[1][0] })
	}
	switch {
	case len(rows) == 0:
		return invalidf("That result has no rows to draw.")
	case c.Type == "pie" && c.Truncated:
		return invalidf("That result was cut, so its rows are not the whole that a pie shows. Draw a bar chart.")
	}
	keys, seen := len(c.Columns)-len(c.Y), map[string]bool{}
	for _, whole := range rows {
		row := make([]any, len(places))
		for i, at := range places {
			row[i] = whole[at]
			if number, ok := numberIn(row[i]); i >= keys && row[i] != nil && !ok {
				return invalidf("%s holds %s, and y must hold numbers.", c.Columns[i], page.Clip(string(chat.JSON(row[i])), maxSummary))
			} else if i >= keys && number < 0 && c.Type == "pie" {
				return invalidf("%s has a negative value, which a pie cannot show. Draw a bar chart.", c.Columns[i])
			}
		}
		key := string(chat.JSON(row[:keys]))
		if seen[key] && c.Type != "scatter" {
			return invalidf("Several rows have %s %s, and would be drawn over each other. Give the column that tells them apart as series, or query without it.",
				strings.Join(c.Columns[:keys], " and "), page.Clip(key, maxSummary))
		}
		seen[key], c.Rows = true, append(c.Rows, row)
	}
	return nil
}
