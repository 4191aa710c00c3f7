// Package planner stands in for a language model when none is configured. It matches a question's words to
// the schema by fixed rules, calls the same tools as a model would, and words the rows that come back.
//
// It keeps no state. Each request replays the same steps over the results that the conversation holds,
// until one needs a result that is not there yet.
package planner

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm"
)

const (
	disclosure = "*This comes from Loupe's rule-based planner, which is not a language model. Configure a model to ask freely.*"

	mostWords = 60
	mostBytes = 2000
)

type planner struct{}

// New returns the planner.
func New() llm.Provider { return planner{} }

func (planner) Generate(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	if err := ctx.Err(); err != nil {
		return llm.Reply{}, err
	}
	reply := llm.Reply{Usage: chat.Usage{ModelCalls: 1}}
	e := exchangeOf(request)
	if len(request.Tools) == 0 && unframe(e.question, &e.page) == nil { // a page by itself asks for opening questions
		reply.Parts = []chat.Part{chat.Text(string(chat.JSON(e.suggestions())))}
		return reply, nil
	}
	answer, err := e.answer()
	if errors.Is(err, errWaiting) {
		reply.Parts = e.wanted
		return reply, nil
	}
	if err != nil {
		answer = "I could not answer: " + escape(err.Error())
	}
	answer += "\n\n" + disclosure
	if emit != nil {
		for line := range strings.Lines(answer) {
			emit(llm.Delta{Text: line})
		}
	}
	reply.Parts = []chat.Part{chat.Text(answer)}
	return reply, nil
}

func (e *exchange) answer() (string, error) {
	q := questionOf(e.question)
	if len(q.words) > mostWords || len(q.text) > mostBytes {
		return "That question is too long for me. Ask for one thing in one short sentence.", nil
	}
	// The page's one dataset usually answers, which saves reading the schema.
	if plans := e.rank(q, schemaOf(e.page.Datasets)); len(plans) == 1 && plans[0].understood() && plans[0].base.complete() {
		return e.run(plans[0])
	}
	s, err := e.readSchema(q)
	if err != nil {
		return "", err
	}
	plans := e.rank(q, s)
	if err := e.resolve(plans); err != nil {
		return "", err
	}
	switch {
	case len(plans) == 0:
		return refusal(plans), nil
	case !plans[0].understood():
		return refusal(plans), e.askBack(plans[0])
	case len(plans) > 1 && byMerit(plans[0], plans[1]) == 0:
		return "That fits both " + code(plans[0].base.Name) + " and " + code(plans[1].base.Name) + ". Name the one that you mean.", e.askWhere(plans)
	}
	return e.run(plans[0])
}

// rank reads the question against each dataset, and puts the best reading first.
func (e *exchange) rank(q question, s schema) []*plan {
	var plans []*plan
	for _, base := range s.datasets {
		plans = append(plans, read(q, e.vocabularyOf(s, base)))
	}
	slices.SortStableFunc(plans, byMerit)
	return plans
}
