package planner

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// A token is a date, a number, a word, a comparison or any other sign. The first group is what is skipped:
	// punctuation that does not change a question.
	token = regexp.MustCompile(`(['’]s\b|[\s\p{Zs}.,?;:'’"“”()_$` + "`" + `]|\b-\b)|\d{4}-\d\d(?:-\d\d)?\b|` +
		`-?\d+(?:,\d{3})*(?:\.\d+)?\b|[\pL\pM\pN]+|[<>!]=|.`)
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)

	// endings bring a singular and its plural to one form. The first that fits counts.
	endings = [][2]string{
		{"people", "person"}, {"ies", "y"}, {"ie", "y"}, {"sses", "ss"}, {"uses", "us"}, {"use", "us"}, {"xes", "x"},
		{"ches", "ch"}, {"che", "ch"}, {"shes", "sh"}, {"ss", "ss"}, {"us", "us"}, {"s", ""},
	}
)

type word struct {
	text       string // in lower case
	stem       string
	start, end int
	// literal marks a word in quotes or in capitals, which may be a value such as ON, and is never skipped.
	literal bool
}

type question struct {
	text  string
	words []word
}

func questionOf(text string) question {
	q := question{text: text}
	mixedCase, quoted := strings.ContainsFunc(text, unicode.IsLower), false
	for _, at := range token.FindAllStringSubmatchIndex(text, mostBytes) {
		written := text[at[0]:at[1]]
		if strings.ContainsAny(written, `"“”`) {
			quoted = !quoted
		}
		if at[2] >= 0 || written == "!" {
			continue
		}
		lower := strings.ToLower(written)
		if lower == "&" {
			lower = "and"
		}
		capitals := mixedCase && len(q.words) > 0 && written != "I" && written == strings.ToUpper(written) && written != strings.ToLower(written)
		q.words = append(q.words, word{lower, stem(lower), at[0], at[1], quoted || capitals})
	}
	return q
}

// span returns words from..to as they were written.
func (q question) span(from, to int) string { return q.text[q.words[from].start:q.words[to-1].end] }

func stem(lower string) string {
	for _, ending := range endings {
		if root, ok := strings.CutSuffix(lower, ending[0]); ok && (len(root)+len(ending[1]) > 2 || lower == "ids") {
			return root + ending[1]
		}
	}
	return lower
}

// root is the start that a word's singular and plural share, to search for.
func (w word) root() string {
	if len(w.stem) > 3 && !strings.HasPrefix(w.text, w.stem) {
		return strings.TrimSuffix(w.stem, "y")
	}
	return w.stem
}

// split returns the words of a name in camelCase, snake_case or plain words.
func split(name string) []word {
	return questionOf(camelHump.ReplaceAllString(name, "$1$3 $2$4")).words
}

// keyOf joins stems, so that "billing countries", billing_country and BillingCountry are one key.
func keyOf(words []word) string {
	var key strings.Builder
	for _, w := range words {
		key.WriteString(w.stem)
	}
	return key.String()
}

// spoken is a name as plain words.
func spoken(name string) string {
	var texts []string
	for _, w := range split(name) {
		texts = append(texts, w.text)
	}
	return strings.Join(texts, " ")
}

// phrases is a set of phrases of the question's own language.
type phrases [][]string

func phrasesOf(list string) (set phrases) {
	for phrase := range strings.SplitSeq(list, ",") {
		set = append(set, strings.Fields(phrase))
	}
	return set
}

// match returns the length of the longest phrase that words start with.
func (set phrases) match(words []word) (length int) {
	for _, phrase := range set {
		if len(phrase) > length && len(phrase) <= len(words) &&
			slices.EqualFunc(phrase, words[:len(phrase)], func(text string, w word) bool { return text == w.text }) {
			length = len(phrase)
		}
	}
	return length
}
