package host_test

import (
	"strings"
	"testing"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
)

var tuesday = time.Date(2026, time.March, 31, 14, 30, 45, 500, time.UTC)

func TestTimeRangesMeanWhatTheyDoInSuperset(t *testing.T) {
	for text, want := range map[string]string{
		"No filter":                 " : ",
		"":                          " : ",
		" : ":                       " : ",
		"2026-01-01 : 2026-02-01":   "2026-01-01 : 2026-02-01",
		"2026-01-01T08:00:00 : ":    "2026-01-01 08:00:00 : ",
		"2026-01-01 08:15 :":        "2026-01-01 08:15:00 : ",
		" : 2026-02":                " : 2026-02-01",
		"2025 : 2026":               "2025-01-01 : 2026-01-01",
		"Last day":                  "2026-03-30 : 2026-03-31",
		"Last week":                 "2026-03-24 : 2026-03-31",
		"Last month":                "2026-02-28 : 2026-03-31",
		"Last quarter":              "2025-12-31 : 2026-03-31",
		"Last year":                 "2025-03-31 : 2026-03-31",
		"Last 90 days":              "2025-12-31 : 2026-03-31",
		"Last 2 hours":              "2026-03-31 12:30:45 : 2026-03-31 14:30:45",
		"Next 2 weeks":              "2026-03-31 : 2026-04-14",
		"previous calendar week":    "2026-03-23 : 2026-03-30",
		"previous calendar month":   "2026-02-01 : 2026-03-01",
		"previous calendar quarter": "2025-10-01 : 2026-01-01",
		"previous calendar year":    "2025-01-01 : 2026-01-01",
		"Current day":               "2026-03-31 : 2026-04-01",
		"Current week":              "2026-03-30 : 2026-04-06",
		"Current month":             "2026-03-01 : 2026-04-01",
		"Current quarter":           "2026-01-01 : 2026-04-01",
		"Current year":              "2026-01-01 : 2027-01-01",
		"7 days ago : now":          "2026-03-24 : 2026-03-31 14:30:45",
		"yesterday : tomorrow":      "2026-03-30 : 2026-04-01",
		`DATEADD(DATETIME("now"), -7, day) : now`: "2026-03-24 14:30:45 : 2026-03-31 14:30:45",

		`2024-02-29T00:00:00 : DATEADD(DATETIME("2024-02-29T00:00:00"), 1, year)`:                        "2024-02-29 : 2025-02-28",
		"DATETRUNC(DATEADD(DATETIME('today'), -1, QUARTER), QUARTER) : DATETRUNC(DATETIME('now'), HOUR)": "2025-10-01 : 2026-03-31 14:00:00",
		"LASTDAY(DATETIME('2024-02-03'), month) : LASTDAY(DATETIME('today'), week)":                      "2024-02-29 : 2026-04-05",
	} {
		since, until, err := host.ParseTimeRange(text, tuesday)
		if got := show(since) + " : " + show(until); err != nil || got != want {
			t.Errorf("%q is %q, %v; want %q", text, got, err, want)
		}
	}
}

func show(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return strings.TrimSuffix(t.Format(time.DateTime), " 00:00:00")
}

func TestOtherTimeRangesAreRefused(t *testing.T) {
	for _, text := range []string{
		"2026-01-01", "sometime", "Last fortnight", "2026-02-30 : ", "2026-02-01 : 2026-01-01", "7 days : today",
		"HOLIDAY('Christmas') : ", "DATETIME('') : ", "DATEADD(DATETIME('today'), 999999999, year) : ", "Last 999999 years",
		"2026-01-01 : 2026-02-01 : 2026-03-01", strings.Repeat("DATETRUNC(", 200),
	} {
		if _, _, err := host.ParseTimeRange(text, tuesday); chat.CodeOf(err) != chat.Invalid {
			t.Errorf("%q: %v", text, err)
		}
	}
}
