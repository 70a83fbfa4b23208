"""`colonnade copy`."""

import socket
import socketserver
import struct
import threading

import pytest
from harness import COLONNADE, HqlService, run
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TApplicationException, TMessageType
from thrift.transport.TTransport import TMemoryBuffer


def read_frame(stream):
    header = stream.read(4)
    return header and stream.read(struct.unpack(">I", header)[0])


def framed(message):
    return struct.pack(">I", len(message)) + message


@pytest.fixture
def old_server(server):
    """The address of a proxy that passes on Hypertable's own methods, and no others."""

    class Proxy(socketserver.StreamRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", server.port)) as behind:
                replies = behind.makefile("rb")
                while call := read_frame(self.rfile):
                    method, _, sequence = TBinaryProtocol(TMemoryBuffer(call)).readMessageBegin()
                    if hasattr(HqlService.Iface, method):
                        behind.sendall(framed(call))
                        self.wfile.write(framed(read_frame(replies)))
                        continue
                    refusal = TBinaryProtocol(TMemoryBuffer())
                    refusal.writeMessageBegin(method, TMessageType.EXCEPTION, sequence)
                    TApplicationException(TApplicationException.UNKNOWN_METHOD, method).write(
                        refusal
                    )
                    self.wfile.write(framed(refusal.trans.getvalue()))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        yield f"127.0.0.1:{proxy.server_address[1]}"
        proxy.shutdown()


def test_moving_in_from_a_server_with_only_hypertables_methods(
    server, client, old_server, tmp_path
):
    client.hql("CREATE NAMESPACE shop")
    client.hql(
        "CREATE TABLE 'shop/u' (z MAX_VERSIONS 2, a, n COUNTER, INDEX z, ACCESS GROUP g (a))"
    )
    client.hql(
        "INSERT INTO 'shop/u' VALUES ('r', 'z', '1'), ('r', 'z', '2'), "
        "('r', 'a:q', ''), ('s', 'n', '+4')"
    )
    done = run(COLONNADE, "copy", f"thrift://{old_server}", tmp_path / "new")
    assert done.returncode == 0, done.stderr
    assert (
        done.stdout
        == "/shop/u: 4 cells, and the checksums match\n/t: 0 cells, and the checksums match\n"
    )
    script = "DUMP TABLE 'shop/u'; SELECT a FROM 'shop/u' WHERE z = '2'"
    before = run(COLONNADE, "shell", "--connect", server.address, "-e", script)
    after = run(COLONNADE, "shell", "--data", tmp_path / "new", "-e", script)
    assert after.stdout == before.stdout and len(after.stdout.splitlines()) == 5

    client.hql("INSERT INTO 'shop/u' VALUES ('later', 'z', '3')")
    again = run(COLONNADE, "copy", f"thrift://{server.address}", tmp_path / "new", "shop")
    assert again.returncode == 2 and "there already" in again.stderr


def test_a_name_is_shown_as_text(tmp_path):
    run(COLONNADE, "shell", "--data", tmp_path / "old", "-e", "CREATE TABLE 'a\x1b[2J' (f)")
    done = run(COLONNADE, "copy", tmp_path / "old", tmp_path / "new")
    assert done.stdout == "/a\\x1b[2J: 0 cells, and the checksums match\n"


def test_a_source_that_is_not_there_creates_nothing(tmp_path):
    done = run(COLONNADE, "copy", tmp_path / "typo", tmp_path / "new")
    assert done.returncode == 2 and "typo" in done.stderr and not list(tmp_path.iterdir())
