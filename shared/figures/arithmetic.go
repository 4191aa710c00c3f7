package figures

import (
	"math"
	"slices"

	"github.com/superset-loupe/loupe/shared/chat"
)

var (
	changing = wordsOf(`up down rose risen rise fell fallen fall grew grown growth dropped drop increase increased decrease decreased decline declined
		higher lower more less fewer above below ahead behind change changed gain gained lost loss difference gap delta vs versus than shrank jumped`)
	sharing   = wordsOf("share proportion rate margin account accounts accounted makes represents")
	adding    = wordsOf("together combined both total jointly plus top")
	averaging = wordsOf("average averaged averages averaging mean per each")
)

const mostOperands = 3 // subjects, and figures, nearest to the one being traced

// arithmetic returns what one plain step gives from the things that a figure's sentence speaks of. Only
// the steps that its unit and its words allow are taken: each one more is a chance for a wrong figure.
func arithmetic(f *figure, s *sentence, subjects []subject, before []*sentence) []value {
	change, share := f.sign != 0 || s.says(f, changing), s.says(f, sharing)
	if s.word(f.token+1) == "of" || s.word(f.token+2) == "of" && s.word(f.token+1) == "percent" {
		change, share = false, true
	}
	c := calculator{form: f.form, change: change || !share, share: share || !change, add: s.says(f, adding), average: s.says(f, averaging)}

	stated := tracedNear(f, s)
	if narrow := slices.IndexFunc(subjects, func(s subject) bool { return s.broad }); narrow > 1 || narrow == 1 && !share {
		subjects = subjects[:narrow]
	}
	subjects = nearest(subjects, func(s subject) int { return s.token - f.token })
	for i := len(before) - 1; i >= 0 && len(stated)+len(subjects) < 2 && s.headings == nil; i-- {
		stated = append(stated, tracedNear(&figure{token: len(before[i].tokens)}, before[i])...)
	}
	operands := slices.Clone(stated)
	for _, subject := range subjects {
		for _, column := range focus(f, s, subject.result, stated) {
			if v := column.over(subject.rows); !slices.ContainsFunc(operands, v.same) {
				operands = append(operands, v)
			}
		}
	}
	for i, a := range operands {
		for _, b := range operands[:i] {
			c.pair(b, a)
		}
	}
	for _, a := range operands {
		c.alone(a, len(subjects) < 2)
	}
	if c.add && len(subjects) > 1 {
		c.together(f, s, subjects, stated)
	}
	return c.values
}

func (v value) same(other value) bool {
	return v.column == other.column && slices.Equal(v.rows, other.rows)
}

func nearest[T any](items []T, distance func(T) int) []T {
	return byDistance(items, distance)[:min(len(items), mostOperands)]
}

// tracedNear returns the sources of a sentence's figures that can be operands.
func tracedNear(f *figure, s *sentence) (values []value) {
	traced := slices.DeleteFunc(slices.Clone(s.figures), func(other *figure) bool {
		return other.source == nil || other.source.kind == chat.FromQuery || other.bounds && other.source.column == nil ||
			other.source.kind == chat.FromDerived && (other.form != amount || f.form != percent) && f.form != points
	})
	for _, other := range nearest(traced, func(other *figure) int { return other.token - f.token }) {
		v := *other.source
		if v.scaled {
			v = v.column.over(v.rows)
		}
		values = append(values, v)
	}
	return values
}

// focus returns the measures that a sentence names or quotes, or else all of them.
func focus(f *figure, s *sentence, r *result, stated []value) []*column {
	columns := slices.DeleteFunc(slices.Clone(r.measures), func(c *column) bool {
		return !s.says(f, c.words) && !slices.ContainsFunc(stated, func(v value) bool { return v.column == c })
	})
	if len(columns) == 0 {
		return r.measures[:min(len(r.measures), 8)]
	}
	return columns
}

type calculator struct {
	form                        form
	change, share, add, average bool
	values                      []value
}

func (c *calculator) offer(shape form, number float64, formula string, operands ...value) {
	if shape == c.form && !math.IsInf(number, 0) {
		c.values = append(c.values, value{kind: chat.FromDerived, form: shape, number: number, formula: formula, operands: operands})
	}
}

// pair combines two values of one measure, or two measures of one subject.
func (c *calculator) pair(a, b value) {
	oneResult := a.column != nil && b.column != nil && a.column.result == b.column.result && a.kind != chat.FromCount && b.kind != chat.FromCount
	if oneResult && a.column != b.column && !slices.Equal(a.rows, b.rows) {
		return
	}
	if c.add {
		c.offer(amount, a.number+b.number, "%s plus %s", a, b)
	}
	for range 2 {
		c.compare(a, b)
		if c.average && a.column != b.column {
			c.offer(amount, a.number/b.number, "%s divided by %s", a, b)
		}
		if c.share && (math.Abs(a.number) <= math.Abs(b.number) || !c.change) {
			c.offer(percent, 100*a.number/b.number, "%s as a share of %s", a, b)
		}
		a, b = b, a
	}
}

func (c *calculator) compare(a, b value) {
	c.offer(amount, a.number-b.number, "%s minus %s", a, b)
	c.offer(times, a.number/b.number, "%s divided by %s", a, b)
	if c.change {
		c.offer(percent, 100*(a.number-b.number)/math.Abs(b.number), "the change to %s from %s", a, b)
	}
	if a.column != nil && a.column.fractions {
		c.offer(points, 100*(a.number-b.number), "%s minus %s", a, b)
	} else {
		c.offer(points, a.number-b.number, "%s minus %s", a, b)
	}
}

// alone sets a value against its column's total, and against the period before it.
func (c *calculator) alone(a value, onlySubject bool) {
	if a.column == nil || a.kind == chat.FromCount || a.rows == nil {
		return
	}
	column := a.column
	if total := column.over(nil); c.share && len(column.Rows) > 1 {
		c.offer(percent, 100*a.number/total.number, "%s as a share of %s", a, total)
	}
	if !column.overTime || len(a.rows) > 1 || !onlySubject {
		return
	}
	earlier := a.rows[0] - 1
	if when := column.labels[0]; column.text(0, when) > column.text(1, when) {
		earlier += 2
	}
	if earlier >= 0 && earlier < len(column.Rows) {
		c.compare(a, column.over([]int{earlier}))
	}
}

// together adds up the subjects that one column's labels name.
func (c *calculator) together(f *figure, s *sentence, subjects []subject, stated []value) {
	first, rows := subjects[0], []int(nil)
	for _, other := range s.mentions {
		if other.result == first.result && other.column == first.column {
			rows = append(rows, other.rows...)
		}
	}
	if slices.Sort(rows); len(rows) < 2 {
		return
	}
	for _, column := range focus(f, s, first.result, stated) {
		sum := column.over(slices.Compact(slices.Clone(rows)))
		c.values = append(c.values, sum)
		c.alone(sum, false)
	}
}
