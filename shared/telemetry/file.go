package telemetry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/superset-loupe/loupe/shared/chat"
)

// file opens its path for each batch, so that the file can be rotated under it.
type file struct{ path string }

// NewFile returns a sink that appends spans to a file as JSON Lines.
func NewFile(path string) (Sink, error) {
	if path == "" {
		return nil, errors.New("a file sink needs a path, such as spans.jsonl")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	}
	return file{path}, nil
}

func (f file) Export(_ context.Context, spans []Span) error {
	var lines []byte
	for _, span := range spans {
		lines = append(append(lines, chat.JSON(span)...), '\n')
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(lines)
	return errors.Join(err, out.Close())
}
