package extension

import (
	"context"
	"fmt"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/tools"
)

type fiscalArguments struct {
	Date string `json:"date" jsonschema:"YYYY-MM-DD."`
}

// fiscalQuarter knows a calendar whose year starts in February.
func fiscalQuarter() tools.Tool {
	return tools.New("fiscal_quarter", "Gives the fiscal quarter that a date is in, with its time_range.",
		func(_ context.Context, call *tools.Call, in fiscalArguments) (tools.Run, error) {
			date, err := time.Parse(time.DateOnly, in.Date)
			if err != nil {
				return nil, chat.Errorf(chat.Invalid, "Write the date as YYYY-MM-DD.")
			}
			call.Summary = "Find the fiscal quarter of " + in.Date
			return func(context.Context) (tools.Result, error) {
				start := time.Date(date.Year(), date.Month()-(date.Month()+1)%3, 1, 0, 0, 0, 0, time.UTC)
				return tools.Result{Value: map[string]string{
					"quarter":    fmt.Sprintf("FY%d Q%d", start.Year(), (start.Month()+1)/3),
					"time_range": start.Format(time.DateOnly) + " : " + start.AddDate(0, 3, 0).Format(time.DateOnly),
				}}, nil
			}, nil
		})
}
