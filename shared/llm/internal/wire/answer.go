package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
)

// Answer gathers a stream into a reply, and emits its text and reasoning on the way.
type Answer struct {
	Usage chat.Usage
	Stop  llm.Stop

	blocks []*Block
	emit   func(llm.Delta)
}

// Block is a part that is still arriving.
type Block struct {
	chat.Part
	Index int             // the service's number for it
	Body  strings.Builder // its text, or a call's arguments
}

// Open starts a block.
func (a *Answer) Open(index int, part chat.Part) *Block {
	block := &Block{Part: part, Index: index}
	a.blocks = append(a.blocks, block)
	return block
}

// Latest returns the newest block of a kind that matches, or nil.
func (a *Answer) Latest(kind chat.PartKind, matches func(*Block) bool) *Block {
	for _, block := range slices.Backward(a.blocks) {
		if block.Kind == kind && matches(block) {
			return block
		}
	}
	return nil
}

// At returns the block of this kind and index, and opens it if need be.
func (a *Answer) At(index int, kind chat.PartKind) *Block {
	if block := a.Latest(kind, func(block *Block) bool { return block.Index == index }); block != nil {
		return block
	}
	return a.Open(index, chat.Part{Kind: kind})
}

// Write adds a piece to the block of this kind and index.
func (a *Answer) Write(index int, kind chat.PartKind, piece string) {
	if piece == "" {
		return
	}
	a.At(index, kind).Body.WriteString(piece)
	if kind != chat.PartCall && a.emit != nil {
		a.emit(llm.Delta{Text: piece, Reasoning: kind == chat.PartReasoning})
	}
}

func (a *Answer) reply() llm.Reply {
	reply := llm.Reply{Usage: a.Usage, Stop: a.Stop}
	reply.Usage.ModelCalls = 1
	for _, block := range a.blocks {
		if block.Kind != chat.PartCall {
			block.Text = block.Body.String()
		} else if block.Body.Len() > 0 {
			block.Arguments = block.Body.String()
		}
		reply.Parts = append(reply.Parts, block.Part)
	}
	return reply
}

// Encode returns a request's body.
func Encode(body any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return nil, fmt.Errorf("encode it: %w", err)
	}
	return out.Bytes(), nil
}

// NoAnswer is the assistant's turn between results and a user's text, for a model that needs one there.
const NoAnswer = "(No answer was given.)"

// MarkedResult is a result's text for a model that has no other way to learn that the call failed.
func MarkedResult(result chat.Part) string {
	if result.Failed {
		return "Error: " + result.Text
	}
	return result.Text
}
