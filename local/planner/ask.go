package planner

import (
	"maps"
	"slices"
	"strings"
)

const mostChoices = 8

// ambiguity is some words of the question, and the wordings that would each say one of their meanings.
type ambiguity struct {
	words    []word
	wordings []string
}

// askBack offers the questions that the plan's could mean. Each is whole, since the planner keeps no state.
// It returns errWaiting if there was something to ask.
func (e *exchange) askBack(p *plan) error {
	a := p.ambiguity
	if len(p.unknown) > 0 {
		a = p.partialValues()
	}
	if len(a.words) == 0 {
		return nil
	}
	start, end := a.words[0].start, a.words[len(a.words)-1].end
	var choices []string
	for _, wording := range a.wordings {
		reworded := oneLine(p.text[:start] + wording + p.text[end:])
		if next := read(questionOf(reworded), p.vocabulary); len(next.unknown) == 0 && (len(p.unknown) > 0 || len(next.doubts) < len(p.doubts)) {
			choices = append(choices, reworded)
		}
	}
	return e.offer(p.text[start:end], choices)
}

// askWhere offers the question once for each dataset that it fits equally.
func (e *exchange) askWhere(plans []*plan) error {
	var choices []string
	for _, p := range plans {
		reworded := oneLine(strings.TrimRight(p.text, " ?.") + " in " + spoken(p.base.Name))
		if byMerit(plans[0], p) == 0 && read(questionOf(reworded), p.vocabulary).understood() {
			choices = append(choices, reworded)
		}
	}
	return e.offer(plans[0].text, choices)
}

func (e *exchange) offer(words string, choices []string) error {
	if choices = slices.Compact(choices); len(choices) >= 2 {
		// Where it cannot be asked, the caller's refusal says the same.
		_ = e.call("ask_user", arguments{"question": "Which do you mean by “" + escape(words) + "”?", "choices": choices[:min(len(choices), mostChoices)]}, &struct{}{})
	}
	return e.waiting()
}

// partialValues returns the values that have the first unknown words among their own, as North America has America.
func (p *plan) partialValues() (a ambiguity) {
	first, end := p.unknownSpan()
	a.words = p.words[first:end]
	for meanings := range maps.Values(p.values) {
		for _, m := range meanings {
			words := questionOf(m.is.text).words
			for at := 0; at+len(a.words) <= len(words); at++ {
				if keyOf(words[at:at+len(a.words)]) == keyOf(a.words) {
					a.wordings = append(a.wordings, m.is.text)
				}
			}
		}
	}
	slices.Sort(a.wordings)
	return a
}
