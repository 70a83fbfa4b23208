"""Opening a database, and what it offers."""

import contextlib
import json
import os
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Any, Self, TypeVar, Unpack

from . import _errors, _families, _family_frames, _import, _native, _typed_frames
from ._cells import Text
from ._handles import Handles
from ._import import Imported, ImportOptions
from ._objects import Store
from ._parameters import Parameter
from ._result import Result
from ._scope import Scope
from ._table import Table
from ._timestamps import Timestamps, Unit

Path = str | os.PathLike[str]
Returned = TypeVar("Returned")


def open(
    location: Path,
    *,
    memory: int = 0,
    read_only: bool = False,
    tls_cert: Path = "",
    tls_key: Path = "",
    tls_ca: Path = "",
) -> "Database":
    """Open a directory, which is made if need be, "thrift://HOST:PORT" or "mongodb://HOST:PORT/DB".

    `memory` bounds caches and buffers, in bytes; by default it is a quarter of the machine's. With
    `read_only`, a directory is not changed, and other readers may have it open too. The other three
    are the PEM files for a server that needs TLS.
    """
    return Database(open_native(location, memory, read_only, tls_cert, tls_key, tls_ca))


def open_native(location: Path, memory: int, read_only: bool, *tls_files: Path) -> _native.Database:
    files = (os.fspath(it) for it in tls_files)
    return _native.open(os.fsencode(location), memory, read_only, *files)


class Database:
    """Namespaces of tables and object stores. Get one from `open`. Thread-safe.

    Names start at the current namespace, which the statement USE changes.
    """

    def __init__(self, database: _native.Database) -> None:
        self._handles = Handles()
        self._database = database
        self._scope = Scope(database, isinstance(self, Transaction))
        self._namespace = "/"
        self._stores: weakref.WeakSet[Store] = weakref.WeakSet()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def close(self) -> None:
        """Flush its object stores, and end all tables, results and cursors that came from it.

        In a forked child it leaves the parent's database as it is.
        """
        try:
            self._flush_stores()
        finally:
            self._handles.close()
            self._database.close()

    def execute(
        self, hql: str, parameters: Sequence[Parameter] = (), *, binary: bool = False
    ) -> Result:
        """Run one statement, with a parameter for each "?". Parameters are never read as HQL.

        The values of a typed table have their types. Of a table of families, a SELECT gives a row
        for each row, unless it says CELLS or asks for times or versions. There counters, totals and
        the fields of objects have their types, and all else is str or, with `binary`, bytes.
        """
        scope = self._scope
        try:
            outcome = self._run(scope.database, hql, parameters, binary)
        finally:
            if scope.begun and (not scope.begun.is_open() or scope.begun.has_ended()):
                scope.begun = None
        if begun := outcome.take_transaction():
            scope.begun = self._handles.add(begun)
        return Result(outcome, self._handles)

    def transaction(self) -> "Transaction":
        """Begin a transaction, for a `with` statement. Its end may raise ConflictError."""
        return Transaction(self._scope.database.begin(), self)

    def transact(self, body: Callable[["Transaction"], Returned]) -> Returned:
        """Call `body` with a transaction, commit that, and return what `body` has returned.

        After a conflict it does all that again, for up to a minute, so `body` should have no other
        effect.
        """

        def attempt(native: _native.Database) -> Returned:
            transaction = Transaction(native, self)
            try:
                returned = body(transaction)
            except BaseException:
                transaction.rollback()
                raise
            transaction._flush_stores()
            return returned

        return self._scope.database.transact(attempt)

    def tables(self) -> list[str]:
        """Return the names of the tables of the current namespace."""
        return self._database.tables(self._namespace)

    def table(
        self, name: Text, use_prefix: bool = True, *, timestamp_unit: Unit | None = None
    ) -> Table:
        """Return a table that exists.

        `timestamp_unit` is that of the numbers that the handle takes and returns: "s", "ms" as in
        happybase, "us" or "ns". Without it they are nanoseconds, and one that is a recent date in
        another unit is refused. A database has no table prefix for `use_prefix` to leave out.
        """
        timestamps = Timestamps(timestamp_unit)
        opened = self._database.table(self._path(name))
        return Table(os.fsdecode(name), opened, self._scope, self._handles, timestamps)

    def create_table(
        self,
        name: Text,
        families: Mapping[Any, Mapping[str, Any] | None],
        *,
        timestamp_unit: Unit | None = None,
    ) -> Table:
        """Make a table, and return it as `table` does.

        A family takes happybase's options, such as `max_versions`, and also `counter`.
        """
        Timestamps(timestamp_unit)  # A bad unit is refused before anything is made.
        definitions = [
            _families.definition(family, **options or {}) for family, options in families.items()
        ]
        self._scope.database.create_table(self._path(name), definitions)
        return self.table(name, timestamp_unit=timestamp_unit)

    def delete_table(self, name: Text, disable: bool = False) -> None:
        """Remove a table and its data. It need not be disabled first, so `disable` adds nothing."""
        self._scope.database.drop_table(self._path(name))

    def compact_table(self, name: Text, major: bool = False) -> None:
        """Free the space of dead data. A `major` compaction also removes the delete markers."""
        self.table(name)._table.compact(major)

    def import_file(self, table: str, path: Path, **options: Unpack[ImportOptions]) -> Imported:
        """Put the records of a CSV, TSV, JSON Lines or Parquet file in a table.

        This is `colonnade import`, whose flags are the keywords: `--key id` is `key="id"`, and
        `--short-rows` is `short_rows=True`. Those that repeat are `key`, which also takes a list,
        `types={"zip": "TEXT"}` and `nulls=["-"]`. The table is made if need be, and nothing is
        written unless all of the file is good. Parquet needs pyarrow, and keeps its own names and
        types.
        """
        name = self._path(table).lstrip("/")  # The notes repeat it.
        return _import.run(self._scope.database, name, os.fsencode(path), options)

    def write_frame(self, name: str, frame: Any, key: str | None = None) -> Table:
        """Put the rows of a pandas frame, or of any Arrow stream, in a table.

        A new table is typed. Its key is the column `key`, or else the column "row", or else the
        index, and a row replaces one with the same key. With none of those the rows are added.
        Missing values are NULL, and lists and structs become JSON.
        """
        path = self._path(name)
        is_new = not self._database.table_exists(path)
        if is_new and _typed_frames.is_pandas(frame):
            is_typed = not any(":" in str(column) for column in frame.columns)
        else:
            is_typed = is_new or bool(self._database.table(path).primary_key())
        if is_typed:
            _typed_frames.write(self._scope.database, path, is_new, frame, key)
            return self.table(name)
        if not _typed_frames.is_pandas(frame):
            raise TypeError(f"{name} is a table of families, which takes only pandas frames")
        if key is None and "row" in frame.columns:
            key = "row"
        keys = _family_frames.keys_of(frame, key)
        if key == "row":
            frame = frame.drop(columns=key)
        families = _family_frames.families_of(frame)
        if is_new:
            self.create_table(name, dict.fromkeys(families.values(), {"max_versions": 1}))
        table = self.table(name)
        _family_frames.write(table, frame, keys, is_indexed=key is None)
        return table

    def store(
        self, name: str, schema: str | Mapping[str, Any] | None = None, mapping: str = ""
    ) -> Store:
        """Return an object store.

        With an Avro schema, as JSON or as a dict, it is made if need be, or gets that as its next
        version. `mapping` is Gora's XML.
        """
        text = json.dumps(schema) if isinstance(schema, Mapping) else schema or ""
        opened = self._database.store(self._path(name), text, mapping)
        store = Store(name, opened, self._scope, self._handles)
        self._stores.add(store)
        return store

    def _flush_stores(self) -> None:
        while self._stores and not self._database.is_inherited():
            self._stores.pop().flush()

    def _run(
        self,
        database: _native.Database,
        hql: str,
        parameters: Sequence[Parameter],
        binary: bool,
        peeked_rows: int = 0,
    ) -> _native.Outcome:
        outcome = database.execute(self._namespace, hql, parameters, binary, peeked_rows)
        self._namespace = outcome.namespace
        if outcome.warning:
            warnings.warn(outcome.warning.decode(errors="replace"), stacklevel=3)
        return outcome

    def _path(self, name: Text) -> str:
        return f"{self._namespace}/{os.fsdecode(name)}"


class Transaction(Database):
    """The database as one transaction sees it. Get one from `Database.transaction` or `transact`.

    Its statements, tables and stores read one snapshot, with its own writes on top. Nobody else
    sees those before `commit`. A `with` statement commits it at the end, or after an exception
    rolls it back. Changes of schema are no part of it, and commit by themselves.
    """

    def __init__(self, transaction: _native.Database, parent: Database) -> None:
        super().__init__(transaction)
        self._namespace = parent._namespace
        self._handles = parent._handles  # Its results can be read until the database is closed.
        self._handles.add(transaction)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if kind is not None or self._database.is_inherited():
            self.rollback()
        elif not self._database.has_ended():
            self.commit()

    def commit(self) -> None:
        """Store all of its writes, or raise and store none. Either way it has ended."""
        try:
            self._flush_stores()
            self._database.commit()
        finally:
            self.rollback()

    def rollback(self) -> None:
        """End it and drop its writes, unless it has ended already."""
        if not self._database.is_open():
            return
        # A store that kept its buffer would warn that it has lost it.
        with contextlib.suppress(_errors.Error):
            self._flush_stores()
        self._database.rollback()

    def close(self) -> None:
        """Roll it back, unless it has ended. The database stays open."""
        self.rollback()
