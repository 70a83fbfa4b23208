"""Serves Bigtable's protocol, and calls it through the messages and stubs of Google's client."""

import contextlib
import os
import uuid

# Google's libraries must not look for a metadata server.
os.environ["NO_GCE_CHECK"] = "true"

import grpc
import pytest
from google.cloud import bigtable_admin_v2, bigtable_v2
from google.cloud.bigtable_admin_v2.services.bigtable_table_admin import transports as admin
from google.cloud.bigtable_v2.services.bigtable import transports as data
from harness import PATIENCE, Server

import colonnade

INSTANCE = "projects/p/instances/i"
INVALID = grpc.StatusCode.INVALID_ARGUMENT
PRECONDITION = grpc.StatusCode.FAILED_PRECONDITION
NOT_FOUND = grpc.StatusCode.NOT_FOUND
UNIMPLEMENTED = grpc.StatusCode.UNIMPLEMENTED


class Door(Server):
    def __init__(self, location, *flags, memory="256M"):
        super().__init__(location, "--bigtable", "127.0.0.1:0", *flags, memory=memory)
        line = next(line for line in self.process.stderr if "BIGTABLE_EMULATOR_HOST" in line)
        self.bigtable_address = line.strip().rpartition("=")[2]
        self.channel = self.new_channel()

    def new_channel(self, *options):
        alone = ("grpc.use_local_subchannel_pool", 1)
        return grpc.insecure_channel(
            self.bigtable_address, [alone, ("grpc.enable_http_proxy", 0), *options]
        )

    def call(self, method, channel=None, metadata=(), timeout=PATIENCE * 3, **fields):
        """Call a method of either service, such as "read_rows"."""
        words = method.title().replace("_", "")
        is_data = hasattr(data.BigtableGrpcTransport, method)
        transport = data.BigtableGrpcTransport if is_data else admin.BigtableTableAdminGrpcTransport
        request = getattr(bigtable_v2 if is_data else bigtable_admin_v2, f"{words}Request")
        stub = getattr(transport(channel=channel or self.channel), method)
        message = request.wrap(request.pb()(**fields))
        return stub(message, timeout=timeout, metadata=metadata)

    def create(self, families=("a", "b"), table_id=None, **settings):
        table_id = table_id or f"t{uuid.uuid4().hex}"
        if not isinstance(families, dict):
            families = {name: {} for name in families}
        table = {"column_families": families, **settings}
        self.call("create_table", parent=INSTANCE, table_id=table_id, table=table)
        return Table(self, table_id)

    def hql(self, statement):
        return self.connect(namespace="/bigtable/p/i").hql(statement)

    def library(self):
        db = colonnade.open(f"thrift://{self.address}")
        db.execute("USE '/bigtable/p/i'")
        return db

    def stop(self):
        self.channel.close()
        return super().stop()


class Table:
    def __init__(self, door, table_id):
        self.door = door
        self.id = table_id
        self.name = f"{INSTANCE}/tables/{table_id}"

    def call(self, method, **fields):
        return self.door.call(method, table_name=self.name, **fields)

    def admin(self, method, **fields):
        return self.door.call(method, name=self.name, **fields)

    def mutate(self, key, *mutations, **fields):
        self.call("mutate_row", row_key=key, mutations=mutations, **fields)

    def mutate_many(self, rows):
        """Return the status of each entry."""
        entries = [{"row_key": key, "mutations": mutations} for key, mutations in rows]
        results = [e for part in self.call("mutate_rows", entries=entries) for e in part.entries]
        assert [result.index for result in results] == list(range(len(entries)))
        return [result.status for result in results]

    def load(self, rows):
        assert {status.code for status in self.mutate_many(rows)} == {0}
        return self

    def read(self, row_filter=None, **fields):
        return list(cells_of(self.call("read_rows", filter=row_filter, **fields)))


def cells_of(responses):
    """Yield (row, family, qualifier, timestamp, value, label), and check the rules of chunks."""
    row = family = qualifier = None
    pieces = []
    for response in responses:
        for chunk in type(response).pb(response).chunks:
            assert bool(chunk.row_key) == (row is None)
            assert chunk.HasField("family_name") >= (row is None)
            assert chunk.HasField("qualifier") >= chunk.HasField("family_name")
            if not pieces:
                row = chunk.row_key or row
                family = chunk.family_name.value or family
                qualifier = chunk.qualifier.value if chunk.HasField("qualifier") else qualifier
                first = chunk
            pieces.append(chunk.value)
            if chunk.value_size:
                assert chunk.value and not chunk.commit_row
                continue
            value, pieces = b"".join(pieces), []
            assert first.value_size in (0, len(value))
            yield row, family, qualifier, first.timestamp_micros, value, "".join(first.labels)
            row = None if chunk.commit_row else row
    assert row is None


@contextlib.contextmanager
def refused(code, words):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert (caught.value.code(), words in caught.value.details()) == (code, True), caught.value


def put(family, qualifier, value, timestamp=1000):
    cell = {"family_name": family, "column_qualifier": qualifier, "value": value}
    return {"set_cell": cell | {"timestamp_micros": timestamp}}


def add(family, number, timestamp=1000):
    return {
        "add_to_cell": {
            "family_name": family,
            "column_qualifier": {"raw_value": b""},
            "timestamp": {"raw_timestamp_micros": timestamp},
            "input": {"int_value": number},
        }
    }


def aggregate(function):
    int64 = {"int64_type": {"encoding": {"big_endian_bytes": {}}}}
    return {"value_type": {"aggregate_type": {"input_type": int64, function: {}}}}


def chain(*filters):
    return {"chain": {"filters": filters}}


def interleave(*filters):
    return {"interleave": {"filters": filters}}


def number_of(cell):
    return int.from_bytes(cell[4], "big", signed=True)
