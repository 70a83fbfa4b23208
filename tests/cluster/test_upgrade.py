"""A cluster of format 1.

tests/format/version1-cluster.json has every document of a database that the first release wrote,
with its clock in the year 2100. Every later release must open it, so it never changes.
"""

import datetime
from concurrent.futures import ThreadPoolExecutor

import pymongo
import pytest
from bson import json_util
from harness import ROOT
from running import ROUTERS, move_rows, uri_of

import colonnade

LONG = "w" * 300
CELLS = [
    ("automatic", "two", "", "ahead"),
    ("r", "all", "q", "indexed"),
    ("r", "one", "", "dated"),
    ("r", "two", "", "2"),
    ("r", "two", "", "1"),
    ("r", "n", "", "7"),
    (f"{LONG}1", "one", "", "long"),
    (f"{LONG}2", "one", "", "longer"),
]


@pytest.fixture
def stored(database):
    """Yield the MongoDB database, filled from the fixture."""
    fixture = json_util.loads((ROOT / "tests/format/version1-cluster.json").read_text())
    with pymongo.MongoClient("127.0.0.1", ROUTERS[0]) as client:
        for name, documents in fixture.items():
            client[database].command(
                "create", name, clusteredIndex={"key": {"_id": 1}, "unique": True}
            )
            if name[1:].isdigit() and name != "s1":
                client.admin.command("shardCollection", f"{database}.{name}", key={"_id": 1})
            if documents:
                client[database][name].insert_many(documents)
        move_rows(database, "m")
        yield client[database]


def check_whole(db):
    table = db.table("a/t")
    assert db.tables() == []  # The one table outside the namespace was dropped.
    assert table.row(b"u\0\1") == {b"all:\xff": b"\0"}
    cells = db.execute("SELECT CELLS * FROM 'a/t' WHERE (ROW < 'u' OR ROW > 'v')")
    found = [(it["row"], it["family"], it["qualifier"], it["value"]) for it in cells]
    assert sorted(found) == sorted(CELLS)
    assert [list(it.values()) for it in db.execute("VERIFY INDICES 'a/t'")] == [["ok"]]
    assert [it["n"] for it in db.execute("SELECT n FROM 'a/t' WHERE one = 'dated'")] == [7]


def check_bounds(db):
    """Check that what was stored still outranks what it should, and is outranked likewise."""
    for row in ("r", f"{LONG}1", f"{LONG}2", "marked"):
        db.execute(
            f"INSERT INTO 'a/t' VALUES ('1970-01-01 00:00:00.000001', '{row}', 'one', 'lost')"
        )
    table = db.table("a/t")
    assert [list(table.row(row, ["one"]).values()) for row in ("r", f"{LONG}2", "marked")] == [
        [b"dated"],
        [b"longer"],
        [],
    ]
    db.execute("INSERT INTO 'a/t' VALUES ('automatic', 'two', 'later')")
    assert table.cells("automatic", "two") == [b"later", b"ahead"]


def test_a_cluster_of_format_1_opens_whole_for_several_at_once(database, stored):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda router: colonnade.open(uri_of(database, router)), (0, 1))
    with first, second:
        check_whole(first)
        check_bounds(second)
    # The first release refuses any format above 1, and names it.
    assert stored.colonnade.find_one()["format"] == 2


def test_a_migration_that_was_cut_short_starts_again(database, stored):
    stored.colonnade.update_one({}, {"$set": {"format": 2}})
    with colonnade.open(uri_of(database)) as db:
        check_whole(db)
        check_bounds(db)


def test_the_upgrade_waits_for_the_first_release_to_stop_and_then_shuts_it_out(database, stored):
    soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(minutes=5)
    stored.leases.insert_one({"_id": "peer/1", "peer": 1, "host": "old-host", "until": soon})
    stored.slots.insert_one({"_id": "slot-of-the-first-release"})
    with pytest.raises(colonnade.Error, match=r"0\.1\.0 on .old-host. has the database open"):
        colonnade.open(uri_of(database))
    assert stored.colonnade.find_one()["format"] == 1

    stored.leases.delete_many({})
    with colonnade.open(uri_of(database)) as db:
        check_whole(db)
    # A process that was only paused needs a slot for each commit.
    assert stored.slots.find_one("slot-of-the-first-release") is None
    with pytest.raises(pymongo.errors.WriteError, match="validation"):
        stored.slots.insert_one({"_id": "another-slot"})


def test_a_newer_format_is_refused_by_its_number(database, stored):
    stored.colonnade.update_one({}, {"$set": {"format": 3}})
    with pytest.raises(colonnade.Error, match="has format 3"):
        colonnade.open(uri_of(database))
