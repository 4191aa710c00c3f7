package tools

import (
	"cmp"
	"context"

	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/page"
	"github.com/superset-loupe/loupe/shared/policy"
)

// SQLSource is a statement and where it runs.
type SQLSource struct {
	DatabaseID int    `json:"database_id"`
	SQL        string `json:"sql" jsonschema:"One read-only statement in the database's dialect."`
	Schema     string `json:"schema,omitempty"`
	Catalog    string `json:"catalog,omitempty"`
}

// SQLArguments are the arguments of execute_sql.
type SQLArguments struct {
	SQLSource
	Limit             int      `json:"limit,omitempty"`
	ChartID           int      `json:"chart_id,omitempty" jsonschema:"Hold the SQL to this chart's filters only."`
	IgnorePageFilters []string `json:"ignore_page_filters,omitempty" jsonschema:"Filtered columns that the SQL leaves out on purpose."`
}

func executeSQL() Tool {
	return New("execute_sql",
		"Runs read-only SQL, for what query_dataset cannot do, such as joins and window functions. "+
			"The page's filters are not added: write them into the SQL.",
		func(ctx context.Context, call *Call, in SQLArguments) (Run, error) {
			statement, err := call.PlanSQL(ctx, in)
			if err != nil {
				return nil, err
			}
			return func(ctx context.Context) (Result, error) {
				table, err := statement.Run(ctx)
				if err != nil {
					return Result{}, err
				}
				var hints []string
				if isEmpty(table) {
					hints, err = call.misspeltInSQL(ctx, statement)
				}
				return table.Result(call, hints...), err
			}, nil
		})
}

// Statement is raw SQL that has been held against the page's filters.
type Statement struct {
	host.Statement
	database host.Database
	session  host.Session
	filters  page.Report
}

// PlanSQL prepares a statement and adds it to the call, for the policies.
func (c *Call) PlanSQL(ctx context.Context, in SQLArguments) (*Statement, error) {
	c.Summary = "Run SQL"
	statement, err := c.readSQL(ctx, in.SQLSource, c.rowLimit(in.Limit))
	if err != nil {
		return nil, err
	}
	read := &c.Reads[len(c.Reads)-1]
	c.Summary = "Run SQL on " + read.Database.Name
	if read.Filters, err = c.Page.Review(ctx, read.Database, statement, in.ChartID, in.IgnorePageFilters); err != nil {
		return nil, err
	}
	return &Statement{Statement: statement, database: read.Database, session: c.Host, filters: read.Filters}, nil
}

// readSQL adds a statement to the call. On the editor's database, the editor's schema is the default.
func (c *Call) readSQL(ctx context.Context, in SQLSource, limits host.Limits) (host.Statement, error) {
	database, err := c.Database(ctx, in.DatabaseID)
	if err != nil {
		return host.Statement{}, err
	}
	namespace := c.namespace(database.ID, in.Catalog, in.Schema)
	c.Reads = append(c.Reads, policy.Read{Database: database, Catalog: namespace.Catalog, Schema: namespace.Schema, SQL: in.SQL, Rows: limits.Rows})
	return host.Statement{Namespace: namespace, SQL: in.SQL, Limits: limits}, nil
}

func (c *Call) namespace(databaseID int, catalog, schema string) host.Namespace {
	if editor := c.Page.Editor(); editor != nil && editor.Database.ID == databaseID && (catalog == "" || catalog == editor.Catalog) {
		catalog, schema = editor.Catalog, cmp.Or(schema, editor.Schema)
	}
	return host.Namespace{DatabaseID: databaseID, Catalog: catalog, Schema: schema}
}

// Run asks the host. Call it only from a tool's Run.
func (s *Statement) Run(ctx context.Context) (Table, error) {
	result, err := s.session.Execute(ctx, s.Statement)
	if err != nil {
		return Table{}, err
	}
	result.SQL = cmp.Or(result.SQL, s.SQL)
	return newTable(result, s.filters, s.Namespace), nil
}
