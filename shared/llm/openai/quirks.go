package openai

import (
	"errors"
	"regexp"

	"github.com/superset-loupe/loupe/shared/llm"
)

// quirks are the ways in which models differ that a name behind a gateway does not show.
type quirks uint8

const (
	completionTokens quirks = 1 << iota
	fixedTemperature
	noEffortWithTools // from GPT-5.4, on this API
	noStreamOptions
	fewTools
	shortDescriptions
	noUserAfterTool // Mistral's models, on any server
)

const (
	mostTools       = 128
	mostDescription = 1024 // characters
)

var reasoner = regexp.MustCompile(`^(o\d|gpt-[5-9])`)

var refusals = []struct {
	quirk  quirks
	words  *regexp.Regexp
	change string
}{
	{completionTokens, regexp.MustCompile(`max_tokens.*max_completion_tokens`), "max_completion_tokens for max_tokens"},
	{fixedTemperature, regexp.MustCompile(`Unsupported (value|parameter): 'temperature'`), "no temperature"},
	{noEffortWithTools, regexp.MustCompile(`tools with reasoning_effort are not supported`), "no reasoning"},
	{noStreamOptions, regexp.MustCompile(`stream_options`), "no stream_options"},
	{fewTools, regexp.MustCompile(`'tools': array too long`), "only the first 128 tools"},
	{shortDescriptions, regexp.MustCompile(`function\.description': string too long`), "tool descriptions cut to 1,024 characters"},
	{noUserAfterTool, regexp.MustCompile(`Unexpected role 'user' after role 'tool'`), "an assistant's turn between results and a question"},
}

// quirkIn returns a quirk that a refusal shows and that is not yet known, or 0.
func quirkIn(err error, known quirks) (_ quirks, change string) {
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Fault == llm.Rejected {
		for _, refusal := range refusals {
			if known&refusal.quirk == 0 && refusal.words.MatchString(failure.Message) {
				return refusal.quirk, refusal.change
			}
		}
	}
	return 0, ""
}
