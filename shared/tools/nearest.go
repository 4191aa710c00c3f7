package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/page"
)

// Nearest returns the count candidates most like name, the best first. One that holds the name, or is held
// in it, comes before any that does not.
func Nearest(name string, candidates []string, count int) []string {
	const mostCompared = 64
	type scored struct {
		name     string
		distance int
	}
	wanted := page.Clip(squashed(name), mostCompared)
	ranked := make([]scored, len(candidates))
	for i, candidate := range candidates {
		plain := page.Clip(squashed(candidate), mostCompared)
		ranked[i] = scored{candidate, levenshtein.ComputeDistance(wanted, plain)}
		if len(plain) > 2 && len(wanted) > 2 && (strings.Contains(plain, wanted) || strings.Contains(wanted, plain)) {
			ranked[i].distance -= 2 * mostCompared
		}
	}
	slices.SortStableFunc(ranked, func(a, b scored) int { return cmp.Compare(a.distance, b.distance) })
	var nearest []string
	for _, candidate := range ranked {
		if len(nearest) < count && !slices.Contains(nearest, candidate.name) {
			nearest = append(nearest, candidate.name)
		}
	}
	return nearest
}

// unknown says that there is no such thing, and what there is.
func unknown(what, name string, known []string) error {
	const fewEnough = 12
	message := fmt.Sprintf("There is no %s %q.", what, page.Clip(name, maxSummary))
	switch {
	case len(known) > fewEnough:
		message += " The nearest are: " + strings.Join(Nearest(name, known, 5), ", ") + "."
	case len(known) > 0:
		message += " Use one of: " + strings.Join(Nearest(name, known, fewEnough), ", ") + "."
	}
	return chat.Errorf(chat.NotFound, "%s", message)
}

func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}
