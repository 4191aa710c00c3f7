package planner

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/host"
)

var (
	numeral = regexp.MustCompile(`^-?\d+(,\d{3})*(\.\d+)?$`)

	negations = phrasesOf("not, non, no, excluding, exclude, except, without, other than, outside, apart from, but not")
	isWords   = phrasesOf("is, are, was, of, =, equals, equal to, named, called")
	isNot     = phrasesOf("is not, are not, was not, !=, not, other than")
	between   = phrasesOf("between")
	joiners   = phrasesOf("and, or, nor")
	versus    = phrasesOf("vs, versus, against, compared to, compared with, than, than in, than for, lower than, lower than in, higher than, higher than in")
	withWords = phrasesOf("with, with a, with an, have a, has a, had a")
	noneWords = phrasesOf("without, without a, without an, with no, no, missing")
	nullWords = phrasesOf("is null, is missing")

	operators = map[string]phrases{
		">": phrasesOf(">, over, above, more than, greater than, higher than, longer than, exceeding"), ">=": phrasesOf(">=, at least"),
		"<": phrasesOf("<, under, below, less than, fewer than, lower than, shorter than"), "<=": phrasesOf("<=, at most, up to"),
	}
)

func (p *plan) filter(f filter) {
	p.grouping = false
	for i, other := range p.filters {
		if values, isList := other.val.([]any); isList && other.field == f.field && other.op == f.op {
			more, _ := f.val.([]any)
			p.filters[i].val = append(values, more...)
			return
		}
	}
	p.filters = append(p.filters, f)
}

func (p *plan) number(at int) (json.Number, bool) {
	if at >= len(p.words) || !numeral.MatchString(p.words[at].text) {
		return "", false
	}
	digits := strings.ReplaceAll(p.words[at].text, ",", "")
	return json.Number(digits), json.Valid([]byte(digits))
}

// comparison reads "quantity over 3", "total between 5 and 10" and "quantity is 2".
func (p *plan) comparison(at int) clause {
	f := p.fields.find(p.from(at), func(f field) bool { return f.Type == host.Number })
	if f.length == 0 {
		return clause{}
	}
	with := func(end int, bounds map[string]json.Number) clause {
		return clause{end - at, func() {
			c := choose(p, f, field.title)
			for _, op := range host.Operators {
				if bound, ok := bounds[op]; ok {
					p.filter(filter{c, op, bound})
				}
			}
		}}
	}
	next := p.past(at+f.length, isWords)
	for op, words := range operators {
		if n, ok := p.number(p.past(next, words)); ok && p.past(next, words) > next {
			return with(p.past(next, words)+1, map[string]json.Number{op: n})
		}
	}
	low, hasLow := p.number(next + 1)
	if high, ok := p.number(next + 3); ok && hasLow && p.past(next, between) > next && p.past(next+2, and) > next+2 {
		return with(next+4, map[string]json.Number{">=": low, "<=": high})
	}
	// "amount 2025" is about a year, unless the column is one.
	if n, ok := p.number(next); ok && (!isYear(string(n)) || f.all[0].isYear() || next > at+f.length && p.words[next-1].text != "of") {
		return with(next+1, map[string]json.Number{"==": n})
	}
	return clause{}
}

// presence reads "with a coupon", "without a company", "coupon is null" and "not gift".
func (p *plan) presence(at int) clause {
	test := func(start int, op string, fits func(field) bool, suffix phrases) clause {
		f := p.fields.find(p.from(start), fits)
		end := p.past(start+f.length, suffix)
		if f.length == 0 || end-at == f.length || p.equality(start).length > f.length {
			return clause{}
		}
		return clause{end - at, func() { p.filter(filter{choose(p, f, field.title), op, nil}) }}
	}
	flag := func(f field) bool { return f.Type == host.Boolean }
	optional := func(f field) bool { return f.Type == host.Text || f.Type == host.Time }
	return slices.MaxFunc([]clause{
		test(p.past(at, negations), "IS FALSE", flag, nil),
		test(p.past(at, noneWords), "IS NULL", optional, nil),
		test(p.past(at, withWords), "IS NOT NULL", optional, nil),
		test(at, "IS NULL", nil, nullWords),
	}, func(a, b clause) int { return a.length - b.length })
}

// equality reads values, with or without their column or table: "Canada or France", "not in Canada",
// "channel is Web", "the Rock genre".
func (p *plan) equality(at int) clause {
	start := p.past(at, negations)
	negated := start > at
	if negated {
		start = p.past(p.past(start, prepositions), articles)
	}
	values, end, compared := p.valueList(start, nil, negated)
	if length, fits := p.qualifier(start); length > 0 {
		next := max(p.past(start+length, isWords), p.past(start+length, isNot))
		denies := p.past(start+length, isNot) > p.past(start+length, isWords)
		if table := p.tables.find(p.from(start), nil); table.length == length && !p.counting && p.follows(at, prepositions) {
			next = max(next, p.past(start+length, prepositions))
		}
		// "by artist Queen" names a value, but "by country not Canada" still groups.
		own, ownEnd, versus := p.valueList(next, fits, negated != denies)
		if len(own) > 0 && ownEnd > end && (!p.grouping || next == start+length) {
			values, end, compared, negated = own, ownEnd, versus, negated != denies
		}
	}
	if len(values) == 0 {
		return clause{}
	}
	return clause{end - at, func() { p.keep(values, negated, compared) }}
}

// qualifier reads the name of a column, or of another table, and returns a test for its values.
func (p *plan) qualifier(at int) (int, func(value) bool) {
	columns := p.fields.find(p.from(at), func(f field) bool { return f.Type == host.Text })
	tables := p.tables.find(p.from(at), func(s *source) bool { return s.from != nil })
	if tables.length > columns.length {
		return tables.length, func(v value) bool { return slices.Contains(tables.all, v.in) }
	}
	return columns.length, func(v value) bool { return slices.Contains(columns.all, v.field) }
}

// valueList reads values up to the first that does not belong: "or" cannot join two columns.
func (p *plan) valueList(at int, fits func(value) bool, negated bool) (values []found[value], end int, compared bool) {
	for end = at; ; {
		f := p.values.find(p.from(at), fits)
		if f.length == 0 {
			return values, end, compared
		}
		// A value's own spelling beats its plural, or its letters without their punctuation.
		written := p.span(at, at+f.length)
		if exact := slices.DeleteFunc(slices.Clone(f.all), func(v value) bool { return !strings.EqualFold(v.text, written) }); len(exact) > 0 {
			f.all = exact
		}
		next := at + f.length
		if length, owns := p.qualifier(next); length > 0 && (!p.counting || p.tables.find(p.from(next), nil).length < length) {
			if own := p.values.find(p.words[at:next], owns); own.length == f.length {
				f, next = own, next+length
			}
		}
		if len(values) > 0 {
			first := values[0].all[0].field
			if same := p.values.find(p.words[at:at+f.length], func(v value) bool { return v.field == first }); same.length == f.length {
				f = same
			} else if !negated || at == end {
				return values, end, compared
			}
			compared = compared || p.past(end, versus) > end
		}
		values, end = append(values, f), next
		at = max(p.past(end, joiners), p.past(end, versus))
	}
}

func (p *plan) keep(values []found[value], negated, compared bool) {
	op := "IN"
	if negated {
		op = "NOT IN"
	}
	for _, f := range values {
		column := choose(p, f, func(v value) string { return v.title() }).field
		for _, v := range f.all {
			p.filter(filter{column, op, []any{v.text}})
		}
		if compared || p.comparing && len(values) > 1 {
			p.group(group{fields: []field{column}, title: column.title()})
		}
	}
}
