package wire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/superset-loupe/loupe/shared/llm"
)

// drainTime is how long a response may take to end after its end marker.
const drainTime = 250 * time.Millisecond

// Provider makes an llm.Provider of one format's two halves.
type Provider struct {
	Name    string // of the format
	Service *Service
	// Send makes the request through the Service.
	Send func(context.Context, llm.Request) (*http.Response, error)
	// Read gathers the stream up to its end marker. It returns io.EOF if there is none.
	Read func(*http.Response, *Answer) error
}

// Format implements llm.Formatted.
func (p Provider) Format() string { return p.Name }

// Generate implements llm.Provider.
func (p Provider) Generate(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	call, cancel := context.WithCancel(ctx)
	defer cancel()
	response, err := p.Send(call, request)
	if err != nil {
		return llm.Reply{}, cmp.Or[error](ctx.Err(), p.Service.withoutSecrets(asFailure(err, llm.Rejected, "cannot send the request"), nil))
	}
	defer func() { _ = response.Body.Close() }()

	answer := &Answer{emit: emit}
	if err := p.Read(response, answer); err != nil {
		failure := asFailure(err, llm.Retryable, "the answer from "+response.Request.URL.Host+" broke off")
		return llm.Reply{}, cmp.Or[error](ctx.Err(), p.Service.withoutSecrets(failure, response.Request))
	}
	defer time.AfterFunc(drainTime, cancel).Stop()
	_, _ = io.Copy(io.Discard, response.Body) // a connection is reused only once it is read to the end
	return answer.reply(), nil
}

func asFailure(err error, fault llm.Fault, what string) *llm.Error {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure
	}
	return &llm.Error{Fault: fault, Message: what + ": " + err.Error()}
}
