"""The results of HQL."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native, _notebook, _parquet
from ._arrow import optional_module
from ._handles import Handles

if TYPE_CHECKING:
    import pandas
    import pyarrow


class Result:
    """What a statement gives. It is read once, lazily, from one snapshot. Not thread-safe.

    Iterating yields a dict for each row, with None for a column that the row lacks. DuckDB, Polars
    and pyarrow take the result itself, as a stream of Arrow batches. Reading it a second time, in
    any of these ways, is a ValueError.
    """

    # So many rows are fetched at a time for iterating.
    _HANDFUL = 1024
    # The number under which iterating takes batches.
    _ITERATION = 0

    def __init__(self, outcome: _native.Outcome, handles: Handles) -> None:
        self._outcome = outcome
        self._batches = handles.add(outcome.batches)
        self._rows: Iterator[dict[str, Any]] = iter(())
        self._has_ended = False

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self._has_ended:
            self._batches.new_consumer()  # This fails unless the result had no rows.
        return iter(self.__next__, None)

    def __next__(self) -> dict[str, Any]:
        row = next(self._rows, None)
        if row is not None:
            return row
        batch = self._batches.take(self._ITERATION, self._HANDFUL)
        self._has_ended = len(batch) == 0
        self._rows = iter(batch.rows())
        return next(self._rows)

    @property
    def columns(self) -> list[str]:
        """The names of the columns. Qualifiers that were not named come as rows show them."""
        return self._batches.peek(self._HANDFUL).names()

    @property
    def cells_written(self) -> int:
        """How many cells the statement wrote, to a table or a file."""
        return self._outcome.cells_written

    @property
    def rows_changed(self) -> int | None:
        """How many rows the statement inserted, updated or deleted, or None."""
        return self._outcome.rows_changed

    @property
    def next_page(self) -> str | None:
        """Once a query with LIMIT has been read, its token for AFTER, unless that was the end."""
        return self._outcome.next_page

    @property
    def previous_page(self) -> str | None:
        """The same for BEFORE."""
        return self._outcome.previous_page

    def to_arrow(self) -> "pyarrow.Table":
        """Return all rows as a table of pyarrow, without copying them again."""
        consumer = self._batches.new_consumer()
        arrow = optional_module("pyarrow")
        batches = [self._batches.take(consumer)]
        while len(batches[-1]) != 0:
            batches.append(self._batches.take(consumer))
        # The last has every column, in their order and with their final types.
        tables = [arrow.Table.from_batches([arrow.record_batch(batch)]) for batch in batches]
        return arrow.concat_tables([tables[-1], *tables[:-1]], promote_options="permissive")

    def to_pandas(self) -> "pandas.DataFrame":
        """Return all rows as a data frame, whose integers stay integers where some are missing."""
        arrow, frames = optional_module("pyarrow"), optional_module("pandas")
        nullable = {arrow.int64(): frames.Int64Dtype(), arrow.bool_(): frames.BooleanDtype()}
        frame: pandas.DataFrame = self.to_arrow().to_pandas(types_mapper=nullable.get)
        return frame

    def to_parquet(self, path: str | os.PathLike[str]) -> int:
        """Write all rows to a Parquet file in bounded memory, and return how many they are.

        The file appears, or replaces the one that is there, only once it is whole.
        """
        consumer = self._batches.new_consumer()
        return _parquet.write(lambda: self._batches.take(consumer), path)

    def _repr_html_(self) -> str:
        """Return the first rows as a table for a notebook. They can still be read afterwards."""
        return _notebook.html_of(self._outcome, self._batches)

    def __arrow_c_schema__(self) -> object:
        return self._batches.peek().__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._batches.stream()

    def close(self) -> None:
        """Let go of the snapshot before the end."""
        self._batches.close()
