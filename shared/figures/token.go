package figures

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word, a number, or a name or date that mixes them.
type token struct {
	text       string // in lower case, with a month's name in full
	start, end int
	numeric    bool // it starts with a digit, outside code
}

var (
	months = strings.Fields("january february march april may june july august september october november december")
	// Code with a letter in it, and addresses, hold names but no figures.
	quiet = regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`|\\]\\([^)\\s]*\\)|https?://\\S+")
	// A date, a phone number or a code, and not a range.
	hyphenated = regexp.MustCompile(`^(?:(?:19|20)\d\d-\d|\d+-0|\d+-\d+-\d)`)
)

func monthOf(word string) string {
	if len(word) == 3 || word == "sept" {
		for _, month := range months {
			if strings.HasPrefix(month, word) {
				return month
			}
		}
	}
	return word
}

func tokenize(text string) []token {
	var tokens []token
	var code [][]int
	if strings.ContainsAny(text, "`:]") {
		code = quiet.FindAllStringIndex(text, -1)
	}
	for at := 0; at < len(text); {
		char, size := utf8.DecodeRuneInString(text[at:])
		if !isWordy(char) && !isBareFraction(text, at) {
			at += size
			continue
		}
		end := tokenEnd(text, at)
		for len(code) > 0 && code[0][1] <= at {
			code = code[1:]
		}
		inCode := len(code) > 0 && code[0][0] <= at && strings.ContainsFunc(text[code[0][0]:code[0][1]], unicode.IsLetter)
		tokens = append(tokens, token{monthOf(strings.ToLower(text[at:end])), at, end, (isDigit(char) || char == '.') && !inCode})
		at = end
	}
	return tokens
}

func isDigit(char rune) bool { return '0' <= char && char <= '9' }

func isWordy(char rune) bool { return unicode.IsLetter(char) || isDigit(char) }

// isBareFraction finds the start of ".5".
func isBareFraction(text string, at int) bool {
	return text[at] == '.' && at+1 < len(text) && isDigit(rune(text[at+1])) && (at == 0 || strings.IndexByte(" ($", text[at-1]) >= 0)
}

// unspaced reports a script that puts no space between a word and a number.
func unspaced(char rune) bool {
	return char > unicode.MaxLatin1 && unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func tokenEnd(text string, start int) int {
	last, size := utf8.DecodeRuneInString(text[start:])
	at := start + size
	for at < len(text) {
		char, size := utf8.DecodeRuneInString(text[at:])
		next, _ := utf8.DecodeRuneInString(text[at+size:])
		var joins bool
		switch digits := isDigit(last) && isDigit(next); {
		case isWordy(char):
			joins = unspaced(char) == unspaced(last)
		case char == '-' && digits:
			joins = !isDigit(rune(text[start])) || hyphenated.MatchString(text[start:min(len(text), at+16)])
		case char == '-':
			joins = isDigit(last) && isWordy(next) || isDigit(next) && !isDigit(rune(text[start]))
		case char == '_':
			joins = isWordy(next)
		default:
			joins = digits && strings.ContainsRune(".,:/"+groupMarks, char)
		}
		if !joins {
			break
		}
		last, at = char, at+size
	}
	return at
}

// phrase joins tokens into the key under which a label is found.
func phrase(tokens []token) string {
	if len(tokens) == 1 {
		return tokens[0].text
	}
	words := make([]string, len(tokens))
	for i, token := range tokens {
		words[i] = token.text
	}
	return strings.Join(words, " ")
}

type words map[string]bool

func wordsOf(list string) words {
	set := words{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
