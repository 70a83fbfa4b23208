"""Colonnade beside SQLite, both embedded in Python, with the same statements on a table of orders.

Usage: ./dev bench sqlite [ROWS [MEMORY_MIB]]
"""

import csv
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow
from measure import BIN, report, require

import colonnade

ROUNDS = 5
ORDERS = (
    "id INTEGER PRIMARY KEY, customer INTEGER, product INTEGER, country TEXT, status TEXT, "
    "day INTEGER, quantity INTEGER, price DOUBLE, discount DOUBLE, channel TEXT, note TEXT"
)
PRODUCTS = "id INTEGER PRIMARY KEY, category TEXT"
INDEXED = ("customer", "day")
Rows = list[tuple[Any, ...]]


def write_files(folder: Path, rows: int) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("aeinorst", k=chance.randint(3, 9))) for _ in range(2000)]
    with (folder / "orders.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(column.split()[0] for column in ORDERS.split(", "))
        writer.writerows(
            (
                *(key, chance.randrange(rows // 10), chance.randrange(5000)),
                *(chance.choice(words[:40]), chance.choice(["open", "paid", "shipped", "back"])),
                *(chance.randrange(rows // 1000), chance.randint(1, 9)),
                *(chance.randrange(50_000) / 100, chance.randrange(5) / 20),
                *(chance.choice(["web", "shop", "phone"]), " ".join(chance.sample(words, 4))),
            )
            for key in range(rows)
        )
    lines = [f"{key},{chance.choice(words[:25])}" for key in range(5000)]
    (folder / "products.csv").write_text("\n".join(["id,category", *lines]))


class Sqlite:
    """Its write-ahead log is synced at each commit, and half of the memory is its cache."""

    def __init__(self, path: Path, memory: int) -> None:
        path.mkdir()
        self.path, self.memory = path, memory

    def connect(self) -> Any:
        db = sqlite3.connect(self.path / "data", 120, isolation_level=None, check_same_thread=False)
        for setting in ("journal_mode=WAL", "synchronous=FULL", f"cache_size=-{self.memory >> 11}"):
            db.execute(f"PRAGMA {setting}")
        return db

    def load(self, file: Path, columns: str, indexed: Sequence[str] = ()) -> None:
        with closing(self.connect()) as db, file.open(newline="") as text:
            records = csv.reader(text)
            marks = ",".join("?" * len(next(records)))
            db.executescript(f"BEGIN; CREATE TABLE {file.stem} ({columns})")
            db.executemany(f"INSERT INTO {file.stem} VALUES ({marks})", records)
            for column in indexed:
                db.execute(f"CREATE INDEX by_{column} ON {file.stem} ({column})")
            db.execute("COMMIT")

    def to_arrow(self, db: Any, query: str) -> Any:
        return pyarrow.table(list(zip(*db.execute(query), strict=True)), names=["a", "b"])


class Colonnade(Sqlite):
    def connect(self) -> Any:
        return colonnade.connect(self.path, autocommit=True, memory=self.memory)

    def load(self, file: Path, columns: str, indexed: Sequence[str] = ()) -> None:
        with closing(self.connect()) as db:
            db.execute(f"CREATE TABLE {file.stem} ({columns})")
            for column in indexed:
                db.execute(f"CREATE INDEX by_{column} ON {file.stem} ({column})")
        place = ["--data", str(self.path), "--memory", str(self.memory)]
        command = [str(BIN / "colonnade"), "import", str(file), "--table", file.stem, *place]
        subprocess.run(command, check=True, capture_output=True)

    def to_arrow(self, db: Any, query: str) -> Any:
        return db.database.execute(query).to_arrow()


class Contest:
    """Gives both the same work in turns, and compares their answers and their times."""

    def __init__(self) -> None:
        self.is_met = True

    def compare(
        self,
        name: str,
        target: float,
        work: Callable[[int], object],
        calls: int = 1,
        rounds: int = ROUNDS,
    ) -> None:
        """`work` takes 0 for SQLite and 1 for Colonnade, and makes so many `calls`."""
        times: list[list[float]] = [[], []]
        for _ in range(rounds):
            answers = []
            for side in (0, 1):
                start = time.perf_counter()
                answers.append(work(side))
                times[side].append(time.perf_counter() - start)
            require(answers[0] == answers[1], name)
        theirs, ours = (statistics.median(it) / calls * 1e3 for it in times)
        print(f"{theirs:10.4g} ms {ours:10.4g} ms  ", end="")
        self.is_met &= report(name, [a / b for a, b in zip(*times, strict=True)], least=target)


def compare_queries(contest: Contest, stores: Sequence[Sqlite], rows: int) -> None:
    chance = random.Random(1)
    customers, days = rows // 10, rows // 1000
    with closing(stores[0].connect()) as theirs, closing(stores[1].connect()) as ours:
        connections = (theirs, ours)

        def query(
            name: str, target: float, sql: str, runs: Sequence[Sequence[int]] = ((),)
        ) -> None:
            def work(side: int) -> list[Rows]:
                return [connections[side].execute(sql, it).fetchall() for it in runs]

            for side in (0, 1):  # This warms the caches.
                work(side)
            contest.compare(name, target, work, len(runs))

        def add_index(side: int) -> None:
            connections[side].execute("CREATE INDEX by_product ON orders (product)")

        contest.compare("Add an index", 1, add_index, rounds=1)
        unindexed = "SELECT COUNT(*) FROM orders WHERE status = 'back' AND price > 400"
        query("Filter without an index", 0.4, unindexed)
        totals = "COUNT(*), SUM(quantity), MAX(price) FROM orders"
        query("GROUP BY", 3, f"SELECT country, {totals} GROUP BY country ORDER BY 1")
        joined = "JOIN products ON product = products.id GROUP BY category ORDER BY 1"
        query("Join", 3, f"SELECT category, {totals} {joined}")
        two_columns = "SELECT country, price FROM orders"
        contest.compare(
            "Two columns to Arrow",
            4,
            lambda side: stores[side].to_arrow(connections[side], two_columns).shape,
        )
        keys = [[chance.randrange(rows)] for _ in range(20_000)]
        query("Get by key", 1.2, "SELECT * FROM orders WHERE id = ?", keys)
        some = [[chance.randrange(customers)] for _ in range(5000)]
        by_customer = "SELECT id, day, price FROM orders WHERE customer = ? ORDER BY id"
        query("Ten rows by an index", 1, by_customer, some)
        pairs = [[chance.randrange(days), chance.randrange(5000)] for _ in range(500)]
        both = "SELECT id, price FROM orders WHERE day = ? AND product = ? ORDER BY id"
        query("AND of two indexes", 2, both, pairs)
        starts = [[chance.randrange(days)] for _ in range(2000)]
        page = "SELECT id, day, price FROM orders WHERE day >= ? ORDER BY day, id LIMIT 20"
        query("Range, ORDER BY, LIMIT", 0.8, page, starts)


def compare_writes(contest: Contest, stores: Sequence[Sqlite], rows: int) -> None:
    next_keys = [rows, rows]
    insert = "INSERT INTO orders VALUES (?, 1, 2, 'no', 'open', 3, 1, 9.5, 0, 'web', 'new')"
    for threads, target in ((1, 1), (16, 8)):
        connections = [[store.connect() for _ in range(threads)] for store in stores]

        def work(side: int, pools: list[list[Any]] = connections, count: int = threads) -> None:
            first, next_keys[side] = next_keys[side], next_keys[side] + 1600

            def write(thread: int) -> None:
                for key in range(first + thread, first + 1600, count):
                    pools[side][thread].execute(insert, [key])

            with ThreadPoolExecutor(count) as pool:
                list(pool.map(write, range(count)))

        contest.compare(f"Durable writes, {threads} at once", target, work, 1600)
        for connection in (*connections[0], *connections[1]):
            connection.close()


def main(folder: Path, rows: int = 1_000_000, memory_mib: int = 2048) -> bool:
    write_files(folder, rows)
    stores = (Sqlite(folder / "a", memory_mib << 20), Colonnade(folder / "b", memory_mib << 20))
    contest = Contest()
    print(f"{'SQLite':>13} {'Colonnade':>13}  {rows:,} rows; a ratio is SQLite's figure over ours")
    contest.compare(
        "CSV import with 2 indexes",
        2,
        lambda side: stores[side].load(folder / "orders.csv", ORDERS, INDEXED),
        rounds=1,
    )
    # Room that is only reserved for a full disk holds no data.
    sizes = [
        sum(it.stat().st_size for it in store.path.rglob("*") if it.name != "RESERVE") / 1e6
        for store in stores
    ]
    print(f"{sizes[0]:10.4g} MB {sizes[1]:10.4g} MB  ", end="")
    contest.is_met &= report("Size on disk", [sizes[0] / sizes[1]], least=1.5)
    for store in stores:
        store.load(folder / "products.csv", PRODUCTS)

    def first_query(side: int) -> Any:
        with closing(stores[side].connect()) as db:
            return db.execute("SELECT COUNT(*) FROM orders WHERE customer = 5").fetchall()

    contest.compare("Open, first query, close", 0.12, first_query)
    compare_queries(contest, stores, rows)
    compare_writes(contest, stores, rows)
    return contest.is_met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch), *map(int, sys.argv[1:])) else 1)
