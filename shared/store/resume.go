package store

import (
	"context"
	"slices"

	"github.com/superset-loupe/loupe/shared/chat"
)

// Resolve stores the browser's answer to a pending call. The one that leaves none pending resumes the run
// with the given token and reports true: the caller then starts the run's new leg. A repeat changes nothing.
func (s *Store) Resolve(ctx context.Context, owner, thread, id, token string, result chat.ToolResult) (_ chat.Run, resumed bool, _ error) {
	var run runRecord
	err := retry(ctx, func() (err error) {
		if _, run, err = s.ownedRun(ctx, owner, thread, id); err != nil {
			return err
		}
		step, call, err := s.askedCall(ctx, run.Run, result.CallID)
		switch {
		case err != nil || call.State != chat.CallWaiting:
			return err
		case run.Status != chat.Waiting || now().After(run.Deadline):
			return chat.Errorf(chat.Conflict, "This run is no longer waiting for call %s. Ask the question again.", call.ID)
		}
		frames, err := settle(call, result, now().Sub(run.ChangedOn).Milliseconds())
		if err != nil {
			return err
		}
		writes := []Write{put(stepKey(run.Run, run.Step), step)}
		if len(result.Page) > 0 {
			var input chat.Input
			if _, err := s.get(ctx, inputKey(run.Run), &input); err != nil {
				return err
			}
			input.Page = result.Page
			writes = append(writes, put(inputKey(run.Run), input).until(logExpiry(run.Run)))
		}
		last := !slices.ContainsFunc(step.Calls, func(call chat.Call) bool { return call.State == chat.CallWaiting })
		if last {
			sealed, err := s.options.Sealer.Seal(ctx, run.id(), token)
			if err != nil {
				return err
			}
			writes = append(writes, put(tokenKey(run.Run), sealed).until(logExpiry(run.Run)))
			run.Status, run.Deadline, run.TimeLeft = chat.Streaming, now().Add(run.TimeLeft), 0
			run.Leg++
		}
		err = s.commitRun(ctx, &run, frames, writes...)
		resumed = last && err == nil
		return err
	})
	return run.Run, resumed, err
}

// Pending returns the calls that a run is waiting for.
func (s *Store) Pending(ctx context.Context, run chat.Run) (pending []chat.ClientCall, err error) {
	if run.Status != chat.Waiting {
		return nil, nil
	}
	var step chat.Step
	_, err = s.get(ctx, stepKey(run, run.Step), &step)
	for _, call := range step.Calls {
		if call.State == chat.CallWaiting {
			pending = append(pending, *call.Asked)
		}
	}
	return pending, err
}

// askedCall finds a call that the browser was asked about, and the step that holds it.
func (s *Store) askedCall(ctx context.Context, run chat.Run, id string) (*chat.Step, *chat.Call, error) {
	steps, err := list[chat.Step](ctx, s, exchanges(run.Thread, historyPrefix, run.Exchange, run.Exchange))
	if err != nil {
		return nil, nil, err
	}
	for i := range slices.Backward(steps) {
		for j, call := range steps[i].Calls {
			if call.ID == id && call.Asked != nil {
				return &steps[i], &steps[i].Calls[j], nil
			}
		}
	}
	return nil, nil, chat.Errorf(chat.NotFound, "This run did not ask for a call with that call_id.")
}

// settle applies a result to its call, and returns the checkpoint if that finishes it.
func settle(call *chat.Call, result chat.ToolResult, waitedMS int64) ([]chat.Frame, error) {
	asked := call.Asked
	report := chat.ToolCall{CallID: call.ID, ToolName: asked.Name, Arguments: asked.Arguments, DurationMS: waitedMS}
	switch {
	case result.Approved != nil && !*result.Approved:
		report.Summary, report.Denied = "You declined "+asked.Name, true
		report.Error = "The user declined this call. Do not repeat it unless they ask."
	case result.Error != "":
		report.Summary, report.Error = asked.Name+" failed in the browser", result.Error
	case asked.RequiresConfirmation && result.Approved == nil:
		return nil, chat.Errorf(chat.Invalid, "Call %s needs the user's decision: send approved as true or false.", call.ID)
	case asked.RunsOn == chat.OnServer:
		call.State = chat.CallApproved
		return nil, nil
	default:
		report.Summary, report.OK = "Ran "+asked.Name+" in the browser", true
	}
	call.State, call.Failed, call.Result = chat.CallDone, !report.OK, report.Error
	if report.OK {
		call.Result = string(chat.JSON(result.Result))
	}
	return []chat.Frame{chat.CheckpointFrame(report)}, nil
}
