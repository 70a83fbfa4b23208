"""What goes into a typed table as a frame comes out as the same frame."""

import json
import os
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

VALUES = {
    pa.int64(): [0, -(2**63), 2**63 - 1, 7],
    pa.float64(): [0.1, -0.0, 5e-324, 1.7976931348623157e308, float("inf"), 1e22],
    pa.string(): ["", "NA", " a'\"? ", "\0\n", "é", "1"],
    pa.binary(): [b"", b"\xff\0"],
    pa.bool_(): [True, False],
    pa.decimal128(38, 3): [Decimal("0.100"), Decimal("-" + "9" * 35 + ".999")],
    pa.date32(): [date.min, date.max],
    pa.timestamp("us"): [datetime.min, datetime(2024, 2, 29, 1, 2, 3, 4)],
    pa.timestamp("us", "UTC"): [datetime(1969, 12, 31, 23, 59, 59, 999_999, UTC)],
}


def test_values_types_and_order_come_back(db):
    generator = random.Random(os.environ.get("COLONNADE_TEST_SEED", "1"))
    for number, size in enumerate([0, 1, 20, 6000]):
        names = generator.sample(["a", "A", "select", 'x "y"', "?", "é", *"bcd"], len(VALUES))
        table = pa.table(
            {
                name: pa.array(generator.choices([*values, None], k=size), kind)
                for name, (kind, values) in zip(names, VALUES.items(), strict=True)
            }
        )
        db.write_frame(f"t{number}", table)
        assert db.execute(f"SELECT * FROM t{number}").to_arrow().equals(table)


def test_numbers_stay_numbers(db):
    db.write_frame("a", pd.DataFrame({"v": [1, 20, 3]}))
    assert db.execute("SELECT * FROM a").to_pandas().v.sum() == 24
    db.write_frame("a", pd.DataFrame({"v": [2]}))
    db.write_frame("b", pd.DataFrame({"v": [1, 2, None]}))
    assert list(db.execute("SELECT a.v FROM a JOIN b ON a.v = b.v ORDER BY 1")) == [
        {"v": 1},
        {"v": 2},
    ]


def test_an_index_a_list_and_numpy_values_are_kept(db):
    frame = pd.DataFrame(
        {
            "id": [1],
            "items": [list(range(2000))],
            "on": [np.bool_(True)],
            "kind": pd.Categorical(["x"]),
        },
        index=pd.Index(["Oslo"], name="city"),
    )
    db.write_frame("t", frame, key="id")
    (row,) = db.execute('SELECT * FROM t WHERE "on" = TRUE')
    assert json.loads(row.pop("items")) == list(range(2000))
    assert row == {"city": "Oslo", "id": 1, "on": True, "kind": "x"}


def test_a_key_replaces_its_row(db):
    db.write_frame("t", pd.DataFrame({"v": [1.5, 2.5]}, index=["a", "b"]))
    db.write_frame("t", pd.DataFrame({"v": [None, 3.5]}, index=["b", "c"]))
    assert db.execute("SELECT * FROM t").to_arrow().to_pydict() == {
        "row": ["a", "b", "c"],
        "v": [1.5, None, 3.5],
    }


@pytest.mark.parametrize(
    "values", [[timedelta(1)], pd.to_datetime(["2024-01-01 00:00:00.000000001"]), [[b"x"]]], ids=str
)
def test_what_cannot_be_kept_is_refused_by_its_name(db, values):
    with pytest.raises(ValueError, match="the column 'odd'"):
        db.write_frame("t", pd.DataFrame({"odd": values}))


def test_a_result_goes_back_into_its_table_and_keeps_repeated_columns(db):
    db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)")
    db.execute("INSERT INTO t VALUES (1, 'a')")
    db.write_frame("t", db.execute("SELECT id, v || 'b' AS v FROM t").to_pandas())
    joined = db.execute("SELECT *, 7 AS id_1 FROM t a JOIN t b ON a.id = b.id").to_pandas()
    assert joined.to_dict("records") == [{"id": 1, "v": "ab", "id_2": 1, "v_1": "ab", "id_1": 7}]
    assert list(db.execute("SELECT ? AS a, ? AS b", [np.True_, pd.NaT])) == [{"a": True, "b": None}]
