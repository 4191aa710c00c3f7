package sqlguard_test

import (
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/sqlguard"
)

var entryPoints = []struct {
	name string
	call func(dialect, sql string) error
}{
	{"Check", sqlguard.Check},
	{"Read", func(dialect, sql string) error { _, err := sqlguard.Read(dialect, sql); return err }},
}

func BenchmarkCorpus(b *testing.B) {
	rows := loadCorpus(b)
	for _, entry := range entryPoints {
		b.Run(entry.name, func(b *testing.B) {
			for b.Loop() {
				for _, row := range rows {
					_ = entry.call(row.Dialect, row.SQL) // writes are refused, which is timed too
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(rows)), "ns/statement")
		})
	}
}

// BenchmarkLongText shows that the rate holds from 100 kB to 1 MB, on
// ordinary SQL and on shapes that would slow a walk that looks ahead.
func BenchmarkLongText(b *testing.B) {
	repeat := func(head, piece, tail string) func(int) string {
		return func(size int) string { return head + strings.Repeat(piece, size/len(piece)) + tail }
	}
	for _, shape := range []struct {
		name, dialect string
		sql           func(size int) string
	}{
		{"unions", "postgres", wideQuery},
		{"list", "postgres", repeat("SELECT a IN (", "1,", "1)")},
		{"ctes", "postgres", repeat("WITH RECURSIVE ", "a AS (SELECT 1 FROM a), ", "b AS (SELECT 1) SELECT 1")},
		{"paths", "bigquery", repeat("SELECT ", "update . ", "a")},
		{"escapes", unknown, repeat("SELECT ", `'\\', "a", `, "1")},
	} {
		for _, size := range []struct {
			name  string
			bytes int
		}{{"100kB", 100_000}, {"1MB", 1_000_000}} {
			sql := shape.sql(size.bytes)
			for _, entry := range entryPoints {
				b.Run(shape.name+"/"+size.name+"/"+entry.name, func(b *testing.B) {
					b.SetBytes(int64(len(sql)))
					for b.Loop() {
						if err := entry.call(shape.dialect, sql); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
