package openai

import (
	"cmp"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/internal/wire"
)

// plainReasoningField is the Signature of reasoning that came as "reasoning", not "reasoning_content".
const plainReasoningField = "reasoning"

var stops = map[string]llm.Stop{"length": llm.StopLength, "model_length": llm.StopLength, "content_filter": llm.StopFiltered}

type reader struct {
	*wire.Answer
	finished bool
	details  []map[string]any
}

// read takes either [DONE] or a finish reason for the end marker: gateways leave out one or the other.
func read(response *http.Response, answer *wire.Answer) error {
	r := reader{Answer: answer}
	events := wire.NewEvents(response.Body)
	for events.Next() {
		if events.Data == "[DONE]" {
			r.finished = true
			break
		}
		if err := r.chunk(events.Name, events.Data); err != nil {
			return err
		}
	}
	if err := events.Err(); err != nil || !r.finished {
		return cmp.Or(err, io.EOF)
	}
	if r.details != nil {
		r.At(0, chat.PartReasoning).Redacted = chat.JSON(r.details)
	}
	return nil
}

func (r *reader) chunk(event, data string) error {
	switch {
	case event == "error":
		return wire.InStream("", data)
	case event == "ping":
		return nil
	case !gjson.Valid(data):
		return wire.Garbled(data)
	}
	failed := false
	for key, value := range gjson.Parse(data).ForEach {
		switch {
		case key.Str == "choices":
			failed = r.choice(value.Get("0")) == "error" || failed
		case key.Str == "usage" && value.IsObject():
			r.Usage = chat.Usage{
				InputTokens:  int(value.Get("prompt_tokens").Int()),
				OutputTokens: int(value.Get("completion_tokens").Int()),
				CachedTokens: int(cmp.Or(value.Get("prompt_tokens_details.cached_tokens").Int(), value.Get("prompt_cache_hit_tokens").Int())),
			}
		case key.Str == "error" && value.Type != gjson.Null:
			failed = true
		}
	}
	if failed {
		return wire.InStream("", data)
	}
	return nil
}

// choice returns the finish reason, if there is one.
func (r *reader) choice(choice gjson.Result) (reason string) {
	for key, value := range choice.ForEach {
		switch key.Str {
		case "delta":
			r.delta(value)
		case "finish_reason":
			reason = value.Str
		}
	}
	if reason != "" {
		r.finished, r.Stop = true, cmp.Or(r.Stop, stops[reason])
	}
	return reason
}

func (r *reader) delta(delta gjson.Result) {
	var reasoningContent, reasoning, content string
	var calls gjson.Result
	for key, value := range delta.ForEach {
		switch key.Str {
		case "content":
			content += textOf(value)
		case "refusal":
			if value.Str != "" {
				content, r.Stop = content+value.Str, llm.StopFiltered
			}
		case "reasoning_content":
			reasoningContent = value.Str
		case plainReasoningField:
			reasoning = value.Str
		case "reasoning_details":
			r.addDetails(value)
		case "tool_calls":
			calls = value
		}
	}
	if reasoningContent == "" && reasoning != "" { // some gateways send the same text in both
		r.At(0, chat.PartReasoning).Signature = plainReasoningField
	}
	r.Write(0, chat.PartReasoning, cmp.Or(reasoningContent, reasoning))
	r.Write(0, chat.PartText, content)
	for _, fragment := range calls.Array() {
		addToCall(r.Answer, fragment)
	}
}

// textOf reads content that is a string, or a list of typed parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		text.WriteString(part.Get("text").Str)
	}
	return text.String()
}

// addDetails joins the fragments of OpenRouter's signed reasoning, which must go back as whole blocks.
func (r *reader) addDetails(fragments gjson.Result) {
	for _, fragment := range fragments.Array() {
		fields, ok := fragment.Value().(map[string]any)
		if !ok {
			continue
		}
		last := len(r.details) - 1
		if last < 0 || fields["data"] != nil || !sameDetail(r.details[last], fragment) {
			r.details = append(r.details, fields)
			continue
		}
		for name, value := range fields {
			piece, _ := value.(string)
			if before, ok := r.details[last][name].(string); ok && (name == "text" || name == "summary") {
				r.details[last][name] = before + piece
			} else if piece != "" {
				r.details[last][name] = piece
			}
		}
	}
}

func sameDetail(detail map[string]any, fragment gjson.Result) bool {
	index, _ := detail["index"].(float64)
	return detail["type"] == fragment.Get("type").Str && index == fragment.Get("index").Num
}
