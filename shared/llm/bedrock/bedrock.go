// Package bedrock calls Amazon Bedrock's ConverseStream.
//
// The SDK finds credentials and the endpoint, and signs the request. The bodies on both sides are ours: the SDK
// would decode each schema only to encode it again, and allocates some forty times to frame one token.
package bedrock

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/smithy-go/auth/bearer"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/internal/wire"
)

type sender struct {
	service  *wire.Service
	converse func(context.Context, *bedrockruntime.ConverseStreamInput, ...func(*bedrockruntime.Options)) (*bedrockruntime.ConverseStreamOutput, error)
}

// New returns a provider that expects repaired requests; see llm.Repaired. It sends the API key as a bearer
// key if there is one, and otherwise signs with the usual AWS credentials, found at the first call.
func New(ctx context.Context, settings llm.Settings) (llm.Provider, error) {
	service, err := wire.NewService(settings)
	if err != nil {
		return nil, err
	}
	shared, err := config.LoadDefaultConfig(ctx, config.WithRegion(settings.Region))
	if err != nil {
		return nil, fmt.Errorf("read the AWS configuration: %w", err)
	}
	if shared.Region == "" && (service.BaseURL == "" || service.Key == "") {
		return nil, errors.New("no AWS region is set for Bedrock; give the provider a region, or set AWS_REGION")
	}
	if client, ok := shared.HTTPClient.(*awshttp.BuildableClient); ok {
		service.Transport.TLSClientConfig = client.GetTransport().TLSClientConfig // holds AWS_CA_BUNDLE
	}
	client := bedrockruntime.NewFromConfig(shared, func(options *bedrockruntime.Options) {
		options.Retryer, options.RetryMaxAttempts = aws.NopRetryer{}, 0
		if service.BaseURL != "" {
			options.BaseEndpoint = &service.BaseURL
			// The environment's bearer key is for AWS alone.
			options.BearerAuthTokenProvider, options.AuthSchemePreference = nil, []string{"sigv4"}
		}
		if service.Key != "" {
			options.BearerAuthTokenProvider = bearer.StaticTokenProvider{Token: bearer.Token{Value: service.Key}}
			options.BearerAuthSigner, options.AuthSchemePreference = keySigner{}, []string{"httpBearerAuth"}
		}
	})
	return wire.Provider{Name: "bedrock", Service: service, Send: (&sender{service, client.ConverseStream}).send, Read: read}, nil
}

// keySigner sends a configured key to a configured address; the SDK's signer refuses a local gateway's plain HTTP.
type keySigner struct{}

func (keySigner) SignWithBearerToken(_ context.Context, token bearer.Token, message bearer.Message) (bearer.Message, error) {
	message.(*smithyhttp.Request).Header.Set("Authorization", "Bearer "+token.Value)
	return message, nil
}

func (s *sender) send(ctx context.Context, request llm.Request) (*http.Response, error) {
	body, err := wire.Encode(newBody(request))
	if err != nil {
		return nil, err
	}
	call := &rawCall{transport: s.service, body: body}
	_, err = s.converse(ctx, &bedrockruntime.ConverseStreamInput{ModelId: &request.Model}, bedrockruntime.WithAPIOptions(call.install))
	if err != nil && strings.Contains(err.Error(), "get identity: ") { // the SDK gives this failure no type
		return nil, &llm.Error{Fault: llm.Unauthorized, Message: "found no usable AWS credentials; sign in to AWS or give the provider an API key: " + err.Error()}
	}
	return call.response, err
}

// rawCall is the middleware that puts our body into the SDK's request, and takes its response undecoded.
type rawCall struct {
	transport http.RoundTripper
	body      []byte
	response  *http.Response
}

func (*rawCall) ID() string { return "RawCall" }

func (c *rawCall) install(stack *middleware.Stack) error {
	stack.Deserialize.Clear()
	return errors.Join(stack.Serialize.Add(c, middleware.After), stack.Deserialize.Add(c, middleware.After))
}

func (c *rawCall) HandleSerialize(ctx context.Context, in middleware.SerializeInput, next middleware.SerializeHandler) (
	middleware.SerializeOutput, middleware.Metadata, error,
) {
	request, err := in.Request.(*smithyhttp.Request).SetStream(bytes.NewReader(c.body))
	if err != nil {
		return middleware.SerializeOutput{}, middleware.Metadata{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	in.Request = request
	return next.HandleSerialize(ctx, in)
}

// HandleDeserialize sends the signed request itself. The SDK's last handler closes the body as soon as an answer
// begins, and net/http, if it is still looking for the body's end, then drops the connection in mid-stream.
func (c *rawCall) HandleDeserialize(ctx context.Context, in middleware.DeserializeInput, _ middleware.DeserializeHandler) (
	out middleware.DeserializeOutput, _ middleware.Metadata, err error,
) {
	request := in.Request.(*smithyhttp.Request).Build(ctx)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c.body)), nil }
	request.Body, _ = request.GetBody()
	c.response, err = c.transport.RoundTrip(request) //nolint:bodyclose // wire.Provider closes it
	out.Result = &bedrockruntime.ConverseStreamOutput{}
	return out, middleware.Metadata{}, err
}
