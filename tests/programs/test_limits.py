"""Input past a limit is refused, by a process whose memory and processor time are capped."""

import gzip
import json
import os
import resource
import socket
import struct
import zlib

import pytest
from harness import COLONNADE, PATIENCE, Code, failure, ht, run

MIB = 1 << 20
# A sanitizer reserves terabytes, and is slow.
CAPS = {} if os.environ.get("COLONNADE_SANITIZE") else {"data": 3072 * MIB, "cpu": 20}
CAPPED = ["prlimit", *(f"--{name}={value}" for name, value in CAPS.items()), COLONNADE]


@pytest.fixture
def server(serve):
    started = serve("--max-handles", "50")
    for name, value in CAPS.items():
        limit = getattr(resource, f"RLIMIT_{name.upper()}")
        resource.prlimit(started.process.pid, limit, (value, value))
    return started


def call_start(method):
    return struct.pack(">II", 0x80010001, len(method)) + method + struct.pack(">I", 0)


def framed(body):
    return struct.pack(">I", len(body)) + body


CELL_LIST = call_start(b"set_cells") + b"\x0f\x00\x03\x0c"
NESTED_STRUCTS = call_start(b"status") + b"\x0c\x00\x09" * 100_000


@pytest.mark.parametrize(
    "request_bytes, answer",
    [
        (struct.pack(">I", 2**32 - 1) + call_start(b"status") + bytes(200), b"320 MiB"),
        (framed(CELL_LIST + struct.pack(">I", 2**31 - 1)), b"more bytes than its frame"),
        (framed(CELL_LIST + struct.pack(">I", 2_000_001) + bytes(2_000_001)), b"2000000"),
        (framed(call_start(b"hql_query") + b"\x0b\x00\x02\x7f\xff\xff\xff"), b"more bytes"),
        (framed(NESTED_STRUCTS), b"depth"),
    ],
    ids=["frame", "claimed list", "list", "claimed string", "nesting"],
)
def test_a_message_is_refused_without_allocating_what_it_claims(
    server, client, request_bytes, answer
):
    with socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE) as sender:
        sender.sendall(request_bytes)
        assert answer in sender.recv(1000)
    assert client.read() == []


def test_clients_that_stall_hold_up_no_other_and_take_no_memory(server, client):
    client.set_cell(client.ns, "t", ht.Cell(ht.Key("r", "f", ""), bytes(20 * MIB)))
    deaf = server.connect()
    for _ in range(10):
        deaf.send_get_cell(deaf.ns, "t", "r", "f")
    slow = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(30)]
    for sender in slow:
        sender.sendall(struct.pack(">I", 300 * MIB) + bytes(100_000))
    client.hql("ALTER TABLE t ADD (more)")
    client.hql("INSERT INTO t VALUES ('r', 'more', 'v')")
    assert client.get_cell(client.ns, "t", "r", "more") == b"v"
    for sender in slow:
        sender.setblocking(False)
        with sender, pytest.raises(BlockingIOError):  # The server is still waiting for it.
            sender.recv(1)


def test_keys_and_values(client):
    longest = "k" * MIB
    client.set_cell(client.ns, "t", ht.Cell(ht.Key(longest, "f", longest), b"v"))
    for key, value in [
        (ht.Key(longest + "k", "f", ""), b""),
        (ht.Key("r", "f", longest + "k"), b""),
        (ht.Key("r", "f", ""), bytes(256 * MIB + 1)),
    ]:
        assert (
            failure(client.set_cell, client.ns, "t", ht.Cell(key, value)).code
            == Code.LIMIT_EXCEEDED
        )
    assert len(client.read()) == 1


@pytest.mark.parametrize(
    "statement, answer",
    [
        (lambda: "STATUS" + " " * 64 * MIB, "67108864"),
        (lambda: "SELECT * FROM t WHERE " + "(" * MIB, "400 deep"),
        (lambda: "SELECT * FROM t WHERE " + "NOT " * MIB, "400 deep"),
        (lambda: f"SELECT ROWS * FROM t WHERE f =~ /{'a' * (65536 + 1)}/", "65536"),
        (lambda: "SELECT ROWS * FROM t WHERE f =~ /((a{1000}){1000}){1000}/", "repetition"),
        (lambda: "SELECT ROWS * FROM t WHERE f =~ /" + r"\pL{1000}" * 100 + "/", "too large"),
    ],
    ids=["size", "parentheses", "negations", "pattern", "repeats", "compiled pattern"],
)
def test_statements(client, statement, answer):
    assert answer in failure(client.hql, statement()).message


def test_handles(client):
    scanners = [client.scanner_open(client.ns, "t", ht.ScanSpec()) for _ in range(49)]
    assert "--max-handles" in failure(client.future_open, 0).message
    assert "--max-handles" in failure(client.scanner_open, client.ns, "t", ht.ScanSpec()).message
    assert client.snapshots() == 49
    client.scanner_close(scanners[0])
    client.future_open(0)
    for number in range(50):
        client.shared_mutator_refresh(client.ns, "t", ht.MutateSpec(str(number), 0, 0))
    one_more = failure(client.shared_mutator_refresh, client.ns, "t", ht.MutateSpec("", 0, 0))
    assert one_more.code == Code.LIMIT_EXCEEDED


def refusal(tmp_path, *arguments):
    done = run(*CAPPED, *arguments, "--data", "data", "--memory", "16M", cwd=tmp_path)
    assert done.returncode == 2, done.stderr
    return done.stdout + done.stderr


def test_a_line_that_unpacks_to_gigabytes(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"x" * 16 * MIB) * 256)
    assert "line 1 has over 64 MiB" in refusal(tmp_path, "import", "bomb.gz", "--table", "t")
    load = "CREATE TABLE t (f); LOAD DATA INFILE 'bomb.gz' INTO TABLE t"
    assert "line 1 has over" in refusal(tmp_path, "shell", "-e", load)


@pytest.mark.parametrize(
    "text, answer",
    [("a,b\n" + "," * MIB, "100000 fields"), ('{"a":' + "[" * MIB, "200 deep")],
    ids=["fields", "nesting"],
)
def test_a_record_to_import(tmp_path, text, answer):
    (tmp_path / "file").write_text(text)
    assert answer in refusal(tmp_path, "import", "file", "--table", "t")


def avro_long(number):
    number <<= 1
    digits = [number >> shift & 127 for shift in range(0, number.bit_length() or 1, 7)]
    return bytes(digit | 128 for digit in digits[:-1]) + bytes(digits[-1:])


def avro_bytes(data):
    return avro_long(len(data)) + data


def test_an_avro_block_that_unpacks_to_gigabytes(tmp_path):
    schema = {"type": "record", "name": "R", "fields": [{"name": "id", "type": "int"}]}
    header = [b"avro.schema", json.dumps(schema).encode(), b"avro.codec", b"deflate"]
    start = b"Obj\1" + avro_long(2) + b"".join(map(avro_bytes, header)) + bytes(17) + avro_long(1)
    deflate = zlib.compressobj(wbits=-15)
    piece = deflate.compress(bytes(16 * MIB)) + deflate.flush(zlib.Z_FULL_FLUSH)
    for block in (avro_bytes(piece * 256 + deflate.flush()) + bytes(16), avro_long(1 << 40)):
        (tmp_path / "bomb.avro").write_bytes(start + block)
        assert "over 536870912 bytes" in refusal(
            tmp_path, "objects", "import", "s", "bomb.avro", "--key", "id"
        )


@pytest.mark.parametrize(
    "schema, answer",
    [
        (" " * (4 * MIB + 1), "4194304"),
        ('{"type":"array","items":' * 50_000 + '"int"' + "}" * 50_000, "deep"),
    ],
    ids=["size", "nesting"],
)
def test_an_avro_schema(tmp_path, schema, answer):
    (tmp_path / "s.avsc").write_text(schema)
    assert answer in refusal(tmp_path, "objects", "define", "s", "s.avsc")
