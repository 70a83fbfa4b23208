"""A database belongs to the process that opened it."""

import multiprocessing
import sys
import textwrap

import pytest
from harness import run

import colonnade

FORK = multiprocessing.get_context("fork")
ROWS = 20_000
inherited = {}

CALLS = {
    "put": lambda it: it["table"].put("child", {"f": "lost"}),
    "get": lambda it: it["table"].row("r0"),
    "scan": lambda it: list(it["table"].scan()),
    "open scan": lambda it: list(it["scan"]),
    "open result": lambda it: list(it["result"]),
    "increment": lambda it: it["table"].counter_inc("r0", "n"),
    "batch": lambda it: (it["batch"].put("child", {"f": "lost"}), it["batch"].send()),
    "statement": lambda it: it["db"].execute("INSERT INTO t VALUES ('child', 'f', 'lost')"),
    "list": lambda it: it["db"].tables(),
    "create": lambda it: it["db"].execute("CREATE TABLE child (f)"),
}


def attempt(name):
    try:
        CALLS[name](inherited)
    except colonnade.Error as error:
        return str(error)
    return f"{name} succeeded"


def write_own(location_and_row):
    location, row = location_and_row
    with colonnade.open(location, memory=16 << 20) as db:
        if not db.tables():
            db.execute("CREATE TABLE t (f)")
        db.table("t").put(row, {"f": row})
        db.execute("COMPACT TABLE t")
        return db.table("t").row(row)


def test_a_child_gets_an_error_that_says_what_to_do_and_the_parent_goes_on(db):
    db.execute("CREATE TABLE t (f, n COUNTER)")
    table = db.table("t")
    with table.batch() as batch:
        for row in range(ROWS):
            batch.put(f"r{row}", {"f": "v" * 100})
    scan, result, batch = table.scan(), iter(db.execute("SELECT f FROM t")), table.batch()
    next(scan), next(result), batch.put("parent", {"f": "kept"})
    inherited.update(db=db, table=table, scan=scan, result=result, batch=batch)
    with FORK.Pool(2) as pool:
        for outcome in pool.map(attempt, CALLS):
            assert "opened before a fork" in outcome
    inherited.clear()

    assert len(list(scan)) == len(list(result)) == ROWS - 1
    assert table.row("parent") == {}
    batch.send()
    assert table.row("parent") == {b"f": b"kept"}
    assert table.row("child") == {}


def test_a_child_opens_a_database_of_its_own(db, location, tmp_path):
    db.execute("CREATE TABLE t (f)")
    db.table("t").put("parent", {"f": "1"})
    db.execute("COMPACT TABLE t")
    shared = isinstance(location, str)
    jobs = [(location if shared else tmp_path / row, row) for row in "abcd"]
    with FORK.Pool(2) as pool:
        assert pool.map(write_own, jobs) == [{b"f": row.encode()} for row in "abcd"]
    assert len(list(db.table("t").scan())) == (5 if shared else 1)


def test_workers_that_live_on_do_not_keep_a_directory_locked(tmp_path):
    db = colonnade.open(tmp_path)
    with FORK.Pool(1) as pool:
        with pytest.raises(colonnade.Error, match="in use"):
            colonnade.open(tmp_path)
        db.close()
        assert pool.map(write_own, [(tmp_path, "a")]) == [{b"f": b"a"}]
        with colonnade.open(tmp_path) as db:
            assert db.table("t").row("a") == {b"f": b"a"}


def test_a_child_that_exits_in_full_writes_nothing_and_closes_nothing(location):
    script = """
        import os, sys, colonnade
        db = colonnade.open(sys.argv[1])
        db.execute("CREATE TABLE t (f, n COUNTER)")
        table = db.table("t")
        with table.batch() as batch:
            for row in range(20_000):
                batch.put(f"r{row}", {"f": "v" * 100})
        scan = table.scan()
        next(scan)
        batch = table.batch()
        batch.delete("r1")
        for closes in (False, True):
            if os.fork() == 0:
                if closes:
                    db.close()
                sys.exit(7)
            assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
        assert table.row("r1") and len(list(scan)) == 19_999
        table.put("after", {"f": "1"})
        db.close()
        assert colonnade.open(sys.argv[1]).table("t").row("after") == {b"f": b"1"}
    """
    done = run(
        sys.executable, "-Wignore::DeprecationWarning", "-c", textwrap.dedent(script), location
    )
    assert (done.returncode, done.stderr) == (0, "")
