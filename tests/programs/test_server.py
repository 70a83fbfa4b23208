"""The life of a server and of its connections."""

import contextlib
import itertools
import socket
import struct
import threading

import pytest
from harness import COLONNADE, PATIENCE, Code, eventually, failure, ht, rpc, run
from thrift.transport.TTransport import TTransportException

# It would take hours, and matches nothing.
ENDLESS = ht.ScanSpec(row_intervals=[ht.RowInterval()] * 200_000, value_regexp="[a-u]")


def fill(client):
    client.set_cells_as_arrays(client.ns, "t", [[str(n), "f", "", "v" * 1000] for n in range(2000)])


def test_sigterm_flushes_open_mutators(serve, server, client):
    client.mutator_set_cell_as_array(client.mutator_open(client.ns, "t", 0, 0), ["a", "f"])
    client.shared_mutator_set_cell_as_array(client.ns, "t", ht.MutateSpec("", 10**7, 0), ["b", "f"])
    assert server.stop() == 0
    assert [cell[0] for cell in serve().connect().read()] == ["a", "b"]


def test_acknowledged_writes_outlast_sigkill(serve, server, client):
    client.set_cell_as_array(client.ns, "t", ["small", "f", "", "1"])
    client.set_cells_as_arrays(
        client.ns, "t", [["bulk", "f", str(n), "v" * 10**6] for n in range(20)]
    )
    server.process.kill()
    server.process.communicate()
    assert len(serve().connect().read(keys_only=True)) == 21


def test_what_is_in_use_is_named_and_left_alone(server, client, tmp_path):
    port = run(COLONNADE, "serve", "--data", tmp_path / "new", "--listen", server.address)
    assert port.returncode == 2 and server.address in port.stderr
    assert not (tmp_path / "new").exists()
    directory = run(COLONNADE, "serve", "--data", server.data, "--listen", "127.0.0.1:0")
    assert directory.returncode == 2 and "in use" in directory.stderr
    assert client.read() == []


def test_files_and_shutdown_need_their_flags(serve, server, client, tmp_path):
    assert "--file-root" in failure(client.hql, "DUMP TABLE t INTO FILE 'out'").message
    assert "--allow-shutdown" in failure(client.shutdown).message
    server.stop()
    (tmp_path / "in").write_text("r\tf\tv\nbad\n")
    lenient = serve("--file-root", tmp_path, "--allow-shutdown")
    client = lenient.connect()
    assert "1 bad line" in client.hql("LOAD DATA INFILE 'in' INTO TABLE t")[0]
    client.send_shutdown()
    assert lenient.process.wait(PATIENCE) == 0


def test_a_disconnect_ends_scanners_and_flushes_mutators(server, client):
    fill(client)
    scanners = [client.scanner_open(client.ns, "t", ht.ScanSpec()) for _ in range(5000)]
    for scanner in scanners[:100]:
        client.scanner_get_cells_serialized(scanner)
    client.mutator_set_cell_as_array(client.mutator_open(client.ns, "t", 0, 0), ["late", "g"])
    assert client.snapshots() == 5000
    client.transport.close()
    shell = [COLONNADE, "shell", "--connect", server.address, "-e"]
    assert eventually(lambda: "snapshots=0" in run(*shell, "SHOW SERVERS").stdout)
    assert eventually(lambda: run(*shell, "SELECT g FROM t").stdout == "late\tg\t\n")
    assert failure(server.connect().scanner_get_cells, scanners[0]).code == Code.BAD_SCANNER_ID


def test_a_disconnect_ends_a_running_call(server, client):
    fill(client)
    leaver = server.connect()
    leaver.send_get_cells(leaver.ns, "t", ENDLESS)
    assert eventually(lambda: client.hql("SHOW QUERIES"))
    leaver.transport.close()
    assert eventually(lambda: not client.hql("SHOW QUERIES") and client.snapshots() == 0)


def test_a_killed_scanner_never_reads_as_finished(server, client):
    fill(client)
    scanner = client.scanner_open(client.ns, "t", ENDLESS)
    query = client.hql("SHOW QUERIES")[0].split()[0]
    threading.Timer(0.1, server.connect().hql, [f"KILL QUERY {query}"]).start()
    assert failure(client.scanner_get_cells, scanner).code == Code.CANCELLED
    assert failure(client.scanner_get_cells, scanner).code == Code.CANCELLED


def test_a_connection_carries_a_gigabyte_each_way(client):
    client.hql("CREATE TABLE big (f MAX_VERSIONS 1)")
    value = bytes(range(256)) * 16384
    for _ in range(2**30 // len(value)):
        client.set_cell(client.ns, "big", ht.Cell(ht.Key("r", "f", ""), value))
        assert client.get_cell(client.ns, "big", "r", "f") == value


@pytest.mark.parametrize(
    "request_bytes",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        struct.pack(">I", 4) + b"\xff" * 4,
        struct.pack(">II", 8, 2**30) + b"name",
    ],
)
def test_what_is_not_thrift_ends_only_its_own_connection(server, client, request_bytes):
    with socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE) as stranger:
        stranger.sendall(request_bytes)
        assert stranger.recv(100) == b""
    assert client.read() == []


def test_connections_past_the_limit_are_told_so(serve):
    server = serve("--max-connections", "1")
    first = server.connect()
    assert "--max-connections" in failure(server.connect).message
    server.stop()
    with pytest.raises(TTransportException):
        first.status()


def test_indexes_agree_with_their_table_after_a_crash(serve, server, client):
    client.hql("CREATE INDEX by_f ON t (f) ORDER BY g")
    client.hql("CREATE INDEX by_g ON t (g)")
    written = []

    def write():
        with contextlib.suppress(TTransportException, OSError):
            for n in itertools.count():
                rows = [str((n * 7 + at * 13) % 500) for at in range(50)]
                cells = [[row, "fg"[n % 2], "", str((n + int(row)) % 3)] for row in rows]
                client.set_cells_as_arrays(client.ns, "t", cells)
                client.hql(f"DELETE * FROM t WHERE ROW = '{n * 11 % 500}'")
                written.append(n)

    writer = threading.Thread(target=write)
    writer.start()
    assert eventually(lambda: len(written) > 30)
    server.process.kill()
    server.process.communicate()
    writer.join()
    restarted = serve().connect()
    current = restarted.read(versions=1)
    expected = sorted(
        {row for row, *column in current if column in (["f", "", "1"], ["g", "", "2"])}
    )
    assert expected and restarted.hql("SELECT ROWS ROW FROM t WHERE f = '1' OR g = '2'") == expected
    assert restarted.hql("VERIFY INDICES t") == ["ok"]


def test_thrift_clients_bind_parameters_and_get_page_tokens(client):
    for row in "abc":
        client.hql_query_page(
            client.ns,
            "INSERT INTO t VALUES (?, 'f', ?)",
            [rpc.Literal(row.encode()), rpc.Literal(b"it's")],
        )
    query = "SELECT * FROM t WHERE f = ? ORDER BY ROW DESC LIMIT 2 AFTER ?"
    token, rows = "", []
    while token is not None:
        page = client.hql_query_page(
            client.ns, query, [rpc.Literal(b"it's"), rpc.Literal(token.encode())]
        )
        rows.append([cell.key.row for cell in page.result.cells])
        token = page.summary.next_page
    assert rows == [["c", "b"], ["a"]]
    assert client.hql("SELECT f, COUNT(*) FROM t GROUP BY f") == ["it's\t3"]
