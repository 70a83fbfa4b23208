"""SIGHUP reloads a server's certificates and grants."""

import shutil
import signal
import ssl

import pytest
from certificates import connect_as, issue_all, tls_flags
from harness import eventually, failure, ht
from thrift.transport.TTransport import TTransportException

GRANTS = "root admin /\nreader read /public\nreader read /vault\nwriter write /vault\n"
LOST = (TTransportException, OSError)


@pytest.fixture
def keys(tmp_path):
    directory = tmp_path / "keys"
    directory.mkdir()
    issue_all(directory)
    (directory / "grants").write_text(GRANTS)
    return directory


@pytest.fixture
def server(serve, keys):
    return serve(*tls_flags(keys, "server"), "--grants", keys / "grants")


@pytest.fixture
def root(server, keys):
    client = connect_as(server, keys, "root")
    client.hql("CREATE NAMESPACE vault")
    client.hql("CREATE TABLE 'vault/t' (f)")
    client.hql("INSERT INTO 'vault/t' VALUES ('r', 'f', 'secret')")
    return client


def reload(server):
    """Return the line in which the server reports the outcome."""
    server.process.send_signal(signal.SIGHUP)
    return next(line for line in server.process.stderr if "certificates" in line)


def test_a_new_grant_holds_on_an_open_connection(server, keys, root):
    reader = connect_as(server, keys, "reader")
    scanner = reader.scanner_open(reader.ns, "vault/t", ht.ScanSpec())
    insert = "INSERT INTO 'vault/t' VALUES ('s', 'f', 'new')"
    assert "lacks the write grant" in failure(reader.hql, insert).message
    (keys / "grants").write_text(GRANTS.replace("reader read /vault", "reader write /"))
    assert "closed 0 connections" in reload(server)
    reader.hql(insert)
    assert len(root.read("vault/t")) == 2
    assert [cell.value for cell in reader.scanner_get_cells(scanner)] == [b"secret"]


def test_a_revoked_grant_takes_its_scanners_with_it(server, keys, root):
    reader = connect_as(server, keys, "reader")
    scanner = reader.scanner_open(reader.ns, "vault/t", ht.ScanSpec())
    (keys / "grants").write_text(GRANTS.replace("reader read /vault\n", ""))
    assert "closed 1 connections" in reload(server)
    with pytest.raises(LOST):
        reader.scanner_get_cells(scanner)
    again = connect_as(server, keys, "reader")
    assert "no open scanner" in failure(again.scanner_get_cells, scanner).message
    assert "lacks the read grant" in failure(again.read, "vault/t").message
    assert eventually(lambda: root.snapshots() == 0)


def test_a_revoked_writer_keeps_what_was_accepted(server, keys, root):
    writer = connect_as(server, keys, "writer")
    mutator = writer.mutator_open(writer.ns, "vault/t", 0, 0)
    writer.mutator_set_cell_as_array(mutator, ["s", "f", "", "buffered"])
    (keys / "grants").write_text("root admin /\n")
    assert "closed 1 connections" in reload(server)
    assert eventually(lambda: ["s", "f", "", "buffered"] in root.read("vault/t"))


@pytest.mark.parametrize("harmed, cause", [("grants", "line 1"), ("server.key", "server.key")])
def test_a_wrong_file_changes_nothing(server, keys, root, harmed, cause):
    (keys / "grants").write_text("root admin /\n")
    (keys / harmed).write_text("nonsense\n")
    logged = reload(server)
    assert "stay as they were" in logged and cause in logged
    assert connect_as(server, keys, "reader").read("vault/t") == [["r", "f", "", "secret"]]


def test_new_connections_use_the_new_certificates(server, keys, root, tmp_path):
    old = shutil.copytree(keys, tmp_path / "old")
    issue_all(keys)
    with pytest.raises((*LOST, ssl.SSLError)):
        connect_as(server, keys, "root")
    assert "reloaded" in reload(server)
    assert connect_as(server, keys, "root").read("vault/t") == root.read("vault/t") != []
    with pytest.raises((*LOST, ssl.SSLError)):
        connect_as(server, old, "root")


def test_a_server_without_either_goes_on(serve):
    server = serve()
    assert "no certificates or grants" in reload(server)
    assert server.connect().hql("STATUS") == ["Hypertable OK"]
