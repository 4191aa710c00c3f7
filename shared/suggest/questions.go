package suggest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/page"
)

const maxQuestion = 160 // characters

var listedQuestion = regexp.MustCompile(`(?m)^\s*(?:[-*]|\d+[.)])\s+(.+[?？])\s*$`)

// questionsIn reads the whole strings of a JSON array, which may be fenced or cut short, or else a Markdown list.
func questionsIn(reply llm.Reply) (questions []string) {
	text := ""
	for _, part := range reply.Parts {
		if part.Kind == chat.PartText {
			text += part.Text
		}
	}
	_, array, _ := strings.Cut(text, "[")
	tokens := json.NewDecoder(strings.NewReader("[" + array))
	for token, err := tokens.Token(); err == nil && token != json.Delim(']') && token != json.Delim('{'); token, err = tokens.Token() {
		if question, isText := token.(string); isText {
			questions = append(questions, question)
		}
	}
	if questions == nil {
		for _, item := range listedQuestion.FindAllStringSubmatch(text, -1) {
			questions = append(questions, item[1])
		}
	}
	return questions
}

// usable keeps the questions that a person can read in full, since a click makes one their own words.
func usable(questions []string) (kept []string) {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200c' && r != '\u200d' } // some scripts need the joiners
	for _, question := range questions {
		question = strings.Join(strings.Fields(question), " ")
		if question != "" && utf8.RuneCountInString(question) <= maxQuestion && !strings.Contains(question, "://") &&
			!strings.ContainsFunc(question, hidden) && !slices.Contains(kept, question) {
			kept = append(kept, question)
		}
	}
	return kept
}

// fromPage derives questions from what is on the page, the most particular first.
func fromPage(view *page.View) (questions []string) {
	if editor := view.Editor(); editor != nil {
		if editor.LastError != "" {
			questions = append(questions, "Why did my query fail?")
		}
		if strings.TrimSpace(editor.SQL) != "" {
			questions = append(questions, "What does this query do?")
		}
	}
	for _, chart := range view.Charts() {
		if len(chart.Metrics) == 0 {
			continue
		}
		metric := chart.Metrics[0].Label
		if at := slices.IndexFunc(chart.Dataset.Metrics, func(saved host.Metric) bool { return saved.Name == metric }); at >= 0 {
			metric = cmp.Or(chart.Dataset.Metrics[at].Label, metric)
		}
		at := slices.IndexFunc(chart.GroupBy, func(by host.Dimension) bool { return by.Grain == "" && by.Label != chart.Dataset.TimeColumn })
		if at >= 0 {
			questions = append(questions, "Which "+strings.ReplaceAll(chart.GroupBy[at].Label, "_", " ")+" has the highest "+metric+"?")
		} else if chart.Dataset.TimeColumn != "" {
			questions = append(questions, "How has "+metric+" changed by month?")
		}
	}
	for _, dataset := range view.Datasets() {
		questions = append(questions, "What is in "+dataset.Name+"?")
	}
	return append(questions, "What data can I ask about?")
}
