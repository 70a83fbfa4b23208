"""The PEP 249 connection, and the types of SQL as Python's."""

import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest

import colonnade

COLUMNS = (
    "s TEXT, y BYTES, i INTEGER, d DOUBLE, m DECIMAL(10, 2), b BOOLEAN, day DATE, t TIMESTAMP, "
    "z TIMESTAMPTZ"
)
VALUES = (
    "it's \0 é; --",
    b"\0\xff",
    -(2**63),
    0.1 + 0.2,
    Decimal("-12345678.90"),
    False,
    date(1, 1, 1),
    datetime(9999, 12, 31, 23, 59, 59, 999_999),
    datetime(1969, 12, 31, 20, tzinfo=timezone(timedelta(hours=-3, minutes=-30))),
)


def test_every_type_comes_back_as_it_went_in(connection):
    connection.execute(f"CREATE TABLE t ({COLUMNS})")
    nulls = (None,) * len(VALUES)
    added = connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * 9)})", [VALUES, nulls])
    assert (added.rowcount, added.description) == (2, None)

    cursor = connection.execute("SELECT * FROM t")
    assert [column[:2] for column in cursor.description] == [
        (name, kind.partition("(")[0])
        for name, kind, *_ in (column.split() for column in COLUMNS.replace("10, ", "").split(", "))
    ]
    assert cursor.description[3][1] == colonnade.NUMBER != cursor.description[0][1]
    rows = cursor.fetchall()
    assert rows == [VALUES, nulls]
    assert [type(value) for value in rows[0]] == [type(value) for value in VALUES]
    assert rows[0][-1].tzinfo == UTC
    for column, value in zip(cursor.description, VALUES, strict=True):
        count = connection.execute(f"SELECT COUNT(*) FROM t WHERE {column[0]} = ?", [value])
        assert count.fetchone() == (1,), column


@pytest.mark.parametrize("where", ["TRUE", "FALSE"])
def test_arrow_gets_the_types_even_without_rows(db, where):
    db.execute(f"CREATE TABLE t ({COLUMNS})")
    assert db.execute(f"INSERT INTO t VALUES ({', '.join('?' * 9)})", VALUES).rows_changed == 1
    table = db.execute(f"SELECT * FROM t WHERE {where}").to_arrow()
    table.validate(full=True)
    assert table.schema.types == [
        *(pa.string(), pa.binary(), pa.int64(), pa.float64(), pa.decimal128(10, 2), pa.bool_()),
        *(pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")),
    ]
    assert [tuple(row.values()) for row in table.to_pylist()] == [VALUES] * (where == "TRUE")


def test_a_cursor_fetches_each_row_once(connection):
    connection.execute("CREATE TABLE t (n INTEGER PRIMARY KEY)")
    connection.execute("INSERT INTO t VALUES " + ", ".join(f"({n})" for n in range(3000)))
    cursor = connection.execute("SELECT n, n FROM t ORDER BY n")
    assert [cursor.fetchone(), *cursor.fetchmany(), *cursor.fetchmany(2), next(cursor)] == [
        (n, n) for n in range(5)
    ]
    assert cursor.fetchall() == [(n, n) for n in range(5, 3000)]
    assert (cursor.fetchone(), cursor.fetchall(), cursor.rowcount) == (None, [], -1)
    assert cursor.execute("DELETE FROM t WHERE n >= 10").rowcount == 2990
    cursor.close()
    with pytest.raises(colonnade.ProgrammingError, match="closed"):
        cursor.execute("SELECT 1")


@pytest.mark.parametrize(
    "statement, kind, words",
    [
        ("INSERT INTO t VALUES (1)", colonnade.IntegrityError, "key"),
        ("INSERT INTO t VALUES ('x')", colonnade.DataError, "INTEGER"),
        ("SELECT 1 / (n - 1) FROM t", colonnade.DataError, "zero"),
        ("SELECT m FROM t", colonnade.ProgrammingError, "no column"),
        ("SELECT * FROM nope", colonnade.ProgrammingError, "not a table"),
    ],
)
def test_errors_have_the_classes_of_pep_249(connection, statement, kind, words):
    connection.execute("CREATE TABLE t (n INTEGER PRIMARY KEY)")
    connection.execute("INSERT INTO t VALUES (1)")
    with pytest.raises(kind, match=words):
        connection.execute(statement).fetchall()


def test_a_connection_commits_or_rolls_back(connection, location):
    connection.execute("CREATE TABLE t (n INTEGER)")
    connection.execute("INSERT INTO t VALUES (1)")
    connection.rollback()
    with connection:
        connection.executemany("INSERT INTO t VALUES (?)", [[2], [3]])
    with pytest.raises(ZeroDivisionError), connection:
        connection.execute("DELETE FROM t")
        raise ZeroDivisionError
    with closing(colonnade.connect(location)) as other:
        other.execute("INSERT INTO t VALUES (4)")
    unread = connection.execute("SELECT n FROM t ORDER BY n")
    connection.execute("INSERT INTO t VALUES (5)")
    assert connection.in_transaction
    connection.autocommit = True
    assert unread.fetchall() == [(2,), (3,)]
    for statement in ("BEGIN", "DELETE FROM t", "ROLLBACK", "DELETE FROM t WHERE n = 2"):
        connection.execute(statement)
    connection.rollback()
    assert connection.execute("SELECT n FROM t ORDER BY n").fetchall() == [(3,), (5,)]


def test_a_connection_writes_nothing_that_follows_from_a_stale_select(connection, location):
    with connection:
        connection.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)")
        connection.execute("INSERT INTO t VALUES (1, 10)")
    for key in (3, 2, 1):  # The last is a lookup.
        found = connection.execute("SELECT n FROM t WHERE id = ?", [key]).fetchone()
    with closing(colonnade.connect(location, autocommit=True)) as other:
        other.execute("UPDATE t SET n = 20")
    connection.execute("INSERT INTO t VALUES (4, ?)", found)
    with pytest.raises(colonnade.ConflictError, match="run it again"):
        connection.commit()
    assert connection.execute("SELECT n FROM t").fetchall() == [(20,)]


@pytest.mark.parametrize("autocommit", [True, False])
def test_repeated_small_queries_give_what_a_session_does(tmp_path, autocommit):
    """From its third run on, such a query is a lookup. A comment makes it a new query."""
    chance = random.Random(1)
    queries = [
        "SELECT * FROM t WHERE id = ?",
        "SELECT id, s FROM t WHERE a = ? ORDER BY id",
        "SELECT d, id FROM t WHERE a = ? AND d > 2 ORDER BY d DESC, id LIMIT 3",
        "SELECT id FROM t WHERE d >= ? AND s < 'x' ORDER BY d, id LIMIT 5",
        "SELECT s FROM t WHERE id > ? ORDER BY id LIMIT 300",
        "SELECT id FROM t WHERE id <= ? AND a <> 1 ORDER BY id DESC LIMIT 4",
    ]
    changes = [
        "CREATE INDEX by_a ON t (a)",
        "CREATE INDEX by_d ON t (d)",
        "UPDATE t SET d = d + 1, s = NULL WHERE id % 7 = 0",
        "DELETE FROM t WHERE a = 3",
        "ALTER TABLE t ADD COLUMN e TEXT",
        "COMPACT TABLE t",
        "DROP INDEX by_a",
    ]
    with closing(colonnade.connect(tmp_path, autocommit=autocommit)) as connection:
        connection.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER, d DOUBLE, s TEXT)")
        with connection:
            for key in range(400):
                row = [
                    chance.choice([None, *range(8)]),
                    chance.randrange(20) / 2,
                    chance.choice("wxy"),
                ]
                connection.execute("INSERT INTO t VALUES (?, ?, ?, ?)", [key, *row])
        for change in changes:
            connection.execute(change)
            for query in queries * 12:
                value = chance.choice([None, 2.5, -1, chance.randrange(400), *range(8)])
                expected = connection.execute(f"{query} -- {chance.random()}", [value]).fetchall()
                found = connection.execute(query, [value]).fetchall()
                assert found == expected, (change, query, value)
        assert sum(map(bool, connection._lookups.values())) >= 4


@pytest.mark.parametrize("autocommit", [True, False])
@pytest.mark.parametrize(
    ("rest", "is_lookup"),
    [
        ("a = ? AND b = ? ORDER BY k, id", True),
        ("b = ? AND a = ? AND c = 1 ORDER BY a DESC, k, id LIMIT 3", True),
        ("a = ? AND d = ? AND e = 2 ORDER BY k, id", True),
        ("a = ? AND b = ? ORDER BY k DESC, id DESC", False),
        ("a = ? AND b = ? ORDER BY c NULLS FIRST, k, id", False),
        ("a = ? AND b >= ? ORDER BY k, id", False),
        ("a = ? AND d = ? ORDER BY k, id", False),
        ("a = ? AND e = ? ORDER BY k, id", False),
    ],
)
def test_a_lookup_intersects_indexes_as_sqlite_does(tmp_path, autocommit, rest, is_lookup):
    chance = random.Random(2)
    values = [None, -1, 0, 1, 2, 255, 256]
    rows = [(chance.choice(["", "a", "a\0"]), n, *chance.choices(values, k=5)) for n in range(900)]
    query = f"SELECT * FROM t WHERE {rest}"
    with (
        closing(colonnade.connect(tmp_path, autocommit=autocommit)) as ours,
        closing(sqlite3.connect(":memory:")) as theirs,
    ):
        for db in (ours, theirs):
            db.execute(
                "CREATE TABLE t (k TEXT, id INT, a INT, b INT, c INT, d INT, e INT, "
                "PRIMARY KEY (k, id))"
            )
            for name, columns in {"a": "a", "b": "b", "c": "c", "de": "d, e"}.items():
                db.execute(f"CREATE INDEX by_{name} ON t ({columns})")
            marks = ", ".join(["(?, ?, ?, ?, ?, ?, ?)"] * len(rows))
            db.execute(f"INSERT INTO t VALUES {marks}", [value for row in rows for value in row])
            db.execute("UPDATE t SET b = a WHERE id % 5 = 0")
            db.execute("DELETE FROM t WHERE id % 7 = 0")
        for pair in [(first, second) for first in values for second in [*values, 7]]:
            assert ours.execute(query, pair).fetchall() == theirs.execute(query, pair).fetchall()
        assert (ours._lookups[query].lookup.run([1, 1]) is not None) == is_lookup


def test_a_directory_stays_open_until_its_last_connection_closes(tmp_path):
    first, second = colonnade.connect(tmp_path / "d"), colonnade.connect(tmp_path / "." / "d")
    first.execute("CREATE TABLE t (n INTEGER)")
    first.close()
    assert second.execute("SELECT COUNT(*) FROM t").fetchall() == [(0,)]
    second.close()
    with colonnade.open(tmp_path / "d") as db:
        assert db.tables() == ["t"]


def in_parallel(location, work, clients=8):
    def run(client):
        with closing(colonnade.connect(location, autocommit=True)) as connection:
            return work(connection, client)

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(run, range(clients)))


def test_concurrent_updates_lose_nothing(connection, location):
    connection.autocommit = True
    connection.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)")
    connection.execute("INSERT INTO t VALUES (1, 0), (2, 0)")

    def count(own, _client):
        for _ in range(10):
            own.execute("UPDATE t SET n = n + 1")
            own.execute("INSERT INTO t VALUES (3, 1) ON CONFLICT (id) DO UPDATE SET n = n + 1")

    in_parallel(location, count)
    assert connection.execute("SELECT n FROM t WHERE id < 3").fetchall() == [(80,), (80,)]
    assert connection.execute("SELECT n >= 80 FROM t WHERE id = 3").fetchall() == [(True,)]


def test_a_unique_value_has_one_winner_through_every_door(connection, location):
    connection.autocommit = True
    connection.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, mail TEXT UNIQUE)")

    def claim(own, client):
        won = 0
        for mail in range(15):
            key = client * 100 + mail
            try:
                if client % 2:
                    own.execute("INSERT INTO t VALUES (?, ?)", [key, str(mail)])
                else:
                    own.database.table("t").put(str(key), {"mail": str(mail)})
                won += 1
            except colonnade.IntegrityError:
                pass
        return won

    assert sum(in_parallel(location, claim)) == 15
    assert connection.execute("SELECT COUNT(*), COUNT(DISTINCT mail) FROM t").fetchone() == (15, 15)
