import pytest

from loupe_superset import syntax
from loupe_superset.refusal import RefusalError


@pytest.mark.parametrize(
    "sql",
    ["SUM(amount)", "EXTRACT(year FROM day)", "note = 'select 1 from table'", '"table" > 1', "a IS DISTINCT FROM b"],
)
def test_an_expression_on_its_own_rows_reads_no_table(sql: str) -> None:
    assert not syntax.reads_tables(sql, "postgres")


@pytest.mark.parametrize(
    "sql", ["(SELECT MAX(x) FROM t)", "EXISTS (SELECT 1 FROM t)", "x FROM t", "1 UNION SELECT 2", "x = ANY (TABLE t)"]
)
def test_an_expression_that_reaches_further_is_found_or_refused(sql: str) -> None:
    try:
        reads = syntax.reads_tables(sql, "postgres")
    except RefusalError:
        reads = True
    assert reads


@pytest.mark.parametrize("sql", ["'{{ 1 }}'", "1 /* {% x %} */", "'{#'", "1; SELECT 2", "'open", "1) OR (1"])
def test_templates_and_fragments_are_refused(sql: str) -> None:
    with pytest.raises(RefusalError):
        syntax.reads_tables(sql, "postgres")


@pytest.mark.parametrize(
    ("sql", "shows"),
    [
        ("WITH a AS (SELECT * FROM t) SELECT * FROM a UNION SELECT * FROM s.pg_like; -- done", True),
        ("EXPLAIN SELECT * FROM t", False),
        ("SELECT * FROM t JOIN PG_STATS ON true", False),
    ],
)
def test_only_a_plain_query_shows_its_tables(sql: str, shows: bool) -> None:
    assert syntax.shows_its_tables(sql, "postgres") == shows
