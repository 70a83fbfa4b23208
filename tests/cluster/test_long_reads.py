"""Work that takes ten times as long as the cluster keeps a snapshot, while others write."""

import contextlib
import itertools
import random
import threading
import time

import pymongo
import pytest
from cluster import admin
from running import CLUSTER, ROUTERS, move_rows, spaces_of, uri_of

import colonnade

WINDOW = 2  # Seconds.
ROWS = 2200
PADDING = "." * 6000


@contextlib.contextmanager
def outlasting(database, seconds_per_find):
    """Shorten the history, and yield the database, opened so that its reads are slow."""

    def keep_history(seconds):
        for port in CLUSTER.ports["a"] + CLUSTER.ports["b"]:
            admin(port, {"setParameter": 1, "minSnapshotHistoryWindowInSeconds": seconds})

    fault = {"failCommands": ["find"], "appName": "slow", "blockConnection": True}
    fault |= {"blockTimeMS": int(seconds_per_find * 1000)}
    slow_down = {"configureFailPoint": "failCommand", "mode": "alwaysOn", "data": fault}
    # It is opened first, since the catalog is read on one snapshot.
    with colonnade.open(f"{uri_of(database)}?appName=slow") as slow:
        keep_history(WINDOW)
        admin(ROUTERS[0], slow_down)
        try:
            yield slow
        finally:
            admin(ROUTERS[0], {"configureFailPoint": "failCommand", "mode": "off"})
            keep_history(1800)


@contextlib.contextmanager
def taking_long():
    """Check that the test has slowed the work down as much as it means to."""
    start = time.monotonic()
    yield
    assert time.monotonic() - start > 10 * WINDOW


def key_of(number):
    return f"{'az'[number % 2]}{number:05}"


def cells_of(mark):
    """Return a row's cells. They are in two groups, and agree unless the row is torn."""
    return {"left": f"{mark}|{PADDING}", "right": f"{mark}|"}


@contextlib.contextmanager
def overwriting(table):
    """Keep writing the table's rows, and yield the last mark of each."""
    marks = {key_of(number): "first" for number in range(ROWS)}
    done = threading.Event()

    def write():
        chance = random.Random(1)
        for mark in itertools.takewhile(lambda _: not done.wait(0.05), itertools.count()):
            key = key_of(chance.randrange(ROWS))
            table.put(key, cells_of(mark))
            marks[key] = str(mark)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield marks
    finally:
        done.set()
        writer.join()
    assert len(set(marks.values())) > 10


@pytest.fixture
def db(database):
    with colonnade.open(uri_of(database, router=1)) as opened:
        opened.execute("CREATE TABLE t (left, right, ACCESS GROUP g (right)) MAX_VERSIONS 2")
        move_rows(database, "m")
        with opened.table("t").batch() as batch:
            for number in range(ROWS):
                batch.put(key_of(number), cells_of("first"))
        yield opened


def test_an_index_build_and_its_verification_outlast_their_snapshots(database, db):
    with (
        overwriting(db.table("t")) as marks,
        outlasting(database, 0.25) as slow,
    ):
        with taking_long():
            slow.execute("CREATE INDEX by_right ON t (right)")
        with taking_long():
            assert [list(row.values()) for row in slow.execute("VERIFY INDICES t")] == [["ok"]]
    query = "SELECT ROW AS name, right FROM t WHERE right >= ''"
    assert "by_right" in str(list(db.execute(f"EXPLAIN {query} ORDER BY right LIMIT 1")))
    assert [list(row.values()) for row in db.execute("VERIFY INDICES t")] == [["ok"]]
    assert {row["name"]: row["right"] for row in db.execute(f"{query} ORDER BY right")} == {
        key: f"{mark}|" for key, mark in marks.items()
    }


def test_a_sweep_outlasts_its_snapshots(database, db):
    table = db.table("t")
    with table.batch() as batch:
        for number, age in itertools.product(range(ROWS), (1, 2)):
            batch.put(key_of(number), {"right": f"old {age}"})
    with table.batch() as batch:
        for number in range(ROWS):
            batch.put(key_of(number), {"right": "first|"})
    with (
        overwriting(table) as marks,
        outlasting(database, 0.25) as slow,
        taking_long(),
    ):
        slow.compact_table("t")
    assert {key.decode(): list(row.values()) for key, row in table.scan(columns=["right"])} == {
        key: [f"{mark}|".encode()] for key, mark in marks.items()
    }
    with pymongo.MongoClient("127.0.0.1", ROUTERS[1]) as client:
        names = [space.partition(".")[2] for space in spaces_of(client, database)]
        stored = [it.get("v", b"") for name in names for it in client[database][name].find()]
    untouched = list(marks.values()).count("first")
    assert not any(value.endswith(b"old 1") for value in stored)
    assert sum(value.endswith(b"old 2") for value in stored) >= untouched


def test_a_rewrite_outlasts_its_snapshots(database, db):
    with outlasting(database, 0.7) as slow, taking_long():
        slow.execute("ALTER TABLE t MODIFY (left MAX_VERSIONS 1)")
    assert {key.decode(): sorted(row.values()) for key, row in db.table("t").scan()} == {
        key_of(number): [b"first|", f"first|{PADDING}".encode()] for number in range(ROWS)
    }


def test_a_live_dump_outlasts_its_snapshots(database, db, tmp_path):
    with (
        overwriting(db.table("t")),
        outlasting(database, 0.4) as slow,
    ):
        with pytest.raises(colonnade.Error, match=r"DUMP TABLE \.\.\. LIVE or export --live"):
            slow.execute(f"DUMP TABLE t INTO FILE '{tmp_path}/dump'")
        with taking_long():
            slow.execute(f"DUMP TABLE t MAX_VERSIONS 1 LIVE INTO FILE '{tmp_path}/dump'")

    lines = [line.split("\t") for line in (tmp_path / "dump").read_text().splitlines()[1:]]
    dumped = [
        (key, *(value for _, value in sorted(line[2:] for line in cells)))
        for key, cells in itertools.groupby(lines, lambda line: line[1])
    ]
    assert [key for key, _, _ in dumped] == sorted(key_of(number) for number in range(ROWS))
    assert all(left == right + PADDING for _, left, right in dumped)
