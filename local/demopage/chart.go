package demopage

import (
	"io"
	"net/http"
	"strconv"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/page"
)

const maxPageBytes = 1 << 20

type rows struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// chart returns a chart's rows. The body is the page context that a question would carry, and its filters
// take the same path to the query, so the chart and the answer cannot disagree.
func (r reader) chart(request *http.Request) (rows, error) {
	ctx := request.Context()
	view, err := r.view(request)
	if err != nil {
		return rows{}, err
	}
	id, err := strconv.Atoi(request.PathValue("id"))
	if err != nil || id <= 0 {
		return rows{}, chat.Errorf(chat.NotFound, "A chart's id is a positive number.")
	}
	chart, err := view.Chart(ctx, id)
	if err != nil {
		return rows{}, err
	}
	slice, err := view.Slice(ctx, chart.Dataset, id, nil)
	if err != nil {
		return rows{}, err
	}
	if len(slice.Unmet) > 0 {
		return rows{}, chat.Errorf(chat.Invalid, "These filters cannot be applied: %s.", page.Words(slice.Unmet))
	}
	query := host.Query{Dataset: chart.Dataset, Metrics: chart.Metrics, Limits: r.limits}
	for _, dimension := range chart.GroupBy {
		if dimension.Label == chart.TimeColumn {
			dimension.Grain = chart.TimeGrain
			query.OrderBy = []host.Order{{Label: dimension.Label}}
		}
		query.GroupBy = append(query.GroupBy, dimension)
	}
	if query.OrderBy == nil && len(chart.Metrics) > 0 {
		query.OrderBy = []host.Order{{Label: chart.Metrics[0].Label, Descending: true}}
	}
	for _, condition := range slice.Applied {
		condition.AddTo(&query)
	}
	result, err := r.session.Query(ctx, query)
	return rows{result.Columns, append([][]any{}, result.Rows...)}, err
}

func (r reader) view(request *http.Request) (*page.View, error) {
	body, err := io.ReadAll(io.LimitReader(request.Body, maxPageBytes+1))
	if err != nil {
		return nil, chat.Errorf(chat.Malformed, "The request was cut short. Send it again.")
	}
	if len(body) > maxPageBytes {
		return nil, chat.Errorf(chat.TooLarge, "The page context is over the limit of 1 MiB.")
	}
	shown, err := chat.ParsePage(body)
	if err != nil {
		return nil, err
	}
	return page.Resolve(request.Context(), r.session, shown)
}
