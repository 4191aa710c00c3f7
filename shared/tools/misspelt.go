package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/page"
)

// misspelt names the values in the model's own filters that their column does not hold, and the nearest that
// it does. It is for a query that matched nothing. The error is set only when it ends the run.
func (c *Call) misspelt(ctx context.Context, q *Query) (hints []string, _ error) {
	const mostChecked, mostOffered = 4, 5
	checked := 0
	for _, condition := range q.slice.Applied {
		column, found := page.FindColumn(q.Dataset, condition.Col)
		if !found || column.Kind != host.Text || condition.SQL != "" || condition.Source != page.FromQuery || condition.Op != "==" && condition.Op != "IN" {
			continue
		}
		values, isList := condition.Val.([]any)
		if !isList {
			values = []any{condition.Val}
		}
		for _, value := range values {
			text, isText := value.(string)
			if !isText || checked == mostChecked {
				continue
			}
			checked++
			nearest, exists, err := c.spellings(ctx, q.Dataset, column, text)
			if page.Fatal(err) {
				return nil, err
			}
			if err == nil && !exists {
				hints = append(hints, fmt.Sprintf("%s has no value %s. The nearest are %s.",
					column.Name, chat.JSON(page.Clip(text, maxSummary)), chat.JSON(orEmpty(Nearest(text, nearest, mostOffered)))))
			}
		}
	}
	return hints, nil
}

// spellings returns values of a column that are like text, unless text itself is one.
func (c *Call) spellings(ctx context.Context, dataset host.Dataset, column host.Column, text string) (like []string, exists bool, _ error) {
	exact, err := c.distinct(ctx, dataset, column, 1, chat.Filter{Col: column.Name, Op: "==", Val: text})
	if err != nil || len(exact.Rows) > 0 {
		return nil, true, err
	}
	found, _, err := c.findValues(ctx, dataset, column, strings.TrimSpace(text), c.Limits.Rows)
	return slices.Concat(found.Nearest, textsOf(found.Values)), false, err
}

func textsOf(values []any) (texts []string) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			texts = append(texts, page.Clip(text, maxSummary))
		}
	}
	return texts
}

func sentences(more []string) string { return strings.Join(append([]string{""}, more...), " ") }
