package page

import (
	"slices"
	"unicode/utf8"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
)

// How much of one text, or of one filter's list, a model is shown.
const (
	maxLabel       = 120
	maxDescription = 240
	maxSQL         = 300
	maxValues      = 20
)

// Clip cuts text to about limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// Fit returns the outlines of the first items, as many as fit in the budget as JSON, and spends their size.
func Fit[T, Outline any](budget *int, items []T, outline func(T) Outline) []Outline {
	var kept []Outline
	for _, item := range items {
		next := outline(item)
		size := len(chat.JSON(next)) + 1
		if size > *budget {
			break
		}
		*budget -= size
		kept = append(kept, next)
	}
	return kept
}

// FitShare is Fit on a part of the budget.
func FitShare[T, Outline any](budget *int, share int, items []T, outline func(T) Outline) []Outline {
	left := share
	kept := Fit(&left, items, outline)
	*budget -= share - left
	return kept
}

// DatabaseOutline is a database as a model sees it.
type DatabaseOutline struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Dialect  string `json:"dialect"`
	NoRawSQL string `json:"raw_sql_refused,omitempty"`
}

// OutlineDatabase describes a database.
func OutlineDatabase(database host.Database) DatabaseOutline {
	return DatabaseOutline{database.ID, Clip(database.Name, maxLabel), database.Dialect, Clip(database.NoRawSQL, maxDescription)}
}

// FieldOutline is a column or a metric as a model sees it.
type FieldOutline struct {
	Name        string          `json:"name"`
	Type        host.ColumnKind `json:"type,omitempty"`
	SQLType     string          `json:"sql_type,omitempty"`
	Label       string          `json:"label,omitempty"`
	SQL         string          `json:"sql,omitempty"`
	Description string          `json:"description,omitempty"`
	PrimaryKey  bool            `json:"primary_key,omitempty"`
	References  string          `json:"references,omitempty"`
}

func field(name, label, sql, description string) FieldOutline {
	if label == name {
		label = ""
	}
	return FieldOutline{Name: name, Label: Clip(label, maxLabel), SQL: Clip(sql, maxSQL), Description: Clip(description, maxDescription)}
}

// OutlineColumn describes a column.
func OutlineColumn(column host.Column) FieldOutline {
	outline := field(column.Name, column.Label, column.Expression, column.Description)
	outline.Type, outline.PrimaryKey, outline.References = column.Kind, column.PrimaryKey, column.References
	return outline
}

// OutlineMetric describes a metric.
func OutlineMetric(metric host.Metric) FieldOutline {
	return field(metric.Name, metric.Label, metric.Expression, metric.Description)
}

// DatasetOutline is a dataset as a model sees it.
type DatasetOutline struct {
	ID              int            `json:"id"`
	Name            string         `json:"name"`
	DatabaseID      int            `json:"database_id,omitempty"`
	Schema          string         `json:"schema,omitempty"`
	Description     string         `json:"description,omitempty"`
	Virtual         bool           `json:"virtual,omitempty"`
	SQL             string         `json:"sql,omitempty"`
	TimeColumn      string         `json:"time_column,omitempty"`
	Filters         []Condition    `json:"filters,omitempty"`
	MoreFilters     int            `json:"more_filters,omitempty"`
	ChartIDRequired bool           `json:"chart_id_required,omitempty"`
	Metrics         []FieldOutline `json:"metrics,omitempty"`
	MoreMetrics     int            `json:"more_metrics,omitempty"`
	Columns         []FieldOutline `json:"columns,omitempty"`
	MoreColumns     int            `json:"more_columns,omitempty"`
}

// OutlineHead describes a dataset with none of its metrics or columns.
func OutlineHead(dataset host.Dataset) DatasetOutline {
	timeColumn, _ := FindColumn(dataset, MainTimeColumn(dataset)) // a Screen may have hidden it
	return DatasetOutline{
		ID: dataset.ID, Name: dataset.Name, DatabaseID: dataset.Database.ID, Schema: dataset.Schema,
		Description: Clip(dataset.Description, maxDescription), Virtual: dataset.SQL != "", TimeColumn: timeColumn.Name,
		MoreMetrics: len(dataset.Metrics), MoreColumns: len(dataset.Columns),
	}
}

// Fill adds the datasets' first metrics and columns to their outlines, and returns how many it left out. The
// narrow datasets go first, and pass on the part of the budget that they do not need.
func Fill(budget *int, outlines []DatasetOutline, datasets []host.Dataset) (missing int) {
	order := make([]int, len(outlines))
	for i := range order {
		order[i] = i
	}
	width := func(i int) int { return len(datasets[i].Columns) + len(datasets[i].Metrics) }
	slices.SortStableFunc(order, func(a, b int) int { return width(a) - width(b) })
	for done, i := range order {
		share := *budget / (len(order) - done)
		left := share
		outlines[i].fill(datasets[i], &left)
		*budget -= share - max(left, 0)
		missing += outlines[i].MoreColumns + outlines[i].MoreMetrics
	}
	return missing
}

func (o *DatasetOutline) fill(dataset host.Dataset, budget *int) {
	*budget -= len(`,"metrics":[],"columns":[]`)
	reserved := *budget * 3 / 5
	if len(dataset.Columns) == 0 {
		reserved = 0
	}
	*budget -= reserved
	o.Metrics = Fit(budget, dataset.Metrics, OutlineMetric)
	*budget += reserved
	o.Columns = Fit(budget, dataset.Columns, OutlineColumn)
	if len(o.Columns) == len(dataset.Columns) {
		o.Metrics = append(o.Metrics, Fit(budget, dataset.Metrics[len(o.Metrics):], OutlineMetric)...)
	}
	o.MoreMetrics, o.MoreColumns = len(dataset.Metrics)-len(o.Metrics), len(dataset.Columns)-len(o.Columns)
}

// Brief returns the condition with long texts and lists cut, for a model. Queries use the whole.
func Brief(c Condition) Condition {
	c.Col, c.Op, c.Name = Clip(c.Col, maxSQL), Clip(c.Op, maxLabel), Clip(c.Name, maxLabel)
	values, isList := c.Val.([]any)
	if !isList {
		c.Val = briefValue(c.Val)
		return c
	}
	brief := slices.Clone(values[:min(len(values), maxValues)])
	for i, value := range brief {
		brief[i] = briefValue(value)
	}
	if len(values) > maxValues {
		brief = append(brief, map[string]int{"more_values": len(values) - maxValues})
	}
	c.Val = brief
	return c
}

func briefValue(value any) any {
	if text, isText := value.(string); isText {
		return Clip(text, maxLabel)
	}
	if isComposite(value) {
		return Clip(string(chat.JSON(value)), maxLabel)
	}
	return value
}

// ChartOutline is a chart as a model sees it.
type ChartOutline struct {
	ID          int         `json:"id,omitempty"`
	Title       string      `json:"title,omitempty"`
	DatasetID   int         `json:"dataset_id"`
	Viz         string      `json:"viz,omitempty"`
	Metrics     []string    `json:"metrics,omitempty"`
	GroupBy     []string    `json:"group_by,omitempty"`
	TimeGrain   string      `json:"time_grain,omitempty"`
	Filters     []Condition `json:"filters,omitempty"`
	MoreFilters int         `json:"more_filters,omitempty"`
}

// Outline describes a chart and every filter that binds it.
func (c *Chart) Outline() ChartOutline { return c.outline(nil) }

func (c *Chart) outline(common map[string]bool) ChartOutline {
	outline := ChartOutline{ID: c.ID, Title: Clip(c.Title, maxLabel), DatasetID: c.Dataset.ID, Viz: Clip(c.Viz, maxLabel)}
	for _, metric := range c.Metrics[:min(len(c.Metrics), maxValues)] {
		outline.Metrics = append(outline.Metrics, Clip(metric.Label, maxSQL))
	}
	for _, dimension := range c.GroupBy[:min(len(c.GroupBy), maxValues)] {
		outline.GroupBy = append(outline.GroupBy, Clip(dimension.Label, maxSQL))
		if column, _ := FindColumn(c.Dataset, dimension.Label); column.Kind == host.Time {
			outline.TimeGrain = Clip(c.TimeGrain, maxLabel)
		}
	}
	own, budget := c.beyond(common), 2048
	outline.Filters = Fit(&budget, own, Brief)
	outline.MoreFilters = len(own) - len(outline.Filters)
	return outline
}

// Idle returns the filters that are set and do not reach the chart, each with its reason.
func (c *Chart) Idle() []Condition {
	return slices.DeleteFunc(slices.Clone(c.Conditions), func(condition Condition) bool { return condition.state != idle })
}
