package bedrock

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"pgregory.net/rapid"
)

// encoded is a frame from AWS's own encoder, with a header of every type.
func encoded(t *testing.T, payload string, pairs ...string) []byte {
	t.Helper()
	var headers eventstream.Headers
	for _, value := range []eventstream.Value{
		eventstream.BoolValue(true), eventstream.BoolValue(false), eventstream.Int8Value(1), eventstream.Int16Value(2), eventstream.Int32Value(3),
		eventstream.Int64Value(4), eventstream.BytesValue(make([]byte, 300)), eventstream.TimestampValue(time.Unix(5, 0)), eventstream.UUIDValue{6},
	} {
		headers = append(headers, eventstream.Header{Name: "other", Value: value})
	}
	for pair := range slices.Chunk(pairs, 2) {
		headers.Set(pair[0], eventstream.StringValue(pair[1]))
	}
	var out bytes.Buffer
	if err := eventstream.NewEncoder().Encode(&out, eventstream.Message{Headers: headers, Payload: []byte(payload)}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestFramesAreReadAsAWSWritesThem(t *testing.T) {
	frames := frameReader{body: iotest.OneByteReader(bytes.NewReader(slices.Concat(
		encoded(t, "{}", ":message-type", "event", ":event-type", "metadata"),
		encoded(t, "Slow down", ":message-type", "exception", ":exception-type", "throttlingException"),
		encoded(t, "", ":message-type", "error", ":error-code", "InternalError", ":error-message", "Sorry"),
	)))}
	for _, want := range []frame{{"metadata", "{}", false}, {"throttlingException", "Slow down", true}, {"InternalError", "Sorry", true}} {
		if got, err := frames.next(); got != want || err != nil {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
	if _, err := frames.next(); !errors.Is(err, io.EOF) {
		t.Errorf("at the end, got %v", err)
	}
}

func TestAFrameThatIsCutOrChangedAnywhereIsAnError(t *testing.T) {
	whole := encoded(t, "{}", ":message-type", "event")
	for i := 1; i < len(whole); i++ {
		changed := slices.Clone(whole)
		changed[i] ^= 1
		for _, data := range [][]byte{whole[:i], changed} {
			if _, err := (&frameReader{body: bytes.NewReader(data)}).next(); err == nil || errors.Is(err, io.EOF) {
				t.Fatalf("at byte %d of %d, got %v", i, len(data), err)
			}
		}
	}
}

func TestAnyHeadersAreReadOrCalledDamaged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		headers := rapid.SliceOf(rapid.ByteRange(0, 11)).Draw(t, "headers")
		if got, err := newFrame(string(headers), "payload"); !errors.Is(err, errDamaged) && got.payload != "payload" {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}
