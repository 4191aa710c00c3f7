"""Reads SQL with sqlglot, as Superset does.

Loupe's guard has judged this SQL already. These checks cover what only Superset's side knows, and what a
token could do in other hands than Loupe's.
"""

import re
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokens import Token, TokenType

from loupe_superset.refusal import RefusalError

_TEMPLATE = re.compile(r"\{[{%#]")


def refuse_template(text: str) -> None:
    if found := _TEMPLATE.search(text):
        raise RefusalError(f"Superset would run {found[0]} as a template, even inside a string. Leave it out.")


def tokenize(sql: str, dialect: Any) -> list[Token]:
    try:
        return sqlglot.tokenize(sql, dialect=dialect)
    except SqlglotError:
        raise RefusalError("Superset cannot read this SQL. Check its quotes and comments.") from None


def parse(sql: str, dialect: Any) -> exp.Expression:
    """Return the one statement of sql."""
    refuse_template(sql)
    try:
        trees = [tree for tree in sqlglot.parse(sql, dialect=dialect) if tree and not isinstance(tree, exp.Semicolon)]
    except (SqlglotError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise RefusalError(f"Superset cannot read this SQL: {reason}") from None
    if len(trees) != 1:
        raise RefusalError("Send exactly one SQL statement.")
    return trees[0]


def reads_tables(expression: str, dialect: Any) -> bool:
    """Whether an expression reaches beyond the rows of the query that it is put in."""
    sql = f"SELECT {expression}"
    tree = parse(sql, dialect)
    refuse_template(tree.sql(dialect))  # Superset rewrites a clause, which undoes escapes, and then renders it again
    return not isinstance(tree, exp.Select) or tree.find(exp.Table) is not None or _has_table_keyword(sql, dialect)


def shows_its_tables(sql: str, dialect: Any) -> bool:
    """Whether Superset's access check sees all that a statement reads.

    It finds no table in EXPLAIN, SHOW or `TABLE t`, and takes PostgreSQL's catalogs, such as pg_stats with its
    samples of every table, for tables of the current schema.
    """
    tree = parse(sql, dialect)
    catalogs = [table for table in tree.find_all(exp.Table) if table.name.lower().startswith("pg_") and not table.db]
    return isinstance(tree, exp.Query) and not catalogs and not _has_table_keyword(sql, dialect)


def _has_table_keyword(sql: str, dialect: Any) -> bool:
    return any(token.token_type == TokenType.TABLE for token in tokenize(sql, dialect))
