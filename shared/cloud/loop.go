package cloud

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
)

// Loop is the state of an execution, from its input to its output. It holds ids only.
type Loop struct {
	More bool        `json:"more"`
	Next chat.RunRef `json:"next"`
}

// BusyError says that another worker holds the run. Lambda reports an error by the name of its type, and
// the state machine waits on this one.
type BusyError struct{}

func (BusyError) Error() string { return "another worker holds the run" }

// Failure is the state of a loop that caught an error, or EventBridge's notice of one that failed, timed
// out or was stopped.
type Failure struct {
	Loop
	Detail struct {
		Input string `json:"input"`
	} `json:"detail"`
}

// Close ends the run of a failed execution, unless it has moved on to another leg.
func Close(ctx context.Context, function *Function, failure Failure) (Loop, error) {
	if input := failure.Detail.Input; input != "" {
		if err := json.Unmarshal([]byte(input), &failure.Loop); err != nil {
			return Loop{}, fmt.Errorf("reading the failed execution's input: %w", err)
		}
	}
	return Loop{Next: failure.Next}, function.Store.FailLeg(ctx, failure.Next)
}

// Sweep restarts the runs whose start was lost, and fails those that are overdue.
func Sweep(ctx context.Context, function *Function, _ struct{}) (struct{}, error) {
	start := function.Server.Start
	if function.Config.Execution == config.Inline {
		start = func(context.Context, chat.RunRef) error { return nil } // the next viewer drives it
	}
	return struct{}{}, function.Store.Sweep(ctx, start)
}
