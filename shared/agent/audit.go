package agent

import (
	"cmp"
	"context"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/telemetry"
	"github.com/superset-loupe/loupe/shared/tools"
)

// activeCall is the tool call that a context's work is for. It is its own context key.
type activeCall struct{ id, tool string }

func (t *trace) within(ctx context.Context, task *task) context.Context {
	if t == nil {
		return ctx
	}
	return context.WithValue(ctx, activeCall{}, activeCall{task.ID, task.name})
}

// audit records who ran a query, or was refused a call.
func (t *trace) audit(call activeCall, began time.Time, query tools.Audit, outcome, reason string) {
	span := t.span(telemetry.Audit, "audit", outcome, telemetry.Unique(), began)
	span.Attributes["user.name"], span.Attributes[telemetry.Outcome] = t.user.Name, outcome
	if call.id != "" {
		span.ParentID, span.Attributes[telemetry.ToolName] = telemetry.SpanID(t.run.Run, call.id), call.tool
	}
	if query.DatabaseID != 0 {
		span.Attributes["loupe.database.id"], span.Attributes["loupe.database.name"] = query.DatabaseID, query.Database
	}
	if query.SQL != "" {
		span.Attributes["loupe.sql.sha256"] = telemetry.Hash(query.SQL)
	}
	t.Telemetry.Record(span, func() map[string]string { return map[string]string{"db.query.text": query.SQL, errorText: reason} })
}

// audited returns a session that records each query, so that no tool can leave one out.
func (t *trace) audited(session host.Session) host.Session {
	if t == nil {
		return session
	}
	return auditedSession{session, t}
}

type auditedSession struct {
	host.Session
	trace *trace
}

func (s auditedSession) Query(ctx context.Context, query host.Query) (host.Result, error) {
	began, database := time.Now(), query.Dataset.Database
	result, err := s.Session.Query(ctx, query)
	s.record(ctx, began, tools.Audit{DatabaseID: database.ID, Database: database.Name, SQL: result.SQL}, err)
	return result, err
}

func (s auditedSession) Execute(ctx context.Context, statement host.Statement) (host.Result, error) {
	database, _ := s.Database(ctx, statement.DatabaseID) // for its name; the id is recorded in any case
	began := time.Now()
	result, err := s.Session.Execute(ctx, statement)
	s.record(ctx, began, tools.Audit{DatabaseID: statement.DatabaseID, Database: database.Name, SQL: cmp.Or(result.SQL, statement.SQL)}, err)
	return result, err
}

func (s auditedSession) record(ctx context.Context, began time.Time, query tools.Audit, err error) {
	call, _ := ctx.Value(activeCall{}).(activeCall)
	if err != nil {
		s.trace.audit(call, began, query, telemetry.Failed, chat.MessageOf(err))
	} else {
		s.trace.audit(call, began, query, telemetry.Ran, "")
	}
}
