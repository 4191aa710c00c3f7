package anthropic

import (
	"cmp"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/llm/internal/wire"
)

var stops = map[string]llm.Stop{
	"max_tokens": llm.StopLength, "model_context_window_exceeded": llm.StopLength, "refusal": llm.StopFiltered,
}

type reader struct {
	*wire.Answer
	uncached, written int // input tokens besides those read from the cache
}

// read ignores events and blocks of types that it does not know, as the API asks of clients.
func read(response *http.Response, answer *wire.Answer) error {
	r := reader{Answer: answer}
	events := wire.NewEvents(response.Body)
	for events.Next() {
		name, data := events.Name, events.Data
		if name != "error" && !gjson.Valid(data) {
			return wire.Garbled(data)
		}
		event := gjson.Parse(data)
		if name == "" {
			name = event.Get("type").Str
		}
		switch name {
		case "content_block_delta":
			r.add(int(event.Get("index").Int()), event.Get("delta"))
		case "content_block_start":
			r.start(int(event.Get("index").Int()), event.Get("content_block"))
		case "message_start":
			r.count(event.Get("message.usage"))
		case "message_delta":
			r.count(event.Get("usage"))
			r.Stop = cmp.Or(stops[event.Get("delta.stop_reason").Str], r.Stop)
		case "message_stop":
			return nil
		case "error":
			return wire.InStream("", data)
		}
	}
	return cmp.Or(events.Err(), io.EOF)
}

func (r *reader) start(index int, block gjson.Result) {
	switch block.Get("type").Str {
	case "tool_use": // a gateway may give the whole input here, and no delta
		r.Open(index, chat.Part{Kind: chat.PartCall, CallID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: block.Get("input").Raw})
	case "redacted_thinking":
		r.Open(index, chat.Part{Kind: chat.PartReasoning, Redacted: []byte(block.Get("data").Str)})
	case "thinking":
		r.Open(index, chat.Part{Kind: chat.PartReasoning})
		r.add(index, block)
	case "text":
		r.add(index, block)
	}
}

func (r *reader) add(index int, delta gjson.Result) {
	for key, value := range delta.ForEach {
		switch key.Str {
		case "text":
			r.Write(index, chat.PartText, value.Str)
		case "thinking":
			r.Write(index, chat.PartReasoning, value.Str)
		case "signature":
			r.At(index, chat.PartReasoning).Signature = value.Str
		case "partial_json": // a gateway's own tools have input too, but opened no call
			if call := r.Latest(chat.PartCall, func(call *wire.Block) bool { return call.Index == index }); call != nil {
				call.Body.WriteString(value.Str)
			}
		}
	}
}

// count takes running totals, of which an event may give any.
func (r *reader) count(usage gjson.Result) {
	for name, total := range map[string]*int{
		"input_tokens": &r.uncached, "cache_creation_input_tokens": &r.written,
		"cache_read_input_tokens": &r.Usage.CachedTokens, "output_tokens": &r.Usage.OutputTokens,
	} {
		*total = cmp.Or(int(usage.Get(name).Int()), *total)
	}
	r.Usage.InputTokens = r.uncached + r.written + r.Usage.CachedTokens
}
