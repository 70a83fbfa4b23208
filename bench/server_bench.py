"""A server's start, a thousand tables, and LOAD DATA beside a load of serialized cells."""

import importlib
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from measure import HOST, ROOT, free_port, report, require, seconds, serving
from serialized_cells import SerializedCellsWriter
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TFramedTransport

ROUNDS = 3
TABLES = 1000
ROWS = 200_000
COLUMNS = 10


class Client:
    def __init__(self, port: int) -> None:
        transport = TFramedTransport(TSocket(HOST, port))
        transport.open()
        service = importlib.import_module("hyperthrift.gen2.HqlService")
        self.calls: Any = service.Client(TBinaryProtocolAccelerated(transport))
        self.root = self.calls.namespace_open("/")

    def hql(self, statement: str) -> Any:
        return self.calls.hql_query(self.root, statement).results


def start_and_tables(directory: Path) -> tuple[float, float, float, float]:
    """Return the seconds and megabytes of a start, and the seconds to create and reopen tables."""
    port, began = free_port(), time.perf_counter()
    with serving(directory, port) as server:
        client = Client(port)
        start = time.perf_counter() - began
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        creating = seconds(
            lambda: [client.hql(f"CREATE TABLE t{n} (a, b, INDEX a)") for n in range(TABLES)]
        )
    began = time.perf_counter()
    with serving(directory, port):
        client = Client(port)
        counts = [client.hql(f"SELECT COUNT(*) FROM t{n}") for n in range(TABLES)]
        require(counts == [["0"]] * TABLES, "the reopened tables")
        return start, int(kilobytes) * 1024 / 1e6, creating, time.perf_counter() - began


def make_input(file: Path) -> list[bytes]:
    """Write the cells to a file, and return the same as blocks of about a megabyte."""
    source, blocks = random.Random(1), []
    with file.open("w") as lines:
        for _ in range(ROWS // 800):
            block = SerializedCellsWriter(grow=True)
            for row in (source.randbytes(8).hex() for _ in range(800)):
                for column in map(str, range(COLUMNS)):
                    value = source.randbytes(25).hex() * 2
                    lines.write(f"{row}\tf:{column}\t{value}\n")
                    block.add(row, "f", column, value=value.encode())
            blocks.append(block.get())
    return blocks


def load_ratio(directory: Path, file: Path, blocks: list[bytes]) -> float:
    port = free_port()
    with serving(directory, port, "--file-root", file.parent):
        client = Client(port)

        def send() -> None:
            mutator = client.calls.mutator_open(client.root, "t", 0, 0)
            for block in blocks:
                client.calls.mutator_set_cells_serialized(mutator, block, False)
            client.calls.mutator_close(mutator)

        times = []
        for load in (send, lambda: client.hql(f"LOAD DATA INFILE '{file.name}' INTO TABLE t")):
            client.hql("CREATE TABLE t (f MAX_VERSIONS 1)")
            times.append(seconds(load))
            require(client.hql("SELECT COUNT(*) FROM t") == [str(ROWS)], "the loaded rows")
            client.hql(f"RENAME TABLE t TO done{len(times)}")
        return times[0] / times[1]


def main(scratch: Path) -> bool:
    idl = ROOT / "src/thrift/idl/Hql.thrift"
    subprocess.run(["thrift", "-r", "--gen", "py", "-out", scratch, idl], check=True)
    sys.path.append(str(scratch))
    importlib.import_module("hyperthrift.gen2.HqlService")

    def fresh() -> Path:
        return Path(tempfile.mkdtemp(dir=scratch))

    starts, memory, creating, reopening = zip(
        *(start_and_tables(fresh()) for _ in range(ROUNDS)), strict=True
    )
    blocks = make_input(scratch / "cells.tsv")
    ratios = [load_ratio(fresh(), scratch / "cells.tsv", blocks) for _ in range(ROUNDS)]
    return all(
        [
            report("start, s", starts, most=0.3),
            report("empty server, MB", memory, most=50),
            report("create 1,000 tables, s", creating, most=5),
            report("reopen and read them, s", reopening, most=5),
            report("LOAD DATA / serialized load", ratios, least=0.8),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(0 if main(Path(name)) else 1)
