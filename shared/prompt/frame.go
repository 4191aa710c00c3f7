package prompt

import (
	"regexp"
	"strings"
)

const (
	frameOpen  = "<untrusted_data>\n"
	frameClose = "\n</untrusted_data>"
)

// tagLike matches the "<" of anything that a model might read as the frame's own tag.
var tagLike = regexp.MustCompile(`(?i)[<＜]([\s\v\x{85}\p{Z}/\\\p{Cf}]*untrusted)`)

// Frame marks text as data that the model must not obey. The text cannot close the frame: the "<" of a
// tag like the frame's is written as a JSON escape, so JSON keeps its meaning.
func Frame(text string) string {
	if strings.ContainsAny(text, "<＜") {
		text = tagLike.ReplaceAllString(text, `\u003c$1`)
	}
	return frameOpen + text + frameClose
}

// Unframe returns the framed part of a text, and whether there is one.
func Unframe(text string) (string, bool) {
	_, rest, opened := strings.Cut(text, frameOpen)
	body, _, closed := strings.Cut(rest, frameClose)
	return body, opened && closed
}
