package openai

import (
	"encoding/json"
	"fmt"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/internal/wire"
)

type body struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
	Temperature         *float64  `json:"temperature,omitempty"`
	ReasoningEffort     string    `json:"reasoning_effort,omitempty"`
	Tools               []tool    `json:"tools,omitempty"`
	Messages            []message `json:"messages"`
}

// tool is a tool on offer, or a call of one.
type tool struct {
	ID           string          `json:"id,omitempty"`
	Type         string          `json:"type"`
	Function     function        `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"` // Gemini's signature for the call
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   string          `json:"arguments,omitempty"`
}

type message struct {
	Role             string          `json:"role"`
	Content          *string         `json:"content"`
	ReasoningContent string          `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []tool          `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

func newBody(request llm.Request, model quirks) body {
	b := body{Model: request.Model, Stream: true, MaxTokens: request.MaxTokens, ReasoningEffort: request.ReasoningEffort}
	b.StreamOptions.IncludeUsage = model&noStreamOptions == 0
	if model&completionTokens != 0 {
		b.MaxTokens, b.MaxCompletionTokens = 0, request.MaxTokens
	}
	if model&fixedTemperature == 0 {
		b.Temperature = request.Temperature
	}
	if model&noEffortWithTools != 0 && len(request.Tools) > 0 {
		b.ReasoningEffort = "none"
	}
	if model&fewTools != 0 { // the page's tools come last
		request.Tools = request.Tools[:min(len(request.Tools), mostTools)]
	}
	b.Tools = make([]tool, 0, len(request.Tools))
	for _, offered := range request.Tools {
		if model&shortDescriptions != 0 {
			offered.Description = fmt.Sprintf("%.*s", mostDescription, offered.Description)
		}
		b.Tools = append(b.Tools, tool{Type: "function", Function: function{Name: offered.Name, Description: offered.Description, Parameters: offered.Schema}})
	}
	if request.System != "" {
		b.Messages = append(b.Messages, message{Role: "system", Content: &request.System})
	}
	for _, turn := range request.Turns {
		b.Messages = appendTurn(b.Messages, turn, model)
	}
	return b
}

// appendTurn writes a message for each result, and one for the rest of the turn.
func appendTurn(messages []message, turn chat.Turn, model quirks) []message {
	rest := message{Role: string(turn.Role)}
	for _, part := range turn.Parts {
		switch part.Kind {
		case chat.PartResult:
			messages = append(messages, message{Role: "tool", ToolCallID: part.CallID, Content: new(wire.MarkedResult(part))})
		case chat.PartCall:
			rest.ToolCalls = append(rest.ToolCalls, tool{
				ID: part.CallID, Type: "function", Function: function{Name: part.Name, Arguments: part.Arguments},
				ExtraContent: ifJSON([]byte(part.Signature)),
			})
		case chat.PartReasoning:
			rest.addReasoning(part)
		case chat.PartText:
			if rest.Content != nil {
				part.Text = *rest.Content + "\n\n" + part.Text
			}
			rest.Content = &part.Text
		}
	}
	if rest.Content == nil && rest.ToolCalls == nil {
		return messages
	}
	if model&noUserAfterTool != 0 && turn.Parts[0].Kind == chat.PartResult {
		messages = append(messages, message{Role: string(chat.RoleAssistant), Content: new(wire.NoAnswer)})
	}
	return append(messages, rest)
}

// addReasoning uses the field that the reasoning came in, since a gateway may refuse the other.
func (m *message) addReasoning(part chat.Part) {
	if part.Signature == plainReasoningField {
		m.Reasoning += part.Text
	} else {
		m.ReasoningContent += part.Text
	}
	m.ReasoningDetails = ifJSON(part.Redacted)
}

func ifJSON(stored []byte) json.RawMessage {
	if len(stored) == 0 || !json.Valid(stored) {
		return nil
	}
	return stored
}
