package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/store"
	"github.com/superset-loupe/loupe/shared/telemetry"
	"github.com/superset-loupe/loupe/shared/tools"
)

// trace writes the spans of one run, named by OpenTelemetry's GenAI conventions. Ids derive from the run's,
// so the processes that share a run write one trace. Without a sink it is nil, and does nothing.
type trace struct {
	*Agent
	run  chat.Run
	user chat.User
}

func (a *Agent) newTrace(run chat.Run, user chat.User) *trace {
	if a.Telemetry == nil {
		return nil
	}
	return &trace{a, run, user}
}

// span returns a child of the run's span that ends now.
func (t *trace) span(kind telemetry.Kind, operation, subject, id string, start time.Time) telemetry.Span {
	span := telemetry.Span{
		Kind: kind, Name: strings.TrimSpace(operation + " " + subject), Start: start, End: time.Now(),
		TraceID: telemetry.TraceID(t.run.Run), SpanID: telemetry.SpanID(t.run.Run, id),
		Attributes: map[string]any{"user.id": t.user.ID},
	}
	if kind != telemetry.Audit {
		span.Attributes["gen_ai.operation.name"] = operation
	}
	if t.run.Thread != "" {
		span.Attributes["gen_ai.conversation.id"], span.Attributes["loupe.message.id"] = t.run.Thread, t.run.AnswerUUID
		if kind != telemetry.Run {
			span.ParentID = telemetry.SpanID(t.run.Run, "")
		}
	}
	return span
}

func setUsage(span telemetry.Span, usage chat.Usage) {
	span.Attributes[telemetry.InputTokens], span.Attributes[telemetry.OutputTokens] = usage.InputTokens, usage.OutputTokens
	span.Attributes[telemetry.CachedTokens] = usage.CachedTokens
}

// ended records a run that is over, and failed for the given cause if it did.
func (t *trace) ended(lease *store.Lease, run chat.Run, cause error) {
	if t == nil || !run.Status.Finished() {
		return
	}
	span := t.span(telemetry.Run, "invoke_agent", lease.Input.AgentKey, "", run.CreatedOn)
	setUsage(span, run.Usage)
	span.Attributes[telemetry.Profile], span.Attributes[telemetry.Outcome] = lease.Input.AgentKey, string(run.Status)
	span.Attributes["loupe.run.id"], span.Attributes["loupe.model_calls"] = run.Run, run.Usage.ModelCalls
	if run.Status == chat.Failed {
		span.Error = classOf(cause)
	}
	t.Telemetry.Record(span, func() map[string]string {
		question := lease.History[len(lease.History)-1].Question
		content := map[string]string{
			"gen_ai.input.messages":  messages(chat.Turn{Role: chat.RoleUser, Parts: []chat.Part{chat.Text(question)}}),
			"gen_ai.output.messages": messages(chat.Turn{Role: chat.RoleAssistant, Parts: []chat.Part{chat.Text(string(lease.Transcript().Content))}}),
		}
		if span.Error != "" && cause != nil {
			content[errorText] = cause.Error()
		}
		return content
	})
}

const errorText = "exception.message"

// classOf names a failure in words that cannot hold content.
func classOf(err error) string {
	failure, ofModel := errors.AsType[*llm.Error](err)
	switch {
	case ofModel:
		return map[llm.Fault]string{llm.Rejected: "rejected", llm.Retryable: "unavailable", llm.TooLarge: "too_large", llm.Unauthorized: "unauthorized"}[failure.Fault]
	case errors.Is(err, errTimedOut) || errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return string(cmp.Or(chat.CodeOf(err), chat.Internal))
}

// generated records a model call.
func (t *trace) generated(began time.Time, model config.Model, request llm.Request, reply llm.Reply, err error) {
	span := t.span(telemetry.Model, "chat", model.Model, telemetry.Unique(), began)
	setUsage(span, reply.Usage)
	span.Attributes[telemetry.ModelName] = model.Model
	span.Attributes["gen_ai.provider.name"] = strings.Replace(t.Config.Providers[model.Provider].Kind, "bedrock", "aws.bedrock", 1)
	if err != nil {
		span.Error = classOf(err)
	}
	t.Telemetry.Record(span, func() map[string]string {
		content := map[string]string{"gen_ai.input.messages": messages(request.Turns[max(len(request.Turns)-1, 0):]...)}
		if err != nil {
			content[errorText] = err.Error()
		} else {
			content["gen_ai.output.messages"] = messages(chat.Turn{Role: chat.RoleAssistant, Parts: reply.Parts})
		}
		return content
	})
}

// messages writes turns in the conventions' JSON.
func messages(turns ...chat.Turn) string {
	list := []any{}
	for _, turn := range turns {
		parts := []map[string]string{}
		for _, part := range turn.Parts {
			switch part.Kind {
			case chat.PartCall:
				parts = append(parts, map[string]string{"type": "tool_call", "id": part.CallID, "name": part.Name, "arguments": part.Arguments})
			case chat.PartResult:
				parts = append(parts, map[string]string{"type": "tool_call_response", "id": part.CallID, "response": part.Text})
			default:
				parts = append(parts, map[string]string{"type": string(part.Kind), "content": part.Text})
			}
		}
		list = append(list, map[string]any{"role": turn.Role, "parts": parts})
	}
	return string(chat.JSON(list))
}

// called records a finished call, and audits it if it was refused.
func (t *trace) called(report chat.ToolCall, result string, attempt tools.Audit) {
	span := t.span(telemetry.Tool, "execute_tool", report.ToolName, report.CallID, time.Now().Add(-time.Duration(report.DurationMS)*time.Millisecond))
	outcome := telemetry.Ran
	if report.Denied {
		outcome, span.Error = telemetry.Refused, telemetry.Refused
		t.audit(activeCall{report.CallID, report.ToolName}, span.End, attempt, outcome, result)
	} else if !report.OK {
		outcome, span.Error = telemetry.Failed, telemetry.Failed
	}
	span.Attributes[telemetry.ToolName], span.Attributes[telemetry.Outcome] = report.ToolName, outcome
	t.Telemetry.Record(span, func() map[string]string {
		return map[string]string{"gen_ai.tool.call.id": report.CallID, "gen_ai.tool.call.arguments": string(report.Arguments), "gen_ai.tool.call.result": result}
	})
}

// recordCall records a call that this worker settled. A name that is no tool's is the model's own text.
func (w *worker) recordCall(ctx context.Context, task *task, report chat.ToolCall) {
	if w.trace == nil {
		return
	}
	if task.plan.Settled != nil && !report.Denied &&
		!slices.ContainsFunc(w.Box.Offer(ctx, &w.scope), func(tool llm.Tool) bool { return tool.Name == task.name }) {
		report.ToolName = "unknown"
	}
	w.trace.called(report, task.outcome.Text, task.outcome.Audit)
}

// recordAnswered records the calls of a resumed step that the browser ran or the user declined.
func (w *worker) recordAnswered(ctx context.Context, step *chat.Step) {
	if w.trace == nil {
		return
	}
	for _, report := range w.lease.Transcript().ToolCalls {
		at := slices.IndexFunc(step.Calls, func(call chat.Call) bool { return call.ID == report.CallID && call.Asked != nil })
		if at < 0 {
			continue
		}
		var attempt tools.Audit
		if report.Denied {
			attempt = w.Box.Plan(ctx, &w.scope, report.ToolName, string(report.Arguments)).Audit
		}
		w.trace.called(report, step.Calls[at].Result, attempt)
	}
}
