package telemetry

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

type contentKey struct{}

// WithContent returns a context in which Cause gives errors in full.
func WithContent(ctx context.Context) context.Context {
	return context.WithValue(ctx, contentKey{}, true)
}

// Cause is the log attribute for an error that may quote a question, SQL or rows. Unless ctx allows
// content, it gives only what cannot: the error's types, the system's own words, and a panic's stack.
func Cause(ctx context.Context, err error) slog.Attr {
	if ctx.Value(contentKey{}) != nil || err == nil {
		return slog.Any("error", err)
	}
	facts := factsOf(err)
	if text := err.Error(); strings.HasPrefix(text, "panic: ") {
		facts = []string{"panic"}
		if stack := strings.LastIndex(text, "\ngoroutine "); stack >= 0 {
			for _, place := range stackPlace.FindAllStringSubmatch(text[stack:], 16) {
				facts = append(facts, place[1])
			}
		}
	}
	return slog.String("error", strings.Join(facts, ", ")+" (text withheld by telemetry.redact_content)")
}

var stackPlace = regexp.MustCompile(`(?m)^\t.*?(\w+/\w+\.go:\d+)`)

// factsOf describes the causes at the ends of an error's chains.
func factsOf(err error) (facts []string) {
	switch err := err.(type) { //nolint:errorlint // it walks the chain itself
	case *net.OpError, *net.DNSError, *fs.PathError, runtime.Error:
		return []string{err.Error()}
	case interface{ ErrorCode() string }: // of AWS
		return []string{err.ErrorCode()}
	case interface{ Unwrap() []error }:
		for _, cause := range err.Unwrap() {
			facts = append(facts, factsOf(cause)...)
		}
		return slices.Compact(facts)
	case interface{ Unwrap() error }:
		if cause := err.Unwrap(); cause != nil {
			return factsOf(cause)
		}
	case interface{ Timeout() bool }:
		if err.Timeout() {
			return []string{"timed out"}
		}
	}
	return []string{fmt.Sprintf("%T", err)}
}
