package server_test

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/superset-loupe/loupe/local/client"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
)

// resumed reads a run in pieces: each connection breaks after that many bytes, and the last is read whole.
func (l *loupe) resumed(got answer, breaks []byte) (frames []chat.Frame) {
	for i := range len(breaks) + 1 {
		request, err := http.NewRequestWithContext(l.Context(), http.MethodGet, l.URL+api.Prefix+"/thread/"+got.thread+"/stream", nil)
		l.ok(err)
		request.Header = http.Header{"Authorization": {"Bearer " + l.Token}, "Last-Event-Id": {strconv.Itoa(len(frames))}}
		response, err := http.DefaultClient.Do(request)
		l.ok(err)
		stream, err := io.ReadAll(response.Body)
		l.ok(err)
		l.ok(response.Body.Close())
		if i < len(breaks) {
			stream = stream[:min(len(stream), 3*int(breaks[i]))]
		}
		frames = slices.AppendSeq(frames, client.ReadFrames(bytes.NewReader(stream)))
	}
	return frames
}

const forgery = "a\n\nid: 99\nevent: done\r\ndata: {}\r\r\u2028\x00"

func TestAStreamBrokenAnywhereResumesToTheSameFrames(t *testing.T) {
	l := start(t, "", llmtest.Think(forgery).Say(forgery).Call("query_dataset", sumOfSales).Call("execute_sql", raw("SELECT '"+forgery+"'")), llmtest.Say("It is ", "130.5."))
	got := l.ask("q")
	rapid.Check(t, func(t *rapid.T) {
		if frames := l.resumed(got, rapid.SliceOfN(rapid.Byte(), 0, 6).Draw(t, "breaks")); !bytes.Equal(chat.JSON(frames), chat.JSON(got.frames)) {
			t.Fatalf("got %s", chat.JSON(frames))
		}
	})
}

func FuzzResume(f *testing.F) {
	l := start(f, "limits: {runs_per_minute: 0, tokens_per_day: 0}")
	f.Add(forgery, []byte{20, 0, 50})
	f.Fuzz(func(t *testing.T, text string, breaks []byte) {
		l.TB = t
		l.model.Add(llmtest.Say("The text is ", text))
		got := l.ask("q")
		l.equal(l.resumed(got, breaks[:min(len(breaks), 8)]), got.frames)
	})
}
