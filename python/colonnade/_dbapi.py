"""Connections and cursors, as PEP 249 has them."""

import itertools
import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence, Sized
from types import TracebackType
from typing import Any, Self

from . import _errors, _native
from ._database import Database, Path, open_native
from ._lookups import Description, describe
from ._parameters import Parameter

Row = tuple[Any, ...]

# A directory can be opened only once, so connections share it. A key is a real path, and `read_only`.
_open_directories: dict[tuple[str, bool], weakref.WeakSet[_native.Database]] = {}
_opening = threading.Lock()


def connect(
    location: Path,
    *,
    autocommit: bool = False,
    memory: int = 0,
    read_only: bool = False,
    tls_cert: Path = "",
    tls_key: Path = "",
    tls_ca: Path = "",
) -> "Connection":
    """Return a PEP 249 connection to what `open` can open, with its options.

    The connections of a process to one directory share it, with the `memory` of the first.
    """
    options = (memory, read_only, tls_cert, tls_key, tls_ca)
    if "://" in os.fspath(location):
        return Connection(Database(open_native(location, *options)), autocommit)
    with _opening:
        key = (os.path.realpath(location), read_only)
        sharers = _open_directories.setdefault(key, weakref.WeakSet())
        shared = next((other.share() for other in sharers if other.is_open()), None)
        database = shared or open_native(location, *options)
        sharers.add(database)
    return Connection(Database(database), autocommit)


class Connection:
    """A connection as in PEP 249. Get one from `connect`.

    Each statement commits by itself, whatever `autocommit` says. `database` is what `open` returns.
    """

    def __init__(self, database: Database, autocommit: bool) -> None:
        self.database = database
        self.autocommit = autocommit
        self._has_written = False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        """Commit, or after an exception roll back. As in sqlite3, the connection stays open."""
        if kind is None:
            self.commit()
        else:
            self.rollback()

    def cursor(self) -> "Cursor":
        """Return a new cursor."""
        self.database._database.check()
        return Cursor(self)

    def execute(self, sql: str, parameters: Sequence[Parameter] = ()) -> "Cursor":
        """Run a statement on a new cursor, and return that."""
        return Cursor(self).execute(sql, parameters)

    def executemany(self, sql: str, parameter_rows: Iterable[Sequence[Parameter]]) -> "Cursor":
        """Run a statement once for each row of parameters on a new cursor, and return that."""
        return self.cursor().executemany(sql, parameter_rows)

    def commit(self) -> None:
        """Accept what has been written, which is durable already."""
        self.database._database.check()
        self._has_written = False

    def rollback(self) -> None:
        """Raise NotSupportedError if rows have been written since the last `commit`."""
        self.database._database.check()
        has_written, self._has_written = self._has_written, False
        if has_written and not self.autocommit:
            raise _errors.NotSupportedError(
                _errors.NOT_IMPLEMENTED,
                "each statement has committed by itself, so what was written cannot be rolled back",
            )

    def close(self) -> None:
        """End its cursors, and close the database unless another connection shares it."""
        self.database.close()


class Cursor:
    """A cursor as in PEP 249, whose rows are tuples that are read lazily. Not thread-safe."""

    # So many rows are fetched from the library at a time.
    _HANDFUL = 1024

    arraysize = 1
    description: tuple[Description, ...] | None = None
    rowcount = -1
    _batches: _native.Batches | None = None
    _rows: Iterator[Row] = iter(())
    _is_closed = False

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        self._check_open()
        return next(self._rows)

    def execute(self, sql: str, parameters: Sequence[Parameter] = ()) -> Self:
        """Run one statement, with a parameter for each "?"."""
        database = self.connection.database
        if self._batches is not None or self.rowcount != -1 or self._is_closed:
            self._check_open()
            self._end_result()
        if prepared := database._lookups.get(sql):
            rows = prepared.lookup.run(parameters)
            if isinstance(rows, list):
                self.description, self._rows = prepared.description, iter(rows)
                return self
            if rows is False:
                database._lookups.pop(sql, None)

        self._end_result()
        outcome = database._run(sql, parameters, False, self._HANDFUL)
        if outcome.rows_changed is not None:
            self.rowcount = outcome.rows_changed
        self.connection._has_written |= bool(outcome.rows_changed or outcome.cells_written)
        if outcome.has_rows:
            self._batches = database._handles.add(outcome.batches)
            self.description = describe(self._batches.peek(self._HANDFUL).types())
            self._rows = self._read(self._batches, len(self.description))
            if sql not in database._lookups and isinstance(parameters, Sized) and len(parameters):
                database._lookups.prepare(
                    database._database, database._namespace, sql, len(parameters)
                )
        return self

    def executemany(self, sql: str, parameter_rows: Iterable[Sequence[Parameter]]) -> Self:
        """Run a statement once for each row of parameters. `rowcount` is the total."""
        self._check_open()
        self._end_result()
        self.rowcount = sum(max(self.execute(sql, row).rowcount, 0) for row in parameter_rows)
        return self

    def fetchone(self) -> Row | None:
        """Return the next row, or None at the end."""
        return next(self, None)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """Return up to `size` rows, by default `arraysize`."""
        return list(itertools.islice(self, self.arraysize if size is None else size))

    def fetchall(self) -> list[Row]:
        """Return the remaining rows."""
        if self._is_closed:
            self._check_open()
        return list(self._rows)

    def setinputsizes(self, sizes: object) -> None:
        """Do nothing, as PEP 249 allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Do nothing, as PEP 249 allows."""

    def close(self) -> None:
        """Let go of the result's snapshot, and refuse further use."""
        self._end_result()
        self._is_closed = True

    @classmethod
    def _read(cls, batches: _native.Batches, width: int) -> Iterator[Row]:
        while rows := batches.take(0, cls._HANDFUL).tuples():
            if len(rows[0]) != width:
                raise _errors.ProgrammingError(
                    _errors.INVALID_ARGUMENT,
                    "a later row has a qualifier that the first ones lack: select it by its name",
                )
            yield from rows

    def _check_open(self) -> None:
        if self._is_closed:
            raise _errors.ProgrammingError(_errors.INVALID_ARGUMENT, "the cursor has been closed")

    def _end_result(self) -> None:
        if self._batches is not None:
            self._batches.close()
        self._batches, self._rows, self.description, self.rowcount = None, iter(()), None, -1
