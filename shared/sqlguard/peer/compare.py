"""Prints the guard's time on the corpus beside sqlglot's. Standard input is the output of BenchmarkCorpus."""

import contextlib
import json
import logging
import re
import statistics
import sys
import time
from pathlib import Path

import sqlglot


def sqlglot_microseconds(rows: list[dict[str, str]]) -> float:
    """Times parsing alone, the least that a guard built on sqlglot must do."""
    start = time.perf_counter()
    for row in rows:
        with contextlib.suppress(sqlglot.errors.SqlglotError):
            sqlglot.parse(row["sql"], read=None if row["dialect"] == "unknown" else row["dialect"])
    return (time.perf_counter() - start) * 1e6 / len(rows)


def main() -> None:
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    runs: dict[str, list[float]] = {}
    for name, nanoseconds in re.findall(r"BenchmarkCorpus/(\w+).* ([\d.]+) ns/statement", sys.stdin.read()):
        runs.setdefault(f"sqlguard.{name}", []).append(float(nanoseconds) / 1000)
    if not runs:
        sys.exit("BenchmarkCorpus printed no figures; run it alone to see why")

    rows = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
    sqlglot_microseconds(rows)  # loads the dialects
    peer = [sqlglot_microseconds(rows) for _ in range(3)]
    runs[f"sqlglot {sqlglot.__version__}"] = peer

    print(f"{f'{len(rows)} statements':<20}{'median µs':>10}{'least':>10}{'most':>10}{'speed':>10}")
    for name, times in runs.items():
        median = statistics.median(times)
        speed = statistics.median(peer) / median
        print(f"{name:<20}{median:>10.1f}{min(times):>10.1f}{max(times):>10.1f}{speed:>9.0f}x")


if __name__ == "__main__":
    main()
