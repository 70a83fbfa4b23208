"""`colonnade export --live`."""

import pytest
from harness import COLONNADE, run

ROWS = 2500  # More than two pages.


@pytest.mark.parametrize(
    ("columns", "values"),
    [
        ("a INTEGER, b TEXT, c DOUBLE, PRIMARY KEY (a, b)", "({0} % 7, 'b{0}', {0}.5)"),
        ("f, g", "('r{0}', 'f', 'v{0}'), ('r{0}', 'g:q', 'w')"),
    ],
)
@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_a_live_export_of_a_quiet_table_is_the_plain_one(tmp_path, columns, values, extension):
    data = ["--data", tmp_path / "data"]
    rows = ", ".join(values.format(number) for number in range(ROWS))
    script = f"CREATE TABLE t ({columns}); INSERT INTO t VALUES {rows};"
    assert run(COLONNADE, "shell", *data, stdin=script).returncode == 0
    plain, live = tmp_path / f"plain.{extension}", tmp_path / f"live.{extension}"
    assert run(COLONNADE, "export", "t", plain, *data).returncode == 0
    assert run(COLONNADE, "export", "t", live, "--live", *data).stderr == ""
    assert live.read_text() == plain.read_text()
    assert len(live.read_text().splitlines()) == ROWS + (extension == "csv")

    refused = run(COLONNADE, "export", "SELECT * FROM t", live, "--live", *data)
    assert refused.returncode == 2 and "--live takes a table" in refused.stderr
