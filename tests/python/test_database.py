"""Opening, closing, errors and threads."""

import inspect
import os
import pickle
import signal
import threading

import pytest
from harness import eventually

import colonnade


def test_closing_flushes_stores_and_ends_all_that_is_still_referred_to(location):
    schema = {"type": "record", "name": "R", "fields": [{"name": "n", "type": "int"}]}
    with colonnade.open(location) as db:
        table = db.create_table("t", {"f": {}})
        table.put("r", {"f": "v"})
        store = db.store("s", schema)
        store.put("k", {"n": 1})
        held = [db.execute("SELECT * FROM t"), table.scan(), table.cursor("r"), store.query()]
    for use in (lambda: table.row("r"), db.tables, store.flush, *(it.__next__ for it in held)):
        with pytest.raises(colonnade.Error, match="closed"):
            use()
    db.close()
    with colonnade.open(location) as again:
        assert again.store("s").get("k") == {"n": 1}


@pytest.mark.parametrize(
    ("statement", "code", "category", "words"),
    [
        ("SELECT * FROM missing", 22, "not_found", "table not found: .*missing"),
        ("USE missing", 40, "not_found", "namespace not found: .*missing"),
        ("SELEC", 11, "invalid_argument", "syntax error: .*SELEC"),
        ("CREATE TABLE taken (f)", 262145, "already_exists", "table exists: .*taken"),
    ],
)
def test_an_error_keeps_its_code_category_and_cause_when_pickled(
    db, statement, code, category, words
):
    db.execute("CREATE TABLE taken (f)")
    with pytest.raises(colonnade.Error, match=words) as raised:
        db.execute(statement)
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (error.code, error.category, str(error)) == (code, category, raised.value.message)


def test_names_and_parameters_are_never_read_as_hql(db):
    odd = "it's; DROP TABLE t"
    db.execute("CREATE NAMESPACE n")
    db.execute("USE n")
    table = db.create_table(odd, {odd: {"max_versions": 2, "time_to_live": 60}, "n:": None})
    db.execute(f"INSERT INTO \"{odd}\" VALUES (?, 'n', ?)", [odd, 1.5])
    assert db.tables() == [odd] and table.row(odd) == {b"n": b"1.5"}
    assert table.families()[odd.encode()] == {
        "max_versions": 2,
        "time_to_live": 60,
        "counter": False,
    }
    for bad in ([object()], "text"):
        with pytest.raises(TypeError):
            db.execute("SELECT * FROM t WHERE f = ?", bad)
    with pytest.raises(colonnade.Error, match="a change of rows takes NULL"):
        db.execute(f"INSERT INTO \"{odd}\" VALUES ('r', 'n', ?)", [None])
    db.delete_table(odd)
    assert db.tables() == []


def test_a_long_call_lets_other_threads_run_and_ends_at_ctrl_c(db):
    with db.create_table("t", {"f": {}}).batch() as batch:
        for row in range(3000):
            batch.put(str(row), {"f": "v" * 1000})
    # It would take hours, and matches nothing.
    endless = "SELECT COUNT(*) FROM t AS a CROSS JOIN t AS b WHERE a.f =~ /[a-u]/ OR b.f =~ /[a-u]/"

    def interrupt():
        assert eventually(lambda: any(it["query"] == endless for it in db.execute("SHOW QUERIES")))
        os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        list(db.execute(endless))
    thread.join()
    assert list(db.execute("SELECT COUNT(*) FROM t")) == [{"COUNT(*)": 3000}]


def test_all_that_is_public_is_documented():
    for name in colonnade.__all__:
        public = getattr(colonnade, name)
        if not str(getattr(public, "__module__", None)).startswith("colonnade"):
            continue  # PEP 249's constants, and its names for Python's own types.
        members = [it for key, it in vars(public).items() if key[0] != "_" and it is not None]
        assert all(inspect.getdoc(it) for it in [public, *members]), name
