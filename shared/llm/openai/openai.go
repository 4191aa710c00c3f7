// Package openai calls OpenAI's Chat Completions, and any gateway that speaks it.
//
// The SDK carries the request. The JSON on both sides is ours: the SDK's types are slow
// to decode, and cannot tell an absent index from 0.
package openai

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/internal/wire"
)

type sender struct {
	post    func(ctx context.Context, path string, body, response any, options ...option.RequestOption) error
	learned sync.Map // quirks, by model
}

// New returns a provider that expects repaired requests; see llm.Repaired.
func New(_ context.Context, settings llm.Settings) (llm.Provider, error) {
	service, err := wire.NewService(settings)
	if err != nil {
		return nil, err
	}
	// sdk.NewClient would read keys and headers from the environment, and link every service.
	client := &sdk.Client{Options: []option.RequestOption{
		option.WithBaseURL(cmp.Or(service.BaseURL, "https://api.openai.com/v1")),
		option.WithHTTPClient(service.Client()),
		option.WithMaxRetries(0),
	}}
	if service.Key != "" {
		client.Options = append(client.Options, option.WithAPIKey(service.Key))
	}
	return wire.Provider{Name: "openai", Service: service, Send: (&sender{post: client.Post}).send, Read: read}, nil
}

// send asks again when a refusal names an option that the model does not take, and remembers it.
func (s *sender) send(ctx context.Context, request llm.Request) (*http.Response, error) {
	learned, _ := s.learned.Load(request.Model)
	known, _ := learned.(quirks)
	if reasoner.MatchString(request.Model) {
		known |= completionTokens | fixedTemperature
	}
	for {
		body, err := wire.Encode(newBody(request, known))
		if err != nil {
			return nil, err
		}
		var response *http.Response
		err = s.post(ctx, "chat/completions", body, &response)
		quirk, change := quirkIn(err, known)
		if quirk == 0 {
			return response, err
		}
		// The refusal itself may quote the conversation, so it is not logged.
		slog.WarnContext(ctx, "the model refused a request, so Loupe asks in another form", "model", request.Model, "change", change)
		known |= quirk
		s.learned.Store(request.Model, known)
	}
}
