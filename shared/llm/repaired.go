package llm

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
)

// Formatted is a Provider that names its wire format. Reasoning written in one format is not sent back in
// another, even to a model of the same name.
type Formatted interface {
	Format() string
}

// Repaired returns a provider that accepts any history and any tool name, and hands the given provider only
// what every service takes. The same request is always repaired in the same way, and is never modified.
//
// In its replies each call has its tool's registered name, an id that no other call of the conversation has,
// and arguments that are not empty. Arguments that are not JSON stay as the model wrote them.
func Repaired(provider Provider) Provider {
	format := ""
	if formatted, ok := provider.(Formatted); ok {
		format = formatted.Format() + ":"
	}
	return repaired{provider, format}
}

type repaired struct {
	provider Provider
	format   string
}

func (r repaired) Generate(ctx context.Context, request Request, emit func(Delta)) (Reply, error) {
	if emit == nil {
		emit = func(Delta) {}
	}
	stored, origin := request.Turns, r.format+request.Model
	names := aliasesFor(request.Tools, stored)
	request.System = validText(request.System)
	if blank(request.System) {
		request.System = ""
	}
	request.Tools = repairTools(request.Tools, names)
	request.Turns = repairHistory(stored, origin, names)

	started := false
	reply, err := r.provider.Generate(ctx, request, func(delta Delta) { started = true; emit(delta) })
	if !started && refusesReasoning(err) && hasReasoning(request.Turns) {
		// Only the service can tell that a signature has gone stale, as it may when earlier turns are trimmed.
		request.Turns = repairHistory(stored, noOrigin, names)
		reply, err = r.provider.Generate(ctx, request, emit)
	}
	if err != nil {
		return Reply{}, err
	}
	reply.Parts = repairReply(reply.Parts, origin, names, callIDs(stored, request.Turns))
	return reply, nil
}

// noOrigin is the origin of no stored reasoning.
const noOrigin = "\x00"

var aboutReasoning = regexp.MustCompile(`(?i)signature|thinking|reasoning_?content`)

func refusesReasoning(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Fault == Rejected && aboutReasoning.MatchString(failure.Message)
}

func hasReasoning(turns []chat.Turn) bool {
	return slices.ContainsFunc(turns, func(turn chat.Turn) bool { return slices.ContainsFunc(turn.Parts, isReasoning) })
}

func callIDs(histories ...[]chat.Turn) map[string]bool {
	ids := map[string]bool{}
	for _, turn := range slices.Concat(histories...) {
		for _, part := range turn.Parts {
			ids[part.CallID] = true
		}
	}
	return ids
}

func repairReply(parts []chat.Part, origin string, names aliases, taken map[string]bool) []chat.Part {
	parts = slices.Clone(parts)
	for i := range parts {
		part := &parts[i]
		if isReasoning(*part) || part.Signature != "" {
			part.Origin = origin
		}
		if part.Kind != chat.PartCall {
			continue
		}
		part.Name = names.registered(part.Name)
		if blank(part.Arguments) || strings.TrimSpace(part.Arguments) == "null" {
			part.Arguments = "{}"
		}
		for !validCallID(part.CallID) || taken[part.CallID] {
			part.CallID = rand.Text()[:newCallIDLength] // random, so as to differ from trimmed turns too
		}
		taken[part.CallID] = true
	}
	return parts
}
