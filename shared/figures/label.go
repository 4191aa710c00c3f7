package figures

import (
	"slices"
	"strconv"
	"strings"
)

// labels finds the rows that an answer names.
type labels struct {
	groups  map[string][]*subject // by phrase
	longest int                   // phrase, in tokens
	keys    words                 // the names of columns of identifiers, as in "store 17"
}

const longestLabel = 12

// indexLabels indexes those labels of the results whose words are all in the answer.
func indexLabels(results []*result, answer []token) labels {
	l, present := labels{groups: map[string][]*subject{}, keys: words{}}, words{}
	for _, token := range answer {
		present[token.text] = true
	}
	for _, r := range results {
		for _, column := range r.labels {
			for row := range r.Rows {
				for _, name := range namesOf(r.text(row, column)) {
					if len(name) > 0 && len(name) <= longestLabel && !slices.ContainsFunc(name, func(t token) bool { return !present[t.text] }) {
						l.add(name, r, column, row)
					}
				}
			}
			if parts := nameWords(r.Columns[column]); len(r.Rows) > 0 && len(parts) > 0 && strings.Trim(r.text(0, column), "0123456789") == "" {
				if len(parts) > 1 && keyNames[parts[len(parts)-1]] {
					parts = parts[:len(parts)-1]
				}
				l.keys[parts[len(parts)-1]] = true
			}
		}
	}
	return l
}

func (l *labels) add(name []token, r *result, column, row int) {
	key := phrase(name)
	groups := l.groups[key]
	if last := len(groups) - 1; last >= 0 && groups[last].result == r && groups[last].column == column {
		groups[last].rows = append(groups[last].rows, row)
		return
	}
	l.groups[key], l.longest = append(groups, &subject{result: r, column: column, rows: []int{row}}), max(l.longest, len(name))
}

// namesOf returns the ways in which an answer may write a label.
func namesOf(label string) [][]token {
	date, ok := dateOf(label)
	if !ok {
		return [][]token{tokenize(label[:min(len(label), 200)])}
	}
	year, month, day := token{text: label[:4]}, token{text: months[date.Month()-1]}, token{text: strconv.Itoa(date.Day())}
	quarter := token{text: "q" + strconv.Itoa((int(date.Month())+2)/3)}
	return [][]token{{{text: (label + "-01")[:10]}}, {{text: label[:7]}}, {year}, {month}, {quarter}, {month, year}, {quarter, year}, {year, quarter},
		{month, day}, {day, month}, {month, day, year}, {day, month, year}}
}

// mention notes the longest label that starts at token i, and returns its length. A figure alone is no label.
func (l labels) mention(s *sentence, i int, isFigure bool) int {
	for length := min(l.longest, len(s.tokens)-i); length > 1 || length == 1 && !isFigure; length-- {
		groups := l.groups[phrase(s.tokens[i:i+length])]
		if len(groups) == 0 || s.interrupted(i, length) {
			continue
		}
		for _, group := range groups {
			s.mentions = append(s.mentions, subject{result: group.result, column: group.column, rows: group.rows, token: i})
		}
		return length
	}
	return 0
}

// interrupted reports a phrase that runs into a figure, as "March: 12" would, or across a table's cells.
func (s *sentence) interrupted(i, length int) bool {
	for j := i + 1; j < i+length; j++ {
		if gap := s.gap(j); strings.Contains(gap, "|") || s.tokens[j].numeric && slices.Contains(months, s.word(j-1)) && strings.Trim(gap, " .,") != "" {
			return true
		}
	}
	return false
}
