// Package anthropic calls Anthropic's Messages API, and any gateway that speaks it.
//
// The SDK carries the request and frames the events. The JSON on both sides is ours, for speed.
package anthropic

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/internal/wire"
)

type provider struct {
	service *wire.Service
	post    func(ctx context.Context, path string, body, response any, options ...option.RequestOption) error
}

// New returns a provider that expects repaired requests; see llm.Repaired.
func New(_ context.Context, settings llm.Settings) (llm.Provider, error) {
	service, err := wire.NewService(settings)
	if err != nil {
		return nil, err
	}
	// sdk.NewClient would read keys from the environment and the home folder, and link every service.
	client := &sdk.Client{Options: []option.RequestOption{
		option.WithBaseURL(cmp.Or(strings.TrimSuffix(service.BaseURL, "/v1"), "https://api.anthropic.com")),
		option.WithHTTPClient(service.Client()),
		option.WithMaxRetries(0),
	}}
	if service.Key != "" {
		client.Options = append(client.Options, option.WithAPIKey(service.Key))
	}
	if service.Key != "" && service.BaseURL != "" { // the SDK sends a bearer key; many gateways know only the older header
		client.Options = append(client.Options, option.WithHeader("X-Api-Key", service.Key))
	}
	return &provider{service, client.Post}, nil
}

func (*provider) Format() string { return "anthropic" }

func (p *provider) Generate(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	return p.service.Generate(ctx, wire.Exchange{Read: read, Send: func(ctx context.Context) (response *http.Response, err error) {
		body, err := wire.Encode(newBody(request))
		if err == nil {
			err = p.post(ctx, "v1/messages", body, &response)
		}
		return response, err
	}}, emit)
}
