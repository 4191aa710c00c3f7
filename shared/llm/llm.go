// Package llm is the seam between Loupe and a language model. Only the packages below it name a vendor.
package llm

import (
	"context"
	"encoding/json"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

// Provider makes one model call. It does not retry; the caller does, so that it can replace half an answer.
type Provider interface {
	// Generate calls emit, from the calling goroutine, for text and reasoning as they arrive, and then
	// returns the whole reply. A failure of the service is an *Error; a cancelled ctx is ctx's error.
	Generate(ctx context.Context, request Request, emit func(Delta)) (Reply, error)
}

// Settings are what a provider's constructor is given.
type Settings struct {
	BaseURL string            // empty for the vendor's own service
	APIKey  string            // optional; never read from the environment by the provider
	Region  string            // Bedrock
	Headers map[string]string // sent with every request
}

// Request is everything that a model sees.
type Request struct {
	Model  string
	System string // the same from one request to the next, so that providers can cache it
	Tools  []Tool
	Turns  []chat.Turn

	MaxTokens       int      // 0 is the provider's default
	Temperature     *float64 // nil is the model's default
	ReasoningEffort string   // "", "low", "medium" or "high"
}

// Tool describes a tool to the model.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // a JSON Schema of type object
}

// Delta is a piece of the answer, or of the reasoning before it.
type Delta struct {
	Text      string
	Reasoning bool
}

// Reply is the assistant's turn.
type Reply struct {
	Parts []chat.Part
	Usage chat.Usage
	Stop  Stop
}

// Stop says why a reply ended early. A reply that ended by itself, with or without calls, has none.
type Stop string

// The early ends.
const (
	StopLength   Stop = "length"   // it reached its token limit
	StopFiltered Stop = "filtered" // the provider or the model declined to go on
)

// Fault says what can be done about an Error.
type Fault int

// The faults.
const (
	Rejected     Fault = iota // the same request will fail again
	Retryable                 // throttled, overloaded, unreachable or cut off
	TooLarge                  // a shorter conversation may pass
	Unauthorized              // the key or role was refused
)

// Error is a provider's failure.
type Error struct {
	Fault      Fault
	Message    string        // the service's own words, with no key in them
	RetryAfter time.Duration // when the service said
}

func (e *Error) Error() string { return e.Message }
