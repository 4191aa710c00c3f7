package eval

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRowsAreComparedByTheirValues(t *testing.T) {
	for _, test := range []struct {
		name, want, got string
		ordered         bool
		differs         string
	}{
		{"rows and columns in another order", `[["a",1],["b",2]]`, `[[2,"b"],[1,"a"]]`, false, ""},
		{"an extra column", `[["a"],["b"]]`, `[[1,"a"],[2,"b"]]`, true, ""},
		{"no rows", `[]`, `[]`, false, ""},
		{"numbers in other forms", `[[1,0,2.5,1000,7]]`, `[[true,false,"2.50",1e3,7.0]]`, false, ""},
		{"rounded to two places or more", `[[1234.5678,0.061234,99.999]]`, `[[1234.57,0.0612,100]]`, false, ""},
		{"rounding that changes the sort", `[[1.001,"b"],[1.002,"a"]]`, `[[1.0,"a"],[1.0,"b"]]`, false, ""},
		{"a sum's last digits", `[[8123456.780000001]]`, `[[8123456.779999998]]`, false, ""},
		{"a long decimal", `[[0.3333333333333333]]`, `[["0.33333333333333333333"]]`, false, ""},
		{"a period as its first moment", `[["2026-03",2026,"2026-03-02"]]`, `[["2026-03-01","2026-01-01","2026-03-02T00:00:00"]]`, false, ""},
		{"an accent written in two ways", `[["Co\u0302te"]]`, `[["C\u00f4te"]]`, false, ""},
		{"an order that was asked for", `[[1],[2]]`, `[[2],[1]]`, true, "another order"},
		{"a row too many", `[[1]]`, `[[1],[1]]`, false, "is 2, not 1"},
		{"other repeats", `[[1],[1],[2]]`, `[[1],[2],[2]]`, false, "column 1"},
		{"values in the wrong rows", `[["a",1],["b",2]]`, `[["a",2],["b",1]]`, false, "not in the same rows"},
		{"one column for two", `[[1,1]]`, `[[1,2]]`, false, "not in the same rows"},
		{"a cent", `[[8123456.78]]`, `[[8123456.79]]`, false, "column 1"},
		{"integer division", `[[100.4]]`, `[[100]]`, false, "column 1"},
		{"a small rate rounded away", `[[0.004]]`, `[[0.0]]`, false, "column 1"},
		{"a huge id", `[["9007199254740993"]]`, `[[9007199254740992]]`, false, "column 1"},
		{"a code with zeros", `[["007"]]`, `[[7]]`, false, "column 1"},
		{"null and zero", `[[null]]`, `[[0]]`, false, "column 1"},
		{"null and no text", `[[null]]`, `[[""]]`, false, "column 1"},
		{"another case", `[["Canada"]]`, `[["canada"]]`, false, "column 1"},
		{"another day", `[["2026-03"]]`, `[["2026-03-02"]]`, false, "column 1"},
	} {
		var want, got [][]any
		if decode(json.RawMessage(test.want), &want) != nil || decode(json.RawMessage(test.got), &got) != nil {
			t.Fatal(test.name, "is not JSON")
		}
		if why := difference(want, got, test.ordered); !strings.Contains(why, test.differs) || why != "" && test.differs == "" {
			t.Errorf("%s: got %q, want %q", test.name, why, test.differs)
		}
	}
}

func TestAShuffledResultMatchesUntilOneValueChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 6).Draw(t, "width")
		values := rapid.SampledFrom([]any{nil, 0, 1, 2.5, "a"})
		want := rapid.SliceOfN(rapid.SliceOfN(values, width, width), 1, 20).Draw(t, "rows")
		order := rapid.Permutation([]int{0, 1, 2, 3, 4, 5}[:width]).Draw(t, "columns")
		var got [][]any
		for _, row := range rapid.Permutation(want).Draw(t, "shuffled") {
			moved := make([]any, width)
			for from, to := range order {
				moved[to] = row[from]
			}
			got = append(got, moved)
		}
		if why := difference(want, got, false); why != "" {
			t.Fatal(why)
		}
		got[len(got)/2][order[0]] = "changed"
		if difference(want, got, false) == "" {
			t.Fatal("a changed value passed")
		}
	})
}

func TestManyEqualColumnsAreNotTriedInEveryOrder(t *testing.T) {
	row := func(last ...any) []any { return append(slices.Repeat([]any{nil}, 40), last...) }
	if difference([][]any{row(1, 1), row(2, 2)}, [][]any{row(1, 2), row(2, 1)}, false) == "" {
		t.Error("rows that differ passed")
	}
}
