package figures

import (
	"cmp"
	"slices"
)

// subject is the rows of one result that a sentence speaks of.
type subject struct {
	result *result
	column int // whose label names them; -1 for none or several
	rows   []int
	token  int  // where the sentence names them
	broad  bool // another label narrows them, as "in March" does "Web"
}

const mostMentions = 60

// subjectsOf returns what a sentence names, the narrowest first: each label with the nearest label of every
// other column, the rows of "the top 3", and each label alone.
func subjectsOf(s *sentence, results []*result) []subject {
	mentions := s.mentions[:min(len(s.mentions), mostMentions)]
	var subjects, broad []subject
	for _, mention := range mentions {
		narrow := mention.narrowedBy(mentions)
		if mention.broad = len(narrow.rows) < len(mention.rows); mention.broad {
			broad = append(broad, mention)
		}
		if !slices.ContainsFunc(subjects, func(s subject) bool { return s.result == narrow.result && slices.Equal(s.rows, narrow.rows) }) {
			subjects = append(subjects, narrow)
		}
	}
	for _, f := range s.figures {
		for _, r := range results {
			if count := int(f.size()); s.word(f.token-1) == "top" && count > 1 && count <= len(r.Rows) {
				top := subject{result: r, column: -1, rows: make([]int, count), token: f.token}
				for i := range top.rows {
					top.rows[i] = i
				}
				subjects = append(subjects, top)
			}
		}
	}
	return append(subjects, broad...)
}

func (s subject) narrowedBy(mentions []subject) subject {
	used := []int{s.column}
	for _, other := range byDistance(mentions, func(other subject) int { return other.token - s.token }) {
		if other.result != s.result || slices.Contains(used, other.column) {
			continue
		}
		both := slices.DeleteFunc(slices.Clone(s.rows), func(row int) bool { _, ok := slices.BinarySearch(other.rows, row); return !ok })
		if len(both) > 0 && len(both) < len(s.rows) {
			s.rows, s.column, used = both, -1, append(used, other.column)
		}
	}
	return s
}

func byDistance[T any](items []T, distance func(T) int) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int {
		return cmp.Compare(max(distance(a), -distance(a)), max(distance(b), -distance(b)))
	})
}
