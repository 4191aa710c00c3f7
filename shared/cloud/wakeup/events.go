// Package wakeup tells a viewer's stream, through AppSync Events, that its run has new frames.
// A wake-up carries no content and may be lost: the table is the truth.
package wakeup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/superset-loupe/loupe/shared/chat"
)

// Namespace holds one channel for each run.
const Namespace = "runs"

const (
	publishTimeout = 3 * time.Second
	maxReplyBytes  = 4 << 10
)

// Events is an AppSync Events API that authorises by IAM. The SDK has no client for its data plane.
type Events struct {
	Config         aws.Config
	HTTPDomain     string
	RealtimeDomain string
}

// Publish wakes the viewers of a run.
func (e Events) Publish(ctx context.Context, runID string) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	event := chat.JSON(map[string]string{"run": runID})
	request, err := e.signed(ctx, chat.JSON(map[string]any{"channel": channel(runID), "events": []string{string(event)}}))
	if err != nil {
		return err
	}
	response, err := e.Config.HTTPClient.Do(request)
	if err != nil {
		return fmt.Errorf("waking the viewers of run %s: %w", runID, err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	var reply struct{ Failed []json.RawMessage }
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &reply) != nil || len(reply.Failed) > 0 {
		return fmt.Errorf("waking the viewers of run %s: AppSync answered %s: %s", runID, response.Status, body)
	}
	return nil
}

func channel(runID string) string { return "/" + Namespace + "/" + runID }

// signed returns a POST of body to the API. Its headers also authorise a WebSocket's connect and subscribe.
func (e Events) signed(ctx context.Context, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url(e.HTTPDomain, "/event"), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Host = e.HTTPDomain
	request.ContentLength = 0 // a WebSocket frame has no such header, so it must stay out of the signature
	request.Header.Set("Accept", "application/json, text/javascript")
	request.Header.Set("Content-Encoding", "amz-1.0")
	request.Header.Set("Content-Type", "application/json; charset=UTF-8")
	credentials, err := e.Config.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(body)
	err = v4.NewSigner().SignHTTP(ctx, credentials, request, hex.EncodeToString(digest[:]), "appsync", e.Config.Region, time.Now())
	request.ContentLength = int64(len(body))
	return request, err
}

// url honours AWS_ENDPOINT_URL, as the SDK's clients do. The Host header still names the API.
func (e Events) url(domain, path string) string {
	if e.Config.BaseEndpoint != nil {
		return *e.Config.BaseEndpoint + path
	}
	return "https://" + domain + path
}
