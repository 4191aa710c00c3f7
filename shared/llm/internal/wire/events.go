package wire

import (
	"bufio"
	"bytes"
	"io"
)

const maxEventLine = 32 << 20

// Events reads server-sent events. Unlike the SDKs' readers, it copies an event once, and does not drop a last
// one that lacks its blank line.
type Events struct {
	Name, Data string
	lines      *bufio.Scanner
}

// NewEvents returns a reader that is before the first event.
func NewEvents(body io.Reader) *Events {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxEventLine)
	return &Events{lines: lines}
}

// Next moves to the next event that has data, and reports whether there is one.
func (e *Events) Next() bool {
	e.Name, e.Data = "", ""
	var more []byte // the data's lines after its first
	for e.lines.Scan() {
		line := bytes.TrimPrefix(e.lines.Bytes(), []byte("\uFEFF"))
		if len(line) == 0 && e.Data != "" {
			return e.found(more)
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimSpace(value); {
		case len(line) == 0:
			e.Name = ""
		case string(field) == "event":
			e.Name = string(value)
		case string(field) == "data" && e.Data == "":
			e.Data = string(value)
		case string(field) == "data":
			more = append(append(more, '\n'), value...)
		}
	}
	return e.found(more) && e.Err() == nil
}

func (e *Events) found(more []byte) bool {
	e.Data += string(bytes.TrimRight(more, "\n"))
	return e.Data != ""
}

// Err is why the stream broke, or nil if it has not.
func (e *Events) Err() error { return e.lines.Err() }
