"""The layers are kept, the library hides its insides, and Hypertable's words stay at the edge."""

import re
import shutil
import sys

import pytest
from harness import BIN, COLONNADE, ROOT, failure, run


@pytest.fixture
def tree(tmp_path):
    for folder in ("include", "src", "python", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def check_layers(root):
    return run(sys.executable, ROOT / "scripts/layers.py", root)


@pytest.mark.parametrize(
    "file, included, objection",
    [
        ("src/table/new.cc", '"hypertable/errors.h"', "src/table/ may not use src/hypertable/"),
        ("src/table/new.cc", '"../server/host.h"', "src/table/ may not use src/server/"),
        ("src/table/new.cc", "<engine/rocksdb/store.h>", "may not use src/engine/rocksdb/"),
        ("src/table/new.cc", "<rocksdb/db.h>", "src/table/ may not use <rocksdb/>"),
        ("src/server/new.cc", '"thrift/channel.h"', "src/server/ may not use src/thrift/"),
        ("src/protocols/native/new.cc", '"table/core.h"', "may not use src/table/"),
        ("include/colonnade/new.h", '"model/text.h"', "include/ may not use src/model/"),
        ("python/native/new.cc", '"model/text.h"', "python/ may not use src/model/"),
        ("python/native/new.cc", '"colonnade/internal/arena.h"', "is not for users"),
        ("src/stray.cc", "<string>", "its folder has no row"),
    ],
)
def test_lint_refuses_an_include_against_the_layers(tree, file, included, objection):
    (tree / file).write_text(f"#include {included}\n")
    done = check_layers(tree)
    fault, _advice = done.stdout.splitlines()
    assert done.returncode == 1 and fault.startswith(file) and objection in fault


def test_lint_refuses_a_table_with_a_cycle(tree):
    page = tree / "docs/architecture.md"
    page.write_text(page.read_text().replace("No I/O | |", "No I/O | table |"))
    done = check_layers(tree)
    assert done.returncode == 1 and "src/model/ uses src/table/" in done.stderr


def test_the_library_exports_only_what_the_public_headers_name():
    listed = run(
        "nm", "--dynamic", "--defined-only", "--demangle", BIN.parent / "lib/libcolonnade.so"
    )
    symbols = [line.split(" ", 2)[2] for line in listed.stdout.splitlines()]
    assert any(symbol.startswith("colonnade::Database::Open(") for symbol in symbols)
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    declared = set(re.findall(r"\w+", re.sub(r"//.*", "", headers)))

    def is_public(symbol):
        # The first name with a capital letter is that of the class, or of the free function.
        name = re.search(r"\bcolonnade::(?:[a-z]+::)*(\w+)", symbol)
        return name and name[1] in declared

    assert [symbol for symbol in symbols if not is_public(symbol)] == []


def test_only_hypertables_own_methods_and_dialect_use_its_words(server):
    client = server.connect()
    own_words = re.compile("hypertable|range server|hyperspace", re.IGNORECASE)
    client.hql("CREATE NAMESPACE n")
    client.hql("CREATE TABLE 'n/t' (f)")
    shell = [COLONNADE, "shell", "--connect", server.address, "-e"]
    for statement, plain, theirs in [
        ("SELECT * FROM nope", "table not found: ", "HYPERTABLE table does not exist"),
        ("SELECT g FROM 'n/t'", "column not found: ", "RANGE SERVER invalid column family"),
        ("DROP NAMESPACE n", "namespace not empty: ", "HYPERSPACE directory not empty"),
        ("STOP rs1", "not implemented: ", "HYPERTABLE not implemented"),
    ]:
        assert failure(client.hql, statement).message.startswith(f"{theirs} - ")
        assert f"CRITICAL - {theirs} (" in run(*shell, statement, "--dialect", "hypertable").stdout
        done = run(*shell, statement)
        native = failure(client.hql_query_page, client.ns, statement, []).message
        assert done.stdout == "" and done.stderr.startswith(f"ERROR: {plain}")
        assert native.startswith(plain) and not own_words.search(native + done.stderr)


def test_no_message_outside_the_edge_has_hypertables_words():
    edge = ("src/hypertable/", "src/protocols/hypertable/")
    sources = [path for top in ("src", "python") for path in (ROOT / top).rglob("*.*")]
    thrown = [
        (path, text)
        for path in sources
        if path.suffix in (".cc", ".h") and not str(path.relative_to(ROOT)).startswith(edge)
        for statement in re.findall(r"\b(?:Error|Refuse|Fail\w*)\((.*?)\);", path.read_text(), re.S)
        for text in re.findall(r'"((?:[^"\\]|\\.)*)"', statement)
    ]
    assert len(thrown) > 300
    assert [
        it for it in thrown if re.search("hypertable|range server|hyperspace", it[1], re.I)
    ] == []
