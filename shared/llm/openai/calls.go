package openai

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm/internal/wire"
)

// fragment is a piece of a tool call. Gateways omit, repeat and reuse its index, id and name, so no one of
// them says which call it belongs to.
type fragment struct {
	indexed             bool
	index               int
	id, name, arguments string
}

func addToCall(answer *wire.Answer, raw gjson.Result) {
	index, arguments := raw.Get("index"), raw.Get("function.arguments")
	f := fragment{index.Type == gjson.Number, int(index.Int()), raw.Get("id").Str, raw.Get("function.name").Str, arguments.String()}
	call := f.likeliestCall(answer)
	switch {
	case call == nil && f.id+f.name+f.arguments == "":
		return
	case call == nil:
		call = answer.Open(f.index, chat.Part{Kind: chat.PartCall})
	case f.replaces(call):
		call.Body.Reset()
	case f.follows(call):
		call = answer.Open(f.index, chat.Part{Kind: chat.PartCall, Name: cmp.Or(f.name, call.Name)})
	}
	call.CallID, call.Name = cmp.Or(call.CallID, f.id), cmp.Or(call.Name, f.name)
	call.Body.WriteString(f.arguments)
	if extra := raw.Get("extra_content"); extra.IsObject() {
		call.Signature = extra.Raw
	}
}

// likeliestCall returns the call that the fragment would go on with, or nil.
func (f fragment) likeliestCall(answer *wire.Answer) *wire.Block {
	sameIndex := func(call *wire.Block) bool { return !f.indexed || call.Index == f.index }
	return cmp.Or(
		answer.Latest(chat.PartCall, func(call *wire.Block) bool { return f.id != "" && call.CallID == f.id && sameIndex(call) }),
		answer.Latest(chat.PartCall, sameIndex),
		answer.Latest(chat.PartCall, func(call *wire.Block) bool { return f.name == "" && !f.hasOtherID(call) }),
	)
}

// replaces reports whether the fragment gives the call's arguments over again, or after a placeholder.
func (f fragment) replaces(call *wire.Block) bool {
	if f.hasOtherID(call) || f.hasOtherName(call) || !f.opensObject() {
		return false
	}
	return call.Body.String() == "{}" && f.name == "" || call.Body.String() == f.arguments && f.id != "" && complete(call)
}

// follows reports whether the fragment starts another call.
func (f fragment) follows(call *wire.Block) bool {
	named := f.name != ""
	return f.hasOtherName(call) || named && f.hasOtherID(call) || (f.opensObject() || named && f.id == "") && complete(call)
}

func (f fragment) hasOtherID(call *wire.Block) bool   { return differ(f.id, call.CallID) }
func (f fragment) hasOtherName(call *wire.Block) bool { return differ(f.name, call.Name) }
func (f fragment) opensObject() bool                  { return strings.HasPrefix(strings.TrimSpace(f.arguments), "{") }

func differ(a, b string) bool { return a != "" && b != "" && a != b }

func complete(call *wire.Block) bool { return gjson.Valid(call.Body.String()) }
