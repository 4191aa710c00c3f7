package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/page"
)

type chartArguments struct {
	ChartID int `json:"chart_id,omitempty" jsonschema:"By default the chart open in Explore."`
}

type chartContext struct {
	Chart       page.ChartOutline     `json:"chart"`
	Description string                `json:"description,omitempty"`
	TimeColumn  string                `json:"time_column,omitempty"`
	Definitions []page.FieldOutline   `json:"definitions,omitempty"` // of its ad hoc metrics and columns
	NotApplied  []page.Condition      `json:"filters_not_applied,omitempty"`
	Settings    map[string]string     `json:"settings,omitempty"`
	Datasets    []page.DatasetOutline `json:"datasets"`
}

func getChartContext() Tool {
	return New("get_chart_context", "Describes a chart: its metrics, groupings, filters in force, settings and dataset.",
		func(_ context.Context, call *Call, in chartArguments) (Run, error) {
			call.Summary = "Read a chart"
			return func(ctx context.Context) (Result, error) {
				chart, err := findChart(ctx, call, in.ChartID)
				if err != nil {
					return Result{}, err
				}
				return Result{Summary: "Read the chart " + chart.Title, Value: describeChart(chart, call.listingBudget())}, nil
			}, nil
		})
}

func findChart(ctx context.Context, call *Call, id int) (*page.Chart, error) {
	charts := call.Page.Charts()
	switch {
	case id != 0:
		chart, err := call.Page.Chart(ctx, id)
		if chat.CodeOf(err) != chat.NotFound || len(charts) == 0 {
			return chart, err
		}
	case call.Page.Explore() != nil:
		return call.Page.Explore(), nil
	case len(charts) == 1:
		return charts[0], nil
	default:
		return nil, invalidf("Give a chart_id, from the page or from search_assets.")
	}
	return nil, unknown("chart", fmt.Sprint(id), namesOf(charts, func(chart *page.Chart) string { return fmt.Sprintf("%d (%s)", chart.ID, page.Clip(chart.Title, 60)) }))
}

func describeChart(chart *page.Chart, budget int) chartContext {
	described := chartContext{Chart: chart.Outline(), Description: page.Clip(chart.Description, 1000), TimeColumn: chart.TimeColumn, Settings: chart.Settings}
	budget -= len(chat.JSON(described))
	var definitions []page.FieldOutline
	for _, metric := range chart.Metrics {
		definitions = append(definitions, page.OutlineMetric(host.Metric{Name: metric.Label, Expression: metric.SQL}))
	}
	for _, dimension := range chart.GroupBy {
		definitions = append(definitions, page.OutlineColumn(host.Column{Name: dimension.Label, Expression: dimension.SQL}))
	}
	definitions = slices.DeleteFunc(definitions, func(field page.FieldOutline) bool { return field.SQL == "" })
	described.Definitions = page.FitShare(&budget, budget/4, definitions, func(field page.FieldOutline) page.FieldOutline { return field })
	described.NotApplied = page.FitShare(&budget, budget/4, chart.Idle(), page.Brief)
	datasets := []host.Dataset{page.UsedFirst(chart.Dataset, chart)}
	described.Datasets = page.Fit(&budget, datasets, page.OutlineHead)
	budget = min(budget, 8<<10)
	page.Fill(&budget, described.Datasets, datasets)
	return described
}
