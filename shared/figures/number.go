package figures

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
)

// groupMarks separate thousands in any language.
const groupMarks = "'’\u00a0\u202f\u2009"

// form is what a figure's unit says that it can be.
type form int

const (
	amount form = iota
	percent
	points // a difference of two percentages
	times
)

// figure is a number as the answer writes it.
type figure struct {
	start, end int
	token      int    // its place in the sentence
	digits     string // with a decimal point and no separators
	scale      float64
	form       form
	sign       int     // as written; 0 for none
	low, high  float64 // the sizes that it can stand for
	bounds     bool    // it follows words such as "over" or "top"
	heading    []token // of its column, in a table
	source     *value
}

var (
	pointDecimal = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$`)
	commaDecimal = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$`)
	noGroupMarks = strings.NewReplacer("'", "", "’", "", "\u00a0", "", "\u202f", "", "\u2009", "")
)

// readings returns a number as written with a decimal point and with a decimal comma, each "" if it cannot be.
func readings(written string) (point, comma string) {
	if written = noGroupMarks.Replace(written); !strings.ContainsAny(written, ".,") {
		if strings.Trim(written, "0123456789") != "" {
			return "", ""
		}
		return written, written
	}
	if pointDecimal.MatchString(written) {
		point = strings.ReplaceAll(written, ",", "")
	}
	if commaDecimal.MatchString(written) {
		comma = strings.ReplaceAll(strings.ReplaceAll(written, ".", ""), ",", ".")
	}
	return point, comma
}

// hedge is how the words before a figure loosen it.
type hedge int

const (
	exactly hedge = iota
	about
	above
	below
)

// setRange works out what the figure can stand for. Zeros at its end are rounding when it is hedged, or
// when there are several after two other digits.
func (f *figure) setRange(loose hedge) {
	size, _ := strconv.ParseFloat(f.digits, 64) // readings checked it
	whole, fraction, _ := strings.Cut(f.digits, ".")
	step := math.Pow10(-len(fraction))
	if zeros := len(whole) - len(strings.TrimRight(whole, "0")); fraction == "" && size > 0 {
		if loose != exactly {
			step = math.Pow10(min(zeros, max(1, len(whole)-2)))
		} else if zeros >= 2 {
			step = math.Pow10(min(zeros, len(whole)-2))
		}
	}
	low := size - step/2
	switch loose {
	case above:
		low = size
	case below:
		low = size - step
	}
	slack := size * 1e-14 // for the error of floating point
	f.low, f.high = (low-slack)*f.scale, (low+step+slack)*f.scale
}

func (f *figure) size() float64 {
	size, _ := strconv.ParseFloat(f.digits, 64)
	return size * f.scale
}

// floatDigits is how many digits a float64 is sure to keep, less one for the slack.
const floatDigits = 14

func (f *figure) matches(v value) bool {
	size, ok := v.as(f.form)
	if !ok || math.Abs(size) < f.low || math.Abs(size) > f.high || f.sign != 0 && size*float64(f.sign) < 0 {
		return false
	}
	if len(strings.Trim(f.digits, "0.")) < floatDigits || v.kind != chat.FromCell || f.form != amount {
		return true
	}
	exact, ok := new(big.Rat).SetString(v.text())
	_, fraction, _ := strings.Cut(f.digits, ".")
	return ok && exact.Abs(exact).FloatString(len(fraction)) == f.digits
}

func (f *figure) isExactly(v value) bool {
	size, _ := v.as(f.form)
	return math.Abs(math.Abs(size)-f.size()) <= f.size()*1e-12
}

// among returns the first value that the figure matches, unless more than the allowed share of the figures
// around it would have matched one too.
func (f *figure) among(values []value, allowed float64) *value {
	i := slices.IndexFunc(values, f.matches)
	if i < 0 || allowed < 1 && f.chance(values) > allowed {
		return nil
	}
	return &values[i]
}

// nearSteps is how many figures on each side count as neighbours, at least.
const nearSteps = 12

func (f *figure) reach() float64 { return max(nearSteps, f.low/(f.high-f.low)/4) }

func (f *figure) chance(values []value) float64 {
	step, reach := f.high-f.low, f.reach()
	taken, near := map[float64]bool{}, 0.0
	for _, v := range values {
		size, ok := v.as(f.form)
		if place := math.Floor((math.Abs(size) - f.low) / step); ok && place != 0 && math.Abs(place) <= reach && !taken[place] {
			if taken[place] = true; math.Abs(place) <= nearSteps {
				near++
			}
		}
	}
	// A tight cluster is denser than its surroundings show; one close value is not a cluster.
	return max(float64(len(taken))/(2*reach), (near-1)/(2*nearSteps))
}

// neighbours returns the part of values, which are in order of size, that bears on the figure's chance.
func (f *figure) neighbours(values []value) []value {
	from := func(bound float64) int {
		return sort.Search(len(values), func(i int) bool { size, _ := values[i].as(f.form); return math.Abs(size) >= bound })
	}
	margin := (f.reach() + 1) * (f.high - f.low)
	return values[from(f.low-margin):from(f.high+margin)]
}
