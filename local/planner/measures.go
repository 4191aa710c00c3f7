package planner

import (
	"slices"

	"github.com/superset-loupe/loupe/shared/host"
)

var (
	articles     = phrasesOf("the, a, an, all, our")
	ofThe        = phrasesOf("of, of the, of all, of all the")
	prepositions = phrasesOf("of, for, from, in, on, to, at")
	totalWords   = phrasesOf("total, total of, sum of, how much")
	total        = phrasesOf("total")
	countWords   = phrasesOf("how many, number of, count of, count, total number of, total count of")
	countSuffix  = phrasesOf("count, counts")
	distinct     = phrasesOf("distinct, unique, different")
	rowWords     = phrasesOf("rows, records, entries")
	in           = phrasesOf("in")
	and          = phrasesOf("and")

	levels = []string{"price", "rate", "ratio", "percent", "age", "score", "rating", "temperature"}

	aggregates = []struct {
		function, title string
		words           phrases
	}{
		{"SUM", "sum of", phrasesOf("total, sum, how much")},
		{"AVG", "average", phrasesOf("average, avg, mean")},
		{"MAX", "highest", phrasesOf("max, maximum, highest, largest, biggest, longest, latest")},
		{"MIN", "lowest", phrasesOf("min, minimum, lowest, smallest, shortest, earliest")},
	}
)

func aggregate(function string, f field) measure {
	m := measure{sql: function + "(" + quoted(f.Name) + ")"}
	for _, a := range aggregates {
		if a.function == function {
			m.title = a.title + " " + f.title()
		}
	}
	if f.Type == host.Time {
		m.title = map[string]string{"MAX": "latest ", "MIN": "earliest "}[function] + f.title()
	}
	return m
}

func isKeyword(words []word) bool {
	sets := []phrases{fillers, countWords, groupWords, negations, descending, ascending}
	for _, a := range aggregates {
		sets = append(sets, a.words)
	}
	return slices.ContainsFunc(sets, func(set phrases) bool { return set.match(words) == len(words) })
}

func (p *plan) measure(m measure) {
	if !slices.Contains(p.measures, m) {
		p.measures = append(p.measures, m)
	}
	p.grouping = false
}

// rowCount prefers a saved count, as a chart would.
func (p *plan) rowCount() measure {
	for _, metric := range p.base.Metrics {
		if metric.SQL == "COUNT(*)" && metric.Name != "count" {
			return measure{metric.Name, spoken(metric.Name), true}
		} else if metric.SQL == "COUNT(*)" {
			return measure{metric.Name, countTitle(p.base.Name), true}
		}
	}
	return measure{sql: "COUNT(*)", title: countTitle(p.base.Name)}
}

func countTitle(table string) string {
	name := spoken(table)
	if stem(name) != name {
		return "number of " + name
	}
	return name + " count"
}

// customary is what a number means by itself: its sum, unless adding it up makes no sense.
func customary(f field) measure {
	if parts := split(f.Name); len(parts) > 0 && slices.Contains(levels, parts[len(parts)-1].stem) {
		return aggregate("AVG", f)
	}
	return aggregate("SUM", f)
}

func (p *plan) countOf(s *source) measure {
	if s.from == nil {
		return p.rowCount()
	}
	p.countsOther = s.dataset
	return distinctCount(s.linkField(), s.role())
}

func (s *source) linkField() field {
	f := field{in: s.from}
	f.Name = s.link
	return f
}

func distinctCount(f field, title string) measure {
	sql := quoted(f.Name)
	if f.in.from != nil {
		sql = f.expression()
	}
	return measure{sql: "COUNT(DISTINCT " + sql + ")", title: "distinct " + title + " count"}
}

// savedMeasure reads "revenue", "total revenue" and "how many active customers".
func (p *plan) savedMeasure(at int) clause {
	for _, start := range []int{at, p.past(at, totalWords), p.past(at, countWords)} {
		f := p.metrics.find(p.from(start), nil)
		// "in sales" is a place, not a sum.
		if f.length == 0 || p.follows(at, in) && p.inquiry == nil || p.tables.find(p.from(start), nil).length >= f.length {
			continue
		}
		return clause{start - at + f.length, func() { p.measure(choose(p, f, func(m measure) string { return m.title })) }}
	}
	return clause{}
}

// aggregated reads "average unit price". After a grouping, "highest" ranks it and is not MAX.
func (p *plan) aggregated(at int) clause {
	for _, a := range aggregates {
		start := p.past(at, a.words)
		extreme := a.function == "MAX" || a.function == "MIN"
		if start == at || len(p.groups) > 0 && p.ranking == nil && p.rank(at).length > 0 {
			continue
		}
		start = p.past(start, ofThe)
		f := p.fields.find(p.from(start), func(f field) bool { return f.summable() || extreme && f.Type == host.Time && f.in.from == nil })
		if f.length > 0 {
			return clause{start - at + f.length, func() { p.measure(aggregate(a.function, choose(p, f, field.title))) }}
		}
	}
	return clause{}
}

// count reads "how many orders", "number of distinct countries", "invoice count" and "count".
func (p *plan) count(at int) clause {
	start := p.past(p.past(at, countWords), articles)
	asked := p.past(at, countWords) > at
	unique := p.past(start, distinct) > start
	if !asked && !unique {
		start = at
	}
	start = p.past(start, distinct)
	table, column := p.tables.find(p.from(start), nil), p.fields.find(p.from(start), nil)
	end := start + max(table.length, column.length)
	if !asked && !unique {
		if table.length == 0 || p.past(start+table.length, countSuffix) == start+table.length {
			return clause{}
		}
		end, column = start+table.length+1, found[field]{}
	}
	switch {
	case table.length > 0 && (table.length > column.length || table.length == column.length && table.cost <= column.cost):
		return clause{end - at, func() { p.measure(p.countOf(choose(p, table, (*source).role))) }}
	case column.length > 0 && column.all[0].Type != host.Boolean && p.equality(start).length <= column.length:
		return clause{end - at, func() {
			if f := choose(p, column, field.title); f.summable() && !unique {
				p.measure(aggregate("SUM", f))
			} else {
				p.measure(distinctCount(f, f.title()))
			}
		}}
	case asked && !unique:
		// What is counted comes later, as in "how many returned orders", or is the dataset's rows.
		return clause{p.past(start, rowWords) - at, func() { p.counting, p.grouping = true, false }}
	}
	return clause{}
}

// subject reads a table's name by itself, which asks how many there are unless it only says whose rows are meant.
func (p *plan) subject(at int) clause {
	start := p.past(at, total)
	f := p.tables.find(p.from(start), nil)
	if f.length == 0 {
		return clause{}
	}
	end := start + f.length
	if f.all[0].from != nil {
		wanted := p.counting || p.skipped == at || p.follows(at, and) || p.follows(at, quantifiers) || p.measuring()
		if !wanted || p.fields.find(p.from(start), func(f field) bool { return f.in.from == nil && !f.isKey() }).length >= f.length {
			return clause{}
		}
		return clause{end - at, func() { p.counting = false; p.measure(p.countOf(choose(p, f, (*source).role))) }}
	}
	return clause{end - at, func() {
		choose(p, f, (*source).role)
		listed := p.follows(at, and) && len(p.measures) > 0 || p.past(end, and) > end || p.follows(at, quantifiers)
		if p.counting || listed || start > at {
			p.measure(p.rowCount())
		}
		p.counted, p.counting, p.grouping = true, false, false
	}}
}
