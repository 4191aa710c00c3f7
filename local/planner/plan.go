package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/page"
)

var fillers = phrasesOf(`the, a, an, of, in, on, at, for, from, to, with, and, is, are, was, were, be, been, do, does, did, has, have, had,
	what, whats, that, where, whose, there, we, who, our, show us, give us, tell us, me, my, i, you, can, could, please, show, give, tell, get, got, find, see, want,
	all, overall, altogether, in total, during, only, just, data, broken down, breakdown, break down, break, here, on this page, on this dashboard, grouped, split, placed, made, make, via, using`)

// plan is one reading of a question.
type plan struct {
	*vocabulary
	question

	measures    []measure
	groups      []group
	filters     []filter
	period      *period
	timeBy      *field // the time column, when the question names one
	happened    *field // the same, when a verb names it
	ranking     *ranking
	limit       int      // 0 when the question gives none
	countsOther *dataset // another table whose rows are counted through the base
	chart       *page.ChartOutline
	inquiry     *inquiry  // set when the question asks why
	drawing     string    // the kind of chart that it asks for
	ambiguity   ambiguity // the first

	counted   bool  // the base dataset is named, so its rows are counted unless something else is measured
	counting  bool  // "how many" still waits for what to count
	grouping  bool  // the last clause asked for a grouping, or was one
	comparing bool  // the values that are named are grouped by
	listing   bool  // values are wanted, with or without a measure
	unknown   []int // the words that no clause could read
	skipped   int   // fillers
	doubts    []string
	cost      int
}

type group struct {
	fields []field // none for the time column
	keyed  bool    // the first field only tells rows of the same name apart
	grain  string
	title  string
}

type filter struct {
	field
	op  string
	val any
}

type ranking struct{ ascending bool }

// clause is a reading of the words at one place. A zero length means that there is none.
type clause struct {
	length int
	apply  func()
}

// read takes the longest clause at each place, and of those the first in this list. Every word must be
// part of one: a word that is left over might change the answer.
func read(q question, v *vocabulary) *plan {
	p := &plan{vocabulary: v, question: q}
	if asksWhy(q) {
		p.inquiry = &inquiry{}
	}
	readers := []func(at int) clause{
		p.comparison, p.presence, p.entity, p.savedMeasure, p.aggregated, p.count, p.subject, p.column, p.equality,
		p.why, p.timeGrain, p.timeRange, p.event, p.rank, p.groupWord, p.compareWord, p.chartName, p.drawWord, p.filler,
	}
	for at := 0; at < len(q.words); {
		best := clause{0, func() { p.unknown = append(p.unknown, at) }}
		for _, reader := range readers {
			if c := reader(at); c.length > best.length {
				best = c
			}
		}
		best.apply()
		at += max(best.length, 1)
	}
	p.settle()
	return p
}

func (p *plan) from(at int) []word { return p.words[min(at, len(p.words)):] }

// past returns the place after one of the phrases, if one is there.
func (p *plan) past(at int, set phrases) int { return at + set.match(p.from(at)) }

// follows reports whether the word before a place, articles aside, is one of the phrases.
func (p *plan) follows(at int, set phrases) bool {
	for at--; at >= 0 && articles.match(p.from(at)) > 0; {
		at--
	}
	return at >= 0 && set.match(p.words[at:at+1]) > 0
}

func (p *plan) filler(at int) clause {
	length := fillers.match(p.from(at))
	// The last word of "customers in on" is a value.
	if p.words[at].literal || at == len(p.words)-1 && p.follows(at, places) {
		length = 0
	}
	return clause{length, func() {
		p.skipped += length
		p.grouping = p.grouping && slices.Contains([]string{"and", "the", "a", "of", "all"}, p.words[at].text)
	}}
}

// choose takes a phrase's meaning, and notes a doubt when it has several.
func choose[T any](p *plan, f found[T], name func(T) string) T {
	p.cost += f.cost
	var names, wordings []string
	for _, meaning := range f.all {
		if next := code(name(meaning)); !slices.Contains(names, next) {
			names, wordings = append(names, next), append(wordings, name(meaning))
			if v, isValue := any(meaning).(value); isValue {
				wordings[len(wordings)-1] += " " + v.text
			}
		}
	}
	if len(names) > 1 {
		if p.ambiguity.words == nil {
			p.ambiguity = ambiguity{f.words, wordings}
		}
		p.doubt("I cannot tell whether you mean " + strings.Join(names[:min(len(names), 4)], " or ") + ". Name one of them.")
	}
	return f.all[0]
}

func (p *plan) doubt(text string) { p.doubts = append(p.doubts, text) }

// settle fills in what the question leaves to the page or to custom, and checks that it adds up.
func (p *plan) settle() {
	if p.counting || len(p.measures) == 0 && p.counted && (!p.listing || len(p.groups) == 0) {
		p.measure(p.rowCount())
	}
	if len(p.measures) == 0 && !p.listing && p.chart == nil && len(p.charts) == 1 && p.known() > 0 {
		p.chart = p.charts[0]
	}
	if p.chart != nil {
		p.adoptChart()
	}
	if len(p.measures) == 0 && p.ranking != nil && p.money != nil {
		p.measure(*p.money)
	}
	if p.comparing && len(p.groups) == 0 {
		p.doubt("I cannot tell what to compare.")
	}
	if p.inquiry != nil {
		p.settleInquiry()
	} else if p.drawing != "" {
		p.settleDrawing()
	}
	p.settleTime()
	switch {
	case len(p.measures) == 0 && (len(p.groups) == 0 || !p.listing || p.ranking != nil):
		p.doubt("I cannot tell what to count or add up.")
	case p.ranking != nil && len(p.groups) == 0:
		p.doubt("I cannot tell what to rank.")
	case p.ranking != nil && len(p.groups) > 1:
		p.doubt("I can rank only one grouping at a time.")
	}
}

func (p *plan) known() int { return len(p.words) - len(p.unknown) - p.skipped }

func (p *plan) understood() bool { return len(p.unknown)+len(p.doubts) == 0 }

// byMerit prefers the reading that leaves least out, then the page's dataset, the plainest meanings, and the
// dataset that people have saved metrics on.
func byMerit(a, b *plan) int {
	return cmp.Or(
		len(a.unknown)-len(b.unknown), min(len(a.doubts), 1)-min(len(b.doubts), 1), a.distance()-b.distance(),
		len(b.base.Metrics)-len(a.base.Metrics),
	)
}

func (p *plan) distance() int {
	const offPageCost = 2*hopCost + 1
	if p.onPage {
		return p.cost
	}
	return p.cost + offPageCost
}
