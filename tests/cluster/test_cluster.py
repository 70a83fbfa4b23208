"""The program on the cluster that `./dev test cluster` has started."""

import contextlib
import functools
import itertools
import os
import random
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pymongo
import pytest
from bson import MaxKey
from cluster import COMMON, PROGRAMS, REPLICA_SETS, admin, free_ports, wait_until
from harness import COLONNADE, Server, failure, ht, run
from running import CLUSTER, ROUTERS, id_of, move_rows, place, spaces_of, uri_of
from thrift.transport.TTransport import TTransportException

import colonnade

ACCOUNTS = "abcdwxyz"
COMMIT_UNKNOWN = 1_000_014


def refusal(uri):
    done = run(COLONNADE, "serve", "--data", uri, "--listen", "127.0.0.1:0")
    assert done.returncode == 2 and "secret" not in done.stdout + done.stderr
    return done.stderr


def test_what_cannot_be_opened_says_why_and_hides_the_password(database, tmp_path):
    router = f"127.0.0.1:{ROUTERS[0]}"
    assert "Authentication failed" in refusal(f"mongodb://ada:secret@{router}/{database}")
    assert "DATABASE" in refusal(f"mongodb://ada:secret@{router}")
    assert "percent-encoded" in refusal(f"mongodb://ada:se@secret/x@{router}/{database}")
    assert "none of" in refusal(f"mongo://ada:secret@{router}/{database}")
    with pymongo.MongoClient(router) as client:
        client[database].orders.insert_one({})
        assert "orders" in refusal(f"mongodb://{router}/{database}")
        assert client[database].list_collection_names() == ["orders"]

    (port,) = free_ports(1)
    command = [PROGRAMS / "mongod", *COMMON, "--port", str(port), "--dbpath", tmp_path]
    with subprocess.Popen([*command, "--logpath", tmp_path / "log"]) as standalone:
        try:
            wait_until("the standalone server", lambda: admin(port, {"ping": 1}))
            assert "no transactions" in refusal(f"mongodb://127.0.0.1:{port}/{database}")
        finally:
            standalone.kill()
    assert f"127.0.0.1:{port}" in refusal(f"mongodb://ada:secret@127.0.0.1:{port}/{database}")


def test_splits_follow_the_chunks(database):
    server = Server(uri_of(database))
    try:
        client = server.connect()
        client.hql("CREATE TABLE t (f)")
        client.hql("INSERT INTO t VALUES ('a', 'f', '1'), ('z', 'f', '2')")
        shards = move_rows(database, "m")
        splits = client.table_get_splits(client.ns, "t")
        assert [(split.start_row, split.location) for split in splits] == list(
            zip([b"", b"m"], shards, strict=True)
        )
        members = CLUSTER.members(shards[1]).partition("/")[2]
        assert sorted(splits[1].hostname.split(",")) == sorted(members.split(","))
        assert client.hql("SELECT COUNT(*) FROM t") == ["2"]
    finally:
        assert server.stop() == 0


@contextlib.contextmanager
def serving(uri):
    """Yield a server whose table t has one cell."""
    server = Server(uri)
    try:
        client = server.connect()
        client.hql("CREATE TABLE t (f MAX_VERSIONS 1)")
        client.hql("INSERT INTO t VALUES ('r', 'f', 'old')")
        yield server
    finally:
        assert server.stop() == 0


@contextlib.contextmanager
def hanging(*ports):
    processes = [CLUSTER.process(port) for port in ports]
    for process in processes:
        os.kill(process, signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            os.kill(process, signal.SIGCONT)


def test_a_snapshot_older_than_the_history_of_chunks_is_not_tried_again(database):
    stale_chunk_history = 250
    with serving(uri_of(database)) as server:
        client = server.connect()
        with pymongo.MongoClient("127.0.0.1", ROUTERS[0]) as router:
            (cells,) = [
                name
                for name in router[database].list_collection_names()
                if router.config.collections.find_one(f"{database}.{name}")
                and router[database][name].find_one({"v": {"$exists": True}})
            ]
        fault = {"failCommands": ["find"], "namespace": f"{database}.{cells}"}
        fault |= {"errorCode": stale_chunk_history}
        admin(
            ROUTERS[0], {"configureFailPoint": "failCommand", "mode": {"times": 1}, "data": fault}
        )
        assert "snapshot" in failure(client.read).message.lower()
        assert client.read() == [["r", "f", "", "old"]]


def test_the_config_servers_keep_as_much_history_as_the_shards():
    window = "minSnapshotHistoryWindowInSeconds"
    for name in REPLICA_SETS:
        assert admin(CLUSTER.ports[name][0], {"getParameter": 1, window: 1})[window] == 1800


def test_failures_of_a_router_that_hangs_are_left_to_the_other(database):
    routers = ",".join(f"127.0.0.1:{port}" for port in ROUTERS)
    with serving(f"mongodb://{routers}/{database}") as server:

        def write_and_read(row):
            client = server.connect()
            client.hql(f"INSERT INTO t VALUES ('{row}', 'f', 'new')")
            return client.get_cell(client.ns, "t", row, "f")

        # Each command picks a router at random, so some of these go to the one that hangs.
        with hanging(ROUTERS[0]), ThreadPoolExecutor(8) as pool:
            assert list(pool.map(write_and_read, "abcdefgh")) == [b"new"] * 8


@pytest.mark.parametrize("primary_shard", "ab")
@pytest.mark.parametrize("is_of_one_row", [False, True])
def test_failures_that_cut_a_primary_off_keep_it_from_answering_reads(
    database, primary_shard, is_of_one_row
):
    place(database, primary_shard)
    with serving(uri_of(database)):
        if primary_shard == "b":
            move_rows(database, "m")
    with colonnade.open(uri_of(database)) as db:
        table = db.table("t")
        table.put("r", {"f": "new"})

        def read_row():
            return list((table.row("r") if is_of_one_row else next(table.scan())[1]).values())

        assert read_row() == [b"new"]
        primary = CLUSTER.primary("a")
        with ThreadPoolExecutor(1) as pool:
            # For all that it knows, the others have elected a primary that takes newer writes.
            with hanging(*set(CLUSTER.ports["a"]) - {primary}):
                read = pool.submit(read_row)
                wait_until(
                    "the step-down", lambda: not admin(primary, {"hello": 1})["isWritablePrimary"]
                )
                assert not read.done()
            assert read.result() == [b"new"]
        CLUSTER.up()


class Writer(threading.Thread):
    """Writes rows of its own, and checks through the other server each that is acknowledged.

    A row has a counter that every attempt raises by one, so a write that applied twice would show.
    """

    def __init__(self, servers, side, name):
        super().__init__()
        self.servers, self.side, self.name = servers, side, name
        self.acknowledged, self.unsure, self.faults = [], [], []
        self.goes_on = True

    def run(self):
        for number in itertools.takewhile(lambda _: self.goes_on, itertools.count()):
            row = f"{'az'[number % 2]}-{self.name}-{number}"
            cells = [[row, "left", "", row], [row, "right", "", row], [row, "n", "", "1"]]
            outcome = self.unsure
            try:
                client = self.servers[self.side].connect()
                client.set_cells_as_arrays(client.ns, "t", [*cells, ["total", "n", "", "1"]])
                outcome = self.acknowledged
                other = self.servers[1 - self.side].connect()
                if len(other.get_row_as_arrays(other.ns, "t", row)) != 3:
                    self.faults.append(row)
            except (TTransportException, OSError, ht.ClientException):
                threading.Event().wait(0.05)
            outcome.append(row)


class Teller(threading.Thread):
    """Moves money between accounts, and records each transfer in the same transaction."""

    def __init__(self, servers, side, name):
        super().__init__()
        self.servers, self.side, self.name = servers, side, name
        self.acknowledged, self.unsure = [], []
        self.goes_on = True

    def run(self):
        chance = random.Random(self.name)
        for number in itertools.takewhile(lambda _: self.goes_on, itertools.count()):
            transfer = [f"{self.name}-{number}", *chance.sample(ACCOUNTS, 2)]
            try:
                with colonnade.open(f"thrift://{self.servers[self.side].address}") as db:
                    db.transact(functools.partial(self.move, transfer))
                self.acknowledged.append(transfer[0])
            except colonnade.Error as error:
                if error.code == COMMIT_UNKNOWN:
                    self.unsure.append(transfer[0])
                threading.Event().wait(0.05)

    @staticmethod
    def move(transfer, tx):
        tx.execute("UPDATE accounts SET balance = balance - 1 WHERE name = ?", [transfer[1]])
        tx.execute("UPDATE accounts SET balance = balance + 1 WHERE name = ?", [transfer[2]])
        tx.execute("INSERT INTO transfers VALUES (?, ?, ?)", transfer)


class Mover(threading.Thread):
    """Moves the upper rows of one space after another to the other shard, and the slots too."""

    def __init__(self, database):
        super().__init__()
        self.database = database
        self.acknowledged = []
        self.goes_on = True

    def run(self):
        chance = random.Random(1)
        with pymongo.MongoClient("127.0.0.1", ROUTERS[1]) as client:
            rows = {"min": {"_id": id_of("m")}, "max": {"_id": MaxKey()}}
            ranges = [(space, rows) for space in spaces_of(client, self.database)]
            slots = {"min": {"_id": "/b/"}, "max": {"_id": "/b0"}}
            ranges += [(f"{self.database}.slots", slots)] * 2
            while self.goes_on:
                name, bounds = chance.choice(ranges)
                with contextlib.suppress(pymongo.errors.PyMongoError):
                    uuid = (client.config.collections.find_one(name) or {}).get("uuid")
                    if chunk := client.config.chunks.find_one({"uuid": uuid} | bounds):
                        move = {"moveRange": name, **bounds, "waitForDelete": True}
                        client.admin.command(move | {"toShard": "ab"[chunk["shard"] == "a"]})
                        self.acknowledged.append(name)


def check_transfers(db, tellers):
    transfers = list(db.execute("SELECT * FROM transfers"))
    acknowledged = {name for teller in tellers for name in teller.acknowledged}
    unsure = {name for teller in tellers for name in teller.unsure}
    assert acknowledged <= {it["id"] for it in transfers} <= acknowledged | unsure
    expected = {
        name: sum((it["payee"] == name) - (it["payer"] == name) for it in transfers)
        for name in ACCOUNTS
    }
    assert {it["name"]: it["balance"] for it in db.execute("SELECT * FROM accounts")} == expected
    followed = {}
    for change in db.table("accounts").changes():
        assert change.before.get(b"balance") == followed.get(change.row)
        followed[change.row] = change.after[b"balance"]
    assert {name: int(balance) for name, balance in followed.items()} == expected


def test_failures_lose_nothing_and_tear_no_row_or_transaction(database):
    place(database, "a")
    uris = [f"mongodb://127.0.0.1:{port}/{database}" for port in ROUTERS]
    servers = [Server(uri) for uri in uris]
    client = servers[1].connect()
    client.hql("CREATE TABLE t (left, right, n COUNTER, INDEX left, ACCESS GROUP g (right))")
    client.hql("CREATE INDEX by_right ON t (right) ORDER BY n")
    writers = [Writer(servers, number % 2, f"w{number}") for number in range(4)]
    db = colonnade.open(f"thrift://{servers[1].address}")
    db.execute("CREATE TABLE accounts (name TEXT PRIMARY KEY, balance INTEGER) CHANGE_STREAM 1 DAY")
    db.execute("CREATE TABLE transfers (id TEXT PRIMARY KEY, payer TEXT, payee TEXT)")
    db.execute("INSERT INTO accounts VALUES " + ", ".join(f"('{it}', 0)" for it in ACCOUNTS))
    tellers = [Teller(servers, number % 2, f"t{number}") for number in range(4)]
    move_rows(database, "m")
    mover = Mover(database)
    clients = [*writers, *tellers, mover]

    def let_all_write():
        goals = [len(it.acknowledged) + (2 if it is mover else 5) for it in clients]
        wait_until(
            "the writers",
            lambda: all(
                len(writer.acknowledged) >= goal
                for writer, goal in zip(clients, goals, strict=True)
            ),
        )

    def restart_server():
        servers[0].process.kill()
        servers[0].process.communicate()
        servers[0] = Server(uris[0])

    def restart(port):
        CLUSTER.kill(port)
        if port not in ROUTERS:
            let_all_write()
        CLUSTER.up()

    try:
        for writer in clients:
            writer.start()
        for disturb in (
            restart_server,
            lambda: restart(ROUTERS[0]),
            lambda: restart(CLUSTER.primary("a")),
        ):
            let_all_write()
            disturb()
        let_all_write()
        for writer in clients:
            writer.goes_on = False
            writer.join()

        rows = {}
        for row, family, _, value in client.read():
            rows.setdefault(row, {})[family] = value
        total = int(rows.pop("total")["n"])
        acknowledged = {row for writer in writers for row in writer.acknowledged}
        unsure = {row for writer in writers for row in writer.unsure}
        assert [writer.faults for writer in writers] == [[]] * 4
        assert acknowledged <= rows.keys() <= acknowledged | unsure
        assert all(cells == {"left": row, "right": row, "n": "1"} for row, cells in rows.items())
        assert total == len(rows)
        assert client.hql("VERIFY INDICES t") == ["ok"]
        check_transfers(db, tellers)
    finally:
        db.close()
        for writer in clients:
            writer.goes_on = False
        for server in servers:
            server.stop()
