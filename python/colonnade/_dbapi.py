"""Connections and cursors, as PEP 249 has them."""

import itertools
import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence, Sized
from math import inf
from time import monotonic
from types import TracebackType
from typing import Any, Self

from . import _errors, _native
from ._database import Database, Path, open_native
from ._lookups import Description, Lookups, describe
from ._native import StatementKind
from ._parameters import Parameter

Row = tuple[Any, ...]

# A directory can be opened only once, so connections share it, by its real path and `read_only`.
_open_directories: dict[tuple[str, bool], weakref.WeakSet[_native.Database]] = {}
_opening = threading.Lock()

# A transaction that has only read gives way to a new one at this age, in seconds, so that a program
# which never commits does not run into the limit on a transaction's age. That is 10 minutes in a
# directory, and 4 on a cluster, which a server may have behind it.
_LOCAL_READING_AGE = 570
_REMOTE_READING_AGE = 210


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
        return Connection(
            Database(open_native(location, *options)), autocommit, _REMOTE_READING_AGE
        )
    with _opening:
        key = (os.path.realpath(location), read_only)
        sharers = _open_directories.setdefault(key, weakref.WeakSet())
        shared = next((other.share() for other in sharers if other.is_open()), None)
        database = shared or open_native(location, *options)
        sharers.add(database)
    return Connection(Database(database), autocommit, _LOCAL_READING_AGE)


class Connection:
    """A connection as in PEP 249. Get one from `connect`.

    Its first statement begins a transaction, which lasts until `commit` or `rollback`. With
    `autocommit`, only BEGIN does, and other statements commit by themselves. `database` is what
    `open` returns, and is no part of that transaction.
    """

    def __init__(self, database: Database, autocommit: bool, reading_age: float) -> None:
        self.database = database
        self._autocommit = autocommit
        self._reading_age = reading_age
        self._has_lost_reads = False  # Since the last commit or rollback, to a renewal.
        self._beginning = threading.Lock()
        self._enter(None)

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

    @property
    def autocommit(self) -> bool:
        """Whether each statement commits by itself. To switch it on commits what is open."""
        return self._autocommit

    @autocommit.setter
    def autocommit(self, value: bool) -> None:
        if value and not self._autocommit:
            self.commit()
        self._autocommit = value
        self._enter(self._transaction, self._renewal)

    @property
    def in_transaction(self) -> bool:
        """Whether a transaction is open."""
        return self._transaction is not None

    def commit(self) -> None:
        """Store all that the transaction has written, or raise ConflictError and store nothing."""
        if transaction := self._leave():
            transaction.commit()

    def rollback(self) -> None:
        """Drop what the transaction has written."""
        if transaction := self._leave():
            transaction.rollback()

    def close(self) -> None:
        """Roll back, end its cursors, and close the database unless other connections use it."""
        self._enter(None)
        self.database.close()

    def _enter(self, transaction: _native.Database | None, renewal: float = inf) -> None:
        """Make it the connection's transaction, which may be replaced at the time `renewal`."""
        database = self.database
        self._transaction = transaction and database._handles.add(transaction)
        self._renewal = renewal
        reader = transaction or (database._database if self._autocommit else None)
        self._lookups = Lookups(reader, database._namespace, database._handles)

    def _leave(self) -> _native.Database | None:
        self.database._database.check()
        with self._beginning:
            self._has_lost_reads = False
            if transaction := self._transaction:
                self._enter(None)
        return transaction

    def _run(self, sql: str, parameters: Sequence[Parameter], peeked_rows: int) -> _native.Outcome:
        database = self.database
        transaction = self._transaction if self._autocommit else self._transaction_for(sql)
        try:
            outcome = database._run(
                transaction or database._database, sql, parameters, False, peeked_rows
            )
        finally:
            if transaction and transaction.is_open() and transaction.has_ended():
                self._enter(None)
        if begun := outcome.take_transaction():
            self._enter(begun)
        elif database._namespace != self._lookups.namespace:
            self._enter(self._transaction, self._renewal)
        return outcome

    def _transaction_for(self, sql: str) -> _native.Database | None:
        """Return the transaction that a statement is part of, which begins now if need be."""
        kind = _native.kind_of(sql)
        is_query = kind is StatementKind.QUERY
        with self._beginning:
            has_only_read = self._renewal != inf
            if kind is StatementKind.BEGIN and (has_only_read or not self._transaction):
                self._enter(None)
                self._has_lost_reads = False
                return None
            if not self._transaction or (is_query and monotonic() > self._renewal):
                self._has_lost_reads = self._transaction is not None
                self._enter(self.database._database.begin(), monotonic() + self._reading_age)
            if not is_query and self._has_lost_reads:
                self._enter(None)
                self._has_lost_reads = False
                raise _errors.ConflictError(
                    _errors.CONFLICT,
                    "the transaction began to read too long ago for a write to rely on that, and "
                    "has been rolled back: run it again",
                )
            if not is_query:
                self._renewal = inf
            return self._transaction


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
        connection = self.connection
        database = connection.database
        if self._batches is not None or self.rowcount != -1 or self._is_closed:
            self._check_open()
            self._end_result()
        lookups = connection._lookups
        prepared = lookups.get(sql)
        is_current = lookups.namespace == database._namespace
        if (
            prepared
            and is_current
            and (connection._autocommit or monotonic() < connection._renewal)
        ):
            rows = prepared.lookup.run(parameters)
            if isinstance(rows, list):
                self.description, self._rows = prepared.description, iter(rows)
                return self
            if rows is False:
                lookups.pop(sql, None)

        self._end_result()
        outcome = connection._run(sql, parameters, self._HANDFUL)
        if outcome.rows_changed is not None:
            self.rowcount = outcome.rows_changed
        if outcome.has_rows:
            self._batches = database._handles.add(outcome.batches)
            self.description = describe(self._batches.peek(self._HANDFUL).types())
            self._rows = self._read(self._batches, len(self.description))
            if isinstance(parameters, Sized) and len(parameters) and sql not in connection._lookups:
                connection._lookups.note(sql, len(parameters))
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
