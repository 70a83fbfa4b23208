"""Object stores."""

import copy
import json

import pyarrow as pa
import pytest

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
