// Package anthropic calls Anthropic's Messages API, and any gateway that speaks it.
//
// The SDK carries the request. The JSON on both sides is ours, for speed.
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
	send := func(ctx context.Context, request llm.Request) (response *http.Response, err error) {
		body, err := wire.Encode(newBody(request))
		if err == nil {
			err = client.Post(ctx, "v1/messages", body, &response)
		}
		return response, err
	}
	return wire.Provider{Name: "anthropic", Service: service, Send: send, Read: read}, nil
}
