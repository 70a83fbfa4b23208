"""Statements and results that are large."""

import re
import subprocess
import sys
from contextlib import closing

import pytest

import colonnade

BUDGET = 16 << 20
SIDE, PADDING = 400, 1000
# Ten times the budget: a row of a kilobyte for each number below SIDE * SIDE, in no order.
BIG = f"(SELECT b.n * {SIDE} + a.n AS n, (b.n * {SIDE} + a.n) || a.pad AS s FROM t a, t b)"

PEAK = """
import sys, colonnade
def peak():
    return int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) << 10
connection = colonnade.connect(sys.argv[1], autocommit=True, memory=int(sys.argv[2]))
connection.execute("SELECT COUNT(*) FROM t").fetchall()
before = peak()
print(*connection.execute(sys.argv[3]).fetchone(), peak() - before)
"""


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "data"
    with closing(colonnade.connect(path, autocommit=True)) as connection:
        connection.execute("CREATE TABLE t (n INTEGER PRIMARY KEY, pad TEXT)")
        connection.execute("INSERT INTO t (n) VALUES " + ", ".join(f"({n})" for n in range(SIDE)))
        connection.execute("UPDATE t SET pad = ?", ["x" * PADDING])
    return path


@pytest.mark.parametrize(
    "query, answer",
    [
        (f"SELECT n FROM {BIG} x ORDER BY n DESC, s OFFSET {SIDE**2 - 8}", 7),
        (f"SELECT COUNT(*) FROM (SELECT s FROM {BIG} x GROUP BY s HAVING COUNT(*) = 1) y", SIDE**2),
        (f"SELECT COUNT(*) FROM (SELECT DISTINCT s FROM {BIG} x) y", SIDE**2),
        (f"SELECT COUNT(DISTINCT s) FROM {BIG} x", SIDE**2),
        (f"SELECT COUNT(*) FROM {BIG} x JOIN {BIG} y ON x.s = y.s AND x.n = y.n", SIDE**2),
    ],
    ids=["sort", "group", "distinct", "count distinct", "join"],
)
def test_work_of_ten_times_the_budget_keeps_to_it(directory, query, answer):
    arguments = [sys.executable, "-c", PEAK, directory, str(BUDGET), query]
    found, growth = map(int, subprocess.check_output(arguments).split())
    assert found == answer and growth < BUDGET


def test_long_lists_are_taken_and_endless_nesting_is_refused(directory):
    with closing(colonnade.connect(directory)) as connection:

        def count(where):
            return connection.execute(f"SELECT COUNT(*) FROM t WHERE {where}").fetchone()[0]

        assert count(f"n IN ({', '.join(map(str, range(0, 200_000, 2)))})") == SIDE // 2
        assert count(" OR ".join(f"n + 0 = {n}" for n in range(0, 20_000, 2))) == SIDE // 2
        assert count("(" * 90 + "n = 1" + ")" * 90) == 1
        for deep in (
            "(" * 100_000 + "n" + ")" * 100_000,
            "NOT " * 100_000 + "TRUE",
            "n" + " + 1" * 100_000 + " = 1",
            "EXISTS (SELECT 1 WHERE " * 10_000 + "TRUE" + ")" * 10_000,
        ):
            with pytest.raises(colonnade.Error, match="nests"):
                count(deep)

        def join(tables):
            joins = "".join(f" JOIN t t{n} ON t{n}.n = t{n - 1}.n" for n in range(1, tables))
            return connection.execute(f"SELECT COUNT(*) FROM t t0{joins}").fetchone()[0]

        assert join(16) == SIDE
        with pytest.raises(colonnade.Error, match="16"):
            join(17)


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN"])
def test_a_join_stops_looking_up_keys_that_lead_to_most_of_a_table(tmp_path, join):
    with colonnade.open(tmp_path) as db:
        db.execute("CREATE TABLE few (n INTEGER PRIMARY KEY)")
        db.execute("INSERT INTO few VALUES " + ", ".join(f"({n})" for n in range(500)))
        db.execute("CREATE TABLE many (id INTEGER PRIMARY KEY, n INTEGER, v INTEGER)")
        db.execute(
            "INSERT INTO many SELECT a.n * 500 + b.n, b.n, 1 FROM few a, few b WHERE a.n < 90"
        )
        db.execute("CREATE INDEX by_n ON many (n)")
        db.execute("COMPACT TABLE many")
        query = f"SELECT SUM(v) AS total FROM few {join} many ON few.n = many.n"
        assert list(db.execute(query)) == [{"total": 45_000}]
        plan = "\n".join(row["plan"] for row in db.execute("EXPLAIN ANALYZE " + query))
        # Lookups alone would read each row once. Here a scan follows the first of them.
        assert "Lookup" in plan and int(re.search(r"rows_fetched=(\d+)", plan)[1]) > 45_500
