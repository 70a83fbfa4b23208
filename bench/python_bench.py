"""to_arrow() beside a scan in C++, on a million rows of five 20-byte cells."""

import statistics
import subprocess
import sys
import tempfile

import duckdb
from measure import BIN, report, require, seconds

import colonnade

ROWS = 1_000_000
COLUMNS = "abcde"


def arrow_rate(directory: str) -> float:
    with colonnade.open(directory) as db:
        db.execute("SELECT * FROM t").to_arrow()
        return ROWS * len(COLUMNS) / seconds(lambda: db.execute("SELECT * FROM t").to_arrow())


def main(directory: str) -> bool:
    with colonnade.open(directory) as db:
        with db.create_table("t", dict.fromkeys(COLUMNS, {"max_versions": 1})).batch() as batch:
            for row in range(ROWS):
                batch.put(f"{row:016}", dict.fromkeys(COLUMNS, f"{row:020}"))
        db.execute("COMPACT TABLE t")
        total = duckdb.from_arrow(db.execute("SELECT a FROM t")).aggregate("sum(a::BIGINT)")
        require(total.fetchall() == [(sum(range(ROWS)),)], "DuckDB's sum")
        frame = db.execute("SELECT * FROM t").to_pandas()
        require(
            frame.shape == (ROWS, 1 + len(COLUMNS)) and int(frame["e"].iloc[-1]) == ROWS - 1,
            "the frame",
        )
    pairs = [
        (arrow_rate(directory), float(subprocess.check_output([BIN / "scan_rate", directory])))
        for _ in range(5)
    ]
    arrow, scan = (statistics.median(rates) for rates in zip(*pairs, strict=True))
    print(f"to_arrow() {arrow:,.0f} cells/s, C++ {scan:,.0f}; DuckDB and pandas agree")
    return report("to_arrow() / C++ scan", [ours / theirs for ours, theirs in pairs], least=0.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(scratch) else 1)
