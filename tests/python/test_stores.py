"""Object stores."""

import copy
import json
import pickle
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from harness import COLONNADE, run

import colonnade

OWNER = {
    "type": "record",
    "name": "Owner",
    "fields": [{"name": "pets", "type": {"type": "array", "items": "string"}}],
}
SCHEMA = {
    "type": "record",
    "name": "Item",
    "fields": [
        {"name": "stock", "type": "int"},
        {"name": "price", "type": ["null", "double"], "default": None},
        {"name": "sold", "type": "boolean", "default": False},
        {"name": "code", "type": ["int", "long", "bytes"], "default": 0},
        {"name": "links", "type": {"type": "map", "values": "string"}, "default": {}},
        {"name": "owner", "type": ["null", OWNER], "default": None},
    ],
}
ITEM = {
    "stock": 3,
    "price": 2.5,
    "sold": True,
    "code": b"\xff",
    "links": {"a": "1", "b": "2"},
    "owner": {"pets": []},
}


@pytest.fixture
def store(db):
    made = db.store("items", SCHEMA)
    made.put("k", ITEM)
    made.put("l", {"stock": 0})
    made.flush()
    return made


def test_records_are_dicts(db, store):
    assert store.get("k") == ITEM and store.get("missing") is None
    assert json.loads(json.dumps(store.get("l"))) == store.new()
    assert store.get("k", ["stock"]) == {"stock": 3}
    assert [record.key for record in store.query("stock > ? OR price < 1", [0])] == ["k"]
    assert list(store.query(start="l", fields=["stock"])) == [{"stock": 0}]
    assert db.store("items").schema["name"] == "Item"
    assert [store.delete("k"), store.delete("k")] == [True, False]


def test_a_put_writes_only_the_changes_at_any_depth(db, store):
    mine, theirs = store.get("k"), store.get("k")
    assert mine.changed == store.get("l").changed == []
    mine["owner"]["pets"].append("cat")
    del mine["links"]["a"]
    theirs["stock"] += 1
    theirs["links"]["c"] = "3"
    assert mine.changed == ["links", "owner"]
    store.put("k", theirs)
    store.put("k", mine)
    assert mine.changed == []
    store.put("copy", theirs)
    store.put("deep", copy.deepcopy(theirs))
    store.flush()
    assert store.get("k") == ITEM | {
        "stock": 4,
        "links": {"b": "2", "c": "3"},
        "owner": {"pets": ["cat"]},
    }
    assert store.get("copy") == store.get("deep") == theirs


def test_a_plain_dict_replaces_the_object(store):
    store.put("k", {"stock": 0})
    store.flush()
    assert store.get("k") == store.new()


@pytest.mark.parametrize(
    "record, path",
    [
        ({}, "stock"),
        ({"stock": 2**31}, "stock"),
        ({"stock": "3"}, "stock"),
        ({"stock": 1, "typo": 1}, "typo"),
        ({"stock": 1, "owner": {"pets": ["a", 5]}}, r"owner.pets\[1\]"),
    ],
)
def test_a_value_that_does_not_fit_names_its_place(store, record, path):
    with pytest.raises(colonnade.Error, match=path):
        store.put("k", record)


def test_hql_keeps_the_types_of_fields(db, store):
    table = db.execute("SELECT stock, price, sold, code, links FROM items").to_arrow()
    assert table.to_pylist()[0] == {
        "row": "k",
        "stock": 3,
        "price": 2.5,
        "sold": True,
        "code": b"\xff",
        "links:a": "1",
        "links:b": "2",
    }
    assert table.schema.types[1:4] == [pa.int64(), pa.float64(), pa.bool_()]
    totals = db.execute("SELECT sold, SUM(stock) FROM items WHERE stock > 0 GROUP BY sold")
    assert list(totals) == [{"sold": True, "SUM(stock)": 3}]


def record_of(name, **fields):
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def saved(store, record):
    store.put("k", record)
    store.flush()
    return store.get("k")


def test_a_value_keeps_its_branch_when_its_neighbours_change(db):
    branches = [
        record_of("Created", at="long"),
        record_of("Deleted", at="long"),
        {"type": "map", "values": "long"},
        {"type": "enum", "name": "E", "symbols": ["A"]},
        {"type": "fixed", "name": "F", "size": 1},
        *["string", "bytes", "int", "long", "float", "double"],
    ]
    store = db.store("s", record_of("Log", events={"type": "array", "items": branches}))
    pairs = [("Deleted", {"at": 1}), ("map", {"at": 1}), ("E", "A"), ("F", b"a"), ("int", 1)]
    pairs += [("float", 0.5)]
    log = saved(store, {"events": pairs})
    assert log.changed == []
    log["events"].insert(0, ("Created", {"at": 0}))
    log["events"][1]["at"] = 2
    log["events"] += ["A", b"a", 1, 0.5]
    names = ["Created", *(name for name, _ in pairs), "string", "bytes", "long", "double"]
    for record in (log, pickle.loads(pickle.dumps(log)), copy.deepcopy(log)):
        assert [event.branch for event in saved(store, record)["events"]] == names
    with pytest.raises(colonnade.Error, match=r"events\[0\].*both Created and Deleted"):
        store.put("k", {"events": [{"at": 3}]})


def test_a_dict_is_the_only_record_that_it_fits(db):
    union = [record_of("A", x="int", z="int"), record_of("B", x="int"), record_of("C", x="string")]
    store = db.store("s", record_of("R", u=union))
    for value, name in [({"x": 1}, "B"), ({"x": 1, "z": 2}, "A"), ({"x": "1"}, "C")]:
        assert saved(store, {"u": value})["u"].branch == name
    with pytest.raises(colonnade.Error, match="does not fit one of A, B, C"):
        store.put("k", {"u": {"z": 1}})


def test_an_object_that_is_put_where_it_no_longer_is_comes_whole(db, store):
    for deleter in (store, db.store("items")):
        item = store.get("k")
        deleter.delete("k")
        deleter.flush()
        item["stock"] = 31
        assert saved(store, item) == ITEM | {"stock": 31}
    assert saved(db.store("copies", SCHEMA), item) == item
    with pytest.raises(ValueError, match="only some fields"):
        store.put("other", store.get("k", ["stock"]))


def test_a_string_that_is_no_utf8_is_not_exported_as_another(tmp_path):
    with colonnade.open(tmp_path / "data") as db:
        saved(db.store("s", record_of("R", text="string")), {"text": "k"})
        db.table("s").put("k", {"text": b"\xff"})
    for name in ("out.avro", "out.jsonl"):
        done = run(COLONNADE, "objects", "--data", "data", "export", "s", name, cwd=tmp_path)
        assert done.returncode == 2 and "is not UTF-8" in done.stderr


def test_a_logical_type_is_never_taken_for_another(db):
    millis, micros = (
        db.store(unit, record_of("R", at={"type": "long", "logicalType": f"timestamp-{unit}"}))
        for unit in ("millis", "micros")
    )
    with pytest.raises(colonnade.Error, match="field at: it was read as a timestamp-millis"):
        micros.put("k", saved(millis, {"at": 1_700_000_000_000}))
    decimal = {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2}
    prices = db.store("prices", record_of("R", price=decimal))
    with pytest.raises(colonnade.Error, match="not as a str"):
        prices.put("k", {"price": "12.50"})
    with pytest.raises(colonnade.Error, match="decimal"):
        prices.query("price > 12.5")


def test_sql_reads_fields_in_their_types(db):
    cents = {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}
    types = {
        "n": "int",
        "day": {"type": "int", "logicalType": "date"},
        "at": ["null", {"type": "long", "logicalType": "timestamp-millis"}],
        "price": cents,
    }
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    store = db.store("sales", {"type": "record", "name": "Sale", "fields": fields})
    store.put("a", {"n": 9, "day": 1, "at": 1500, "price": b"\xff\x38"})
    store.put("b", {"n": 10, "day": 20454, "at": None, "price": b"\x04\xe2"})
    store.flush()
    first = {"day": date(1970, 1, 2), "at": datetime(1970, 1, 1, 0, 0, 1, 500_000, UTC)}
    for _ in ("without indexes", "with them"):
        assert list(db.execute("SELECT day, at, price FROM sales WHERE day < '2000-01-01'")) == [
            {"row": "a", **first, "price": Decimal("-2.00")}
        ]
        assert [row["row"] for row in db.execute("SELECT n FROM sales ORDER BY n DESC")] == [
            "b",
            "a",
        ]
        assert list(
            db.execute("SELECT SUM(price) AS total, MAX(day) AS last FROM sales WHERE n > '8'")
        ) == [{"total": Decimal("10.50"), "last": date(2026, 1, 1)}]
        for name in ("n", "day"):
            db.execute(f"CREATE INDEX IF NOT EXISTS by_{name} ON sales ({name})")
    with pytest.raises(colonnade.Error, match="object store"):
        db.execute("UPDATE sales SET n = 1")


def test_a_transaction_writes_only_the_changes_of_what_was_read_before_it(db, store):
    mine, theirs = store.get("k"), store.get("k")
    mine["stock"], theirs["price"] = 4, 9.5
    store.put("k", theirs)
    store.flush()
    with db.transaction() as tx:
        tx.store("items").put("k", mine)
    assert store.get("k") == ITEM | {"stock": 4, "price": 9.5}
    with pytest.raises(ValueError, match="limit"):
        store.query(limit=0)


def test_a_decimal_of_any_size_is_bytes_to_sql(db):
    field = {"name": "d", "type": {"type": "bytes", "logicalType": "big-decimal"}}
    db.store("sums", {"type": "record", "name": "Sum", "fields": [field]})
    assert list(db.execute("SELECT d FROM sums")) == []


def test_arrow_knows_the_table_of_a_mapping(db):
    mapping = """<gora-otd><class name="Item" keyClass="java.lang.String" table="stock">
        <field name="stock" family="info" qualifier="n"/></class></gora-otd>"""
    store = db.store("mapped", SCHEMA | {"fields": SCHEMA["fields"][:1]}, mapping=mapping)
    store.put("k", {"stock": 3})
    store.flush()
    assert db.execute("SELECT * FROM stock").to_arrow().to_pylist() == [{"row": "k", "info:n": 3}]
