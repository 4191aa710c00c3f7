"""What a token may ask of the chart data API."""

from collections.abc import Iterator
from typing import Any

from superset import security_manager
from superset.utils.core import FilterOperator

from loupe_superset import assets, rls, statement, syntax, templates
from loupe_superset.refusal import RefusalError

_FIELDS = {"datasource", "queries", "force", "result_format", "result_type"}
_QUERY_FIELDS = {"columns", "metrics", "filters", "extras", "orderby", "row_limit", "time_range", "result_type"}
_SQL_FIELDS = {"sqlExpression", "where", "having"}


def screen(body: dict[str, Any]) -> None:
    match body:
        case {"datasource": {"type": "table", "id": int(dataset_id)}, "queries": [dict(query)]}:
            extra = (body.keys() - _FIELDS) | (query.keys() - _QUERY_FIELDS)
        case _:
            raise RefusalError("With a Loupe token, send one query on one dataset.")
    if extra:
        raise RefusalError(f"A Loupe token cannot query with {', '.join(sorted(extra))}.")
    if body.get("result_format", "json") != "json":
        raise RefusalError("A Loupe token cannot export files.")
    dataset = assets.dataset_by_id(dataset_id)
    database, names = dataset.database, set(dataset.column_names)
    for sql in _expressions(query):
        syntax.refuse_template(sql)
        if sql not in names and syntax.reads_tables(sql, statement.dialect(database)):
            statement.require_allowed(database)
            # With ALLOW_ADHOC_SUBQUERY, Superset does not check who may read a subquery's tables.
            if not security_manager.can_access_database(database):
                raise RefusalError("You may read only part of this database, so leave out the subquery.")
    templates.require_inert_values(dataset, body)
    rls.require_applied(dataset)
    if not hasattr(FilterOperator, "NOT_ILIKE"):
        query["filters"] = [_without_not_ilike(dataset, each) for each in query.get("filters") or []]


def _without_not_ilike(dataset: Any, condition: dict[str, Any]) -> dict[str, Any]:
    """Spell out the one operator that Superset 4 lacks."""
    column = condition.get("op") == "NOT ILIKE" and dataset.get_column(condition.get("col"))
    if not column:
        return condition
    sql = column.expression or dataset.database.quote_identifier(column.column_name)
    lowered = {"expressionType": "SQL", "label": column.column_name, "sqlExpression": f"LOWER({sql})"}
    return {"col": lowered, "op": "NOT LIKE", "val": str(condition.get("val")).lower()}


def _expressions(node: object) -> Iterator[str]:
    """Yield the SQL at any depth of a query."""
    if isinstance(node, dict):
        yield from (sql for key, sql in node.items() if key in _SQL_FIELDS and sql and isinstance(sql, str))
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _expressions(child)
