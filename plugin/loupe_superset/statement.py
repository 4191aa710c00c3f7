"""Raw SQL: who may run it through SQL Lab with a token, and what it may be."""

from typing import Any

from flask import g
from sqlglot import exp
from superset import db, security_manager
from superset.daos.query import QueryDAO
from superset.exceptions import SupersetException, SupersetSecurityException
from superset.models.sql_lab import Query
from superset.sql.parse import SQLGLOT_DIALECTS, SQLScript

from loupe_superset import connection, databases, rls, syntax
from loupe_superset.refusal import NotFoundError, RefusalError

_FIELDS = {"database_id", "catalog", "schema", "sql", "client_id", "queryLimit", "runAsync"}


def refusal() -> str:
    """Say why the user may run no raw SQL, if so.

    RLS_IN_SQLLAB changes nothing: it misses views, functions and a table's name in another case.
    """
    if rls.binds():
        return (
            "row-level security limits the rows that you may see, and Superset cannot be relied on to apply it to SQL"
        )
    if not security_manager.can_access("can_execute_sql_query", "SQLLab"):
        return "your Superset roles do not include SQL Lab"
    return ""


def require_allowed(database: Any = None) -> None:
    if reason := refusal() or (database and databases.hidden_from_sql_lab(database)):
        raise RefusalError(f"Raw SQL and subqueries are refused: {reason}. Use query_dataset, without a subquery.")


def dialect(database: Any) -> Any:
    return SQLGLOT_DIALECTS.get(database.db_engine_spec.engine)


def screen(body: dict[str, Any]) -> None:
    """Check a request to SQL Lab, and complete it in place."""
    where = _checked(body)
    body.update(
        catalog=where.catalog,
        schema=where.schema,
        runAsync=bool(where.database.allow_run_async),
        sql_editor_id=connection.EDITOR,
        tab="Loupe",
    )


def validate(body: dict[str, Any]) -> bool:
    """Have the engine plan a statement. Return False where there is no safe way to ask."""
    where, sql = _checked(body), body["sql"]
    database = where.database
    try:
        security_manager.raise_for_access(database=database, sql=sql, catalog=where.catalog, schema=where.schema)
    except SupersetSecurityException as error:
        raise NotFoundError("such table") from error
    if database.backend != "postgresql" or not isinstance(syntax.parse(sql, dialect(database)), exp.Query):
        return False
    with database.get_raw_connection(catalog=where.catalog, schema=where.schema) as raw:
        try:
            raw.cursor().execute(f"EXPLAIN {sql}")
        except Exception as error:
            raise RefusalError(database.db_engine_spec.extract_error_message(error)) from None
    return True


def progress(client_id: str) -> dict[str, Any]:
    query = _own_query(client_id)
    if query is None:
        raise NotFoundError(f"query {client_id}")
    return {"status": query.status, "key": query.results_key, "error": query.error_message}


def stop(client_id: str) -> bool:
    """Stop the user's SQL Lab query, and return whether it is over. Superset's own endpoint stops anyone's."""
    query = _own_query(client_id)
    if query is None:
        return False
    if query.status == "pending":  # no worker has it yet; `connection` turns it away when one does
        query.set_extra_json_key(connection.STOPPED, True)
        db.session.commit()
        return False
    try:
        QueryDAO.stop_query(client_id)
    except SupersetException:
        return False
    db.session.commit()
    return True


def _checked(body: dict[str, Any]) -> databases.Namespace:
    if extra := body.keys() - _FIELDS:
        raise RefusalError(f"A Loupe token cannot run SQL with {', '.join(sorted(extra))}.")
    sql, catalog, schema = body.get("sql"), body.get("catalog") or "", body.get("schema") or ""
    if not (isinstance(sql, str) and isinstance(catalog, str) and isinstance(schema, str)):
        raise RefusalError("sql, catalog and schema must be text.")
    where = databases.namespace(body.get("database_id"), catalog, schema)
    database = where.database
    require_allowed(database)
    if not syntax.shows_its_tables(sql, dialect(database)) and not security_manager.can_access_database(database):
        raise RefusalError("You may read only part of this database, so write a plain SELECT on the tables you have.")
    if SQLScript(sql, database.db_engine_spec.engine).has_mutation():
        raise RefusalError("A Loupe token only reads, and this statement writes.")
    return where


def _own_query(client_id: str) -> Any:
    mine = db.session.query(Query).filter_by(user_id=g.user.id, sql_editor_id=connection.EDITOR)
    return mine.filter_by(client_id=client_id).one_or_none()
