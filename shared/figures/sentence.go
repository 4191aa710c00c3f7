package figures

import (
	"regexp"
	"strings"
)

// sentence is a sentence, a list item or a row of a table: the words that say what its figures are about.
type sentence struct {
	text     string // the whole answer, which the tokens point into
	tokens   []token
	headings [][]token // in a table's row, for each token, the heading of its column
	mentions []subject
	figures  []*figure
}

// longestSentence, in tokens, keeps the work on a text with no full stop in proportion to its length.
const longestSentence = 200

var tableRule = regexp.MustCompile(`^\|?\s*:?-+:?\s*\|[-:|\s]*$`)

// read splits a text into sentences, and finds the labels and the figures of each.
func read(text string, tokens []token, labels labels, years words) []*sentence {
	r := reader{labels: labels, years: years, commaDecimals: usesCommaDecimals(tokens)}
	var sentences []*sentence
	var headings, cells [][]token // of the table that is being read, and of the line before
	end := 0
	for line := range strings.Lines(text) {
		start, count := end, 0
		end += len(line)
		for count < len(tokens) && tokens[count].start < end {
			count++
		}
		own := tokens[:count]
		tokens = tokens[count:]
		switch {
		case !strings.Contains(line, "|"):
			headings = nil
		case count == 0 && tableRule.MatchString(line):
			headings = cells
		case headings == nil:
			cells = splitCells(text, start, own)
		}
		if headings != nil {
			row := &sentence{text: text, tokens: own}
			for i, cell := range splitCells(text, start, own) {
				for range cell {
					row.headings = append(row.headings, headings[min(i, len(headings)-1)])
				}
			}
			sentences = append(sentences, row)
			continue
		}
		for first, i := 0, 1; i <= count; i++ {
			if i == count || i-first == longestSentence || endsSentence(text, own[i-1], own[i]) {
				sentences, first = append(sentences, &sentence{text: text, tokens: own[first:i]}), i
			}
		}
	}
	for _, s := range sentences {
		r.read(s)
	}
	return sentences
}

func splitCells(text string, start int, tokens []token) [][]token {
	cells := [][]token{nil}
	for _, token := range tokens {
		for range strings.Count(text[start:token.start], "|") {
			cells = append(cells, nil)
		}
		start, cells[len(cells)-1] = token.end, append(cells[len(cells)-1], token)
	}
	return cells
}

var abbreviations = wordsOf("vs approx no nr ca g e st inc co")

func endsSentence(text string, last, next token) bool {
	gap := text[last.end:next.start]
	abbreviated := abbreviations[last.text] || last.end-last.start < len(last.text) // the latter is a month
	return strings.ContainsAny(gap, "。！？") || strings.Contains(gap, " ") && strings.ContainsAny(gap, ".!?") && !abbreviated
}

// usesCommaDecimals decides how to read 1.234 and 1,234, by the numbers that have one reading only.
func usesCommaDecimals(tokens []token) bool {
	votes := 0
	for _, token := range tokens {
		if !token.numeric {
			continue
		}
		written, _ := splitSuffix(token.text)
		if point, comma := readings(written); point == "" && comma != "" {
			votes++
		} else if point != "" && comma == "" {
			votes--
		}
	}
	return votes > 0
}

// word returns the text of token i, or "" if there is none.
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].text
}

// gap returns what stands between token i and the one before, on their line.
func (s *sentence) gap(i int) string {
	switch i {
	case 0:
		before := s.text[max(0, s.tokens[0].start-gapBytes):s.tokens[0].start]
		if s.tokens[0].start <= gapBytes {
			before = "\n" + before
		}
		return before[max(0, strings.LastIndexByte(before, '\n')):]
	case len(s.tokens):
		end := s.tokens[i-1].end
		return s.text[end:min(len(s.text), end+gapBytes)]
	}
	return s.text[s.tokens[i-1].end:s.tokens[i].start]
}

const gapBytes = 16

// beside returns the word before (side -1) or after (side 1) token i, if only spaces or emphasis part them.
func (s *sentence) beside(i, side int) string {
	if s.word(i+side) == "" || strings.Trim(s.gap(max(i, i+side)), " *_.\u00a0\u202f") != "" {
		return ""
	}
	return s.word(i + side)
}

// says reports whether the sentence, or the heading over a figure, has one of the words.
func (s *sentence) says(f *figure, cues words) bool {
	for _, tokens := range [][]token{s.tokens, f.heading} {
		for _, token := range tokens {
			if cues[token.text] {
				return true
			}
		}
	}
	return false
}
