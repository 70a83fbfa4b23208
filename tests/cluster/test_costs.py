"""What calls cost, by MongoDB's own statistics. The primary shard is b, and the rows are on a."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pymongo
import pytest
from cluster import admin, wait_until
from running import CLUSTER, ROUTERS, move_rows, place, spaces_of, uri_of

import colonnade

CALLS = 40
COMMANDS = "find getMore aggregate count insert update delete findAndModify commitTransaction"
# How much may be counted for a call that is not its own work. Every few seconds a process checks
# where the chunks are, and the balancer looks at the collections.
BACKGROUND = 0.5


@dataclass
class Cost:
    on_primary: int = 0  # Operations on the database's collections, but for leases and mail.
    round_trips: int = 0
    commits: int = 0
    participants: int = 0


def totals(database):
    on_primary = {
        name.partition(".")[2]: counts["total"]["count"]
        for name, counts in admin(CLUSTER.primary("b"), {"top": 1})["totals"].items()
        if name.startswith(database)
    }
    router = admin(ROUTERS[0], {"serverStatus": 1})
    sent = sum(router["metrics"]["commands"][name]["total"] for name in COMMANDS.split())
    chores = on_primary.pop("mail", 0) + on_primary.pop("leases", 0)
    transactions = router["transactions"]
    return (
        sum(on_primary.values()),
        sent - chores,
        transactions["totalCommitted"],
        transactions["totalParticipantsAtCommit"],
    )


@contextlib.contextmanager
def counting(database):
    cost = Cost()
    before = totals(database)
    yield cost
    cost.__init__(*(now - then for now, then in zip(totals(database), before, strict=True)))


@pytest.fixture
def db(database):
    place(database, "b")
    with colonnade.open(uri_of(database)) as maker:
        maker.execute("CREATE TABLE cells (f MAX_VERSIONS 1, tag MAX_VERSIONS 1)")
        maker.execute("CREATE TABLE typed (id TEXT PRIMARY KEY, tag TEXT, note TEXT, parent TEXT)")
    move_rows(database, "m")
    with colonnade.open(uri_of(database)) as opened:
        # A call moves a range of slots to its shard, which may take several attempts.
        wait_until(
            "the slots", lambda: not opened.table("cells").row("row") and has_slots(database)
        )
        yield opened


def has_slots(database):
    with pymongo.MongoClient("127.0.0.1", ROUTERS[0]) as client:
        slots = client.config.collections.find_one(f"{database}.slots")
        return slots and client.config.chunks.find_one({"uuid": slots["uuid"], "shard": "a"})


def documents(database):
    with pymongo.MongoClient("127.0.0.1", ROUTERS[0]) as client:
        names = [space.partition(".")[2] for space in spaces_of(client, database)]
        return sum(client[database][name].count_documents({}) for name in names)


@pytest.mark.parametrize(("name", "column"), [("cells", b"f"), ("typed", b"note")])
def test_a_put_and_a_get_stay_on_the_shard_of_their_row(database, db, name, column):
    table = db.table(name)
    table.put("row", {column: "first"})
    table.row("row")
    rows = [
        f"row{number % (CALLS // 2)}" for number in range(CALLS)
    ]  # New ones, and then old ones.

    with counting(database) as puts:
        for row in rows:
            table.put(row, {column: f"{row}!"})
    assert puts.on_primary / CALLS < BACKGROUND
    assert (puts.commits, puts.participants) == (CALLS, CALLS)

    for columns in (None, [column]):
        with counting(database) as gets:
            for row in rows:
                assert list(table.row(row, columns).values())[-1] == f"{row}!".encode()
        assert gets.on_primary / CALLS < BACKGROUND
        assert gets.round_trips / CALLS == pytest.approx(1, abs=BACKGROUND)

    with counting(database) as deletes:
        for row in rows:
            table.delete(row)
            assert table.row(row) == {}
    assert deletes.on_primary / CALLS < BACKGROUND
    assert deletes.participants == CALLS


def fill(db, rows):
    """Give both tables rows, of which every tenth has one tag, and names another as its parent."""
    keys = [f"{'az'[number % 2]}{number:05}" for number in range(rows)]
    with db.table("cells").batch() as cells, db.table("typed").batch() as typed:
        for number, key in enumerate(keys):
            tag = f"tag{number // 2 % 10}"
            cells.put(key, {"f": key, "tag": tag})
            typed.put(key, {"note": key, "tag": tag, "parent": keys[number * 7 % rows]})
    return keys


@pytest.mark.parametrize(("name", "column"), [("cells", "f"), ("typed", "note")])
def test_a_hundred_rows_by_index_take_at_most_six_round_trips(database, db, name, column):
    keys = fill(db, 1000)
    db.execute(f"CREATE INDEX by_tag ON {name} (tag)")
    with counting(database) as queries:
        for _ in range(CALLS):
            found = db.execute(f"SELECT {column} FROM {name} WHERE tag = 'tag3'")
            assert sorted(row[column] for row in found) == sorted(keys[6::20] + keys[7::20])
    assert queries.round_trips / CALLS < 6 + BACKGROUND


def test_joins_and_reads_of_many_rows_fetch_them_together(database, db):
    keys = fill(db, 6000)
    wanted = random.Random(1).sample(keys, 100)
    with counting(database) as reads:
        found = db.table("cells").rows(wanted)
    assert sorted(row[b"f"].decode() for _, row in found) == sorted(wanted)
    assert reads.round_trips < 10

    children = tuple(keys[:200:2])
    query = f"SELECT p.note FROM typed c JOIN typed p ON c.parent = p.id WHERE c.id IN {children}"
    assert "Lookup join" in str(list(db.execute(f"EXPLAIN {query}")))
    with counting(database) as join:
        parents = sorted(row["note"] for row in db.execute(query))
    assert parents == sorted(keys[number * 7] for number in range(0, 200, 2))
    assert join.round_trips < 25


def test_concurrent_writers_share_commits(database, db):
    table = db.table("cells")
    rows = [f"row{number}" for number in range(16 * CALLS)]
    with counting(database) as puts, ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda row: table.put(row, {"f": f"{row}!"}), rows))
    assert puts.commits < len(rows) / 2
    assert {key.decode(): list(row.values()) for key, row in table.scan()} == {
        row: [f"{row}!".encode()] for row in rows
    }


def test_a_packed_row_is_one_document_and_a_deleted_row_none(database, db):
    db.execute("INSERT INTO typed VALUES " + ", ".join(f"('{it}', 'a', 'b', 'c')" for it in "axyz"))
    assert documents(database) == 4
    db.execute("DELETE FROM typed WHERE id > 'a'")
    assert documents(database) == 1

    cells = db.table("cells")
    cells.put("emptied", {"f": "a"})
    cells.delete("emptied", ["f"])
    assert documents(database) == 2  # Its guard is left for a sweep.
    db.compact_table("cells")
    assert documents(database) == 1


def shards_by_space(database):
    with pymongo.MongoClient("127.0.0.1", ROUTERS[0]) as client:
        return {
            space: client[database].command("collStats", space.partition(".")[2])["shards"]
            for space in spaces_of(client, database)
        }


def test_a_load_its_index_and_its_rewrite_are_spread_over_the_shards(database):
    rows = 12_000
    with colonnade.open(uri_of(database)) as db:
        db.execute("CREATE TABLE t (f MAX_VERSIONS 1)")
        with db.table("t").batch() as batch:
            for number in random.Random(1).sample(range(rows), rows):
                batch.put(f"{number:05}", {"f": f"{number * 7919 % rows:05}".ljust(200)})
        db.execute("CREATE INDEX by_f ON t (f)")
        db.execute("ALTER TABLE t MODIFY (f MAX_VERSIONS 2)")
        assert next(iter(db.execute("SELECT COUNT(*) AS n FROM t")))["n"] == rows
    counts = [
        [shard["count"] for shard in shards.values()]
        for shards in shards_by_space(database).values()
    ]
    filled = [each for each in counts if sum(each) >= rows]
    assert len(filled) == 3  # The old space is not dropped yet.
    assert all(len(each) == 2 and min(each) > sum(each) / 4 for each in filled), filled
