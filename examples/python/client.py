"""A Hypertable client in Python. docs/thrift.md tells how to generate the stubs and run it."""

import inspect
import sys

from hyperthrift.gen.ttypes import Cell, ClientException, Key, ScanSpec
from hyperthrift.gen2 import HqlService
from serialized_cells import SerializedCellsReader, SerializedCellsWriter
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TFramedTransport

# The server's largest reply. Thrift's default drops the connection above 16,384,000 bytes.
MAX_FRAME_BYTES = 320 << 20


def main(host: str, port: int) -> None:
    # Thrift 0.21 has no such limit in Python, and no argument for it.
    has_limit = "max_frame_size" in inspect.signature(TFramedTransport).parameters
    limits = {"max_frame_size": MAX_FRAME_BYTES} if has_limit else {}
    transport = TFramedTransport(TSocket(host, port), **limits)
    transport.open()
    client = HqlService.Client(TBinaryProtocol(transport, string_length_limit=MAX_FRAME_BYTES))
    ns = client.namespace_open("/tmp")
    client.hql_query(ns, "DROP TABLE IF EXISTS birds")
    client.hql_query(ns, "CREATE TABLE birds (name, seen COUNTER)")

    client.set_cell(ns, "birds", Cell(Key("wren", "name", "la"), b"Troglodytes"))
    cells = SerializedCellsWriter()
    for bird in ("wren", "swift", "wren"):
        cells.add(bird, "seen", value="+1")
    mutator = client.mutator_open(ns, "birds", 0, 0)
    client.mutator_set_cells_serialized(mutator, cells.get(), False)
    client.mutator_close(mutator)

    scanner = client.scanner_open(ns, "birds", ScanSpec(versions=1))
    while True:
        reader = SerializedCellsReader(client.scanner_get_cells_serialized(scanner))
        for cell in reader:
            print(cell.row.decode(), cell.column_family.decode(), cell.value.decode())
        if reader.eos():
            break
    client.scanner_close(scanner)

    client.set_cell(ns, "birds", Cell(Key("wren", "name", "song"), bytes(20_000_000)))
    print(len(client.get_cell(ns, "birds", "wren", "name:song")), "bytes")

    try:
        client.get_row(ns, "fish", "pike")
    except ClientException as error:
        print("error", error.code)
    transport.close()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
