package anthropic

import (
	"encoding/json"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/internal/claude"
)

type body struct {
	Model       string   `json:"model"`
	Stream      bool     `json:"stream"`
	MaxTokens   int      `json:"max_tokens"`
	Temperature *float64 `json:"temperature,omitempty"`
	claude.Reasoning
	Tools    []block   `json:"tools,omitempty"`
	System   []block   `json:"system,omitempty"`
	Messages []message `json:"messages"`
}

type message struct {
	Role    chat.Role `json:"role"`
	Content []block   `json:"content"`
}

// block is a piece of content, or a tool.
type block struct {
	Type         string          `json:"type,omitempty"`
	Text         string          `json:"text,omitempty"`
	Thinking     *string         `json:"thinking,omitempty"` // required even when empty
	Signature    *string         `json:"signature,omitempty"`
	Data         string          `json:"data,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"input_schema,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      string          `json:"content,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

func newBody(request llm.Request) body {
	tuning := claude.Tune(request)
	b := body{Model: request.Model, Stream: true, MaxTokens: tuning.MaxTokens, Temperature: tuning.Temperature, Reasoning: tuning.Reasoning}
	caches := claude.Caches(request.Model)
	for _, tool := range request.Tools {
		b.Tools = append(b.Tools, block{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema})
	}
	if request.System != "" {
		b.System = []block{{Type: "text", Text: request.System}}
	}
	if caches {
		markEnd(b.System) // which caches the tools too, since they come before it
	}
	for i, turn := range request.Turns {
		content := make([]block, len(turn.Parts))
		for j, part := range turn.Parts {
			content[j] = newBlock(part)
		}
		if caches && claude.MarksTurn(i, len(request.Turns)) {
			markEnd(content)
		}
		b.Messages = append(b.Messages, message{turn.Role, content})
	}
	return b
}

func markEnd(blocks []block) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1].CacheControl = json.RawMessage(`{"type":"ephemeral"}`)
	}
}

func newBlock(part chat.Part) block {
	switch {
	case part.Kind == chat.PartCall:
		return block{Type: "tool_use", ID: part.CallID, Name: part.Name, Input: json.RawMessage(part.Arguments)}
	case part.Kind == chat.PartResult:
		return block{Type: "tool_result", ToolUseID: part.CallID, Content: part.Text, IsError: part.Failed}
	case part.Kind == chat.PartReasoning && len(part.Redacted) > 0:
		return block{Type: "redacted_thinking", Data: string(part.Redacted)}
	case part.Kind == chat.PartReasoning:
		return block{Type: "thinking", Thinking: new(part.Text), Signature: new(part.Signature)}
	default:
		return block{Type: "text", Text: part.Text}
	}
}
