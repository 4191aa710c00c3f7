package tools

import (
	"context"

	"github.com/superset-loupe/loupe/shared/chat"
)

type validation struct {
	Valid           bool   `json:"valid"`
	CheckedByEngine bool   `json:"checked_by_engine"`
	Error           string `json:"error,omitempty"`
	Note            string `json:"note,omitempty"`
}

func validateSQL() Tool {
	return New("validate_sql", "Checks SQL without running it. Use it for SQL that you give to the user.",
		func(ctx context.Context, call *Call, in SQLSource) (Run, error) {
			call.Summary = "Check SQL"
			statement, err := call.readSQL(ctx, in, call.Limits)
			if err != nil {
				return nil, err
			}
			return func(ctx context.Context) (Result, error) {
				asked, err := call.Host.Validate(ctx, statement)
				switch {
				case chat.CodeOf(err) == chat.Invalid:
					return Result{Summary: "Check SQL (not valid)", Value: validation{CheckedByEngine: true, Error: chat.MessageOf(err)}}, nil
				case err != nil:
					return Result{}, err
				case !asked:
					note := "It is one read-only statement. The engine could not be asked, so its names and syntax are unchecked."
					return Result{Summary: "Check SQL (read-only)", Value: validation{Valid: true, Note: note}}, nil
				}
				return Result{Summary: "Check SQL (valid)", Value: validation{Valid: true, CheckedByEngine: true}}, nil
			}, nil
		})
}
