package demopage

import (
	"context"
	"net/http"
	"strconv"

	"github.com/superset-loupe/loupe/shared/host"
)

// mostTables is how many tables the page lists. The assistant can use all of them.
const mostTables = 200

// content is what the page shows: a dashboard if the host has one, and otherwise its tables.
type content struct {
	Dashboard  *dashboard `json:"dashboard,omitempty"`
	Tables     []table    `json:"tables,omitempty"`
	MoreTables bool       `json:"more_tables,omitempty"`
}

type dashboard struct {
	ID       int       `json:"id"`
	Title    string    `json:"title"`
	Controls []control `json:"controls"`
	Charts   []chart   `json:"charts"`
}

// control is a filter: a choice among Values or, with no column, a time range.
type control struct {
	Name   string `json:"name"`
	Column string `json:"column,omitempty"`
	Values []any  `json:"values,omitempty"`
}

type chart struct {
	ID        int    `json:"id"`
	Title     string `json:"title"`
	Viz       string `json:"viz"`
	DatasetID int    `json:"dataset_id"`
}

type table struct {
	Name    string   `json:"name"`
	Columns []column `json:"columns"`
}

type column struct {
	Name string          `json:"name"`
	Kind host.ColumnKind `json:"kind"`
}

func (r reader) content(request *http.Request) (content, error) {
	ctx := request.Context()
	dashboards, err := r.session.Search(ctx, host.KindDashboard, "", 1)
	if err != nil {
		return content{}, err
	}
	if len(dashboards) == 0 {
		return r.tables(ctx)
	}
	saved, err := r.session.Dashboard(ctx, strconv.Itoa(dashboards[0].ID))
	if err != nil {
		return content{}, err
	}
	shown := &dashboard{ID: saved.ID, Title: saved.Title}
	for _, each := range saved.Charts {
		shown.Charts = append(shown.Charts, chart{each.ID, each.Name, each.VizType, each.DatasetID})
	}
	for _, filter := range saved.Filters {
		values, err := r.values(ctx, filter)
		if err != nil {
			return content{}, err
		}
		shown.Controls = append(shown.Controls, control{filter.Name, filter.Column, values})
	}
	return content{Dashboard: shown}, nil
}

func (r reader) values(ctx context.Context, filter host.Control) (values []any, _ error) {
	if filter.Column == "" {
		return nil, nil
	}
	dataset, err := r.session.Dataset(ctx, strconv.Itoa(filter.DatasetID))
	if err != nil {
		return nil, err
	}
	result, err := r.session.Query(ctx, host.Query{
		Dataset: dataset, GroupBy: []host.Dimension{{Label: filter.Column}}, OrderBy: []host.Order{{Label: filter.Column}}, Limits: r.limits,
	})
	for _, row := range result.Rows {
		values = append(values, row[0])
	}
	return values, err
}

func (r reader) tables(ctx context.Context) (content, error) {
	found, err := r.session.Search(ctx, host.KindDataset, "", mostTables+1)
	if err != nil {
		return content{}, err
	}
	shown := content{MoreTables: len(found) > mostTables}
	for _, asset := range found[:min(len(found), mostTables)] {
		dataset, err := r.session.Dataset(ctx, strconv.Itoa(asset.ID))
		if err != nil {
			return content{}, err
		}
		listed := table{Name: asset.Name, Columns: []column{}}
		for _, each := range dataset.Columns {
			listed.Columns = append(listed.Columns, column{each.Name, each.Kind})
		}
		shown.Tables = append(shown.Tables, listed)
	}
	return shown, nil
}
