package planner

import (
	"slices"
	"time"

	"github.com/superset-loupe/loupe/shared/host"
)

var (
	whyWords = phrasesOf(`why, explain, how come, what caused, what drove, what explains, what is behind, what behind, what was behind, what accounts for,
		what happened to, what happened with, what went wrong with, reason for, cause of, what led to, what is driving, what driving`)
	asides = phrasesOf("so, much, so much, such, suddenly, sudden, sharply, sharp, big, go, went, gone, back, to, it")
	moves  = map[int]phrases{
		-1: phrasesOf(`fall, fell, fallen, falling, drop, dropped, dropping, decline, declined, declining, decrease, decreased, dip, dipped,
			down, low, lower, fewer, less, shrink, shrank, slump, slumped, plunge, plunged, crash, crashed, tank, tanked`),
		0: phrasesOf("change, changed, differ, different, difference, move, moved"),
		1: phrasesOf("rise, rose, risen, rising, grow, grew, grown, growth, increase, increased, jump, jumped, spike, spiked, up, high, higher, more"),
	}
	sinceWords = phrasesOf("from, between, since")
)

// inquiry is what a question that asks why says about the change.
type inquiry struct {
	direction     int // -1 for a fall, 1 for a rise, 0 for either
	before, after *moment
	slices        *filter // two values of one column, in the place of periods
}

// moment is a period or, with month set, the latest such month that has data.
type moment struct {
	period
	month time.Month
}

func asksWhy(q question) bool {
	for at := range q.words {
		if whyWords.match(q.words[at:]) > 0 {
			return true
		}
	}
	return false
}

// why reads the words of an inquiry: "why did", "fall", "in August", "compared to July 2026".
func (p *plan) why(at int) clause {
	if p.inquiry == nil {
		return clause{}
	}
	if c := p.compared(at); c.length > 0 {
		return c
	}
	for direction, words := range moves {
		if length := words.match(p.from(at)); length > 0 {
			return clause{length, func() { p.inquiry.direction += direction }}
		}
	}
	return clause{max(whyWords.match(p.from(at)), asides.match(p.from(at))), func() {}}
}

// compared reads a period as one side of the comparison, or "from" one "to" another as both.
func (p *plan) compared(at int) clause {
	start := max(p.past(at, sinceWords), p.past(at, versus))
	first, end := p.momentAt(start)
	if first == nil {
		return clause{}
	}
	before, after := (*moment)(nil), first
	if start > at {
		before, after = first, nil
	}
	if second, secondEnd := p.momentAt(p.past(end, toWords)); second != nil && p.past(at, fromWords) > at && p.past(end, toWords) > end {
		after, end = second, secondEnd
	}
	return clause{end - at, func() {
		for side, named := range map[**moment]*moment{&p.inquiry.before: before, &p.inquiry.after: after} {
			if named != nil && *side != nil {
				p.doubt("I cannot tell which period to compare with which.")
			} else if named != nil {
				*side = named
			}
		}
	}}
}

func (p *plan) momentAt(at int) (*moment, int) {
	if span, end := p.periodAt(at); end > at {
		return &moment{period: span}, end
	}
	if at < len(p.words) {
		if month, count := monthsOf(p.words[at].text); count == 1 {
			return &moment{month: month}, at + 1
		}
	}
	return nil, at
}

// settleInquiry takes two compared values as the sides, and otherwise needs a time column.
func (p *plan) settleInquiry() {
	q := p.inquiry
	if len(p.measures) == 0 && p.money != nil && p.chart == nil && q.after != nil {
		p.measure(*p.money)
	}
	p.groups = slices.DeleteFunc(p.groups, func(g group) bool { return g.grain != "" || p.chart != nil })
	for i, g := range p.groups {
		at := slices.IndexFunc(p.filters, func(f filter) bool {
			values, _ := f.val.([]any)
			return f.field == g.fields[0] && f.op == "IN" && len(values) == 2 && f.in.from == nil
		})
		if at >= 0 {
			q.slices = new(p.filters[at])
			p.filters, p.groups = slices.Delete(p.filters, at, at+1), slices.Delete(p.groups, i, i+1)
			break
		}
	}
	switch {
	case len(p.measures) != 1 || p.ranking != nil || p.period != nil:
		p.doubt("I can explain one measure at a time, between two periods or two values.")
	case q.slices != nil && (q.before != nil || q.after != nil && q.after.month != 0):
		p.doubt("I can compare two values within one period, with its year.")
	case q.slices != nil && q.after != nil:
		p.period = &q.after.period
	case q.slices == nil && q.after == nil && q.before != nil:
		p.doubt("I cannot tell which period to explain.")
	case q.slices == nil && p.timeBy == nil && p.base.TimeColumn == "":
		p.doubt(code(p.base.Name) + " has no time column.")
	}
}

// over returns the plan's measure by a unit of time, within a period if there is one.
func (p *plan) over(grain string, within *period) *plan {
	series, column := *p, field{in: p.base}
	column.Name, column.Type = p.base.TimeColumn, host.Time
	if p.timeBy != nil {
		column = *p.timeBy
	}
	series.groups = []group{{fields: []field{column}, grain: grain}}
	if within != nil {
		series.filters = append(slices.Clip(p.filters), filter{column, host.TemporalRange, within.String()})
	}
	return &series
}
