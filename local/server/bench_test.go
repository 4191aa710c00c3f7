package server_test

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

// instant serves a model that makes one query and then writes 300 tokens, with no delay.
// It also returns the bodies of a turn's two requests.
func instant(b *testing.B) (*loupe, *[2][]byte) {
	var sent [2][]byte
	query, words := llmtest.Call("query_dataset", sumOfSales), llmtest.Say(slices.Repeat([]string{"word "}, 300)...)
	model := llmtest.StartFunc(b, func(request llmtest.Request) llmtest.Reply {
		n := len(request.Results())
		if sent[n] == nil {
			sent[n] = request.Body
		}
		return []llmtest.Reply{query, words}[n]
	})
	l := (&loupe{TB: b, model: model, settings: "limits: {runs_per_minute: 0, tokens_per_day: 1000000000000}"}).start()
	l.HTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	l.turn("")
	return l, &sent
}

// drain sends a request and reads its reply to the end.
func (l *loupe) drain(method, url string, body []byte) {
	request, err := http.NewRequestWithContext(l.Context(), method, url, bytes.NewReader(body))
	l.ok(err)
	request.Header = http.Header{"Authorization": {"Bearer " + l.Token}, "Content-Type": {"application/json"}}
	response, err := l.HTTP.Do(request)
	l.ok(err)
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode >= http.StatusMultipleChoices {
		l.Fatalf("%s %s: %s, %v", method, url, response.Status, err)
	}
}

func (l *loupe) turn(thread string) (string, api.Accepted) {
	run := l.post(thread, api.Question{Content: "Total?", Page: canada})
	frames, err := run.Collect(l.Context())
	if l.ok(err); string(frames[len(frames)-1].Data) != `{"ok":true}` {
		l.Fatalf("the turn failed: %s", frames[len(frames)-2].Data)
	}
	return run.Thread, run.Accepted
}

// BenchmarkTurn runs from posting a question to its done frame. The client and the scripted model share the
// process, so their time is in the figure; "model alone" is the model's part, from the same two requests.
func BenchmarkTurn(b *testing.B) {
	l, sent := instant(b)
	b.Run("one at a time", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			thread, err := l.CreateThread(b.Context())
			l.ok(err)
			b.StartTimer()
			l.turn(thread.UUID)
		}
	})
	b.Run("64 at once", func(b *testing.B) {
		b.SetParallelism(32)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				l.turn("")
			}
		})
	})
	b.Run("model alone", func(b *testing.B) {
		for b.Loop() {
			for _, body := range sent {
				l.drain(http.MethodPost, l.model.BaseURL(llmtest.OpenAI)+"/chat/completions", body)
			}
		}
	})
}

func BenchmarkRoute(b *testing.B) {
	l, _ := instant(b)
	user, err := l.server.Host.Identify(b.Context(), l.Token)
	l.ok(err)
	thread, run := l.turn("")
	long, _ := l.turn("")
	for range 499 {
		l.turn(long)
	}
	for range 10_000 {
		_, err := l.server.Agent.Store.CreateThread(b.Context(), user.ID, "A title", "default")
		l.ok(err)
	}
	body := chat.JSON(map[string]any{"title": "t", "run_id": run.RunID, "message_uuid": run.AssistantMessageUUID, "liked": true})
	time := func(name, method, path string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				l.drain(method, l.URL+api.Prefix+path, body)
			}
		})
	}
	for _, route := range []api.Route{api.ListAgents, api.ListModels, api.ListThreads, api.CreateThread, api.GetThread,
		api.UpdateThread, api.Stream, api.Cancel, api.PostFeedback, api.SuggestPrompts} {
		time(route.Name, route.Method, strings.Replace(route.Path, "{uuid}", thread, 1))
	}
	time("get-thread of 1000 messages", http.MethodGet, "/thread/"+long)
	b.Run(api.DeleteThread.Name, func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			doomed, _ := l.turn("")
			b.StartTimer()
			l.drain(http.MethodDelete, l.URL+api.Prefix+"/thread/"+doomed, nil)
		}
	})
	b.Run(api.PostMessage.Name, func(b *testing.B) {
		for b.Loop() {
			run := l.post(thread, api.Question{Content: "Total?", Page: canada})
			b.StopTimer()
			_, err := run.Collect(b.Context())
			l.ok(err)
			b.StartTimer()
		}
	})
}
