"""What the port promises as part of a server."""

import base64
import contextlib
import itertools
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import grpc
import pytest
from certificates import issue_all, tls_flags
from door import (
    INSTANCE,
    INVALID,
    PRECONDITION,
    Table,
    add,
    aggregate,
    cells_of,
    chain,
    interleave,
    number_of,
    put,
    refused,
)
from google.cloud import bigtable_v2
from harness import BIN, COLONNADE, ROOT, eventually, run

MIB = 1 << 20
# It reads each row many times, and gives nothing.
SLOW = chain(
    *[{"condition": {"true_filter": {"value_regex_filter": b".*[a-z].*"}}}] * 600,
    {"value_regex_filter": b"none"},
)


def peak_megabytes(door):
    return (
        int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{door.process.pid}/status").read_text())[1])
        >> 10
    )


def queries(door):
    return [line for line in door.connect().hql("SHOW QUERIES") if "ReadRows" in line]


def test_acknowledged_writes_survive_kills(serve):
    door = serve()
    door.create({"a": {}, "sum": aggregate("sum")}, "t")
    acknowledged = []
    numbers = itertools.count()

    def write(table, method):
        try:
            while True:
                key = b"%06d" % next(numbers)
                mutations = [put("a", b"", key, -1), add("sum", 1)]
                if method == "mutate_rows":
                    if table.mutate_many([(key, mutations)])[0].code != 0:
                        return
                elif method == "mutate_row":
                    table.mutate(key, *mutations)
                else:
                    table.call(method, row_key=key, false_mutations=mutations)
                acknowledged.append(key)
        except grpc.RpcError:
            pass

    for _ in range(4):
        methods = ("mutate_row", "mutate_rows", "check_and_mutate_row")
        writers = [threading.Thread(target=write, args=(Table(door, "t"), m)) for m in methods]
        goal = len(acknowledged) + 150
        for writer in writers:
            writer.start()
        assert eventually(lambda goal=goal: len(acknowledged) >= goal)
        door.process.kill()
        door.process.wait()
        for writer in writers:
            writer.join()
        door = serve()
    cells = Table(door, "t").read()
    assert {cell[0] for cell in cells} >= set(acknowledged)
    assert all(
        value[4] == value[0] == total[0] and number_of(total) == 1
        for value, total in zip(cells[::2], cells[1::2], strict=True)
    )


def test_a_row_that_is_larger_than_memory_is_read_in_pieces(serve):
    door = serve(memory="64M")
    table = door.create(table_id="t")
    table.mutate(b"r", put("a", b"", os.urandom(5 * MIB)))
    for part in range(64):
        table.mutate(
            b"r", *(put("b", b"%02d%02d" % (part, n), os.urandom(MIB // 8)) for n in range(48))
        )
    assert door.stop() == 0

    door = serve(memory="64M")
    table = Table(door, "t")
    has_last = {"column_qualifier_regex_filter": b"6347"}
    twice = {"condition": {"predicate_filter": has_last, "true_filter": {}}}
    for fields in ({}, {"reversed": True}, {"filter": twice}):
        sizes = [len(cell[4]) for cell in cells_of(table.call("read_rows", **fields))]
        assert sizes == [5 * MIB] + [MIB // 8] * 64 * 48
    if not os.environ.get("COLONNADE_SANITIZE"):
        assert peak_megabytes(door) < 200

    go = door.new_channel(
        ("grpc.primary_user_agent", "grpc-go/1"), ("grpc.max_receive_message_length", -1)
    )
    whole = list(table.call("read_rows", channel=go, filter={"family_name_regex_filter": "a"}))
    assert [len(chunk.value) for response in whole for chunk in response.chunks] == [5 * MIB]
    with refused(PRECONDITION, "256 MiB"):
        list(table.call("read_rows", channel=go))


def test_a_request_is_refused_before_its_parts_take_memory(serve):
    door = serve()
    mutate_row = door.channel.unary_unary("/google.bigtable.v2.Bigtable/MutateRow")
    empty_mutation = b"\x1a\x00"
    with refused(INVALID, "2000000 fields"):
        mutate_row(empty_mutation * 10_000_000)
    with refused(INVALID, "MutateRowRequest is malformed"):
        mutate_row(b"\x1a\x05")
    table = door.create()
    good = {"row_key": b"r", "mutations": [put("a", b"", b"v")]}
    request = bigtable_v2.MutateRowsRequest.serialize({"table_name": table.name, "entries": [good]})
    mutate_rows = door.channel.unary_stream(
        "/google.bigtable.v2.Bigtable/MutateRows",
        response_deserializer=bigtable_v2.MutateRowsResponse.deserialize,
    )
    (response,) = mutate_rows(request + b"\x12\x02\x12\x05")  # A second entry, which is cut short.
    first, second = (entry.status for entry in response.entries)
    assert (first.code, second.code) == (0, 3) and "malformed" in second.message
    if not os.environ.get("COLONNADE_SANITIZE"):
        assert peak_megabytes(door) < 200


@pytest.fixture
def large(serve):
    """Returns a table that is far more than gRPC buffers, on a server with the given flags."""

    def fill(*flags):
        table = serve(*flags).create()
        for part in range(8):
            table.load((b"%d%03d" % (part, n), [put("a", b"", b"x" * 20_000)]) for n in range(500))
        return table

    return fill


def stall(table):
    channel = table.door.new_channel(("grpc.http2.bdp_probe", 0))
    responses = table.call("read_rows", channel=channel)
    return responses, next(responses)


def test_stalled_readers_hold_up_nobody_and_lose_nothing(large):
    table = large()
    stalled = [stall(table) for _ in range(20)]
    assert len(queries(table.door)) == 20
    table.mutate(b"late", put("a", b"", b""))
    table.admin(
        "modify_column_families",
        modifications=[{"id": "a", "update": {"gc_rule": {"max_num_versions": 1}}}],
    )
    assert len(table.read({"strip_value_transformer": True})) == 4001
    responses, first = stalled[0]
    assert sum(1 for _ in cells_of(itertools.chain([first], responses))) == 4000
    assert table.door.stop() == 0


def test_a_reader_that_stalls_for_too_long_is_cut_off(large):
    table = large("--idle-timeout", "1")
    responses, _ = stall(table)
    client = table.door.connect()
    assert eventually(lambda: not queries(table.door) and client.snapshots() == 0)
    with pytest.raises(grpc.RpcError):
        list(responses)


def test_readers_that_stall_on_their_last_response_are_cut_off_too(serve):
    door = serve("--idle-timeout", "1", "--max-connections", "2")
    table = door.create().load([(b"r", [put("a", b"", b"x" * 2 * MIB)])])
    narrow = (("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024))
    name = bigtable_v2.ReadRowsRequest.serialize({"table_name": table.name})
    channels = [door.new_channel(*narrow) for _ in range(2)]
    stalled = [it.unary_stream("/google.bigtable.v2.Bigtable/ReadRows")(name) for it in channels]
    for call in stalled:
        call.initial_metadata()

    def answers():
        with contextlib.suppress(grpc.RpcError):
            return table.read()

    assert eventually(answers)


def test_a_predicate_that_is_cancelled_lets_go_of_its_row(serve):
    door = serve()
    table = door.create().load([(b"r", [put("a", b"%03d" % n, b"") for n in range(1000)])])
    nothing = {"block_all_filter": True}
    heavy = chain(*[interleave({}, {})] * 10, *[interleave({}, nothing)] * 1500, nothing)
    with refused(grpc.StatusCode.DEADLINE_EXCEEDED, ""):
        table.call(
            "check_and_mutate_row",
            timeout=0.3,
            row_key=b"r",
            predicate_filter=heavy,
            false_mutations=[put("b", b"", b"late")],
        )
    table.mutate(b"r", {"delete_from_family": {"family_name": "a"}})
    assert table.read() == []


def test_go_gets_a_large_row_in_a_response_of_its_own(serve):
    door = serve()
    sizes = [60_000, 4 * MIB - 20_000]
    table = door.create().load(
        (b"%d" % n, [put("a", b"", b"x" * size)]) for n, size in enumerate(sizes)
    )
    go = door.new_channel(("grpc.primary_user_agent", "grpc-go/1"))
    assert [len(cell[4]) for cell in table.read(channel=go)] == sizes


def test_a_cancelled_or_killed_read_ends(large):
    table = large()
    responses = table.call("read_rows", filter=SLOW)
    assert eventually(lambda: queries(table.door))
    responses.cancel()
    assert eventually(lambda: not queries(table.door))

    responses = table.call("read_rows", filter=SLOW)
    (line,) = eventually(lambda: queries(table.door))
    table.door.connect().hql(f"KILL QUERY {line.split()[0]}")
    with refused(grpc.StatusCode.CANCELLED, ""):
        list(responses)


def test_a_read_without_output_tells_how_far_it_has_come(large):
    table = large()
    flags = bigtable_v2.FeatureFlags.serialize({"last_scanned_row_responses": True})
    header = ("bigtable-features", base64.urlsafe_b64encode(flags).decode())
    responses = table.call("read_rows", filter=SLOW, metadata=[header])
    first, second = next(responses), next(responses)
    assert b"" < first.last_scanned_row_key < second.last_scanned_row_key and not first.chunks
    table.door.process.terminate()
    with refused(grpc.StatusCode.UNAVAILABLE, ""):
        list(responses)


def test_samples_cut_a_large_table_and_have_its_splits(serve):
    door = serve()
    door.call(
        "create_table",
        parent=INSTANCE,
        table_id="t",
        table={"column_families": {"a": {}}},
        initial_splits=[{"key": b"0"}],
    )
    table = Table(door, "t")
    for part in range(20):
        table.load(
            (b"1%02d%03d" % (part, n), [put("a", b"", os.urandom(MIB // 50))]) for n in range(500)
        )
    door.hql("COMPACT TABLE t")
    samples = [(it.row_key, it.offset_bytes // MIB) for it in table.call("sample_row_keys")]
    assert samples[0] == (b"0", 0) and samples[-1][0] == b"" and 180 < samples[-1][1] < 220
    assert all(0 <= b[1] - a[1] <= 64 for a, b in itertools.pairwise(samples))
    assert len(samples) <= 9


def test_backups_and_copies_keep_the_table_whole(serve, tmp_path):
    door = serve("--file-root", tmp_path)
    families = {
        "a": {"gc_rule": {"union": {"rules": [{"max_age": {"seconds": 10**10}}]}}},
        "s": aggregate("max_"),
    }
    table = door.create(families, "t", deletion_protection=True)
    table.mutate(b"\xff\xff\0", put("a", b"\0", b"v", 2**62 // 1000 * 1000), add("s", 3))
    expected = table.admin("get_table"), table.read()
    for command in (
        ["backup", "--connect", door.address, "backups"],
        ["restore", tmp_path / "backups", "--data", tmp_path / "restored"],
        ["copy", f"thrift://{door.address}", tmp_path / "copied"],
    ):
        done = run(COLONNADE, *command)
        assert done.returncode == 0, done.stderr
    for name in ("restored", "copied"):
        other = Table(serve(location=tmp_path / name), "t")
        assert (other.admin("get_table"), other.read()) == expected
        with refused(PRECONDITION, "DELETION_PROTECTION"):
            other.admin("delete_table")
    assert (tmp_path / "copied/COLONNADE").read_text() == "Colonnade format 2\n"


def test_the_port_is_private_unless_it_is_told_otherwise(serve, tmp_path):
    door = serve()

    def refusal(*flags, data=tmp_path / "other"):
        done = run(COLONNADE, "serve", "--data", data, "--listen", "127.0.0.1:0", *flags)
        assert done.returncode == 2
        return done.stderr

    assert "--insecure" in refusal("--bigtable", "0.0.0.0:0")
    assert "in use" in refusal("--bigtable", door.bigtable_address)
    assert "a directory" in refusal("--bigtable", "127.0.0.1:0", data=f"thrift://{door.address}")
    assert "only together" in refusal("--bigtable", "127.0.0.1:0", "--grants", "grants")


def test_clients_have_the_grants_of_the_named_identity(serve, tmp_path):
    issue_all(tmp_path)
    (tmp_path / "grants").write_text("maker admin /bigtable\nreader read /bigtable/p/i\n")
    flags = [*tls_flags(tmp_path, "server"), "--grants", tmp_path / "grants", "--bigtable-identity"]
    door = serve(*flags, "maker")
    door.create(table_id="t").mutate(b"r", put("a", b"", b"v"))
    door.call("create_table", parent="projects/p/instances/secret", table_id="t")
    assert door.stop() == 0

    table = Table(serve(*flags, "reader"), "t")
    assert len(table.read()) == 1
    for forbidden in (
        lambda: table.mutate(b"r", put("a", b"", b"w")),
        lambda: table.call(
            "check_and_mutate_row", row_key=b"r", true_mutations=[put("a", b"", b"w")]
        ),
        lambda: table.admin("drop_row_range", delete_all_data_from_table=True),
        lambda: table.admin("drop_row_range", row_key_prefix=b"r"),
        lambda: table.admin("delete_table"),
        lambda: table.door.call("get_table", name="projects/p/instances/secret/tables/t"),
    ):
        with refused(grpc.StatusCode.PERMISSION_DENIED, "reader"):
            forbidden()


def test_the_examples_of_the_manual_give_what_it_shows(serve):
    """A block that needs the server is followed by a block with its output."""
    door = serve()
    page = (ROOT / "docs/bigtable.md").read_text().replace("127.0.0.1:15867", door.address)
    examples = re.findall(
        r"needs the server -->\n```(\w+)\n([^`]*)```\n\n```text\n([^`]*)```", page
    )
    environment = os.environ | {
        "BIGTABLE_EMULATOR_HOST": door.bigtable_address,
        "PATH": os.pathsep.join([str(BIN), os.environ["PATH"]]),
    }
    assert len(examples) >= 2
    for language, text, shown in examples:
        command = [sys.executable, "-c"] if language == "python" else ["sh", "-ec"]
        assert subprocess.check_output([*command, text], env=environment, text=True) == shown
