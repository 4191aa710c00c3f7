package embedded

import "github.com/superset-loupe/loupe/shared/host"

// Catalog is what a BI host would know beyond the database's own schema. The zero Catalog adds nothing.
type Catalog struct {
	// Datasets annotate the tables that have their names with an id (below 1000), descriptions, labels,
	// a main time column and saved metrics.
	Datasets []host.Dataset
	// Dashboards refer to Datasets by id.
	Dashboards []host.Dashboard
}
