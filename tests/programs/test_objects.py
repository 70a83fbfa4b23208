"""`colonnade objects`, and our Avro against Apache's."""

import contextlib
import io
import json
import lzma
import os
import random
import signal
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import avro.codecs
import avro.datafile
import avro.io
import avro.schema
import pytest
from harness import BIN, COLONNADE, eventually, run
from random_avro import Maker

CODECS = ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]
READING = {
    "type": "record",
    "name": "Reading",
    "fields": [
        {"name": "id", "type": "long"},
        {"name": "place", "type": ["null", "string"], "default": None},
        {"name": "levels", "type": {"type": "array", "items": "int"}, "default": []},
    ],
}


class XzCodec(avro.codecs.Codec):
    """Apache's Python library lacks this one."""

    @staticmethod
    def compress(data):
        packed = lzma.compress(data, preset=0)
        return packed, len(packed)

    @staticmethod
    def decompress(decoder):
        return avro.io.BinaryDecoder(io.BytesIO(lzma.decompress(decoder.read_bytes())))


avro.codecs.KNOWN_CODECS["xz"] = XzCodec


@pytest.fixture
def objects(location, tmp_path):
    def call(*arguments, status=0):
        done = run(COLONNADE, "objects", *arguments, *location, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done

    return call


def write_avro(path, schema, records, codec="null"):
    with avro.datafile.DataFileWriter(
        path.open("wb"), avro.io.DatumWriter(), avro.schema.parse(json.dumps(schema)), codec
    ) as writer:
        for record in records:
            writer.append(record)


def read_avro(path, schema=None):
    wanted = schema and avro.schema.parse(json.dumps(schema))
    with avro.datafile.DataFileReader(path.open("rb"), avro.io.DatumReader(None, wanted)) as reader:
        return list(reader)


def test_random_records_go_both_ways_and_resolve_as_in_apaches_library(objects, tmp_path):
    maker = Maker(random.Random(os.environ.get("COLONNADE_TEST_SEED", "1")))
    key = {"name": "key", "type": "int"}
    for number in range(12):
        first = maker.record(depth=3)
        second = maker.evolved(first)
        records = [maker.value(first) | {"key": at} for at in range(20)]
        first["fields"].append(key)
        second["fields"].append(key)
        write_avro(tmp_path / "in.avro", first, records, CODECS[number % 6])
        (tmp_path / "second.avsc").write_text(json.dumps(second))
        resolved = read_avro(tmp_path / "in.avro", second)

        def exported(store, codec=CODECS[number // 2]):
            objects("export", store, "out.avro", "--codec", codec)
            return read_avro(tmp_path / "out.avro")

        stored, converted = f"stored{number}", f"converted{number}"
        objects("import", stored, "in.avro", "--key", "key")
        assert exported(stored) == records, first
        for store in (stored, converted):
            objects("define", store, "second.avsc")
        assert exported(stored) == resolved, (first, second)
        objects("import", converted, "in.avro", "--key", "key")
        assert exported(converted) == resolved, (first, second)
        objects("export", converted, "out.jsonl", *["--avro-json"] * (number % 2))
        objects("delete", stored, "--all")
        objects("import", stored, "out.jsonl", "--key", "key")
        assert exported(stored) == resolved, second


def test_what_is_exported_is_imported_unchanged_with_its_keys(objects, tmp_path):
    maker = Maker(random.Random(os.environ.get("COLONNADE_TEST_SEED", "1")))
    formats = [["o.jsonl"], ["o.jsonl.gz", "--avro-json"]]
    formats += [["o.avro", "--codec", codec] for codec in CODECS]
    for number, arguments in enumerate(formats):
        kept = maker.record(depth=3)
        kept["fields"].append({"name": "inner", "type": ["null", kept["name"]]})
        key_type = ["string", "long"][number // 2 % 2]
        keys = {maker.value(key_type) for _ in range(20)} - {""}
        nested = maker.value(kept | {"fields": kept["fields"][:-1]}) | {"inner": None}
        records = [nested | {"inner": nested, "key": key} for key in keys]
        # The keys come from a field that the store drops, so only the export can carry them.
        key_field = {"name": "key", "type": ["null", key_type]}
        write_avro(tmp_path / "in.avro", kept | {"fields": [*kept["fields"], key_field]}, records)
        (tmp_path / "kept.avsc").write_text(json.dumps(kept))
        source, copy = f"source{number}", f"copy{number}"
        objects("import", source, "in.avro", "--key", "key")
        objects("define", source, "kept.avsc")
        assert "--key _key" in objects("export", source, *arguments).stderr
        if "--codec" not in arguments:
            objects("define", copy, "kept.avsc")
        objects("import", copy, arguments[0], "--key", "_key")
        before, after = (objects("query", it, "--with-keys").stdout for it in (source, copy))
        assert before == after and before.count("\n") == len(keys), kept


def test_a_file_is_read_whatever_its_names_and_in_the_stores_unit_of_time(objects, tmp_path):
    def schema(unit):
        at = {"name": "at", "type": {"type": "long", "logicalType": f"timestamp-{unit}"}}
        names = [{"name": name, "type": "int"} for name in ("größe", "first-name", "a:b")]
        return {"type": "record", "name": "R", "fields": [at, *names]}

    for unit, key in [("micros", 1), ("millis", 2)]:
        parsed = avro.schema.parse(json.dumps(schema(unit)), validate_names=False)
        with (tmp_path / "in.avro").open("wb") as file:
            writer = avro.datafile.DataFileWriter(file, avro.io.DatumWriter(), parsed)
            at = datetime.fromtimestamp(1_700_000_000, UTC)
            writer.append({"at": at, "größe": key, "first-name": 3, "a:b": 4})
            writer.flush()
        objects("import", "r", "in.avro", "--key", "größe")
        found = json.loads(objects("get", "r", str(key)).stdout)
        assert found == {"at": 1_700_000_000_000_000, "größe": key, "first-name": 3, "a:b": 4}


@pytest.mark.parametrize("name", ["out.avro", "out.jsonl.gz"])
def test_an_export_that_fails_leaves_the_old_file(objects, shell, tmp_path, name):
    write_avro(tmp_path / "in.avro", READING, [{"id": at, "levels": []} for at in range(3)])
    objects("import", "r", "in.avro", "--key", "id")
    objects("export", "r", name)
    whole = (tmp_path / name).read_bytes()
    shell("-e", "INSERT INTO r VALUES ('0000000000000000002', 'id', 'two')")
    assert "not a long" in objects("export", "r", name, status=2).stderr
    assert (tmp_path / name).read_bytes() == whole


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_export_that_is_ended_leaves_the_old_file(tmp_path, ending):
    place = random.Random(1).randbytes(100_000).hex()
    records = [{"id": at, "place": place, "levels": []} for at in range(100)]
    write_avro(tmp_path / "in.avro", READING, records)
    command = [COLONNADE, "objects", "--data", tmp_path / "data"]
    assert run(*command, "import", "r", tmp_path / "in.avro", "--key", "id").returncode == 0
    out = tmp_path / "out" / "r.avro"
    out.parent.mkdir()
    out.write_text("old")
    with subprocess.Popen([*command, "export", "r", out, "--codec", "bzip2"]) as export:

        def is_writing():
            with contextlib.suppress(FileNotFoundError):
                files = Path(f"/proc/{export.pid}/fd").iterdir()
                return any(it.readlink().parent == out.parent and it.stat().st_size for it in files)

        assert eventually(is_writing)
        export.send_signal(ending)
    assert export.returncode != 0 and out.read_text() == "old"
    assert list(out.parent.iterdir()) == [out]


def test_output_that_cannot_be_written_is_a_failure(objects, location, tmp_path):
    write_avro(tmp_path / "in.avro", READING, [{"id": 1, "levels": []}])
    objects("import", "r", "in.avro", "--key", "id")
    for arguments in (["get", "r", "1"], ["query", "r", "--count"], ["delete", "r", "1"]):
        with open("/dev/full", "w") as full:
            command = [COLONNADE, "objects", *arguments, *location]
            done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        assert done.returncode == 2 and "No space left" in done.stderr


def test_bad_records_are_named_and_the_rest_are_kept(objects, tmp_path):
    (tmp_path / "reading.avsc").write_text(json.dumps(READING))
    lines = [
        '\ufeff{"id": 10, "place": "weir"}',
        "",
        '{"id": 2, "levels": [1, "x"]}',
        '{"id": 3, "plaec": "x"}',
        "{",
        '{"id": -1}',
        '{"id": -1, "levels": [5]}',
    ]
    (tmp_path / "in.jsonl").write_text("\r\n".join(lines))
    assert "objects define" in objects("import", "r", "in.jsonl", "--key", "id", status=2).stderr
    objects("define", "r", "reading.avsc")
    report = objects("import", "r", "in.jsonl", "--key", "id", status=2).stderr
    for part in (
        "line 3: field levels[1]",
        'line 4: Reading has no field "plaec"',
        "line 5: it is not JSON",
        "the first was line 7",
        "3 could not be",
    ):
        assert part in report
    assert [json.loads(line) for line in objects("query", "r").stdout.splitlines()] == [
        {"id": -1, "place": None, "levels": [5]},
        {"id": 10, "place": "weir", "levels": []},
    ]


def test_a_file_that_is_cut_short_says_where(objects, tmp_path):
    records = [{"id": at, "place": "p" * 1000, "levels": []} for at in range(100)]
    write_avro(tmp_path / "in.avro", READING, records)
    os.truncate(tmp_path / "in.avro", 90_000)
    report = objects("import", "r", "in.avro", "--key", "id", status=2).stderr
    kept = int(objects("query", "r", "--count").stdout)
    assert 0 < kept < 100 and f"record {kept + 1}: the file is cut short" in report


def test_get_query_and_delete(objects, tmp_path):
    write_avro(
        tmp_path / "in.avro",
        READING,
        [{"id": at, "place": f"p{at % 3}", "levels": [at]} for at in range(12)],
    )
    assert "id, place, levels" in objects("import", "r", "in.avro", "--key", "no", status=2).stderr
    objects("import", "r", "in.avro", "--key", "id")
    assert (
        objects("get", "r", "4", "--fields", "place", "--with-keys").stdout
        == '{"key":4,"object":{"place":"p1"}}\n'
    )
    assert "no object" in objects("get", "r", "99", status=1).stderr
    found = objects(
        "query",
        "r",
        "--start",
        "2",
        "--where",
        "place = 'p1' OR id > 10",
        "--limit",
        "4",
        "--fields",
        "id",
    )
    assert [json.loads(line)["id"] for line in found.stdout.splitlines()] == [4, 7, 10, 11]
    objects("delete", "r", status=2)
    assert objects("delete", "r", "0", "1").stdout == "Deleted 2 objects\n"
    assert objects("delete", "r", "--end", "9").stdout == "Deleted 8 objects\n"
    assert objects("query", "r", "--count").stdout == "2\n"


def test_item58_the_tutorial(location):
    log = "".join(
        f'10.1.1.{address} - - [{time}] "GET {url} HTTP/1.1" 200 5 "{referrer}" "agent x"\n'
        for address, time, url, referrer in [
            (1, "02/Jan/2020:01:00:00 +0200", "/", "-"),
            (1, "01/Jan/2020:12:00:00 +0000", "/", "/a"),
            (1, "02/Jan/2020:03:00:00 +0200", "/a", "/"),
            (2, "02/Jan/2020:03:00:00 +0200", "/", "-"),
        ]
    )
    where = location[1] if location[0] == "--data" else f"thrift://{location[1]}"
    assert run(BIN / "web_log_example", where, stdin=log).stdout.splitlines() == [
        "4 lines; line 0 is at 1577919600000",
        "2 addresses; the busiest is 10.1.1.1 with 3",
        "url /: 3",
        "ip 10.1.1.1: 3, and /: 2, or /: 4",
        "referrer -: 2, and /: 2, or /: 3",
        "3 pairs of URL and day",
        "3 deleted",
    ]
