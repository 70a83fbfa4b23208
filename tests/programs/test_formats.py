"""The shell's table, CSV and JSON Lines."""

import csv
import io
import json
import os

import pytest
from harness import run

SETUP = """CREATE TABLE p (name, tag, n COUNTER, unused);
INSERT INTO p VALUES ('a', 'name', 'old'), ('a', 'name', '=1+1'), ('a', 'n', '+7'),
  ('b', 'name', '日本語, "quoted"'), ('b', 'tag:x', '-5')"""


@pytest.fixture
def show(shell, command):
    assert shell("-e", SETUP) == (0, "")

    def call(form, statement, *flags, columns=""):
        environment = os.environ | {"COLUMNS": columns}
        return run(*command, "--format", form, *flags, "-e", statement, env=environment)

    return call


def test_a_table_is_aligned_and_fitted(show):
    assert show("table", "SELECT n, name FROM p").stdout.splitlines() == [
        "row | n | name",
        "----+---+-----------------",
        "a   | 7 | =1+1",
        'b   |   | 日本語, "quoted"',
    ]
    narrow = show("table", "SELECT * FROM p", columns="22")
    assert narrow.stdout.splitlines()[-1] == "b   | 日本語,… | -5"
    assert "some columns do not fit" in narrow.stderr


def test_csv_holds_no_formula_unless_it_is_raw(show):
    def rows(*flags):
        return list(csv.reader(io.StringIO(show("csv", "SELECT * FROM p", *flags).stdout)))

    assert rows() == [
        ["row", "name", "tag:x", "n", "unused"],
        ["a", "'=1+1", "", "7", ""],
        ["b", '日本語, "quoted"', "-5", "", ""],
    ]
    assert rows("--raw")[1][1] == "=1+1"
    assert show("csv", "SELECT name FROM p WHERE n > 7").stdout == "row,name\n"
    versions = show("csv", "SELECT CELLS name FROM p LIMIT 1").stdout
    assert versions == 'row,column,value\na,name,"\'=1+1"\na,name,old\n'


def test_json_lines_keep_numbers_and_missing_values(show):
    def objects(statement):
        return [json.loads(line) for line in show("jsonl", statement).stdout.splitlines()]

    assert objects("SELECT * FROM p WHERE name = '=1+1'") == [{"row": "a", "name": "=1+1", "n": 7}]
    assert objects("SELECT tag:x, SUM(n) FROM p GROUP BY tag:x") == [
        {"tag:x": None, "SUM(n)": 7},
        {"tag:x": "-5", "SUM(n)": None},
    ]


def test_json_lines_refuse_bytes_that_are_not_utf8(show):
    done = show("jsonl", b"INSERT INTO p VALUES ('b', 'name', '\xff'); SELECT name FROM p")
    assert (done.returncode, done.stdout) == (2, '{"row":"a","name":"=1+1"}\n')
    assert "not UTF-8" in done.stderr


def test_tokens_go_to_standard_error(show):
    query = "SELECT ROW FROM p ORDER BY name LIMIT 1"
    first = show("csv", query)
    assert first.stdout == "ROW\na\n"
    second = show("csv", f"{query} {first.stderr.removeprefix('Next page: ')}")
    assert second.stdout == "ROW\nb\n" and second.stderr.startswith("Previous page: BEFORE '")
    assert show("csv", query, "--silent").stderr == ""


def test_a_syntax_error_points_at_its_place(show):
    done = show("table", "SELECT * FROM p WHERE name = '日本' ORDER name")
    assert (done.returncode, done.stdout) == (2, "")
    statement, pointer = done.stderr.splitlines()[1:]
    assert statement.index("ORDER") + 2 == pointer.index("^")  # Two characters are double width.
