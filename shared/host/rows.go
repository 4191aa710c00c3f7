package host

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// CutMark ends a value that was too long to keep whole.
const CutMark = "…[cut]"

// Rows collects a result within its limits, while it is read.
type Rows struct {
	limits    Limits
	rows      [][]any
	size      int // of rows as JSON
	truncated bool
	full      bool
}

// NewRows returns an empty collector.
func NewRows(limits Limits) *Rows {
	return &Rows{limits: limits, rows: [][]any{}, size: len("[]")}
}

// Add takes a copy of an engine's row, in the forms of Value, and returns false when reading should stop.
// Offer every row until then: it is the row past the limit that marks the result as cut.
//
// A row that could never fit is kept with its long values shortened, so that it still shows.
func (r *Rows) Add(values []any) bool {
	if r.full || len(r.rows) >= r.limits.Rows {
		return r.stop()
	}
	row := make([]any, len(values))
	for i, value := range values {
		row[i] = Value(clip(value, r.limits.Bytes))
	}
	comma := min(len(r.rows), 1)
	room, size := r.limits.Bytes-r.size-comma, rowSize(row)
	if size > r.limits.Bytes-len("[]") {
		r.truncated = true
		size = shorten(row, room)
	}
	if size > room {
		return r.stop()
	}
	r.rows, r.size = append(r.rows, row), r.size+comma+size
	return true
}

func (r *Rows) stop() bool {
	r.full, r.truncated = true, true
	return false
}

// Result returns the rows collected so far.
func (r *Rows) Result(sql string, columns []string) Result {
	return Result{SQL: sql, Columns: columns, Rows: r.rows, Truncated: r.truncated}
}

// clip saves converting the part of a value that cannot be kept. What is left still exceeds the limit.
func clip(value any, limit int) any {
	switch v := value.(type) {
	case string:
		if len(v) > limit {
			return v[:limit]
		}
	case []byte:
		if len(v) > limit {
			return v[:limit]
		}
	}
	return value
}

// shorten cuts the longest texts until the row takes at most half the room, which leaves some for the
// rows after it, or until none is long. It returns the row's size.
func shorten(row []any, room int) int {
	const shortest = 32 // above any time or 64-bit integer
	for most := room / 2; ; most = most * 3 / 4 {
		most = max(most, shortest)
		for i, value := range row {
			if text, ok := value.(string); ok && len(text) > most+len(CutMark) {
				end := most
				for !utf8.RuneStart(text[end]) {
					end--
				}
				row[i] = text[:end] + CutMark
			}
		}
		if size := rowSize(row); size <= room/2 || most == shortest {
			return size
		}
	}
}

// rowSize is the length of a row as chat.JSON writes it, or a byte more for a tiny float.
func rowSize(row []any) int {
	size := len("[]") + max(len(row)-1, 0)
	var scratch [32]byte
	for _, value := range row {
		switch v := value.(type) {
		case string:
			size += textSize(v)
		case json.Number:
			size += len(v)
		case int64:
			size += len(strconv.AppendInt(scratch[:0], v, 10))
		case float64:
			format := byte('f')
			if abs := math.Abs(v); abs != 0 && (abs < 1e-6 || abs >= 1e21) {
				format = 'e'
			}
			size += len(strconv.AppendFloat(scratch[:0], v, format, -1, 64))
		case bool:
			size += len(strconv.FormatBool(v))
		default:
			size += len("null")
		}
	}
	return size
}

func textSize(text string) int {
	size := len(text) + len(`""`)
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r < ' ' && strings.ContainsRune("\b\f\n\r\t", r):
			size++
		case r < ' ' || r == '\u2028' || r == '\u2029':
			size += len(`\u0000`) - utf8.RuneLen(r)
		}
	}
	return size
}
