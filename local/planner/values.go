package planner

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/superset-loupe/loupe/shared/host"
)

const (
	// mostTries is how many datasets are searched for the values that unknown words may be.
	mostTries = 3
	// mostColumns is how many columns are searched at once, and mostRounds how often for one dataset.
	mostColumns = 16
	mostRounds  = 5
)

// resolve looks for unknown words among the values of the likeliest datasets, and sorts the plans again.
func (e *exchange) resolve(plans []*plan) error {
	defer slices.SortStableFunc(plans, byMerit)
	if len(plans) == 0 {
		return nil
	}
	// A count of customers by way of orders yields to a count in customers itself, if that can be read too.
	if i := slices.IndexFunc(plans, func(p *plan) bool { return p.base.dataset == plans[0].countsOther }); i > 0 && len(plans[i].unknown) > 0 {
		own := plans[i]
		copy(plans[1:i+1], plans[:i])
		plans[0] = own
	}
	most := len(plans[0].unknown)
	for i, p := range plans[:min(len(plans), mostTries)] {
		if len(p.unknown) == 0 || len(p.unknown) > most || p.known() == 0 && !p.onPage {
			return nil
		}
		tied := i+1 < len(plans) && byMerit(p, plans[i+1]) == 0
		next, err := e.findValues(p)
		if err != nil {
			return err
		}
		if plans[i] = next; len(next.unknown) == 0 && !tied {
			return nil
		}
	}
	return nil
}

// findValues searches outwards for the first unknown words until they are known, and then for the next.
func (e *exchange) findValues(p *plan) (*plan, error) {
	type search struct {
		field
		text string
	}
	searched, rounds := map[search]bool{}, 0
	for progress := true; progress && len(p.unknown) > 0; {
		progress = false
		for text, fields := range p.searches() {
			fields = slices.DeleteFunc(fields, func(f field) bool { return searched[search{f, text}] })
			if len(fields) == 0 {
				continue
			}
			if rounds++; rounds > mostRounds {
				return p, nil
			}
			for _, f := range fields[:min(len(fields), mostColumns)] {
				searched[search{f, text}] = true
				if err := e.learn(p.vocabulary, f, text); err != nil && e.waiting() == nil {
					return p, err
				}
			}
			if err := e.waiting(); err != nil {
				return p, err
			}
			if next := read(p.question, p.vocabulary); len(next.unknown) < len(p.unknown) {
				p, progress = next, true
				break
			}
		}
	}
	return p, nil
}

func (e *exchange) learn(v *vocabulary, f field, text string) error {
	var result struct{ Values []any }
	err := e.call("find_values", arguments{"dataset": f.in.ref(), "column": f.Name, "text": text, "limit": 100}, &result)
	// Another table's name for a row rivals the dataset's own values: an album may bear its artist's name.
	cost := f.in.hops * hopCost
	if f.isLabel() {
		cost = 0
	}
	for _, found := range result.Values {
		if text, ok := found.(string); ok {
			v.values.add(keyOf(questionOf(text).words), value{f, text}, cost)
		}
	}
	return err
}

// searches yields what to look for and where, likeliest first: in the column or table named beside the
// unknown words, in the dataset, and in the tables that it refers to.
func (p *plan) searches() iter.Seq2[string, []field] {
	unknown := slices.DeleteFunc(slices.Clone(p.unknown), func(at int) bool { return p.isGrammar(at) })
	if len(unknown) == 0 {
		return func(func(string, []field) bool) {}
	}
	first, end := unknown[0], unknown[0]+1
	for slices.Contains(unknown, end) {
		end++
	}
	// The longest word has the fewest matches, and is likely to be in a value with all the others.
	longest := slices.MaxFunc(p.words[first:end], func(a, b word) int { return len(a.text) - len(b.text) })
	named := p.namedNear(first, end)
	var beside, own, linked []field
	for _, s := range p.sources {
		for _, c := range s.Columns {
			switch f := (field{c, s}); {
			case c.Type != host.Text:
			case named(value{field: f}):
				beside = append(beside, f)
			case s.from == nil || f.isLabel():
				own = append(own, f)
			case s.hops == 1:
				linked = append(linked, f)
			}
		}
	}
	return func(yield func(string, []field) bool) {
		// A number or a sign is a value only where the question says whose.
		if yield(longest.root(), beside) && strings.ContainsFunc(longest.text, unicode.IsLetter) && yield(longest.root(), own) {
			yield(longest.root(), linked)
		}
	}
}

// isGrammar reports a word that is unknown only because the value that it goes with still is.
func (p *plan) isGrammar(at int) bool {
	length, _ := p.qualifier(at)
	sets := slices.AppendSeq([]phrases{negations, isWords, isNot, joiners, versus}, maps.Values(operators))
	return !p.words[at].literal && (length > 0 ||
		slices.ContainsFunc(sets, func(set phrases) bool { return set.match(p.from(at)) > 0 }))
}

// namedNear returns a test for the column or table that is named just before or after some words.
func (p *plan) namedNear(first, end int) func(value) bool {
	if length, fits := p.qualifier(end); length > 0 {
		return fits
	}
	for at := max(first-4, 0); at < first; at++ {
		length, fits := p.qualifier(at)
		next := at + length
		if length > 0 && !p.follows(at, groupWords) && slices.Contains([]int{next, p.past(next, isWords), p.past(next, isNot), p.past(next, prepositions)}, first) {
			return fits
		}
	}
	for _, at := range p.unknown {
		if length, fits := p.qualifier(at); length > 0 {
			return fits
		}
	}
	return func(value) bool { return false }
}
