package planner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/superset-loupe/loupe/shared/host"
)

var (
	grains = []struct {
		grain, unit string
		words       phrases
	}{
		{"PT1H", "hour", phrasesOf("hourly")},
		{"P1D", "day", phrasesOf("daily")},
		{"P1W", "week", phrasesOf("weekly")},
		{"P1M", "month", phrasesOf("monthly, over time, trend, monthly trend")},
		{"P3M", "quarter", phrasesOf("quarterly")},
		{"P1Y", "year", phrasesOf("yearly, annual, annually")},
	}
	lastWords = phrasesOf("last, past, previous, over the last, over the past")
	thisWords = phrasesOf("this, current")
	dayWords  = map[string]string{"today": "Current day", "yesterday": "previous calendar day"}
	fromWords = phrasesOf("from, between")
	toWords   = phrasesOf("to, and, through")
	deadlines = phrasesOf("to, by")
	yearWord  = phrasesOf("year")
	of        = phrasesOf("of")
)

// period is the time from since up to, but not including, until.
type period struct{ since, until time.Time }

func isYear(text string) bool {
	return len(text) == 4 && text >= "1900" && text < "2200" && numeral.MatchString(text)
}

func (f field) isYear() bool {
	return f.Type == host.Number && strings.HasSuffix(keyOf(split(f.Name)), "year")
}

// unitAt returns the grain and the name of a unit of time at a place.
func (p *plan) unitAt(at int) (grain, unit string) {
	for _, g := range grains {
		if at < len(p.words) && p.words[at].stem == g.unit {
			return g.grain, g.unit
		}
	}
	return "", ""
}

// timeGrain reads "monthly", and "month" where a grouping is due.
func (p *plan) timeGrain(at int) clause {
	with := func(length int, grain, unit string) clause {
		return clause{length, func() {
			if slices.ContainsFunc(p.groups, func(g group) bool { return g.grain != "" && g.grain != grain }) {
				p.doubt("I can group by only one unit of time.")
			}
			p.group(group{grain: grain, title: unit})
		}}
	}
	for _, g := range grains {
		if length := g.words.match(p.from(at)); length > 0 {
			return with(length, g.grain, g.unit)
		}
	}
	if grain, unit := p.unitAt(at); grain != "" && (p.grouping || len(p.groups) == 0 && p.ranks()) {
		return with(1, grain, unit)
	}
	return clause{}
}

// event reads a word that says which time column is meant, as in "hired in 2003".
func (p *plan) event(at int) clause {
	f := p.events.find(p.from(at), func(f field) bool { return f.in.from == nil })
	return clause{f.length, func() {
		c := choose(p, f, field.title)
		p.timeColumn(c)
		p.happened = &c
	}}
}

func (p *plan) timeColumn(c field) {
	if p.timeBy != nil && *p.timeBy != c {
		p.doubt("I can use only one time column at a time.")
	}
	p.timeBy = &c
}

// timeRange reads a period, "since" or "before" one, or "from" one "to" another.
func (p *plan) timeRange(at int) clause {
	if _, end := p.periodAt(at); end > at && p.follows(at, deadlines) {
		return clause{}
	}
	span, end := p.periodAt(at)
	if next, nextEnd := p.periodAt(at + 1); end == at && nextEnd > at+1 {
		last, lastEnd := p.periodAt(nextEnd + 1)
		switch lead := p.words[at].text; {
		case p.past(at, fromWords) > at && p.past(nextEnd, toWords) > nextEnd && lastEnd > nextEnd+1 && (lead == "between") == (p.words[nextEnd].text == "and"):
			span, end = period{next.since, last.until}, lastEnd
		case lead == "since":
			span, end = period{since: next.since}, nextEnd
		case lead == "after":
			span, end = period{since: next.until}, nextEnd
		case lead == "before":
			span, end = period{until: next.since}, nextEnd
		case lead == "through":
			span, end = period{until: next.until}, nextEnd
		}
	}
	return clause{end - at, func() {
		if p.period != nil {
			p.doubt("I can use only one period at a time. To compare periods, group by year or by month.")
		}
		p.period, p.grouping = &span, false
	}}
}

// periodAt returns the period at a place and where it ends, which is the place itself when there is none.
func (p *plan) periodAt(at int) (period, int) {
	if at >= len(p.words) {
		return period{}, at
	}
	if words, end := p.relativeAt(at); end > at {
		if since, until, err := host.ParseTimeRange(words, p.now); err == nil {
			return period{since, until}, end
		}
	}
	text := p.words[at].text
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return period{day, day.AddDate(0, 0, 1)}, at + 1
	}
	if month, err := time.Parse("2006-01", text); err == nil {
		return period{month, month.AddDate(0, 1, 0)}, at + 1
	}
	first, months := monthsOf(text)
	yearAt := p.past(at+1, of)
	if months == 0 {
		first, months, yearAt = time.January, 12, p.past(at, yearWord)
	}
	if yearAt >= len(p.words) || !isYear(p.words[yearAt].text) {
		return period{}, at
	}
	year, _ := strconv.Atoi(p.words[yearAt].text) // four digits
	since := time.Date(year, first, 1, 0, 0, 0, 0, time.UTC)
	return period{since, since.AddDate(0, months, 0)}, yearAt + 1
}

// monthsOf reads a month's name or a quarter such as q3.
func monthsOf(text string) (first time.Month, count int) {
	for month := time.January; month <= time.December; month++ {
		if name := strings.ToLower(month.String()); text == name || text == name[:3] {
			return month, 1
		}
		if month%3 == 1 && text == fmt.Sprint("q", int(month)/3+1) {
			return month, 3
		}
	}
	return 0, 0
}

// relativeAt turns "last month" and the like into Superset's words, in which that is a calendar month.
func (p *plan) relativeAt(at int) (string, int) {
	if words, ok := dayWords[p.words[at].text]; ok {
		return words, at + 1
	}
	if _, unit := p.unitAt(at + 1); unit != "" && p.past(at, thisWords) > at {
		return "Current " + unit, at + 2
	}
	next := p.past(at, lastWords)
	if _, unit := p.unitAt(next); unit != "" && next > at {
		if p.words[next-1].text == "past" {
			return "Last " + unit, next + 1
		}
		return "previous calendar " + unit, next + 1
	}
	if _, unit := p.unitAt(next + 1); unit != "" && next > at && p.smallNumber(next) > 0 {
		return fmt.Sprintf("Last %d %ss", p.smallNumber(next), unit), next + 2
	}
	return "", at
}

// settleTime gives the grain and the period their column: the one named, or else the dataset's main one.
func (p *plan) settleTime() {
	grained := slices.IndexFunc(p.groups, func(g group) bool { return g.grain != "" })
	switch {
	case grained >= 0 || p.period != nil:
	case p.happened != nil: // "shipped orders"
		p.filter(filter{*p.happened, "IS NOT NULL", nil})
		return
	case p.timeBy != nil:
		p.doubt("I cannot tell what to do with " + code(p.timeBy.Name) + ".")
		return
	default:
		return
	}
	var main, year *field
	for _, c := range p.base.Columns {
		if f := (field{c, p.base}); c.Name == p.base.TimeColumn {
			main = &f
		} else if f.isYear() && year == nil {
			year = &f
		}
	}
	column := cmp.Or(p.timeBy, main)
	switch {
	case column == nil && year != nil && grained < 0 && p.period.since.YearDay() == 1 && p.period.until.YearDay() == 1:
		for op, bound := range p.period.bounds() {
			p.filter(filter{*year, op, json.Number(strconv.Itoa(bound.Year()))})
		}
	case column == nil:
		p.doubt(code(p.base.Name) + " has no time column.")
	default:
		if grained >= 0 {
			p.groups[grained].fields = []field{*column}
		}
		if p.period != nil {
			p.filter(filter{*column, host.TemporalRange, p.period.String()})
		}
	}
}

// bounds yields each end that is not open, with the operator that compares with it.
func (s period) bounds() iter.Seq2[string, time.Time] {
	return func(yield func(string, time.Time) bool) {
		if (s.since.IsZero() || yield(">=", s.since)) && !s.until.IsZero() {
			yield("<", s.until)
		}
	}
}

func (s period) String() string {
	ends := map[string]any{">=": "", "<": ""}
	for op, bound := range s.bounds() {
		ends[op] = host.Value(bound)
	}
	return fmt.Sprint(ends[">="], " : ", ends["<"])
}
