package figures

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/superset-loupe/loupe/shared/chat"
)

// given is the numbers that an answer may repeat and that are not results.
type given struct {
	years  words
	stated func() []value // in the questions and on the page
	bounds func() []value // in the queries
}

func readGiven(evidence Evidence) given {
	g := given{years: words{}}
	g.years.addYears(evidence.Page)
	for _, question := range evidence.Questions {
		g.years.addYears(question)
	}
	for _, call := range evidence.Calls {
		g.years.addYears(string(call.Arguments))
	}
	g.stated = sync.OnceValue(func() (values []value) {
		for _, question := range evidence.Questions {
			values = append(values, numbersIn(question, chat.FromQuestion)...)
		}
		return append(values, numbersInJSON([]byte(evidence.Page), chat.FromPage)...)
	})
	g.bounds = sync.OnceValue(func() (values []value) {
		for _, call := range evidence.Calls {
			if call.OK {
				values = append(values, numbersInJSON(call.Arguments, chat.FromQuery)...)
			}
		}
		return values
	})
	return g
}

// addYears adds the years of a text, and the one before each, with which an answer may compare it.
func (w words) addYears(text string) {
	for digits := range strings.FieldsFuncSeq(text, func(char rune) bool { return !isDigit(char) }) {
		if year, _ := strconv.Atoi(digits); len(digits) == 4 && year >= 1900 && year <= 2100 {
			w[digits], w[strconv.Itoa(year-1)] = true, true
		}
	}
}

// find returns the same number, unrounded unless it was asked about. A query vouches only for a bound,
// as in "over 100": the model wrote it, so it is no evidence of a finding.
func (g given) find(f *figure) *value {
	values := g.stated()
	if f.bounds {
		values = slices.Concat(values, g.bounds())
	}
	i := slices.IndexFunc(values, func(v value) bool {
		return f.matches(v) && (f.isExactly(v) || v.kind == chat.FromQuestion && f.scale > 1)
	})
	if i < 0 {
		return nil
	}
	return &values[i]
}

func numbersIn(text string, kind chat.SourceKind) (values []value) {
	for _, s := range read(text, tokenize(text), labels{}, nil) {
		for _, f := range s.figures {
			v := value{kind: kind, number: f.size() * float64(f.sign|1), form: f.form}
			values = append(values, v)
		}
	}
	return values
}

func numbersInJSON(encoded []byte, kind chat.SourceKind) (values []value) {
	var walk func(node any)
	walk = func(node any) {
		switch node := node.(type) {
		case float64:
			values = append(values, value{kind: kind, number: node})
		case string:
			if strings.ContainsAny(node, "0123456789") {
				values = append(values, numbersIn(node, kind)...)
			}
		case []any:
			for _, item := range node {
				walk(item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(node)) {
				if key != "id" && !strings.HasSuffix(key, "_id") && !strings.HasSuffix(key, "_ids") && key != "dataset" && key != "left_out" {
					walk(node[key])
				}
			}
		}
	}
	var root any
	_ = json.Unmarshal(encoded, &root) // what is not JSON has no numbers
	walk(root)
	return values
}
