"""Results as dicts, as Arrow and as data frames."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import colonnade

PEOPLE = [
    {"row": "1", "name": "Ada", "tags:a": "x", "tags:b": None, "visits": 3, "never": None},
    {"row": "2", "name": "Zoë", "tags:a": None, "tags:b": "y", "visits": None, "never": None},
]


@pytest.fixture
def people(db):
    db.execute("CREATE TABLE people (name, tags, visits COUNTER, never)")
    table = db.table("people")
    table.put("1", {"name": "old"})
    table.put("1", {"name": "Ada", "tags:a": "x", "visits": 3})
    table.put("2", {"name": "Zoë", "tags:b": "y"})
    return table


def test_a_row_query_has_a_typed_column_for_each_selected_one(db, people):
    assert list(db.execute("SELECT * FROM people")) == PEOPLE
    table = db.execute("SELECT * FROM people").to_arrow()
    table.validate(full=True)
    assert table.to_pylist() == PEOPLE and table.column_names == list(PEOPLE[0])
    assert (table["name"].type, table["visits"].type) == (pa.string(), pa.int64())
    frame = db.execute("SELECT visits, name FROM people").to_pandas()
    assert list(frame.columns) == ["row", "visits", "name"] and frame["visits"].dtype == "Int64"
    empty = db.execute("SELECT visits FROM people WHERE name = ?", ["nobody"]).to_arrow()
    assert empty.schema == pa.schema({"row": pa.string(), "visits": pa.int64()}) and not empty


def test_totals_joins_cells_and_text_have_columns_of_their_own_types(db, people):
    people.put("2", {"never": "0.5"})
    (totals,) = db.execute(
        "SELECT COUNT(*), SUM(visits), AVG(visits), MAX(never), MIN(name) FROM people"
    )
    assert [(value, type(value)) for value in totals.values()] == [
        (2, int),
        (3, int),
        (3.0, float),
        (0.5, float),
        ("Ada", str),
    ]
    joined = db.execute("SELECT a.ROW, b.visits FROM people AS a JOIN people AS b ON a.ROW = b.ROW")
    assert list(joined) == [{"a.ROW": "1", "b.visits": 3}, {"a.ROW": "2", "b.visits": None}]
    cells = db.execute("SELECT CELLS name FROM people WHERE ROW = '1'").to_arrow()
    assert cells["value"].to_pylist() == ["Ada", "old"] and cells["timestamp"].type == pa.int64()
    assert list(db.execute("SHOW TABLES")) == [{"name": "people"}]
    written = db.execute("INSERT INTO people VALUES ('3', 'name', 'Bo')")
    assert written.cells_written == 1 and list(written) == []


def test_the_token_of_a_page_leads_to_the_next(db, people):
    query = "SELECT name FROM people ORDER BY name DESC LIMIT 1 AFTER ?"
    first = db.execute(query, [""])
    assert first.columns == ["row", "name"] and [row["name"] for row in first] == ["Zoë"]
    assert next(db.execute(query, [first.next_page]))["name"] == "Ada"


def test_bytes_that_are_no_text_are_never_changed(db, people):
    people.put("1", {"name": b"\xff\0"})
    result = db.execute("SELECT name FROM people")
    for _ in range(2):
        with pytest.raises(colonnade.Error, match="binary=True"):
            next(result)
    assert next(db.execute("SELECT name FROM people", binary=True)) == {
        "row": b"1",
        "name": b"\xff\0",
    }


def test_a_large_result_is_read_lazily_and_streams(db):
    rows = 20_000
    with db.create_table("t", {"f": {"max_versions": 1}}).batch() as batch:
        for row in range(rows):
            late = {"f:late": "z"} if row == rows - 1 else {}
            batch.put(f"{row:06}", {"f:early": f"{row:0500}"} | late)
    lazy = db.execute("SELECT * FROM t")
    assert next(lazy) == {"row": "000000", "f:early": "0" * 500}
    assert next(db.execute("SHOW QUERIES"))["rows"] < rows
    with pytest.raises(ValueError, match="iterated"):
        lazy.to_arrow()

    assert db.execute("SELECT * FROM t").to_arrow()["f:late"].null_count == rows - 1
    with pytest.raises(OSError, match='"f:late"'):
        pa.table(db.execute("SELECT * FROM t"))
    result = db.execute("SELECT f:early, f:late FROM t")  # noqa: F841 (DuckDB finds it by name)
    sql = 'SELECT sum("f:early"::INT), count("f:late") FROM result'
    assert duckdb.sql(sql).fetchall() == [(sum(range(rows)), 1)]

    result = db.execute("SELECT f:early FROM t")  # noqa: F841
    assert len(duckdb.sql("SELECT * FROM result LIMIT 5").fetchall()) == 5
    with pytest.raises((duckdb.Error, ValueError), match="run the statement again"):
        duckdb.sql("SELECT count(*) FROM result").fetchall()


def test_a_result_is_never_read_a_second_time_as_fewer_rows(db, people):
    ways = [list, colonnade.Result.to_pandas, pa.table]
    for first, second in itertools.product(ways, ways):
        result = db.execute("SELECT name FROM people")
        assert len(first(result)) == 2
        with pytest.raises(ValueError, match="run the statement again"):
            second(result)
    result = db.execute("SELECT name FROM people")
    streams = [pa.RecordBatchReader.from_stream(result) for _ in range(2)]
    assert len(streams[0].read_all()) == 2
    with pytest.raises(OSError, match="run the statement again"):
        streams[1].read_all()


def test_frames_with_a_default_index_are_added_to_a_table_of_families(db):
    db.create_table("t", {"v": {"max_versions": 1}})
    for values in ([1, 2, 3], [8, 9], range(10, 20), [20]):
        table = db.write_frame("t", pd.DataFrame({"v": values}))
    numbered = sorted((int(key), int(row[b"v"])) for key, row in table.scan())
    assert numbered == list(enumerate([1, 2, 3, *range(8, 21)]))

    some = pd.DataFrame({"v": [5, 6]}, index=[0, 2])
    with pytest.raises(ValueError, match="reset_index"):
        db.write_frame("t", some)
    assert db.write_frame("t", some.rename_axis("id")).row("2") == {b"v": b"6"}

    frames = [pd.DataFrame({"v": range(100 * n, 110 * n)}) for n in range(1, 5)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda frame: db.write_frame("t", frame), frames))
    added = sorted(int(row[b"v"]) for _, row in table.scan())[len(numbered) :]
    assert added == list(pd.concat(frames)["v"])


def test_a_data_frame_goes_in_and_comes_back(db, people):
    frame = pd.DataFrame(
        {
            "n": pd.array([2**60 + 1, None], "Int64"),
            "x": [0.1, float("nan")],
            "tags:on": [True, False],
            "at": pd.to_datetime(["2024-01-31", None]),
        },
        index=["a", "b"],
    )
    assert dict(db.write_frame("new", frame).scan()) == {
        b"a": {
            b"n": b"1152921504606846977",
            b"x": b"0.1",
            b"tags:on": b"true",
            b"at": b"2024-01-31T00:00:00",
        },
        b"b": {b"tags:on": b"false"},
    }
    db.write_frame("people", db.execute("SELECT * FROM people").to_pandas())
    assert list(db.execute("SELECT * FROM people")) == PEOPLE
    for bad, key in [(frame, "x"), (frame.set_axis(["a", "a"]), None)]:
        with pytest.raises(ValueError, match="cannot be the key"):
            db.write_frame("other", bad, key)
    assert db.tables() == ["new", "people"]


def test_neither_pyarrow_nor_pandas_is_needed(tmp_path):
    script = f"""
import sys
sys.modules.update(pyarrow=None, pandas=None)
import colonnade
result = colonnade.open({str(tmp_path)!r}).execute("STATUS")
print(result.columns)
result.to_arrow()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "['status', 'problem']\n" and "pip install pyarrow" in done.stderr


def test_a_notebook_shows_the_first_rows_as_text_and_leaves_them(db):
    db.execute('CREATE TABLE t (n INTEGER PRIMARY KEY, "<b>" TEXT)')
    rows = ", ".join(f"({number}, NULL)" for number in range(1, 60))
    assert "59 rows changed" in db.execute(f"INSERT INTO t VALUES {rows}")._repr_html_()
    db.execute("INSERT INTO t VALUES (0, ?)", ["<script>" + "x" * 1000])
    result = db.execute("SELECT * FROM t")
    page = result._repr_html_()
    assert page.count("<tr>") == 51 and "The first 50 of 60 rows" in page
    assert "&lt;b&gt;" in page and "&lt;script&gt;" in page and "x" * 300 not in page
    assert "<b>" not in page and "<script>" not in page and "<i>NULL</i>" in page
    assert len(list(result)) == 60
    assert "has been read" in result._repr_html_()
    assert "<p>0 rows</p>" in db.execute("SELECT * FROM t WHERE n < 0")._repr_html_()
