"""Loupe's connections to the data: read-only where the engine allows, and possible to stop."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import wraps
from typing import Any
from uuid import UUID

from celery import current_task
from flask import current_app, g, has_app_context, request
from superset import db, sql_lab
from superset.extensions.metastore_cache import SupersetMetastoreCache
from superset.key_value.types import JsonKeyValueCodec
from superset.models.core import Database
from superset.models.sql_lab import Query

EDITOR = "loupe"  # the sql_editor_id of Loupe's queries in SQL Lab
STOPPED = "loupe_stopped"  # marks one that was stopped while it waited for a worker

_SLOW_SECONDS = 0.5
_POSTGRES_WRITES = """
SELECT current_user, rolsuper OR EXISTS (
  SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname !~ '^(pg_|information_schema$)' AND CASE
    WHEN c.relkind = 'S' THEN has_sequence_privilege(c.oid, 'USAGE, UPDATE')
    WHEN c.relkind IN ('r', 'p', 'v', 'f')
      THEN has_table_privilege(c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(c.oid, 'INSERT, UPDATE')
    ELSE false END)
FROM pg_roles WHERE rolname = current_user"""

_log = logging.getLogger(__name__)
# Slow chart queries, in Superset's database so that any web worker can stop them.
_running = SupersetMetastoreCache(UUID("5d0c6f0e-8f0b-4c52-9a57-1c0f7e0b7e55"), JsonKeyValueCodec(), 3600)


def attach() -> None:
    """Wrap the method by which Superset opens every connection that runs a query. It has no hook for this."""
    original = Database.get_raw_connection
    # Celery sets a task up on its first use, with no lock, and Loupe's first queries come in parallel.
    _log.debug("Watching %s", sql_lab.get_sql_results.name)

    @wraps(original)
    @contextmanager
    def get_raw_connection(database: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        ours = _is_for_loupe()
        with original(database, *args, **kwargs) as raw:
            if ours and database.backend == "postgresql":
                autocommit = getattr(raw, "autocommit", False)
                raw.cursor().execute("BEGIN READ ONLY" if autocommit else "SET TRANSACTION READ ONLY")
            client_id = ours and not current_task and request.headers.get("X-Loupe-Query")
            with _stoppable(database, raw, client_id) if client_id else nullcontext():
                yield raw

    Database.get_raw_connection = get_raw_connection


def stop(client_id: str) -> bool:
    """Stop the user's chart query, which Superset has no endpoint for, and return whether there was one."""
    entry = _running.get(_key(client_id))
    if not entry:
        return False
    database = db.session.get(Database, entry["database"])
    with database.get_sqla_engine() as engine, closing(engine.raw_connection()) as raw:
        return bool(database.db_engine_spec.cancel_query(raw.cursor(), Query(), entry["handle"]))


def fault(database: Any) -> str | None:
    """Say what an administrator should change about a database's connection."""
    name = database.database_name
    if database.backend != "postgresql":
        advice = "Give Superset a role that can only read: a function that writes looks like a read."
        return (
            f"The database {name} allows DML, so its role can probably write. {advice}" if database.allow_dml else None
        )
    try:
        with database.get_raw_connection() as raw:
            cursor = raw.cursor()
            cursor.execute(_POSTGRES_WRITES)
            role, can_write = cursor.fetchone()
    except Exception:
        _log.exception("Cannot check the role of %s", name)
        return f"Superset could not ask the database {name} what its role may do. Superset's log has the cause."
    if can_write:
        return f"The role {role} of the database {name} can write. Give Superset a role that can only read."
    return None


def _is_for_loupe() -> bool:
    """SQL Lab runs a query as a task, here or on a worker, where only its record tells whose it is."""
    if current_task and current_task.name == "sql_lab.get_sql_results":
        call = current_task.request
        query = db.session.get(Query, call.args[0] if call.args else call.kwargs["query_id"])
        if query.extra.get(STOPPED):
            raise RuntimeError("The query was stopped before it began.")
        return bool(query.sql_editor_id == EDITOR)
    return has_app_context() and "loupe_user" in g


@contextmanager
def _stoppable(database: Any, raw: Any, client_id: str) -> Iterator[None]:
    """Record how to stop the query, but only once it proves slow: most are spared two writes."""
    app, key = current_app.app_context().app, _key(client_id)
    entry = {"database": database.id, "handle": database.db_engine_spec.get_cancel_query_id(raw.cursor(), Query())}
    finished = threading.Event()

    def record() -> None:
        if finished.wait(_SLOW_SECONDS):
            return
        with app.app_context():
            _running.set(key, entry)
            finished.wait()
            _running.delete(key)

    if entry["handle"] is not None:
        threading.Thread(target=record, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _key(client_id: str) -> str:
    return f"{g.user.id}:{client_id}"
