// Package sqlguard decides whether SQL text only reads, and says what it reads.
//
// It splits the text by the dialect's lexical rules, screens the tokens for
// anything with an effect, and walks a small grammar that admits one query.
// Where a server setting changes how text is split, every reading must pass.
package sqlguard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxBytes is the size of the longest text that the guard reads.
	MaxBytes = 2 << 20
	// MaxDepth is how deeply brackets may nest.
	MaxDepth = 500
)

// Check returns nil when sql is one read-only statement in the dialect.
// The text of an error is the reason, written for the statement's author.
func Check(dialect, sql string) error {
	return examine(dialect, sql, statementText, nil)
}

// Read is Check, and also says what the statement reads. Beyond Check, it
// refuses a statement that computes the name of a table or column.
func Read(dialect, sql string) (Reading, error) {
	return read(dialect, sql, statementText)
}

// ReadExpression is Read for a metric, dimension or condition that will be
// spliced, in parentheses, into a larger statement. It accepts exactly one
// expression that cannot reach outside its place.
func ReadExpression(dialect, expr string) (Reading, error) {
	return read(dialect, expr, expressionText)
}

type textKind int

const (
	statementText textKind = iota
	expressionText
)

func read(dialect, sql string, kind textKind) (Reading, error) {
	var found findings
	if err := examine(dialect, sql, kind, &found); err != nil {
		return Reading{}, err
	}
	return found.reading(), nil
}

// examine judges every distinct reading of sql, adding to found unless it is nil.
func examine(dialectName, sql string, kind textKind, found *findings) error {
	d := dialectNamed(dialectName)
	if err := checkText(d.engines, sql); err != nil {
		return err
	}
	l := newLexer(sql)
	defer l.release()

	type attempt struct{ rules, consulted lexicon }
	tried := make([]attempt, 0, 4)
	for i, rules := range d.lexicons {
		if slices.ContainsFunc(tried, func(a attempt) bool { return (a.rules^rules)&a.consulted == 0 }) {
			continue // the rules differ only in ways that this text never meets
		}
		err := l.split(rules, d.engines)
		tried = append(tried, attempt{rules, l.consulted})
		if err == nil {
			err = judge(l, kind, found)
		}
		switch {
		case err == nil:
		case i == 0:
			return err
		case d.engines == anyEngine:
			return fmt.Errorf("%w (the engine is unknown, so the text must be safe under every engine's rules for quotes and comments; keep to standard SQL)", err)
		case kind == statementText && l.cannotRun(err):
		default:
			return fmt.Errorf("%w (as some server settings would read the text; write a quote inside a string as '' and leave out backslashes and comments)", err)
		}
	}
	return nil
}

func judge(l *lexer, kind textKind, found *findings) error {
	w := walker{tokens: l.tokens, engines: l.engines, rules: l.rules, found: found}
	var err error
	if kind == expressionText {
		err = w.expression(l.sawComment)
	} else {
		err = w.statement()
	}
	if err == nil {
		err = w.screen()
	}
	if err == nil && found != nil {
		err = w.gather()
	}
	return err
}

// checkText refuses what is unsafe wherever it stands, in strings and comments too.
func checkText(e engines, sql string) error {
	switch {
	case len(sql) > MaxBytes:
		return fmt.Errorf("the SQL is %d bytes long and the limit is %d; shorten it", len(sql), MaxBytes)
	case strings.IndexByte(sql, 0) >= 0:
		return errors.New("the SQL holds a NUL character; remove it")
	case !utf8.ValidString(sql):
		return errors.New("the SQL is not valid UTF-8; send it as UTF-8")
	case strings.IndexByte(sql, '{') < 0:
		return nil
	}
	for _, opener := range []string{"{{", "{%", "{#", "${"} {
		if strings.Contains(sql, opener) && (opener != "${" || e.may(spark)) {
			return fmt.Errorf("%s is template syntax, which the server may expand even inside a string or comment; remove it, or put a space between the two characters", opener)
		}
	}
	return nil
}
