package planner_test

import (
	"fmt"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/superset-loupe/loupe/shared/host/pgtest"
)

func TestChinook(t *testing.T) {
	store := chinook(t)
	store.answers(t, map[string]string{
		"invoice count by billing country | How many invoices per BillingCountry? | invoices by country | number of invoices for each billing_country": "SELECT BillingCountry, COUNT(*) FROM Invoice GROUP BY 1 ORDER BY 2 DESC, 1",
		"total by billing country | sum of total by billing country | total sales by country | invoice totals per country":                             "SELECT BillingCountry, SUM(Total) FROM Invoice GROUP BY 1 ORDER BY 2 DESC, 1",
		"sum of Total for Canada | revenue in canada | the total of invoices in Canada":                                                                "SELECT 303.96",
		"average invoice total":                                               "SELECT AVG(Total) FROM Invoice",
		"total by year | yearly revenue":                                      "SELECT date(InvoiceDate, 'start of year'), SUM(Total) FROM Invoice GROUP BY 1",
		"how many customers are in Brazil?":                                   "SELECT COUNT(*) FROM Customer WHERE Country = 'Brazil'",
		"customers in são paulo":                                              "SELECT COUNT(*) FROM Customer WHERE City = 'São Paulo'",
		"customers in ON | customers in on | customers with state ON":         "SELECT COUNT(*) FROM Customer WHERE State = 'ON'",
		"customers by country":                                                "SELECT Country, COUNT(*) FROM Customer GROUP BY 1 ORDER BY 2 DESC, 1",
		"albums by artist Iron Maiden":                                        "SELECT COUNT(*) FROM Album JOIN Artist USING (ArtistId) WHERE Name = 'Iron Maiden'",
		"how many artists":                                                    "SELECT COUNT(*) FROM Artist",
		"how many invoice lines":                                              "SELECT COUNT(*) FROM InvoiceLine",
		"how many different composers":                                        "SELECT COUNT(DISTINCT Composer) FROM Track",
		"employees hired in 2003":                                             "SELECT COUNT(*) FROM Employee WHERE HireDate LIKE '2003%'",
		"employees with title Sales Support Agent":                            "SELECT COUNT(*) FROM Employee WHERE Title = 'Sales Support Agent'",
		"top 3 tracks by milliseconds":                                        "SELECT TrackId, Name, Milliseconds FROM Track ORDER BY 3 DESC LIMIT 3",
		"tracks by genre | number of tracks per genre":                        "SELECT GenreId, g.Name, COUNT(*) FROM Track JOIN Genre g USING (GenreId) GROUP BY 1 ORDER BY 3 DESC, 1",
		"tracks with genre Rock And Roll | tracks in the rock and roll genre": "SELECT COUNT(*) FROM Track JOIN Genre g USING (GenreId) WHERE g.Name = 'Rock And Roll'",
		"which artist has the most albums | top artists by album count":       "SELECT ArtistId, Name, COUNT(*) FROM Album JOIN Artist USING (ArtistId) GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 10",
		"top 2 artists by tracks":                                             "SELECT ArtistId, a.Name, COUNT(*) FROM Track JOIN Album USING (AlbumId) JOIN Artist a USING (ArtistId) GROUP BY 1 ORDER BY 3 DESC LIMIT 2",
		"top 3 customers by total":                                            "SELECT CustomerId, FirstName, LastName, SUM(Total) FROM Invoice JOIN Customer USING (CustomerId) GROUP BY 1 ORDER BY 4 DESC LIMIT 3",
	})
	store.refuses(t, map[string]string{
		"revenue by genre":           "did not understand",
		"customers without invoices": "did not understand",
		"average unit price":         "average unit price in track",
		"albums by Iron Maiden":      "albums by artist name Iron Maiden",
		"employees in Sales":         "employees in Sales Support Agent",
		"tracks by month":            "no time column",
	})
	says(t, store.ask(t, "invoice count by billing country"), "- USA: **91**\n- Canada: **56**\n", "Filters: none.")
}

const airline = `
CREATE TABLE carriers (code TEXT PRIMARY KEY, "carrierName" TEXT, founded_year INTEGER);
CREATE TABLE "flightLegs" (id INTEGER PRIMARY KEY, carrier TEXT REFERENCES carriers, origin_city TEXT, destination_city TEXT,
	"departedAt" TIMESTAMP, "seats sold" INTEGER, delay_minutes REAL, is_cancelled BOOLEAN, grade TEXT);
INSERT INTO carriers VALUES ('NW', 'Northwind Air', 1990), ('BS', '*Blue* <b>Sky</b> [x](http://x)', 2004);
INSERT INTO "flightLegs" VALUES
	(1, 'NW', 'Oslo', 'Lima', '2026-01-05 08:10:00', 100, 5, false, 'A'), (2, 'NW', 'Lima', 'Oslo', '2026-01-05 21:00:00', 80, -3, false, 'B'),
	(3, 'BS', 'Oslo', 'N''Djamena', '2026-02-01 00:00:00', 50, 40, true, 'A'), (4, 'NW', 'Oslo', 'Lima', '2025-12-31 23:59:59', 70, NULL, false, 'A+')`

func TestAnotherSchemaOnBothEngines(t *testing.T) {
	test := func(t *testing.T, th thread) {
		th.answers(t, map[string]string{
			"how many flight legs | number of legs":                              "SELECT 4",
			"total seats sold | how many seats sold | sum of seats":              "SELECT 300",
			"average delay | mean delay minutes":                                 "SELECT 14",
			"legs with delay under -1":                                           "SELECT 1",
			"legs with seats sold between 70 and 80":                             "SELECT 2",
			"cancelled legs | legs to N'Djamena | legs with grade A+":            "SELECT 1",
			"legs not cancelled | legs with origin Oslo | legs departed in 2026": "SELECT 3",
			"legs with grade A | legs on 2026-01-05":                             "SELECT 2",
			"seats sold by origin city | seats sold per origin":                  "VALUES ('Oslo', 220), ('Lima', 80)",
			"legs per month":               "VALUES ('2025-12-01', 1), ('2026-01-01', 2), ('2026-02-01', 1)",
			"seats sold for Northwind Air": "SELECT 250",
			"carriers with founded year 2004 | carriers since 2000": "SELECT 1",
		})
		th.refuses(t, map[string]string{
			"legs by city":                "legs by destination city",
			"legs from Oslo":              "legs from origin city Oslo",
			"sum of founded year of legs": "did not understand",
		})
		says(t, th.ask(t, "legs by carrier name"), `- \*Blue\* \<b\>Sky\</b\> \[x\](http\://x): **1**`)
		th.allowed = []string{"get_schema"}
		says(t, th.ask(t, "how many legs"), "query\\_dataset, which this profile does not have")
	}
	t.Run("SQLite", func(t *testing.T) { test(t, serveScript(t, "sqlite", newFile(t), airline)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, serveScript(t, "pgx", pgtest.URL(t), airline)) })
}

func TestALargeSchemaIsSearched(t *testing.T) {
	var script strings.Builder
	script.WriteString("BEGIN; CREATE TABLE readings (")
	for i := range 1000 {
		fmt.Fprintf(&script, "spare_column_%d TEXT, ", i)
	}
	script.WriteString("site TEXT, voltage REAL); INSERT INTO readings (site, voltage) VALUES ('a', 1), ('a', 3), ('b', 5);")
	for i := range 2000 {
		fmt.Fprintf(&script, "CREATE TABLE archive_%d (n INTEGER);", i)
	}
	serveScript(t, "sqlite", newFile(t), script.String()+"COMMIT").answers(t, map[string]string{
		"average voltage of readings by site": "VALUES ('b', 5), ('a', 2)",
	})
}
