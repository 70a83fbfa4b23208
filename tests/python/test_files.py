"""`import_file` and `to_parquet`."""

import gzip
import os
import signal
import threading
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as arrow
import pytest
from harness import COLONNADE, run
from pyarrow import parquet

import colonnade

# The content of a file, the flags of `colonnade import`, and the same as keywords.
TEXT_FILES = {
    "csv": ("ID;First name;Zip\n7;Ada;00123\n8;Bo;NA\n", "", {}),
    "gzipped tsv": (gzip.compress(b"k\tv\na\t1.5\n"), "", {}),
    "jsonl": ('{"id": 1, "tags": ["a"]}\n{"id": 2, "on": "2026-01-05"}\n', "", {}),
    "format": ('{"a"\n1\n', "--format csv --no-quotes", {"format": "csv", "no_quotes": True}),
    "key": ("a,b\n1,1\n1,2\n", "--key b --key a", {"key": ["b", "a"]}),
    "duplicates": ("id,v\n1,a\n1,b\n", "--duplicates last", {"duplicates": "last"}),
    "number_rows": ("id,v\n1,a\n1,b\n", "--number-rows", {"number_rows": True}),
    "types": (
        "id,zip,n\n1,10115,2\n2,-,3\n",
        "--type n=DOUBLE --text --null -",
        {"types": {"n": "DOUBLE"}, "text": True, "nulls": "-"},
    ),
    "family": ("id,a,b\n1,x,y\n", "--family f --key id", {"family": "f", "key": "id"}),
    "encoding": (b"id,v\n1,\xe4\n", "--encoding latin1", {"encoding": "latin1"}),
    "layout": (
        'x\nid:v:w\n1: a \n2:"\'=1":b\\:c\n',
        "--delimiter : --header-line 2 --escape \\ --raw --keep-spaces --short-rows",
        {"delimiter": ":", "header_line": 2, "escape": "\\"}
        | {"raw": True, "keep_spaces": True, "short_rows": True},
    ),
    "columns": ("1,Ada\n", "--columns id,name", {"columns": ["id", "name"]}),
    "text that looks like Parquet": ("PAR1,b\n1,PAR1", "", {}),
}

EVERY_TYPE = arrow.table(
    {
        "id": [-(2**63), 2, 3],
        "Some text": ["", "NA", None],
        "bytes": [b"\0\xff", b"", None],
        "real": [0.1, float("-inf"), 5e-324],
        "exact": arrow.array([Decimal("1E-9"), Decimal("-12.5"), None], arrow.decimal128(20, 9)),
        "truth": [True, False, None],
        "day": [date(1, 1, 1), date(9999, 12, 31), None],
        "time": [datetime(1, 1, 1, 0, 0, 0, 1), datetime(2026, 1, 5, 8), None],
        "instant": [datetime(2026, 1, 5, 8, tzinfo=UTC), None, None],
    }
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "file"


def contents(db):
    return list(db.execute("SHOW CREATE TABLE t")), list(db.execute("SELECT * FROM t"))


@pytest.mark.parametrize("case", TEXT_FILES)
def test_import_file_does_what_the_program_does(db, file, tmp_path, case):
    content, flags, keywords = TEXT_FILES[case]
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    other = tmp_path / "other"
    done = run(COLONNADE, "import", file, "--table", "t", "--data", other, *flags.split())
    assert done.returncode == 0, done.stderr
    imported = db.import_file("t", file, **keywords)
    with colonnade.open(other) as expected:
        assert contents(db) == contents(expected)
    assert imported.rows == len(contents(db)[1]) > 0
    assert imported.notes == done.stderr.splitlines()[:-1]


@pytest.mark.parametrize(
    "keywords, kind, words",
    [
        ({}, colonnade.Error, 'line 3: the key "1" is also on line 2'),
        ({"sep": ";"}, TypeError, "no option 'sep'"),
        ({"duplicates": "all"}, ValueError, "'first', 'last'"),
        ({"delimiter": "ab"}, ValueError, "one character"),
        ({"delimiter": '"'}, colonnade.Error, "cannot be a quote"),
        ({"header_line": 0}, colonnade.Error, "counts from 1"),
        ({"key": "id", "number_rows": True}, colonnade.Error, "not both"),
        ({"types": ["id=TEXT"]}, TypeError, "types is a dict"),
    ],
)
def test_a_refused_import_makes_no_table(db, file, keywords, kind, words):
    file.write_text("id,v\n1,a\n1,b\n")
    with pytest.raises(kind, match=words):
        db.import_file("t", file, **keywords)
    assert db.tables() == []


def test_an_import_is_part_of_a_transaction(db, file):
    db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)")
    file.write_text("id\n1\n2\n")
    with db.transaction() as transaction:
        transaction.import_file("t", file)
        assert (len(contents(transaction)[1]), len(contents(db)[1])) == (2, 0)
        transaction.rollback()
    assert contents(db)[1] == []


def test_parquet_keeps_every_type_and_name(db, file, tmp_path):
    parquet.write_table(EVERY_TYPE, file, row_group_size=2)
    assert db.import_file("t", file).rows == 3
    assert db.execute("SELECT * FROM t").to_parquet(tmp_path / "out.parquet") == 3
    assert parquet.read_table(tmp_path / "out.parquet") == EVERY_TYPE


def test_parquet_gets_the_types_that_write_frame_gives(db, file):
    table = arrow.table(
        {
            "id": arrow.array([2**64 - 1, 0], arrow.uint64()),
            "half": arrow.array([0.1, float("nan")], arrow.float32()),
            "kind": arrow.array(["a", None]).dictionary_encode(),
            "list": [[1, None], None],
            "struct": [{"é": "x"}, None],
            "nothing": [None, None],
            "zoned": arrow.array([0, 1000], arrow.timestamp("ns", "Asia/Tokyo")),
        }
    )
    parquet.write_table(table, file)
    db.import_file("t", file)
    db.write_frame("frame", table, key="id")
    assert db.execute("SELECT * FROM t").to_arrow() == db.execute("SELECT * FROM frame").to_arrow()


def test_what_sql_has_no_type_for_becomes_text(db, file):
    columns = {
        "id": arrow.array([bytes(15) + b"\5"], arrow.uuid()),
        "json": arrow.array(['{"a": 1}'], arrow.json_()),
        "time": [time(8, 30)],
        "days": [[date(2026, 1, 5)]],
    }
    parquet.write_table(arrow.table(columns), file)
    db.import_file("t", file)
    assert list(contents(db)[1][0].values()) == [
        "00000000-0000-0000-0000-000000000005",
        '{"a": 1}',
        "08:30:00.000000",
        '["2026-01-05"]',
    ]


def test_parquet_follows_the_rules_of_keys_and_keeps_empty_rows(db, file):
    parquet.write_table(arrow.table({"a": [1, 1, None], "b": ["x", "y", None]}), file)
    with pytest.raises(colonnade.Error, match='line 3: its key "a" is empty'):
        db.import_file("t", file, key="a")
    with pytest.raises(ValueError, match="delimiter is for files of text"):
        db.import_file("t", file, delimiter=",")
    assert db.tables() == []
    assert db.import_file("t", file, types={"a": "TEXT"}).rows == 3
    assert [row["a"] for row in contents(db)[1]] == ["1", "1", None]


def test_a_late_fault_in_parquet_writes_nothing(db, file):
    times = arrow.array([*range(0, 20_000_000, 1000), 1], arrow.timestamp("ns"))
    parquet.write_table(arrow.table({"at": times}), file)
    with pytest.raises(ValueError, match="'at' cannot be kept whole"):
        db.import_file("t", file)
    whole = file.read_bytes()
    file.write_bytes(whole[:100] + whole[-50:])
    with pytest.raises(colonnade.Error, match="cannot be read as Parquet"):
        db.import_file("t", file)
    assert db.tables() == []


def test_a_table_of_families_goes_through_parquet(db, file):
    db.create_table("wide", {"f": {}, "tags": {}}).put("r", {"f": "1", "tags:red": "yes"})
    db.execute("SELECT * FROM wide").to_parquet(file)
    db.import_file("t", file)
    assert db.table("t").row("r") == db.table("wide").row("r")


def test_to_parquet_keeps_the_old_file_unless_the_new_is_whole(db, file):
    db.write_frame("t", arrow.table({"n": range(40_000)}), key="n")
    assert db.execute("SELECT n FROM t WHERE n < 0").to_parquet(file) == 0
    file.chmod(0o600)
    with pytest.raises(colonnade.DataError, match="zero"):
        db.execute("SELECT 1 / (n - 39999) FROM t").to_parquet(file)
    assert parquet.read_table(file) == arrow.table({"n": arrow.array([], arrow.int64())})
    assert db.execute("SELECT n FROM t").to_parquet(file) == 40_000
    assert parquet.read_table(file)["n"].to_pylist() == list(range(40_000))
    assert file.stat().st_mode & 0o777 == 0o600 and not list(file.parent.glob(".*"))


def test_to_parquet_refuses_a_qualifier_that_comes_late(db, file):
    with db.create_table("t", {"f": {}}).batch() as batch:
        for number in range(17_000):
            batch.put(f"{number:05}", {"f:late" if number == 16_999 else "f:early": "v"})
    with pytest.raises(colonnade.Error, match="do not show the column 'f:late'"):
        db.execute("SELECT * FROM t").to_parquet(file)
    assert not file.exists()


def test_ctrl_c_ends_an_import(tmp_path, file):
    file.write_text("n\n" + "1\n" * 20_000_000)
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    with colonnade.open(tmp_path / "data") as db:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            db.import_file("t", file)
        assert db.tables() == []


def test_the_program_names_the_calls_for_parquet(file, tmp_path):
    parquet.write_table(EVERY_TYPE, file)
    shell = ["shell", "-e"]
    for command, call in [
        (["import", file, "--table", "t"], f'import_file(TABLE, "{file}")'),
        ([*shell, f"CREATE TABLE f (a); LOAD DATA INFILE '{file}' INTO TABLE f"], "import_file("),
        (["export", "f", "out.parquet"], 'to_parquet("out.parquet")'),
    ]:
        done = run(COLONNADE, *command, "--data", tmp_path / "data")
        assert done.returncode == 2 and call in done.stderr, done.stderr
