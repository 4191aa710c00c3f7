package figures

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// reader tells a sentence's figures from its dates, list numbers and identifiers.
type reader struct {
	labels        labels
	years         words // that the evidence speaks of
	commaDecimals bool
}

var (
	scales = map[string]float64{
		"k": 1e3, "thousand": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6, "millions": 1e6, "millionen": 1e6, "millones": 1e6,
		"b": 1e9, "bn": 1e9, "billion": 1e9, "mrd": 1e9, "milliards": 1e9, "milliarden": 1e9, "tn": 1e12, "trillion": 1e12,
		"lakh": 1e5, "crore": 1e7, "万": 1e4, "亿": 1e8, "億": 1e8,
	}
	forms = map[string]form{
		"percent": percent, "pct": percent, "prozent": percent, "x": times, "pp": points, "pts": points, "percentage": points,
	}
	hedges = map[string]hedge{
		"about": about, "around": about, "roughly": about, "approximately": about, "approx": about, "some": about,
		"over": above, "above": above, "more than": above, "at least": above,
		"under": below, "below": below, "nearly": below, "almost": below, "less than": below, "fewer than": below, "at most": below,
	}
	counting    = wordsOf("top bottom first last past previous next best worst")
	notUnits    = wordsOf("st nd rd th am pm s d er e ème 年 月 日")
	identifying = wordsOf("id ids number no nr rank step row line chart dataset dashboard database version code sku zip iso week quarter fy")
	beforeYears = wordsOf("in since until during through year calendar fiscal early mid late q1 q2 q3 q4 h1 h2")

	listNumber = regexp.MustCompile(`^\n[\s>#*_-]*$`)
	prefix     = regexp.MustCompile(`([-+−]?)\\?(\p{Sc}?)([-+−]?)$`)
	suffix     = regexp.MustCompile(`^[ \x{a0}\x{202f}]?([%％×])`)
)

func (r reader) read(s *sentence) {
	for i := 0; i < len(s.tokens); i++ {
		var f *figure
		if s.tokens[i].numeric {
			f = r.figure(s, i)
		}
		length := r.labels.mention(s, i, f != nil)
		if i += max(0, length-1); f == nil || length > 0 {
			continue
		}
		if last := len(s.figures) - 1; last >= 0 && s.figures[last].token == i-1 && strings.Trim(s.gap(i), "-–") == "" {
			first := s.figures[last] // of a range such as 10-20%
			first.form, first.scale = cmp.Or(first.form, f.form), max(first.scale, f.scale)
			first.setRange(exactly)
		}
		s.figures = append(s.figures, f)
	}
}

func splitSuffix(text string) (written, suffix string) {
	at := strings.IndexFunc(text, unicode.IsLetter)
	if at < 0 {
		return text, ""
	}
	return text[:at], text[at:]
}

// figure reads token i, or returns nil if it is not a figure.
func (r reader) figure(s *sentence, i int) *figure {
	token := s.tokens[i]
	written, unit := splitSuffix(token.text)
	point, comma := readings(written)
	f := &figure{start: token.start, end: token.end, token: i, digits: cmp.Or(point, comma), scale: cmp.Or(scales[unit], 1), form: forms[unit]}
	if r.commaDecimals {
		f.digits = cmp.Or(comma, point)
	}
	if f.digits == "" || len(f.digits) > 80 || len(unit) > 3 || notUnits[unit] || strings.ContainsAny(unit, "0123456789") {
		return nil
	}
	if s.headings != nil {
		f.heading = s.headings[i]
	}
	f.readAfter(s, i)
	f.readBefore(s, i)
	if bare := f.start == token.start && f.end == token.end && f.digits == token.text && !strings.Contains(f.digits, "."); bare && r.names(s, f) {
		return nil
	}
	loose, hedged := hedges[s.word(i-1)]
	if !hedged {
		loose, hedged = hedges[s.word(i-2)+" "+s.word(i-1)]
	}
	if strings.ContainsAny(s.gap(i), "~≈") {
		loose = about
	}
	f.bounds = hedged && loose != about || counting[s.word(i-1)] || strings.ContainsAny(s.gap(i), "<>≤≥=")
	f.setRange(loose)
	return f
}

func (f *figure) readAfter(s *sentence, i int) {
	next := s.beside(i, 1)
	if mark := suffix.FindStringSubmatch(s.gap(i + 1)); mark != nil {
		if f.form, f.end = percent, f.end+len(mark[0]); mark[1] == "×" {
			f.form = times
		}
	} else if scale := scales[next]; scale > 0 && f.scale == 1 {
		f.scale, f.end = scale, s.tokens[i+1].end
	} else if form, ok := forms[next]; ok {
		if f.form = form; form == percent {
			f.end = s.tokens[i+1].end
		}
	} else if slices.ContainsFunc(f.heading, func(heading token) bool {
		return strings.Contains(s.text[max(0, heading.start-2):min(len(s.text), heading.end+3)], "%")
	}) {
		f.form = percent
	}
}

func (f *figure) readBefore(s *sentence, i int) {
	gap := s.gap(i)
	if strings.HasSuffix(gap, " ") {
		return
	}
	marks := prefix.FindStringSubmatch(gap)
	sign := marks[1] + marks[3]
	if i > 0 && strings.HasPrefix(strings.TrimLeft(gap, "%"), "-") { // a dash that touches the word before
		sign = ""
	}
	if sign != "" {
		if f.sign = -1; sign == "+" {
			f.sign = 1
		}
	}
	if written := sign + marks[2]; strings.HasSuffix(gap, written) {
		f.start -= len(written)
	} else {
		f.start -= len(marks[2] + marks[3])
	}
}

// names reports whether a bare whole number is a date, a list number or an identifier.
func (r reader) names(s *sentence, f *figure) bool {
	i := f.token
	before, after, gap := s.beside(i, -1), s.beside(i, 1), s.gap(i)
	number, _ := strconv.Atoi(f.digits)
	isMonth := func(word string) bool { return slices.Contains(months, word) }
	isKey := func(word string) bool { return identifying[word] || r.labels.keys[word] }
	switch {
	case len(f.digits) > 1 && f.digits[0] == '0', strings.HasSuffix(gap, "#"), isKey(before), notUnits[after]:
		return true
	case i == 0 && listNumber.MatchString(gap) && strings.IndexAny(s.gap(1), ".)") == 0:
		return true
	case s.headings != nil && (len(f.heading) == 0 || isKey(f.heading[len(f.heading)-1].text) || f.heading[0].text == "year"):
		return true
	case number >= 1900 && number <= 2100:
		return r.years[f.digits] || beforeYears[before] || isMonth(before) || isMonth(s.word(i-2)) && s.tokens[i-1].numeric
	}
	dayRange := isMonth(s.word(i-2)) && strings.Trim(gap, "-–") == "" || isMonth(s.word(i+2)) && strings.Trim(s.gap(i+1), "-–") == ""
	return number >= 1 && number <= 31 && (isMonth(before) || isMonth(after) || dayRange)
}
