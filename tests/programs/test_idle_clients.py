"""What clients that pause or vanish may hold."""

import contextlib
import os
import re
import resource
import socket
import urllib.request
from pathlib import Path

import pytest
from harness import PATIENCE, Code, Server, eventually, failure, ht, serialized

SCANNER_EXPIRED = 327687
ROWS = [f"{number:05}" for number in range(8000)]


@pytest.fixture
def server(tmp_path):
    started = Server(tmp_path / "served", "--http", "127.0.0.1:0", memory="64M")
    yield started
    assert started.stop() == 0


@pytest.fixture
def filled(client):
    client.set_cells_as_arrays(client.ns, "t", [[row, "f", "", "v" * 1000] for row in ROWS])
    return client


def reported_megabytes(client):
    return int(re.search(r"memory=(\d+)M", client.hql("SHOW SERVERS")[0])[1])


def resident_megabytes(server):
    if os.environ.get("COLONNADE_SANITIZE"):
        return 0  # A sanitizer keeps what is freed.
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) >> 10


def fetch_rows(client, scanner):
    reply = serialized.SerializedCellsReader(client.scanner_get_cells_serialized(scanner))
    return [cell.row.decode() for cell in reply]


def open_scanner(client):
    return client.scanner_open(client.ns, "t", ht.ScanSpec())


def open_select(client):
    return client.hql_exec(client.ns, "SELECT * FROM t", False, True).scanner


@pytest.mark.parametrize("start, count", [(open_scanner, 300), (open_select, 100)])
def test_abandoned_scanners_give_their_buffers_back_and_lose_no_cell(server, filled, start, count):
    paused = start(filled)
    rows = fetch_rows(filled, paused)
    before = resident_megabytes(server)
    for _ in range(count):
        leaver = server.connect()
        scanner = start(leaver)
        for _ in range(2):
            leaver.scanner_get_cells_serialized(scanner)
        leaver.transport.close()
    assert eventually(lambda: reported_megabytes(filled) < 40)
    assert resident_megabytes(server) < before + 120
    while more := fetch_rows(filled, paused):
        rows += more
    assert rows == ROWS


def test_a_kill_frees_scanners_whose_clients_do_not_fetch(filled):
    scanners = [open_scanner(filled), open_select(filled)]
    for scanner in scanners:
        fetch_rows(filled, scanner)
    future = filled.future_open(1)
    filled.async_scanner_open(filled.ns, "t", future, ht.ScanSpec())
    assert eventually(lambda: filled.future_is_full(future)) and filled.snapshots() == 3
    for query in filled.hql("SHOW QUERIES"):
        filled.hql(f"KILL QUERY {query.split()[0]}")
    assert eventually(lambda: filled.snapshots() == 0 and not filled.hql("SHOW QUERIES"))
    for scanner in scanners * 2:
        assert failure(filled.scanner_get_cells, scanner).code == Code.CANCELLED
    assert filled.future_get_result(future, 0).error == Code.CANCELLED


def test_abandoned_futures_expire_with_an_error_when_memory_is_short(filled):
    futures = [filled.future_open(0) for _ in range(200)]
    for future in futures:
        filled.async_scanner_open(filled.ns, "t", future, ht.ScanSpec())
    assert eventually(lambda: filled.snapshots() < 150)
    result = filled.future_get_result(futures[0], 0)
    assert result.error == SCANNER_EXPIRED and "--memory" in result.error_msg


@pytest.mark.parametrize("is_async", [False, True])
def test_abandoned_mutators_are_flushed_when_memory_is_short(client, is_async):
    future = client.future_open(0)
    for number in range(20):
        cell = ht.Cell(ht.Key(str(number), "f", ""), bytes(4 << 20))
        if is_async:
            mutator = client.async_mutator_open(client.ns, "t", future, 0)
            client.async_mutator_set_cell(mutator, cell)
        else:
            client.mutator_set_cell(client.mutator_open(client.ns, "t", 0, 0), cell)
    assert eventually(lambda: len(client.read(keys_only=True)) >= 16)


def test_idle_connections_keep_little_of_their_large_frames(server, client):
    idle = [server.connect() for _ in range(40)]
    for connection in idle:
        connection.hql("STATUS" + " " * (3 << 20))
    assert eventually(lambda: 8 < reported_megabytes(client) < 40)


def test_a_thousand_silent_connections_lock_nobody_out(server, client):
    health = server.process.stderr.readline().split()[-1].replace("metrics", "health")
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with contextlib.ExitStack() as silent:
        for _ in range(1024):
            silent.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        assert server.connect().read() == [] and client.read() == []
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(health, timeout=PATIENCE) as reply:
            assert reply.read() == b"ok\n"
    assert "closed an idle connection from 127.0.0.1" in server.process.stderr.readline()
