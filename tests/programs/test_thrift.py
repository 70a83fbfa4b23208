"""Hypertable's methods, through a stock Python client."""

import inspect

import pytest
from harness import Code, HqlService, eventually, failure, ht, serialized
from thrift.Thrift import TApplicationException


def cell(row, family="f", qualifier="", value=b"v", **key):
    return ht.Cell(ht.Key(row, family, qualifier, **key), value)


def drain(client, future):
    results = []
    while not (result := client.future_get_result_as_arrays(future, 0)).is_empty:
        results.append(result)
    return results


def fill(client, rows, value):
    client.set_cells_as_arrays(
        client.ns, "t", [[f"{row:07}", "f", "", value] for row in range(rows)]
    )


def test_every_method_of_the_idl_is_answered(client):
    methods = [name for name in dir(HqlService.Iface) if not name.startswith("_")]
    assert len(methods) == 132
    for name in methods:
        method = getattr(client, name)
        try:
            method(*[None] * len(inspect.signature(method).parameters))
        except ht.ClientException as error:
            assert error.message.startswith(client.error_get_text(error.code) + " - ")
        except TApplicationException as error:
            pytest.fail(f"{name}: {error}")


def test_the_three_encodings_agree(client):
    writer = serialized.SerializedCellsWriter()
    writer.add("r", "f", "s", -2, b"\0x")
    client.set_cells_serialized(client.ns, "t", writer.get())
    client.set_cell(client.ns, "t", cell("r", qualifier="c", value=b"", timestamp=0))
    client.set_cell_as_array(client.ns, "t", ["r", "f", "a", "x", "-0x10"])
    expected = [("a", -16, b"x"), ("c", 0, b""), ("s", -2, b"\0x")]
    structs = client.get_row(client.ns, "t", "r")
    assert [(c.key.column_qualifier, c.key.timestamp, c.value or b"") for c in structs] == expected
    arrays = client.get_row_as_arrays(client.ns, "t", "r")
    assert [(c[2], int(c[4]), c[3].encode()) for c in arrays] == expected
    packed = serialized.SerializedCellsReader(client.get_row_serialized(client.ns, "t", "r"))
    assert [(c.column_qualifier.decode(), c.timestamp, c.value) for c in packed] == expected
    assert packed.eos()


def test_a_cut_buffer_writes_nothing(client):
    writer = serialized.SerializedCellsWriter()
    writer.add("r", "f", "q", 1, "value")
    writer.add("r", "g", value="more")
    whole = writer.get()
    for size in range(len(whole)):
        assert (
            failure(client.set_cells_serialized, client.ns, "t", whole[:size]).code
            == Code.INPUT_OVERRUN
        )
        with pytest.raises(ValueError):
            list(serialized.SerializedCellsReader(whole[:size]))
    assert client.read() == []


def test_keys_that_hypertable_mangles_are_refused(client):
    for bad in (cell("a\0b"), cell("a", qualifier="\0"), cell("a", "f\0"), cell("a", flag=7)):
        assert failure(client.set_cells, client.ns, "t", [cell("good"), bad]).code == Code.BAD_KEY
    assert failure(client.get_row, client.ns, "t", "").code == Code.BAD_KEY
    assert failure(client.get_cell, client.ns, "t", "", "f").code == Code.BAD_KEY
    assert failure(client.get_cell, client.ns, "t", "r", "").code == Code.BAD_CELL_INTERVAL
    assert client.read() == []


def test_column_patterns(client):
    client.set_cells(client.ns, "t", [cell("r", qualifier=q) for q in ("", "*x", "^a", "ab")])
    for column, qualifiers in {
        "f:": [""],
        "f:*x": ["*x"],
        "f:'^a'": ["^a"],
        "f:^a": ["ab"],
        "f:/a/": ["^a", "ab"],
        "f:*": ["", "*x", "^a", "ab"],
    }.items():
        assert [found[2] for found in client.read(columns=[column])] == qualifiers


def test_handles_have_kinds_and_are_shared_by_an_address(server, client):
    ns = client.namespace_open("/")
    scanner = client.scanner_open(ns, "t", ht.ScanSpec())
    future = client.future_open(0)
    client.namespace_close(ns)
    assert failure(client.scanner_close, future).code == Code.BAD_SCANNER_ID
    assert failure(client.async_scanner_close, scanner).code == Code.BAD_SCANNER_ID
    assert failure(client.future_close, scanner).code == Code.BAD_FUTURE_ID
    other = server.connect()
    assert other.scanner_get_cells(scanner) == []
    other.scanner_close(scanner)
    assert client.scanner_open(client.ns, "t", ht.ScanSpec()) != scanner
    assert failure(client.scanner_close, scanner).code == Code.BAD_SCANNER_ID


def test_only_the_end_of_a_scan_is_an_empty_list(client):
    fill(client, 200_000, "no")
    client.set_cell(client.ns, "t", cell("last", value=b"yes"))
    scanner = client.scanner_open(client.ns, "t", ht.ScanSpec(value_regexp="yes"))
    assert [found.key.row for found in client.scanner_get_cells(scanner)] == ["last"]
    assert client.scanner_get_cells(scanner) == []


def test_a_reply_that_is_too_large_names_the_way_to_read_it(client):
    client.set_cells(
        client.ns, "t", [cell("r", qualifier=str(n), value=bytes(10**6)) for n in range(70)]
    )
    for error in (
        failure(client.get_row, client.ns, "t", "r"),
        failure(client.get_cells_serialized, client.ns, "t", ht.ScanSpec()),
        failure(client.hql, "SELECT * FROM t"),
        failure(client.scanner_get_row, client.scanner_open(client.ns, "t", ht.ScanSpec())),
    ):
        assert error.code == Code.LIMIT_EXCEEDED and "scanner" in error.message


def test_mutators(client):
    lenient = client.mutator_open(client.ns, "t", ht.MutatorFlag.IGNORE_UNKNOWN_CFS, 0)
    client.mutator_set_cells(lenient, [cell("a", "nope"), cell("a")])
    assert (
        failure(client.mutator_set_cells, lenient, [cell("b"), cell("\0"), cell("c")]).code
        == Code.BAD_KEY
    )
    assert client.read() == []
    client.mutator_close(lenient)
    client.mutator_set_cell(client.mutator_open(client.ns, "t", 0, 20), cell("d"))
    client.shared_mutator_set_cell(client.ns, "t", ht.MutateSpec("app", 0, 0), cell("e"))
    hourly = ht.MutateSpec("app", 3_600_000, 0)
    client.shared_mutator_set_cell(client.ns, "t", hourly, cell("f"))
    client.shared_mutator_refresh(client.ns, "t", hourly)
    assert eventually(lambda: [found[0] for found in client.read()] == list("abdef"))
    assert (
        failure(client.shared_mutator_refresh, client.ns, "nope", hourly).code
        == Code.TABLE_NOT_FOUND
    )


def test_a_flush_to_a_dropped_table_fails_and_keeps_its_handle(client):
    mutator = client.mutator_open(client.ns, "t", 0, 0)
    client.mutator_set_cell(mutator, cell("a"))
    client.hql("DROP TABLE t")
    assert failure(client.mutator_close, mutator).code == Code.TABLE_NOT_FOUND
    assert failure(client.mutator_flush, mutator).code == Code.TABLE_NOT_FOUND


def test_a_unique_cell_has_one_owner(client):
    def claim(value, qualifier="b", **key):
        return client.create_cell_unique(
            client.ns, "t", ht.Key("r", "once", qualifier, **key), value
        )

    assert len(claim("", "a")) == 36
    assert claim("mine") == claim("mine") == "mine"
    assert failure(claim, "yours").code == Code.CELL_EXISTS
    assert failure(lambda: claim("yours", timestamp=1)).code == Code.CELL_EXISTS
    assert client.read(columns=["once:b"]) == [["r", "once", "b", "mine"]]


def test_a_full_future_holds_scans_back_and_loses_nothing(client):
    fill(client, 3000, "v" * 1000)
    future = client.future_open(1)
    scanners = [client.async_scanner_open(client.ns, "t", future, ht.ScanSpec()) for _ in range(40)]
    assert eventually(lambda: client.future_is_full(future))
    for scanner in scanners[2:]:
        client.async_scanner_close(scanner)
    rows = {scanner: [] for scanner in scanners[:2]}
    for result in drain(client, future):
        rows[result.id] += [found[0] for found in result.cells]
    assert list(rows.values()) == [[f"{row:07}" for row in range(3000)]] * 2


def test_mutator_results_come_in_every_encoding(client):
    future = client.future_open(0)
    mutator = client.async_mutator_open(client.ns, "t", future, 0)
    for get in (client.future_get_result_as_arrays, client.future_get_result_serialized):
        client.async_mutator_set_cell(mutator, cell("r"))
        client.async_mutator_flush(mutator)
        result = get(future, 0)
        assert (result.id, result.is_scan, result.is_error) == (mutator, False, False)
    client.future_cancel(future)
    assert failure(client.async_mutator_open, client.ns, "t", future, 0).code == Code.CANCELLED
    client.future_close(future)
    assert len(client.read()) == 2


def test_hql_hands_back_scanners_and_mutators(client):
    mutator = client.hql_exec(
        client.ns, "INSERT INTO t VALUES ('r', 'f', 'v');", True, False
    ).mutator
    assert client.read() == []
    client.mutator_close(mutator)
    scanner = client.hql_exec(client.ns, "DUMP TABLE t", False, True).scanner
    assert client.scanner_get_row(scanner)[0].value == b"v"
    assert failure(client.hql, "USE tmp").code == Code.BAD_NAMESPACE


def test_schema_structs_round_trip(client):
    client.hql("CREATE TABLE u (z, a)")
    schema = client.table_get_schema(client.ns, "u")
    client.table_alter(client.ns, "u", schema)
    assert client.table_get_schema(client.ns, "u") == schema
    schema.version = 2
    client.table_alter(client.ns, "u", schema)
    assert client.table_get_schema(client.ns, "u").generation > schema.generation
    assert (
        failure(client.table_alter, client.ns, "u", schema).code == Code.SCHEMA_GENERATION_MISMATCH
    )
    client.table_drop(client.ns, "tmp", True)
    assert client.namespace_exists("tmp")
