// Package openai calls OpenAI's Chat Completions, and any gateway that speaks it.
//
// The SDK carries the request and frames the events. The JSON on both sides is ours: the SDK's types are slow
// to decode, and cannot tell an absent index from 0.
package openai

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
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
		quirk := quirkIn(err) &^ known
		if quirk == 0 {
			return response, err
		}
		slog.WarnContext(ctx, "the model refused an option, so Loupe asks without it", "model", request.Model, "refusal", errors.Unwrap(err))
		known |= quirk
		s.learned.Store(request.Model, known)
	}
}

// quirks are the ways in which models differ that a name behind a gateway does not show.
type quirks uint8

const (
	completionTokens quirks = 1 << iota // its limit is max_completion_tokens
	fixedTemperature
	noEffortWithTools // from GPT-5.4, on this API
	noStreamOptions
)

var (
	reasoner = regexp.MustCompile(`^(o\d|gpt-[5-9])`)
	refusals = map[quirks]*regexp.Regexp{
		completionTokens:  regexp.MustCompile(`max_tokens.*max_completion_tokens`),
		fixedTemperature:  regexp.MustCompile(`Unsupported (value|parameter): 'temperature'`),
		noEffortWithTools: regexp.MustCompile(`tools with reasoning_effort are not supported`),
		noStreamOptions:   regexp.MustCompile(`stream_options`),
	}
)

func quirkIn(err error) quirks {
	var found quirks
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Fault == llm.Rejected {
		for quirk, refusal := range refusals {
			if refusal.MatchString(failure.Message) {
				found |= quirk
			}
		}
	}
	return found
}
