"""Transactions and change streams, as Python and the program give them."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import COLONNADE, PATIENCE, Server, eventually, failure, run

import colonnade


@pytest.fixture
def accounts(db):
    db.execute("CREATE TABLE accounts (balance MAX_VERSIONS 1) CHANGE_STREAM 1 DAY")
    table = db.table("accounts")
    with table.batch(transaction=True) as batch:
        batch.put("ada", {"balance": 100})
        batch.put("bo", {"balance": 0})
    return table


def balances(table):
    return [int(columns[b"balance"]) for _, columns in table.scan()]


def transfer(tx):
    accounts = tx.table("accounts")
    balance = int(accounts.row("ada")[b"balance"])
    accounts.put("ada", {"balance": balance - 2})
    tx.execute("UPDATE accounts SET balance = balance + 2 WHERE ROW = ?", ["bo"])
    return balance


def test_transact_runs_again_after_a_conflict(db, accounts):
    with ThreadPoolExecutor(4) as pool:
        seen = pool.map(lambda _: db.transact(transfer), range(20))
        assert sorted(seen) == list(range(62, 101, 2))
    assert balances(accounts) == [60, 40]


def test_a_with_block_commits_once_or_not_at_all(db, accounts):
    with pytest.raises(colonnade.ConflictError), db.transaction() as tx:
        transfer(tx)
        accounts.put("bo", {"balance": 5})
    with pytest.raises(KeyError), db.transaction() as tx:
        transfer(tx)
        raise KeyError
    with pytest.raises(ZeroDivisionError):
        db.transact(lambda tx: transfer(tx) / 0)
    db.transact(lambda tx: (transfer(tx), tx.rollback()))
    with db.transaction() as tx:
        transfer(tx)
        inside, result = tx.table("accounts"), tx.execute("SELECT balance FROM accounts")
    assert balances(accounts) == [98, 7] == [int(row["balance"]) for row in result]
    with pytest.raises(colonnade.Error, match="has ended"):
        inside.put("ada", {"balance": 0})


def test_begin_covers_the_tables_of_its_own_thread(db, accounts):
    db.execute("BEGIN")
    transfer(db)
    accounts.delete("ada")
    assert balances(accounts) == [2]
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(balances, accounts).result() == [100, 0]
    db.execute("ROLLBACK")
    assert balances(accounts) == [100, 0]


def test_objects_and_counters_commit_with_the_rest(db):
    schema = {"type": "record", "name": "Note", "fields": [{"name": "text", "type": "string"}]}
    notes = db.store("notes", schema)
    counts = db.create_table("counts", {"n": {"counter": True}})

    def add(tx):
        tx.store("notes").put("a", {"text": "first"})
        return tx.table("counts").counter_inc("notes", "n")

    with db.transaction() as tx:
        add(tx)
        tx.rollback()
    assert (notes.get("a"), counts.counter_get("notes", "n")) == (None, 0)
    assert db.transact(add) == 1
    assert (notes.get("a"), counts.counter_get("notes", "n")) == ({"text": "first"}, 1)


def test_a_batch_that_is_a_transaction_writes_all_or_nothing(db):
    db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, mail TEXT UNIQUE)")
    with pytest.raises(colonnade.IntegrityError), db.table("t").batch(transaction=True) as batch:
        for key in range(3000):
            batch.put(key, {"mail": min(key, 2998)})
    assert list(db.table("t").scan()) == []


def test_changes_go_on_from_a_token(db, accounts):
    first, second = accounts.changes()
    assert (first.row, first.before, first.after) == (b"ada", {}, {b"balance": b"100"})
    assert [it[:3] for it in first.mutations] == [("insert", b"balance", b"100")]
    assert first.transaction == second.transaction
    assert list(accounts.changes(after=first.token)) == [second]
    with db.transaction() as tx:
        accounts.delete("bo")
        token = tx.table("accounts").change_token()
    db.execute("TRUNCATE accounts")
    assert [
        (it.kind, it.row, it.before, it.after) for it in accounts.changes(token, wait=0.05)
    ] == [
        ("row", b"bo", {b"balance": b"0"}, {}),
        ("truncate", None, None, None),
    ]
    assert next(accounts.changes(token)).mutations == [("delete_row", b"", b"", None)]
    db.execute("ALTER TABLE accounts SET CHANGE_STREAM OFF")
    with pytest.raises(colonnade.TokenExpiredError):
        accounts.changes(token)


def test_an_import_is_in_the_stream_which_watch_prints(tmp_path):
    data, place = tmp_path / "data", tmp_path / "place"
    (tmp_path / "t.csv").write_text("id,name\n1,é\n2,b\n")
    with colonnade.open(data) as db:
        db.execute(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, y BYTES) CHANGE_STREAM 1 DAY"
        )
    assert (
        run(COLONNADE, "import", tmp_path / "t.csv", "--table", "t", "--data", data).returncode == 0
    )
    lines = run(COLONNADE, "watch", "t", "--data", data, "--token-file", place).stdout.splitlines()
    assert [json.loads(line)["after"] for line in lines] == [
        {"id": "1", "name": "é"},
        {"id": "2", "name": "b"},
    ]

    server = Server(data)
    command = [COLONNADE, "watch", "t", "--connect", server.address, "--token-file", place]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
        with colonnade.open(f"thrift://{server.address}") as db:
            db.table("t").put(2, {"y": b"\xff"})
        change = json.loads(watch.stdout.readline())
        assert eventually(lambda: place.read_text().strip() == change["token"])
        watch.send_signal(signal.SIGINT)
        assert watch.wait(PATIENCE) == 0
    assert (change["row"], change["before"], change["after"]) == (
        "2",
        {},
        {"y": {"base64": "/w=="}},
    )
    assert run(*command, "--wait", "0").stdout == ""
    assert server.stop() == 0


def test_a_lost_server_undoes_a_transaction(tmp_path):
    server = Server(tmp_path)
    client = server.connect()
    client.hql("CREATE TABLE t (f)")
    assert "commits by itself" in failure(client.hql, "BEGIN").message
    with colonnade.open(f"thrift://{server.address}") as db:
        tx = db.transaction()
        tx.table("t").put("r", {"f": "1"})
        assert server.stop() == 0
        with pytest.raises(colonnade.Error, match="may or may not"):
            tx.commit()
    with colonnade.open(tmp_path) as db:
        assert db.table("t").row("r") == {}


def test_a_script_that_forgets_its_commit_fails(tmp_path):
    shell = [COLONNADE, "shell", "--data", tmp_path, "-e"]
    done = run(*shell, "CREATE TABLE t (n INTEGER); BEGIN; INSERT INTO t VALUES (1);")
    assert done.returncode == 2 and "rolled back" in done.stderr
    assert run(*shell, "SELECT COUNT(*) FROM t").stdout == "0\n"


@pytest.mark.parametrize(
    "query",
    ["# Why\nSELECT n FROM t", "WITH a AS (SELECT n FROM t) SELECT n FROM a", "(SELECT n FROM t)"],
)
def test_any_query_leaves_a_connection_free_to_begin(connection, query):
    connection.database.execute("CREATE TABLE t (n INTEGER)")
    assert connection.execute(query).fetchall() == []
    connection.database.execute("INSERT INTO t VALUES (1)")
    connection.execute("# Anew\nbegin")
    assert connection.execute(query).fetchall() == [(1,)]


def test_a_write_cannot_rely_on_reads_that_a_renewal_has_dropped(connection):
    connection.autocommit = False
    connection.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)")
    connection.commit()
    connection._reading_age = -1
    connection.execute("SELECT n FROM t")
    connection.database.execute("INSERT INTO t VALUES (1, 1)")
    assert connection.execute("SELECT n FROM t").fetchall() == [(1,)]
    with pytest.raises(colonnade.ConflictError, match="too long ago"):
        connection.execute("UPDATE t SET n = 2")
    connection.execute("UPDATE t SET n = n + 2")
    connection.commit()
    assert connection.execute("SELECT n FROM t").fetchall() == [(3,)]
