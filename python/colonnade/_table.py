"""Tables, with the calls of happybase."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from types import TracebackType
from typing import Any, Self

from . import _cells, _changes, _native
from ._cells import Columns, Mutation, Text, Value, encode
from ._changes import Cell, Change
from ._handles import Handles
from ._keys import Key, key_of, text_of
from ._scope import Scope
from ._timestamps import Time, Timestamps

# Each column's value, or its value and its timestamp.
Row = dict[bytes, Any]


class Table:
    """Rows of columns, all of them bytes. Get one from `Database.table`. Thread-safe.

    A column is "family:qualifier", or "family" for the one without a qualifier. In a list of
    `columns`, "family" is all of its columns and "family:" only that one. Text is stored as UTF-8,
    and a number as its decimal text. The key of a typed table is a value of its type, or a tuple of
    those if it has several columns.

    A timestamp is a datetime, or a number in the unit that `Database.table` was given, which is
    also how timestamps are returned. A read with one sees only what is older. happybase's `wal` is
    accepted, and every write is logged whatever it says.
    """

    def __init__(
        self,
        name: str,
        table: _native.Table,
        scope: Scope,
        handles: Handles,
        timestamps: Timestamps,
    ) -> None:
        self.name = name
        self._opened = handles.add(table)
        self._scope = scope
        self._timestamps = timestamps
        self._handles = handles

    def __repr__(self) -> str:
        return f"<colonnade.Table {self.name!r}>"

    def families(self) -> dict[bytes, dict[str, int]]:
        """Return each family's `max_versions`, `time_to_live` and `counter`. 0 is no limit."""
        return self._table.families()

    def regions(self) -> list[dict[str, bytes]]:
        """Return the `start_key` and `end_key` of parts that can be scanned side by side."""
        # A split includes its last row, and the next possible key has one more byte.
        return [
            {
                "start_key": start and start + b"\0",
                "end_key": end and end + b"\0",
                "server_name": host,
            }
            for start, end, host in self._table.splits()
        ]

    def row(
        self,
        row: Key,
        columns: Iterable[Text] | None = None,
        timestamp: Time | None = None,
        include_timestamp: bool = False,
    ) -> Row:
        """Return a row's columns, which are none if it is not there. `cursor` suits a wide one."""
        if timestamp is None and not include_timestamp and (key := text_of(row)):
            return self._table.row(key, _cells.selectors(columns))
        found = self.rows([row], columns, timestamp, include_timestamp)
        return found[0][1] if found else {}

    def rows(
        self,
        rows: Iterable[Key],
        columns: Iterable[Text] | None = None,
        timestamp: Time | None = None,
        include_timestamp: bool = False,
    ) -> list[tuple[Any, Row]]:
        """Return those of the rows that are there, each with its key, as of one moment."""
        if isinstance(rows, str | bytes):
            raise TypeError(f"rows is a list of keys, such as [{rows!r}]")
        cells = self._read_rows(rows, _cells.selectors(columns), timestamp, 1)
        return list(self._by_row(cells, include_timestamp))

    def cells(
        self,
        row: Key,
        column: Text,
        versions: int | None = None,
        timestamp: Time | None = None,
        include_timestamp: bool = False,
    ) -> list[Any]:
        """Return the versions of one column, in its family's order."""
        _check_positive(versions=versions)
        found = self._read_rows([row], [_cells.split(column)], timestamp, versions or 0)
        return [self._dated(cell) if include_timestamp else cell[2] for cell in found]

    def scan(
        self,
        row_start: Key | None = None,
        row_stop: Key | None = None,
        row_prefix: Text | None = None,
        columns: Iterable[Text] | None = None,
        filter: Text | None = None,
        timestamp: Time | None = None,
        include_timestamp: bool = False,
        batch_size: int = 1000,
        scan_batching: int | None = None,
        limit: int | None = None,
        sorted_columns: bool = False,
        reverse: bool = False,
    ) -> Iterator[tuple[Any, Row]]:
        """Yield rows with their keys, from `row_start` until before `row_stop`, or with a prefix.

        In reverse, `row_start` is the greater of the two. All comes from one snapshot. Rows come
        whole, in batches that size themselves, whatever `batch_size` and `scan_batching` say.
        """
        if filter:
            raise NotImplementedError(
                "HBase's filters are not understood: use db.execute with WHERE"
            )
        if row_prefix is not None and (row_start is not None or row_stop is not None):
            raise TypeError("row_prefix cannot be combined with row_start or row_stop")
        _check_positive(batch_size=batch_size, scan_batching=scan_batching, limit=limit)
        start, stop = (b"" if bound is None else text_of(bound) for bound in (row_start, row_stop))
        interval = (stop, start, False, True) if reverse else (start, stop, True, False)
        prefix = None if row_prefix is None else encode(row_prefix)
        intervals = [interval] if prefix is None else []
        before = self._timestamps.start_of(timestamp)
        scan = self._table.scan(
            intervals, prefix, _cells.selectors(columns), before, 1, limit or 0, reverse
        )
        rows = self._by_row(self._drain(scan), include_timestamp)
        return ((key, dict(sorted(row.items()))) for key, row in rows) if sorted_columns else rows

    def cursor(
        self,
        row: Key,
        columns: Iterable[Text] | None = None,
        *,
        prefix: Text | None = None,
        start: Text | None = None,
        stop: Text | None = None,
        reverse: bool = False,
        live: bool = False,
        token: str | None = None,
    ) -> "RowCursor":
        """Return an iterator over the columns of a row of any width.

        `prefix`, `start` and `stop` are columns; the last two are the lower bound and the excluded
        upper one, whatever the direction. It sees the row as it is now, unless it is `live`.
        `token` goes on from where an earlier cursor with the same arguments had come.
        """
        if prefix is not None and columns is not None:
            raise TypeError("prefix cannot be combined with columns: it names its family itself")
        bounds = [None if it is None else _cells.selector(it) for it in (prefix, start, stop)]
        cursor = self._table.cursor(
            text_of(row),
            _cells.selectors(columns),
            bounds[0],
            bounds[1],
            bounds[2],
            reverse,
            live,
            token or "",
        )
        return RowCursor(self._handles.add(cursor))

    def put(self, row: Key, data: Columns, timestamp: Time | None = None, wal: bool = True) -> None:
        """Write columns of a row, atomically and durably. `batch` is far faster for many rows.

        A counter is set to the value, and `counter_inc` adds to it.
        """
        self._table.write(self._puts(row, data, self._timestamps.start_of(timestamp)))

    def put_if(self, row: Key, expected: Mapping[Any, Value | None], data: Columns) -> bool:
        """Put only if the columns have the expected values, None being absent. Return whether."""
        return self._write_if(row, expected, self._puts(row, data, None))

    def delete(
        self,
        row: Key,
        columns: Iterable[Text] | None = None,
        timestamp: Time | None = None,
        wal: bool = True,
    ) -> None:
        """Delete a row or some of its columns, up to and including the timestamp."""
        self._table.write(_cells.deletes(text_of(row), columns, self._timestamps.end_of(timestamp)))

    def batch(
        self,
        timestamp: Time | None = None,
        batch_size: int | None = None,
        transaction: bool = False,
        wal: bool = True,
    ) -> "Batch":
        """Return a buffer for many puts and deletes, to use in a `with` statement.

        It is sent at the end, and after every `batch_size` cells. With `transaction`, nothing is
        sent before the end, nor after an exception, and then all rows are written or none.
        """
        if transaction and batch_size is not None:
            raise TypeError("transaction cannot be combined with batch_size")
        _check_positive(batch_size=batch_size)
        return Batch(self, timestamp, batch_size, transaction)

    def counter_get(self, row: Key, column: Text) -> int:
        """Return the total of a column of a COUNTER family, which is 0 if it is not there."""
        return int(self._newest(row, column) or 0)

    def counter_set(self, row: Key, column: Text, value: int = 0) -> None:
        """Set a counter."""
        self._check_counter(column)
        self.put(row, {column: f"{value:d}"})

    def counter_inc(self, row: Key, column: Text, value: int = 1) -> int:
        """Add to a counter, and return its new total. `Batch.counter_inc` is faster."""
        self._check_counter(column)
        increment = _cells.increment(text_of(row), column, value, None)
        while True:
            before = self._newest(row, column)
            total = int(before or 0) + int(value)
            if not -(2**63) <= total < 2**63:
                raise OverflowError(f"the total {total} does not fit a counter's 64 bits")
            if self._write_if(row, {column: before}, increment):
                return total

    def counter_dec(self, row: Key, column: Text, value: int = 1) -> int:
        """Subtract from a counter, and return its total just then."""
        return self.counter_inc(row, column, -value)

    def changes(self, after: str | None = None, wait: float | None = 0) -> Iterator[Change]:
        """Yield the table's changes that follow a token, or else all that are kept.

        It ends once it has caught up and nothing has come for `wait` seconds, and with None never.
        """
        return _changes.follow(
            self._opened,
            after or "",
            wait,
            lambda row: key_of(row, self._key_kinds),
            self._timestamps,
        )

    def change_token(self) -> str:
        """Return the token of this moment or, in a transaction, that of its snapshot."""
        return self._table.change_token()

    @property
    def _table(self) -> _native.Table:
        return self._scope.table(self._opened)

    @functools.cached_property
    def _key_kinds(self) -> list[_native.TypeKind]:
        return [kind for _, kind in self._opened.primary_key()]

    def _newest(self, row: Key, column: Text) -> bytes | None:
        return next(iter(self.cells(row, column, 1)), None)

    def _counters(self) -> set[bytes]:
        return {family for family, options in self.families().items() if options["counter"]}

    def _check_counter(self, column: Text) -> None:
        family = _cells.split(column)[0]
        if family not in self._counters():
            raise ValueError(f"{self.name} has no COUNTER family {family!r}")

    def _puts(self, row: Key, data: Columns, timestamp: int | None) -> list[Mutation]:
        puts = _cells.puts(text_of(row), data, timestamp)
        # Asking for the families may take a round trip, and a counter refuses all but numbers.
        has_numbers = any(put[3][-1:].isdigit() for put in puts)
        return _cells.setting_counters(puts, self._counters()) if has_numbers else puts

    def _write_if(
        self, row: Key, expected: Mapping[Any, Value | None], mutations: list[Mutation]
    ) -> bool:
        columns = [
            (*_cells.split(name), None if value is None else encode(value))
            for name, value in expected.items()
        ]
        return self._table.check_and_write(text_of(row), columns, mutations)

    def _read_rows(
        self,
        rows: Iterable[Key],
        columns: list[_cells.Selector],
        timestamp: Time | None,
        versions: int,
    ) -> Iterator[Cell]:
        before = self._timestamps.start_of(timestamp)
        keys = [text_of(row) for row in rows]
        if not all(keys):
            raise ValueError("a row key cannot be empty")
        if not keys:
            return iter(())
        intervals = [(key, key, True, True) for key in keys]
        return self._drain(self._table.scan(intervals, None, columns, before, versions, 0, False))

    def _drain(self, scan: _native.Scan) -> Iterator[Cell]:
        return itertools.chain.from_iterable(iter(self._handles.add(scan).next, []))

    def _dated(self, cell: Cell) -> tuple[bytes, int]:
        return cell[2], self._timestamps.number_of(cell[3])

    def _by_row(self, cells: Iterator[Cell], dated: bool) -> Iterator[tuple[Any, Row]]:
        for key, own in itertools.groupby(cells, itemgetter(0)):
            columns = {cell[1]: self._dated(cell) if dated else cell[2] for cell in own}
            yield key_of(key, self._key_kinds), columns


def _check_positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise ValueError(f"{name} must be at least 1")


class RowCursor:
    """Yields the (column, value) pairs of one row, holding a page at a time."""

    def __init__(self, cursor: _native.Cursor) -> None:
        self._cursor = cursor

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[bytes, bytes]:
        cell = self._cursor.next()
        if cell is None:
            raise StopIteration
        return cell[1], cell[2]

    @property
    def token(self) -> str:
        """The place after the last pair that was taken. It outlasts a restart."""
        return self._cursor.token()


class Batch:
    """Puts and deletes on their way into a table. Get one from `Table.batch`. Not thread-safe.

    A bad value may fail a later call than its own. Only the rest of its own row is then dropped.
    """

    # So many cells are handed to the library at once, which bounds its own memory.
    _HANDFUL = 1024

    def __init__(
        self, table: Table, timestamp: Time | None, batch_size: int | None, transaction: bool
    ) -> None:
        self._table = table
        self._put_time = table._timestamps.start_of(timestamp)
        self._delete_time = table._timestamps.end_of(timestamp)
        self._writer = table._handles.add(table._table.writer())
        self._read_families()
        self._batch_size = batch_size
        self._transaction = transaction
        self._held: list[Mutation] = []
        self._unsent = 0

    def put(self, row: Key, data: Columns, wal: bool | None = None) -> None:
        """As `Table.put`."""
        puts = _cells.puts(text_of(row), data, self._put_time)
        if not self._families.issuperset(map(itemgetter(1), puts)):
            self._read_families()  # One may have been added since.
            if unknown := [put for put in puts if put[1] not in self._families]:
                self._writer.write(unknown)  # This raises the library's error, and writes nothing.
        self._add(_cells.setting_counters(puts, self._counters) if self._counters else puts)

    def delete(
        self, row: Key, columns: Iterable[Text] | None = None, wal: bool | None = None
    ) -> None:
        """As `Table.delete`."""
        self._add(_cells.deletes(text_of(row), columns, self._delete_time))

    def counter_inc(self, row: Key, column: Text, value: int = 1) -> None:
        """Add to a counter."""
        if _cells.split(column)[0] not in self._counters:
            self._table._check_counter(column)
        self._add(_cells.increment(text_of(row), column, value, self._put_time))

    def send(self) -> None:
        """Return once all that was added is durable."""
        if self._transaction:
            held, self._held = self._held, []
            self._table._scope.write_atomically(self._table._opened, held)
        else:
            self._hand_over()
            self._writer.flush()
        self._unsent = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        # A forked child that leaves the block has added nothing, and the parent sends the rest.
        if (kind is None or not self._transaction) and not self._writer.is_inherited():
            self.send()

    def _read_families(self) -> None:
        families = self._table.families()
        self._families = set(families)
        self._counters = {family for family in families if families[family]["counter"]}

    def _add(self, mutations: list[Mutation]) -> None:
        self._writer.check()  # What could never be sent is not taken.
        self._held += mutations
        self._unsent += len(mutations)
        if self._batch_size is not None and self._unsent >= self._batch_size:
            self.send()
        elif len(self._held) >= self._HANDFUL and not self._transaction:
            self._hand_over()

    def _hand_over(self) -> None:
        held, self._held = self._held, []
        self._writer.write(held)
