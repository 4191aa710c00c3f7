package extension

import (
	"context"
	"slices"

	"github.com/superset-loupe/loupe/shared/agent"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
)

// planFirst has the model write a plan, which the reader does not see, before its first step.
type planFirst struct{}

func (planFirst) Reply(ctx context.Context, turn *agent.Turn) (llm.Reply, error) {
	if turn.Step > 0 {
		return turn.Generate(ctx, turn.Request)
	}
	request := turn.Request
	add := func(role chat.Role, parts ...chat.Part) {
		request.Turns = append(slices.Clip(request.Turns), chat.Turn{Role: role, Parts: parts})
	}
	add(chat.RoleUser, chat.Text("First write a plan of three lines. Call no tool yet."))
	plan, err := turn.Consult(ctx, request)
	if err != nil {
		return plan, err
	}
	add(chat.RoleAssistant, plan.Parts...)
	add(chat.RoleUser, chat.Text("Now carry it out."))
	return turn.Generate(ctx, request)
}
