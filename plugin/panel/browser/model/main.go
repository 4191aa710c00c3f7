//go:build browser

// Command model is the scripted model of the browser tests, with a second port through which they script it.
// It prints both addresses and runs until its input closes.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

// step is one part of a reply.
type step struct {
	Think     string          `json:"think"`
	Say       []string        `json:"say"`  // $CELL stands for the first cell of the latest result
	Pace      int             `json:"pace"` // milliseconds before each piece of Say
	Call      string          `json:"call"`
	Arguments json.RawMessage `json:"arguments"`
	Hold      bool            `json:"hold"`
	Fail      llmtest.Failure `json:"fail"`
}

// request is what a test may check of one call to the model.
type request struct {
	Model   string   `json:"model"`
	Text    string   `json:"text"`
	Tools   []string `json:"tools"`
	Results []string `json:"results"`
}

type script struct {
	mu       sync.Mutex
	replies  [][]step
	requests []request
	gate     *llmtest.Gate
}

func (s *script) respond(asked llmtest.Request) llmtest.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := request{Model: asked.Model, Text: asked.Text(), Tools: asked.ToolNames(), Results: []string{}}
	cell := "nothing"
	for _, result := range asked.Results() {
		seen.Results = append(seen.Results, result.Text)
		cell = firstCell(result.Text)
	}
	s.requests = append(s.requests, seen)
	if len(s.replies) == 0 {
		return llmtest.Fail(llmtest.Invalid).Message("the script has no reply left")
	}
	steps := s.replies[0]
	s.replies = s.replies[1:]
	var reply llmtest.Reply
	for _, step := range steps {
		switch {
		case step.Fail != "":
			return llmtest.Fail(step.Fail)
		case step.Think != "":
			reply = reply.Think(step.Think)
		case step.Call != "":
			reply = reply.Call(step.Call, string(step.Arguments))
		case step.Hold:
			reply = reply.Hold(s.gate)
		}
		for _, piece := range step.Say {
			if step.Pace > 0 {
				reply = reply.Pause(time.Duration(step.Pace) * time.Millisecond)
			}
			reply = reply.Say(strings.ReplaceAll(piece, "$CELL", cell))
		}
	}
	return reply
}

func firstCell(result string) string {
	var table struct{ Rows [][]json.Number }
	_, rows, _ := strings.Cut(result, `"rows":`)
	_ = json.NewDecoder(strings.NewReader(`{"rows":` + rows)).Decode(&table) // a result without numbers gives "nothing"
	if len(table.Rows) == 0 || len(table.Rows[0]) == 0 {
		return "nothing"
	}
	number, _ := table.Rows[0][0].Float64()
	return fmt.Sprintf("%.2f", number)
}

// ServeHTTP takes more replies (POST), lets held ones go (PUT), starts afresh (DELETE) and lists the requests.
func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r.Method {
	case http.MethodPost:
		var more [][]step
		if err := json.NewDecoder(r.Body).Decode(&more); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.replies = append(s.replies, more...)
	case http.MethodPut:
		s.gate.Release()
	case http.MethodDelete:
		s.gate.Release()
		s.replies, s.requests, s.gate = nil, nil, llmtest.NewGate()
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"requests": append([]request{}, s.requests...), "unused": len(s.replies)})
}

func main() {
	script := &script{gate: llmtest.NewGate()}
	model, err := llmtest.Listen(0, script.respond)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.BaseURL(llmtest.OpenAI), httptest.NewServer(script).URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}
