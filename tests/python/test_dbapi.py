"""The PEP 249 connection, and the types of SQL as Python's."""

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


def test_rollback_does_not_pretend(connection):
    connection.execute("CREATE TABLE t (n INTEGER)")
    connection.execute("INSERT INTO t VALUES (1)")
    with pytest.raises(colonnade.NotSupportedError, match="cannot be rolled back"):
        connection.rollback()
    with connection:
        connection.execute("UPDATE t SET n = 2")
    assert connection.execute("SELECT n FROM t").fetchall() == [(2,)]
    connection.rollback()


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
        with closing(colonnade.connect(location)) as connection:
            return work(connection, client)

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(run, range(clients)))


def test_concurrent_updates_lose_nothing(connection, location):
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
