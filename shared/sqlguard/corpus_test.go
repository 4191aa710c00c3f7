package sqlguard_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/superset-loupe/loupe/shared/sqlguard"
)

type corpusRow struct {
	Dialect string `json:"dialect"`
	SQL     string `json:"sql"`
	Writes  bool   `json:"writes"`
}

func loadCorpus(tb testing.TB) []corpusRow {
	tb.Helper()
	file, err := os.Open("../../../shared/data/sql-corpus.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		tb.Skip("the SQL corpus is absent")
	}
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var rows []corpusRow
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row corpusRow
		if err := decoder.Decode(&row); err != nil {
			tb.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestCorpusWritesAreRefusedAndItsReadsAccepted(t *testing.T) {
	var reads, accepted, writes, refused int
	for _, row := range loadCorpus(t) {
		err := sqlguard.Check(row.Dialect, row.SQL)
		switch {
		case row.Writes && err == nil:
			writes++
			t.Errorf("%s write accepted: %s", row.Dialect, row.SQL)
		case row.Writes:
			writes++
			refused++
		case err == nil:
			reads++
			accepted++
		default:
			reads++
			t.Logf("%s read refused: %.200q: %.80v", row.Dialect, row.SQL, err)
		}
	}
	t.Logf("refused %d of %d writes; accepted %d of %d reads", refused, writes, accepted, reads)
	if accepted*100 < reads*99 {
		t.Errorf("accepted %d of %d reads, want at least 99%%", accepted, reads)
	}
}
