"""Tables, as users of happybase know them."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

import colonnade


@pytest.fixture
def table(db):
    return db.create_table("t", {"cf": {}, "other": {}, "n": {"counter": True}})


def keys(rows):
    return b"".join(key for key, _ in rows)


def test_put_row_and_delete(table):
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
    with pytest.raises(TypeError):
        table.put("r", {"cf": None})
    with pytest.raises(TypeError, match="list"):
        table.row("r", "cf")
    with pytest.raises(ValueError, match="empty"):
        table.row("")
    with pytest.raises(ValueError, match="COUNTER"):
        table.counter_inc("r", "cf")
    assert table.row("r") == {}


def test_scans(table):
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
def test_a_batch_that_meets_an_exception(table, options, kept):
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
