package extension

import (
	"context"
	"regexp"
	"slices"

	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/openai"
)

var email = regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)+`)

// masked is an OpenAI-compatible gateway that is sent no e-mail address in a question or a result.
type masked struct{ gateway llm.Provider }

func newMasked(ctx context.Context, settings config.Provider) (llm.Provider, error) {
	gateway, err := openai.New(ctx, llm.Settings{BaseURL: settings.BaseURL, APIKey: settings.APIKey.Value()})
	return masked{gateway}, err
}

func (m masked) Generate(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	request.Turns = slices.Clone(request.Turns)
	for i, turn := range request.Turns {
		parts := slices.Clone(turn.Parts)
		for j := range parts {
			parts[j].Text = email.ReplaceAllString(parts[j].Text, "[address]")
		}
		request.Turns[i].Parts = parts
	}
	return m.gateway.Generate(ctx, request, emit)
}
