package planner_test

import (
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/local/demo"
)

const (
	month       = "date(order_date, 'start of month')"
	inCanada    = `"activeFilters": [{"name": "Country", "column": "country", "value": ["Canada"]}]`
	onDashboard = `{"pageType": "dashboard", "dashboardContext": {"id": 1, ` + inCanada + `, "charts": [{"id": 3}, {"id": 4}, {"id": 7}]}}`
)

func TestDemoShop(t *testing.T) {
	path := newFile(t)
	check(t, demo.WriteSQLite(t.Context(), path))
	// A sample reads the same, and quickly. It keeps more of the last months, to tell the drop from chance.
	write(t, "sqlite", path, "DELETE FROM orders WHERE order_id % 7 <> 0 OR order_date < '2026-06-01' AND order_id % 6 <> 0; VACUUM")
	shop := serve(t, path, demo.Catalog())

	t.Run("explains the drop", func(t *testing.T) { explainsTheDrop(t, shop) })
	t.Run("suggests what it can answer", func(t *testing.T) { suggestsWhatItCanAnswer(t, shop) })
	t.Run("draws on request", func(t *testing.T) { drawsOnRequest(t, shop) })

	t.Run("answers", func(t *testing.T) {
		shop.answers(t, map[string]string{
			"revenue | What is our total revenue? | total sales | sum of amount | how much revenue did we make?":                              "SELECT SUM(amount) FROM orders",
			"how many orders are there | order count | number of orders | count the orders | total orders":                                    "SELECT COUNT(*) FROM orders",
			"how many customers | how\u00a0many\u00a0customers | customer count":                                                              "SELECT COUNT(*) FROM customers",
			"how many active customers | number of unique customer ids in orders":                                                             "SELECT COUNT(DISTINCT customer_id) FROM orders",
			"average order value by channel | average amount per channel":                                                                     "SELECT channel, AVG(amount) FROM orders GROUP BY 1 ORDER BY 2 DESC",
			"revenue by payment method | sales for each payment_method | Revenue broken down by payment | Break the revenue down by payment.": "SELECT payment_method, SUM(amount) FROM orders GROUP BY 1 ORDER BY 2 DESC",
			"revenue and orders by region":                           "SELECT region, SUM(amount), COUNT(*) FROM orders GROUP BY 1 ORDER BY 2 DESC",
			"orders by region and channel":                           "SELECT region, channel, COUNT(*) FROM orders GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2",
			"orders by quantity":                                     "SELECT quantity, COUNT(*) FROM orders GROUP BY 1 ORDER BY 2 DESC",
			"monthly revenue | revenue by month | revenue over time": "SELECT " + month + ", SUM(amount) FROM orders GROUP BY 1 ORDER BY 1",
			"top 3 countries by revenue | which three countries have the highest revenue? | the 3 best countries by sales": "SELECT country, SUM(amount) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
			"top 2 categories by quantity | top two categories by units sold":                                              "SELECT category, SUM(quantity) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 2",
			"which channel has the fewest orders":                                                                          "SELECT channel, COUNT(*) FROM orders GROUP BY 1 ORDER BY 2",
			"bottom 2 months by revenue in 2026":                                                                           "SELECT " + month + ", SUM(amount) FROM orders WHERE order_date >= '2026-01-01' GROUP BY 1 ORDER BY 2 LIMIT 2",
			"highest amount | max amount":                                                                                  "SELECT MAX(amount) FROM orders",
			"revenue in Canada | canada revenue | revenue where country is Canada":                                         "SELECT SUM(amount) FROM orders WHERE country = 'Canada'",
			"how many returned orders in the United Kingdom":                                                               "SELECT COUNT(*) FROM orders WHERE country = 'United Kingdom' AND status = 'Returned'",
			"orders from Japan or Spain via mobile app":                                                                    "SELECT COUNT(*) FROM orders WHERE country IN ('Japan', 'Spain') AND channel = 'Mobile app'",
			"revenue excluding cancelled and returned orders":                                                              "SELECT SUM(amount) FROM orders WHERE status = 'Delivered'",
			"orders not in Europe | orders outside Europe":                                                                 "SELECT COUNT(*) FROM orders WHERE region <> 'Europe'",
			"revenue for Japan vs Spain | compare revenue in Japan and Spain":                                              "SELECT country, SUM(amount) FROM orders WHERE country IN ('Japan', 'Spain') GROUP BY 1 ORDER BY 2 DESC",
			"orders with amount over 500 | orders where amount > $500":                                                     "SELECT COUNT(*) FROM orders WHERE amount > 500",
			"orders without a coupon":                                                                                      "SELECT COUNT(*) FROM orders WHERE coupon IS NULL",
			"how many gift orders":                                                                                         "SELECT COUNT(*) FROM orders WHERE is_gift",
			"revenue in August 2026 | revenue last month | revenue 2026-08":                                                "SELECT SUM(amount) FROM orders WHERE order_date LIKE '2026-08%'",
			"revenue in Q2 2026 | revenue from April 2026 to June 2026 | revenue last quarter":                             "SELECT SUM(amount) FROM orders WHERE order_date BETWEEN '2026-04-01' AND '2026-06-30'",
			"orders since 2026 | orders after 2025 | orders this year":                                                     "SELECT COUNT(*) FROM orders WHERE order_date >= '2026-01-01'",
			"orders in the last 7 days":                                                                                    "SELECT COUNT(*) FROM orders WHERE order_date BETWEEN '2026-09-08' AND '2026-09-14'",
			"list the channels | what channels are there":                                                                  "SELECT DISTINCT channel FROM orders ORDER BY 1",
			"customers by segment":                                                                                         "SELECT segment, COUNT(*) FROM customers GROUP BY 1 ORDER BY 2 DESC",
			"average list price by category | list price by category":                                                      "SELECT category, AVG(list_price) FROM products GROUP BY 1 ORDER BY 2 DESC",
			"revenue by segment | revenue by customer segment":                                                             "SELECT segment, SUM(amount) FROM orders JOIN customers USING (customer_id) GROUP BY 1 ORDER BY 2 DESC",
			"top 3 products by revenue | top 3 products":                                                                   "SELECT product_id, product_name, SUM(amount) FROM orders JOIN products USING (product_id) GROUP BY 1 ORDER BY 3 DESC LIMIT 3",
			"revenue from Enterprise customers":                                                                            "SELECT SUM(amount) FROM orders JOIN customers USING (customer_id) WHERE segment = 'Enterprise'",
		})
	})

	t.Run("refuses", func(t *testing.T) {
		shop.refuses(t, map[string]string{
			"What is the weather like?":           "`weather like`",
			"":                                    "did not understand",
			"revenue in Atlantis":                 "`Atlantis`",
			"median amount by country":            "`median`",
			"revenue growth by month":             "`growth`",
			"average revenue by country":          "`average`",
			"revenue / orders":                    "`/`",
			"revenue - discount":                  "`-`",
			"countries with revenue over 1000":    "`over 1000`",
			"revenue in Japan or Web":             "`or`",
			"revenue not in 2025":                 "`not`",
			"revenue in August":                   "`August`",
			"revenue in 2025 and 2026":            "one period",
			"top 3 countries by revenue per year": "one grouping",
			"and by channel?":                     "what to count",
			"revenue in us":                       "`us`",
			"revenue to 2025":                     "`2025`",
			"delete all orders":                   "`delete`",
		})
	})

	t.Run("refuses a long question whole", func(t *testing.T) {
		th := shop
		says(t, th.ask(t, "revenue"+strings.Repeat(" ", 100_000)+"in Canada"), "too long")
	})

	t.Run("can answer its own examples", func(t *testing.T) {
		th := shop
		_, examples, _ := strings.Cut(th.ask(t, "hello").answer, "For example:\n\n- ")
		examples, _, _ = strings.Cut(examples, "\n\n")
		for example := range strings.SplitSeq(examples, "\n- ") {
			if out := th.ask(t, example); out.table == nil {
				t.Errorf("%q: %s", example, out.answer)
			}
		}
	})

	t.Run("on a dashboard", func(t *testing.T) {
		th := shop
		th.page = onDashboard
		th.answers(t, map[string]string{
			"revenue by channel | What is the revenue here by channel?": "SELECT channel, SUM(amount) FROM orders WHERE country = 'Canada' GROUP BY 1 ORDER BY 2 DESC",
			"returns by category": "SELECT category, COUNT(*) FROM orders WHERE country = 'Canada' AND status = 'Returned' GROUP BY 1 ORDER BY 2 DESC, 1",
			"revenue in Japan":    "SELECT SUM(amount) FROM orders WHERE country = 'Japan'",
			"revenue by segment":  "SELECT segment, SUM(amount) FROM orders o JOIN customers USING (customer_id) WHERE o.country = 'Canada' GROUP BY 1 ORDER BY 2 DESC",
		})
		out := th.ask(t, "revenue")
		says(t, out, "Filters: `country` is Canada (from the page).")
		if out.calls != 1 {
			t.Errorf("the page held the schema, yet it took %d calls", out.calls)
		}
		says(t, th.ask(t, "revenue in Japan"), "Filters: `country` is Japan. Not applied: `country` is Canada (from the page).")
		th.page = ""
		says(t, th.ask(t, "revenue"), "Filters: none.")
	})

	t.Run("in Explore", func(t *testing.T) {
		th := shop
		th.page = `{"chartContext": {"chartId": 3, "datasource": {"id": 1}, "formData": {"viz_type": "echarts_timeseries_line",
			"metrics": ["units_sold"], "x_axis": "order_date", "time_grain_sqla": "P1M",
			"adhoc_filters": [{"expressionType": "SIMPLE", "clause": "WHERE", "subject": "channel", "operator": "==", "comparator": "Web"}]}}}`
		th.answers(t, map[string]string{
			"What does this chart show?": "SELECT " + month + ", SUM(quantity) FROM orders WHERE channel = 'Web' GROUP BY 1 ORDER BY 1",
			"by region":                  "SELECT region, SUM(quantity) FROM orders WHERE channel = 'Web' GROUP BY 1 ORDER BY 2 DESC",
		})
	})
}
