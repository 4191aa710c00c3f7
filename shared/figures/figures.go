// Package figures finds each figure in an answer and follows it back to the rows, the page or the question
// that it came from. docs/figures.md gives the rules.
package figures

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/superset-loupe/loupe/shared/chat"
)

// Evidence is what an answer may draw on, each list oldest first.
type Evidence struct {
	Calls     []chat.ToolCall
	Questions []string
	Page      string // as the model got it
}

// The most that a match may owe to chance: the share of the figure's neighbours that would match as well.
const (
	chanceOfArithmetic = 0.12
	chanceOfExactCell  = 0.15
	chanceOfAnyCell    = 0.04
	chanceElsewhere    = 0.004 // the sentence names a row, and the figure is in another
)

// Trace returns an answer's figures in order, each with its source if it has one.
func Trace(answer string, evidence Evidence) []chat.Figure {
	if !strings.ContainsAny(answer, "0123456789") {
		return nil
	}
	tokens := tokenize(answer)
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.numeric }) {
		return nil
	}
	t := tracer{results: readResults(evidence.Calls), given: readGiven(evidence), cells: map[form][]value{}}
	sentences := read(answer, tokens, indexLabels(t.results, tokens), t.given.years)

	var traced []chat.Figure
	at, offset := 0, 0
	for i, s := range sentences {
		t.trace(s, sentences[max(0, i-2):i])
		for _, f := range s.figures {
			at, offset = at+utf8.RuneCountInString(answer[offset:f.start]), f.start
			figure := chat.Figure{Text: answer[f.start:f.end], At: at, Found: f.source != nil}
			if f.source != nil {
				figure.Source = f.source.explain()
			}
			traced = append(traced, figure)
		}
	}
	return traced
}

type tracer struct {
	results []*result // newest first
	given   given
	cells   map[form][]value // every cell that a figure of a form could be, in order of size
}

// trace looks where the sentence points first, and anywhere else only if chance could not explain a match.
func (t *tracer) trace(s *sentence, before []*sentence) {
	if len(s.figures) == 0 {
		return
	}
	subjects := subjectsOf(s, t.results)
	named := namedValues(subjects, t.results, s.says(s.figures[0], averaging))
	for _, f := range s.figures {
		if f.source = f.among(named, 1); f.source == nil {
			f.source = t.given.find(f)
		}
	}
	t.derive(s, subjects, before)
	for _, f := range s.figures {
		if f.source == nil {
			f.source = t.anyCell(f, subjects)
		}
	}
	t.derive(s, subjects, before) // from the cells just found
}

func (t *tracer) derive(s *sentence, subjects []subject, before []*sentence) {
	for _, f := range s.figures {
		if f.source == nil {
			f.source = f.among(arithmetic(f, s, subjects, before), chanceOfArithmetic)
		}
	}
}

func (t *tracer) anyCell(f *figure, subjects []subject) *value {
	if t.cells[f.form] == nil {
		t.cells[f.form] = everyCell(t.results, f.form)
	}
	near := f.neighbours(t.cells[f.form])
	found := f.among(near, 1)
	if found == nil {
		return nil
	}
	allowed := chanceOfAnyCell
	if slices.ContainsFunc(subjects, func(s subject) bool { return s.result == found.column.result }) {
		allowed = chanceElsewhere
	} else if f.isExactly(*found) {
		allowed = chanceOfExactCell
	}
	return f.among(near, allowed)
}
