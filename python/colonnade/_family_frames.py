"""Data frames as the rows of tables of families."""

import random
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ._cells import Kind, Value, encode, split
from ._table import Table

if TYPE_CHECKING:
    import pandas


def families_of(frame: "pandas.DataFrame") -> dict[str, bytes]:
    """Return the family of each column."""
    families = {str(column): split(str(column))[0] for column in frame.columns}
    if len(families) != len(frame.columns):
        raise ValueError("the frame has several columns of one name")
    return families


def write(table: Table, frame: "pandas.DataFrame", keys: list[bytes], is_indexed: bool) -> None:
    """Put the rows under their `keys`, which are those of the frame's index if `is_indexed`."""
    known = table.families()
    if unknown := [column for column, family in families_of(frame).items() if family not in known]:
        raise ValueError(f"{table.name} has no family for the columns {unknown}")
    unwritten = _keys_in(table, frame, keys) if is_indexed else keys
    with table.batch() as batch:
        for row, values in zip(unwritten, _rows_of(frame), strict=True):
            if row is not None:
                batch.put(row, values)


def keys_of(frame: "pandas.DataFrame", key: str | None) -> list[bytes]:
    """Return the row keys: a column, or else the index. They must all be there, and differ."""
    source = frame.index if key is None else frame[key]
    name = "the index" if key is None else f"the column {key!r}"
    if source.isna().any():
        raise ValueError(f"{name} has missing values, so it cannot be the key")
    keys = [encode(_plain(value)) for value in source.tolist()]
    if len(set(keys)) != len(keys) or not all(keys):
        raise ValueError(f"{name} has repeated or empty values, so it cannot be the key")
    return keys


def _keys_in(
    table: Table, frame: "pandas.DataFrame", labels: list[bytes]
) -> Sequence[bytes | None]:
    """Return the row keys of a frame that is keyed by its index, whose `labels` are given.

    An index of integers that has no name may be mere positions, so it never replaces a row. The
    key is None for a row that has been written here.
    """
    import pandas

    index = frame.index
    if index.name is not None or not pandas.api.types.is_integer_dtype(index):
        return labels
    if isinstance(index, pandas.RangeIndex) and (index.start, index.step) == (0, 1):
        return _claim_numbers(table, frame)
    keys_at_once = 10_000
    for at in range(0, len(labels), keys_at_once):
        if taken := table.rows(labels[at : at + keys_at_once]):
            raise ValueError(
                f"{table.name} has a row {taken[0][0].decode()} already, and the index has no "
                "name: use frame.reset_index(drop=True) to add the rows, or "
                "frame.rename_axis('id') to replace them"
            )
    return labels


def _claim_numbers(table: Table, frame: "pandas.DataFrame") -> list[bytes | None]:
    """Return as keys a run of unused numbers that no other writer of frames will take.

    The last row is written first, as a claim. Of two writers whose runs overlap, the one who wrote
    that row later sees the other's, and so takes its own back and starts again.
    """
    filled = frame.notna().any(axis="columns").to_numpy().nonzero()[0]
    if len(filled) == 0:
        return [None] * len(frame)
    last = int(filled[-1])
    values = next(_rows_of(frame.iloc[last : last + 1]))
    absent = dict.fromkeys(map(str, frame.columns))
    while True:
        first = table._table.highest_row_numbers()[0] + 1
        key = encode(first + last)
        puts = table._puts(key, values, time.time_ns())
        if table._write_if(key, absent, puts):
            if all(it < first or it == first + last for it in table._table.highest_row_numbers()):
                return [None if at == last else encode(first + at) for at in range(len(frame))]
            # Only these versions go, since the other writer may have reached the row by now.
            table._table.write([(*put[:3], b"", put[4], Kind.DELETE_VERSION) for put in puts])
        time.sleep(random.uniform(0, 0.05))  # So that two writers do not stay in step.


def _rows_of(frame: "pandas.DataFrame") -> Iterator[dict[str, Value]]:
    """Yield the values that each row has."""
    chunk_rows = 10_000
    names = [str(name) for name in frame.columns]
    for first in range(0, len(frame), chunk_rows):
        chunk = frame.iloc[first : first + chunk_rows]
        values, gaps = chunk.astype(object).to_numpy().tolist(), chunk.isna().to_numpy().tolist()
        for row, missing in zip(values, gaps, strict=True):
            yield {name: _plain(row[at]) for at, name in enumerate(names) if not missing[at]}


def _plain(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else value
