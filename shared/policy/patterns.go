package policy

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Matches reports whether a name fits any of the path.Match patterns. Here * matches a slash too, which an
// extension's id may hold.
func Matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return match(pattern, name) })
}

// Allows is Matches for an allowlist, where nil allows everything.
func Allows(patterns []string, name string) bool { return patterns == nil || Matches(patterns, name) }

func match(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched || pattern == name
}

// CheckPatterns returns an error that names the first pattern that could match nothing.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if strings.TrimSpace(pattern) == "" {
			return errors.New("a pattern is empty; remove it, or write * to match everything")
		}
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf(`the pattern %q is malformed; close its [ ], or put \ before a literal [`, pattern)
		}
	}
	return nil
}

// AskBefore returns a policy that asks the user before any tool whose name fits a pattern.
func AskBefore(patterns []string) (Policy, error) {
	if len(patterns) == 0 {
		return nil, errors.New("name the tools, as in patterns: [execute_sql]")
	}
	if err := CheckPatterns(patterns); err != nil {
		return nil, err
	}
	return Func(func(_ context.Context, action Action) (Decision, error) {
		if Matches(patterns, action.Tool) {
			return Askf("This deployment asks for your approval before %s runs.", action.Tool), nil
		}
		return Decision{}, nil
	}), nil
}
