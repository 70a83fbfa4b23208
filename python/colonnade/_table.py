"""Tables, with the calls of happybase."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from types import TracebackType
from typing import Any, Self

from . import _cells, _native
from ._cells import Columns, Mutation, Text, Value, encode
from ._handles import Handles

# Each column's value, or its value and its timestamp.
Row = dict[bytes, Any]
Cell = tuple[bytes, bytes, bytes, int]


class Table:
    """Rows of columns, all of them bytes. Get one from `Database.table`. Thread-safe.

    A column is "family:qualifier", or "family" for the one without a qualifier. In a list of
    `columns`, "family" is all of its columns and "family:" only that one. Text is stored as UTF-8,
    and a number as its decimal text. Timestamps are nanoseconds since 1970; a read with one sees
    only what is older.
    """

    def __init__(self, name: str, table: _native.Table, handles: Handles) -> None:
        self.name = name
        self._table = handles.add(table)
        self._handles = handles

    def __repr__(self) -> str:
        return f"<colonnade.Table {self.name!r}>"

    def families(self) -> dict[bytes, dict[str, int]]:
        """Return each family's `max_versions`, `time_to_live` and `counter`. 0 is no limit."""
        return self._table.families()

    def row(
        self,
        row: Text,
        columns: Iterable[Text] | None = None,
        timestamp: int | None = None,
        include_timestamp: bool = False,
    ) -> Row:
        """Return a row's columns, which are none if it is not there. `cursor` suits a wide one."""
        found = self.rows([row], columns, timestamp, include_timestamp)
        return found[0][1] if found else {}

    def rows(
        self,
        rows: Iterable[Text],
        columns: Iterable[Text] | None = None,
        timestamp: int | None = None,
        include_timestamp: bool = False,
    ) -> list[tuple[bytes, Row]]:
        """Return those of the rows that are there, each with its key, as of one moment."""
        return list(
            _by_row(
                self._read_rows(rows, _cells.selectors(columns), timestamp, 1), include_timestamp
            )
        )

    def cells(
        self,
        row: Text,
        column: Text,
        versions: int | None = None,
        timestamp: int | None = None,
        include_timestamp: bool = False,
    ) -> list[Any]:
        """Return the versions of one column, in its family's order."""
        found = self._read_rows([row], [_cells.split(column)], timestamp, versions or 0)
        return [cell[2:] if include_timestamp else cell[2] for cell in found]

    def scan(
        self,
        row_start: Text | None = None,
        row_stop: Text | None = None,
        row_prefix: Text | None = None,
        columns: Iterable[Text] | None = None,
        *,
        timestamp: int | None = None,
        include_timestamp: bool = False,
        limit: int | None = None,
        reverse: bool = False,
    ) -> Iterator[tuple[bytes, Row]]:
        """Yield rows with their keys, from `row_start` until before `row_stop`, or with a prefix.

        In reverse, `row_start` is the greater of the two. All comes from one snapshot.
        """
        if row_prefix is not None and (row_start is not None or row_stop is not None):
            raise TypeError("row_prefix cannot be combined with row_start or row_stop")
        if limit is not None and limit < 1:
            raise ValueError("limit must be at least 1")
        start, stop = encode(row_start or b""), encode(row_stop or b"")
        interval = (stop, start, False, True) if reverse else (start, stop, True, False)
        prefix = None if row_prefix is None else encode(row_prefix)
        intervals = [interval] if prefix is None else []
        scan = self._table.scan(
            intervals, prefix, _cells.selectors(columns), timestamp, 1, limit or 0, reverse
        )
        return _by_row(self._drain(scan), include_timestamp)

    def cursor(
        self,
        row: Text,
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
        bounds = [None if it is None else _cells.selector(it) for it in (prefix, start, stop)]
        cursor = self._table.cursor(
            encode(row),
            _cells.selectors(columns),
            bounds[0],
            bounds[1],
            bounds[2],
            reverse,
            live,
            token or "",
        )
        return RowCursor(self._handles.add(cursor))

    def put(self, row: Text, data: Columns, timestamp: int | None = None) -> None:
        """Write columns of a row, atomically and durably. `batch` is far faster for many rows."""
        self._table.write(_cells.puts(row, data, timestamp))

    def put_if(self, row: Text, expected: Mapping[Any, Value | None], data: Columns) -> bool:
        """Put only if the columns have the expected values, None being absent. Return whether."""
        columns = [
            (*_cells.split(name), None if value is None else encode(value))
            for name, value in expected.items()
        ]
        return self._table.check_and_write(encode(row), columns, _cells.puts(row, data, None))

    def delete(
        self, row: Text, columns: Iterable[Text] | None = None, timestamp: int | None = None
    ) -> None:
        """Delete a row or some of its columns, up to and including the timestamp."""
        self._table.write(_cells.deletes(row, columns, timestamp))

    def batch(
        self, timestamp: int | None = None, batch_size: int | None = None, transaction: bool = False
    ) -> "Batch":
        """Return a buffer for many puts and deletes, to use in a `with` statement.

        It is sent at the end, and after every `batch_size` cells. With `transaction`, nothing is
        sent before the end, nor after an exception; still, only each row is atomic.
        """
        if transaction and batch_size is not None:
            raise TypeError("transaction cannot be combined with batch_size")
        return Batch(self._handles.add(self._table.writer()), timestamp, batch_size, transaction)

    def counter_get(self, row: Text, column: Text) -> int:
        """Return the total of a column of a COUNTER family, which is 0 if it is not there."""
        return int(self._newest(row, column) or 0)

    def counter_set(self, row: Text, column: Text, value: int = 0) -> None:
        """Set a counter."""
        self._check_counter(column)
        self.put(row, {column: f"={value:d}"})

    def counter_inc(self, row: Text, column: Text, value: int = 1) -> int:
        """Add to a counter, and return its total just then. `put` adds faster, without one."""
        self._check_counter(column)
        while True:
            before = self._newest(row, column)
            if self.put_if(row, {column: before}, {column: f"{value:+d}"}):
                return int(before or 0) + value

    def counter_dec(self, row: Text, column: Text, value: int = 1) -> int:
        """Subtract from a counter, and return its total just then."""
        return self.counter_inc(row, column, -value)

    def _newest(self, row: Text, column: Text) -> bytes | None:
        return next(iter(self.cells(row, column, 1)), None)

    def _check_counter(self, column: Text) -> None:
        family = _cells.split(column)[0]
        if not self.families().get(family, {}).get("counter"):
            raise ValueError(f"{self.name} has no COUNTER family {family!r}")

    def _read_rows(
        self,
        rows: Iterable[Text],
        columns: list[_cells.Selector],
        before: int | None,
        versions: int,
    ) -> Iterator[Cell]:
        keys = [encode(row) for row in rows]
        if not all(keys):
            raise ValueError("a row key cannot be empty")
        if not keys:
            return iter(())
        intervals = [(key, key, True, True) for key in keys]
        return self._drain(self._table.scan(intervals, None, columns, before, versions, 0, False))

    def _drain(self, scan: _native.Scan) -> Iterator[Cell]:
        return itertools.chain.from_iterable(iter(self._handles.add(scan).next, []))


def _by_row(cells: Iterator[Cell], include_timestamp: bool) -> Iterator[tuple[bytes, Row]]:
    for key, own in itertools.groupby(cells, itemgetter(0)):
        yield key, {cell[1]: cell[2:] if include_timestamp else cell[2] for cell in own}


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
    """Puts and deletes on their way into a table. Get one from `Table.batch`. Not thread-safe."""

    # So many cells are handed to the library at once, which bounds its own memory.
    _HANDFUL = 1024

    def __init__(
        self,
        writer: _native.Writer,
        timestamp: int | None,
        batch_size: int | None,
        transaction: bool,
    ) -> None:
        self._writer = writer
        self._timestamp = timestamp
        self._batch_size = batch_size
        self._transaction = transaction
        self._held: list[Mutation] = []
        self._unsent = 0

    def put(self, row: Text, data: Columns) -> None:
        """As `Table.put`."""
        self._add(_cells.puts(row, data, self._timestamp))

    def delete(self, row: Text, columns: Iterable[Text] | None = None) -> None:
        """As `Table.delete`."""
        self._add(_cells.deletes(row, columns, self._timestamp))

    def send(self) -> None:
        """Return once all that was added is durable."""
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
        if kind is None or not self._transaction:
            self.send()

    def _add(self, mutations: list[Mutation]) -> None:
        self._held += mutations
        self._unsent += len(mutations)
        if self._batch_size is not None and self._unsent >= self._batch_size:
            self.send()
        elif len(self._held) >= self._HANDFUL and not self._transaction:
            self._hand_over()

    def _hand_over(self) -> None:
        held, self._held = self._held, []
        self._writer.write(held)
