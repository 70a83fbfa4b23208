"""Tables, as users of happybase know them."""

import enum
import itertools
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from functools import partial

import numpy as np
import pandas as pd
import pytest

import colonnade


@pytest.fixture
def table(db):
    return db.create_table("t", {"cf": {}, "other": {}, "n": {"counter": True}})


def keys(rows):
    return b"".join(key for key, _ in rows)


def test_a_row_shows_what_was_put_and_not_what_was_deleted(table):
    table.put(b"r\0", {b"cf:a": b"\xff", "cf:b": "é", "other": 7}, timestamp=5)
    table.put(b"r\0", {"cf:a": "new"}, timestamp=6)
    assert table.row(b"r\0") == {b"cf:a": b"new", b"cf:b": "é".encode(), b"other": b"7"}
    assert table.row(b"r\0", ["cf:a"], timestamp=6, include_timestamp=True) == {
        b"cf:a": (b"\xff", 5)
    }
    assert table.cells(b"r\0", "cf:a") == [b"new", b"\xff"]
    assert table.row("missing") == {} and table.rows([]) == []
    table.delete(b"r\0", ["cf:a", "other"])
    assert list(table.row(b"r\0")) == [b"cf:b"]
    table.delete(b"r\0")
    assert list(table.scan()) == []


def test_mistakes_are_refused(table):
    with pytest.raises(colonnade.Error, match="nope"):
        table.put("r", {"cf": "v", "nope": "v"})
    with pytest.raises(TypeError, match="a cell holds"):
        table.put("r", {"cf": None})
    with pytest.raises(TypeError, match="list"):
        table.row("r", "cf")
    with pytest.raises(ValueError, match="empty"):
        table.row("")
    with pytest.raises(ValueError, match="COUNTER"):
        table.counter_inc("r", "cf")
    assert table.row("r") == {}


def test_a_scan_keeps_to_its_bounds_and_its_order(table):
    with table.batch() as batch:
        for key in ["a", "b", "bb", "c", "d"]:
            batch.put(key, {"cf": key})
    assert keys(table.scan(row_start="b", row_stop="d")) == b"bbbc"
    assert keys(table.scan(row_start="c", row_stop="a", reverse=True)) == b"cbbb"
    assert keys(table.scan(row_prefix="b")) == b"bbb"
    assert keys(table.scan(limit=2)) == b"ab"
    assert keys(table.scan(columns=["other"])) == b""
    assert keys(table.rows(["d", "missing", "a"])) == b"da"


@pytest.mark.parametrize("options, kept", [({}, b"ab"), ({"transaction": True}, b"")])
def test_an_exception_discards_a_batch_only_if_it_is_a_transaction(table, options, kept):
    with pytest.raises(KeyError), table.batch(**options) as batch:
        batch.put("a", {"cf": "v"})
        batch.put("b", {f"cf:{n}": "v" for n in range(2000)})
        raise KeyError
    del batch
    assert keys(table.scan()) == kept


def test_a_batch_is_sent_at_its_size(table):
    batch = table.batch(batch_size=2)
    batch.put("a", {"cf": "v"})
    assert table.row("a") == {}
    batch.delete("b")
    assert table.row("a") == {b"cf": b"v"}


def test_counters_and_conditions_are_exact(table):
    assert table.counter_get("r", "n:hits") == 0
    with ThreadPoolExecutor(4) as pool:
        totals = pool.map(lambda _: table.counter_inc("r", "n:hits"), range(40))
    assert sorted(totals) == list(range(1, 41))
    table.counter_set("r", "n:hits", -5)
    assert table.counter_dec("r", "n:hits", 2) == table.counter_get("r", "n:hits") == -7
    assert [table.put_if("r", {"cf": None}, {"cf": owner}) for owner in "ab"] == [True, False]


def test_a_cursor_reads_a_wide_row_and_goes_on_from_its_token(table):
    table.put("r", {f"cf:{n:05}": n for n in range(12_000)} | {"other": "v"})
    cursor = table.cursor("r", prefix="cf:0", reverse=True)
    assert list(itertools.islice(cursor, 2)) == [(b"cf:09999", b"9999"), (b"cf:09998", b"9998")]
    assert next(table.cursor("r", prefix="cf:0", reverse=True, token=cursor.token))[1] == b"9997"
    assert len(dict(table.cursor("r"))) == len(table.row("r")) == 12_001
    assert list(dict(table.cursor("r", start="cf:00001", stop="cf:00003")).values()) == [b"1", b"2"]


def test_put_sets_a_counter_and_counter_inc_adds(db, table):
    table.put("r", {"n": 5, "cf": 5})
    table.put("r", table.row("r"))
    assert table.row("r") == {b"n": b"5", b"cf": b"5"}
    table.put("r", {"n": 0})
    assert table.put_if("r", {"n": 0}, {"n": -3}) and table.counter_get("r", "n") == -3
    with table.batch() as batch:
        db.execute("ALTER TABLE t ADD (late COUNTER)")
        for _ in range(2):
            batch.put("r", {"n": 7, "late": 1})
        batch.counter_inc("r", "n", 2)
    assert table.row("r", ["n", "late"]) == {b"n": b"9", b"late": b"1"}
    with pytest.raises(ValueError, match="counter_inc"):
        table.put("r", {"n": "+1"})
    with pytest.raises(OverflowError):
        table.counter_inc("r", "n", 2**63 - 1)
    assert table.counter_get("r", "n") == 9


def test_a_counter_that_is_dated_ahead_still_gives_each_caller_its_own_total(table):
    table.put("r", {"n": 10}, timestamp=datetime.now(UTC) + timedelta(hours=1))
    with ThreadPoolExecutor(3) as pool:
        totals = pool.map(lambda _: table.counter_inc("r", "n"), range(9))
    assert sorted(totals) == list(range(11, 20)) and table.counter_get("r", "n") == 19


@pytest.mark.parametrize("unit, digits", [("s", 0), ("ms", 3), ("us", 6)])
def test_a_recent_date_in_another_unit_is_refused_unless_the_handle_has_it(db, table, unit, digits):
    number = 1_700_000_000 * 10**digits
    for call in (
        partial(table.put, "r", {"cf": "v"}),
        partial(table.delete, "r"),
        partial(table.row, "r"),
        partial(table.rows, ["r"]),
        partial(table.cells, "r", "cf"),
        table.scan,
        table.batch,
    ):
        with pytest.raises(ValueError, match=f"timestamp_unit='{unit}'"):
            call(timestamp=number)
    handle = db.table("t", timestamp_unit=unit)
    handle.put("r", {"cf": "v"}, timestamp=number)
    assert table.cells("r", "cf", include_timestamp=True) == [(b"v", 1_700_000_000 * 10**9)]
    assert dict(handle.scan(include_timestamp=True)) == {b"r": {b"cf": (b"v", number)}}
    assert handle.row("r", timestamp=number) == {} != handle.row("r", timestamp=number + 1)
    with pytest.raises(ValueError, match="2262"):
        handle.put("r", {"cf": "v"}, timestamp=1_700_000_000 * 10**9)

    handle.put("r", {"cf": "automatic"})
    ((_, shown),) = handle.cells("r", "cf", 1, include_timestamp=True)
    handle.delete("r", timestamp=shown)
    assert handle.row("r") == {}


def test_a_datetime_is_a_timestamp(table):
    exact = pd.Timestamp("2023-11-14 23:13:20.000000001+01:00")
    for time, nanoseconds in [
        (datetime.fromtimestamp(1_600_000_000.5), 1_600_000_000_500_000_000),
        (exact, 1_700_000_000_000_000_001),
    ]:
        with table.batch(timestamp=time) as batch:
            batch.put("r", {"cf": "v"})
        assert table.row("r", include_timestamp=True) == {b"cf": (b"v", nanoseconds)}
    with pytest.raises(TypeError, match="datetime"):
        table.put("r", {"cf": "v"}, timestamp=1.5)


def test_the_arguments_of_happybase_are_taken_in_its_order(db):
    tuned = {"compression": "GZ", "bloom_filter_type": "ROW", "block_cache_enabled": False}
    table = db.create_table(b"h", {"z": tuned | {"time_to_live": -1}, "a": {"in_memory": True}})
    for key in "-012":
        table.put(key, {"z": key, "a": key}, None, False)
    with table.batch(None, None, False, False) as batch:
        batch.put("3", {"z": "3"}, wal=False)
        batch.delete("3", None, False)
    table.delete("2", wal=False)
    found = list(table.scan("0", None, None, None, None, None, False, 10, 5, 1, True, False))
    assert [(key, list(row)) for key, row in found] == [(b"0", [b"a", b"z"])]
    assert keys(table.scan(row_stop=0)) == b"-" and keys(table.scan(row_start=0)) == b"01"
    parts = [table.scan(it["start_key"], it["end_key"]) for it in table.regions()]
    assert keys(itertools.chain(*parts)) == b"-01"
    with pytest.raises(NotImplementedError, match="WHERE"):
        table.scan(filter="KeyOnlyFilter()")
    for call in (partial(table.scan, batch_size=0), partial(table.cells, "0", "z", 0)):
        with pytest.raises(ValueError, match="at least 1"):
            call()
    with pytest.raises(TypeError, match="list"):
        table.rows("01")
    db.compact_table(b"h", major=True)
    db.delete_table("h", disable=True)
    assert db.tables() == []


def test_a_typed_key_is_its_value_or_a_tuple(db):
    db.execute("CREATE TABLE one (id INTEGER PRIMARY KEY, v TEXT)")
    db.execute("CREATE TABLE two (name TEXT, day DATE, v TEXT, PRIMARY KEY (name, day))")
    one, two = db.table("one"), db.table("two")
    for number in (10, -1, 9):
        one.put(number, {"v": "x"})
    assert [key for key, _ in one.scan(row_start=0)] == [9, 10]

    keys = [("", date(2026, 1, 2)), ("a|b\\", date(2026, 1, 1)), ("b\n", date(1, 1, 1))]
    with two.batch() as batch:
        for key in reversed(keys):
            batch.put(key, {"v": "y"})
    assert [key for key, _ in two.scan()] == keys
    assert two.row(keys[1], ["v"]) == {b"v": b"y"}
    two.delete(keys[0])
    assert [tuple(row.values()) for row in db.execute("SELECT name, day FROM two")] == keys[1:]


def test_a_value_is_stored_as_sql_reads_it_or_is_refused(db):
    table = db.create_table("values", {"f": {}})
    colour = enum.Enum("Colour", {"RED": "red"}, type=str)
    table.put("r", {"f:enum": colour.RED, "f:bool": np.True_})
    assert table.row("r") == {b"f:enum": b"red", b"f:bool": b"true"}
    with pytest.raises(TypeError, match="a cell holds"):
        table.put("r", {"f": np.arange(2000)})
    with pytest.raises(TypeError, match="prefix"):
        table.cursor("r", ["f"], prefix="f:b")


def test_a_bad_put_takes_no_other_with_it(db):
    db.execute("CREATE TABLE numbers (id INTEGER PRIMARY KEY, n INTEGER)")
    refusals = []
    with db.table("numbers").batch() as batch:
        for key, data in enumerate([{"n": 0, "typo": 1}, {"n": "abc"}, *[{"n": 1}] * 2000]):
            try:
                batch.put(key, data)
            except colonnade.Error as error:
                refusals.append(str(error))
    assert ["typo" in refusals[0], "abc" in refusals[1]] == [True] * len(refusals)
    assert list(db.execute("SELECT MIN(id) AS first, SUM(n) AS n FROM numbers")) == [
        {"first": 2, "n": 2000}
    ]


def test_batches_of_large_rows_fit_their_transactions(tmp_path):
    with colonnade.open(tmp_path / "data", memory=64 << 20) as db:
        db.execute("CREATE TABLE large (id INTEGER PRIMARY KEY, body TEXT)")
        with db.table("large").batch() as batch:
            for key in range(200):
                batch.put(key, {"body": "x" * 200_000})
        db.execute("DELETE FROM large WHERE id > 0 IN BATCHES")
        assert list(db.execute("SELECT id FROM large")) == [{"id": 0}]
