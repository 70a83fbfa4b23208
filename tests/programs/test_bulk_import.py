"""An empty table is loaded by sorting. One with a change stream is not, and so is the reference."""

import random

import pytest
from harness import COLONNADE, run

ROWS = 30_000
COLUMNS = "(id INTEGER PRIMARY KEY, mail TEXT UNIQUE, city TEXT NOT NULL, n DOUBLE, note TEXT)"
QUERIES = (
    "SELECT * FROM t ORDER BY id; SELECT id FROM t WHERE city = 'c3' ORDER BY n, id LIMIT 50; "
    "VERIFY INDICES t"
)


def imported(directory, options, *flags):
    data = directory / f"data{options}"
    shell = [COLONNADE, "shell", "--data", data, "-e"]
    schema = f"CREATE TABLE t {COLUMNS} {options}; CREATE INDEX by_city ON t (city) ORDER BY n"
    assert run(*shell, schema).returncode == 0
    file = directory / "t.csv"
    done = run(COLONNADE, "import", file, "--table", "t", "--data", data, "--memory", "16M", *flags)
    return done.returncode, run(*shell, QUERIES).stdout


@pytest.mark.parametrize(
    "last_line, flags, rows",
    [
        ("-1,last,c1,,", [], ROWS + 1),
        ("7,again,c1,1,", [], 0),
        ("7,again,c1,1,", ["--duplicates", "first"], ROWS),
        ("7,again,c1,1,", ["--duplicates", "last"], ROWS),
        ("-1,m7,c1,1,", [], 0),
        ("-1,last,,1,", [], 0),
        ("-1,last,c1,one,", [], 0),
    ],
)
def test_both_ways_store_the_same_rows_or_none(tmp_path, last_line, flags, rows):
    keys = random.Random(1).sample(range(ROWS), ROWS)
    lines = [f"{k},m{k},c{k % 9},{k % 13 / 4 or ''},{'x' * 2000 * (k % 97 == 0)}" for k in keys]
    (tmp_path / "t.csv").write_text("\n".join(["id,mail,city,n,note", *lines, last_line, ""]))
    status, output = imported(tmp_path, "", *flags)
    assert (status == 0, output.count("\n")) == (rows != 0, rows + 50 * (rows != 0) + 1)
    assert output.endswith("ok\n")
    reference = imported(tmp_path, "CHANGE_STREAM 1 DAY", *flags)
    assert reference[0] == status and (status != 0 or reference[1] == output)
