"""Data frames as rows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ._cells import Value, encode

if TYPE_CHECKING:
    import pandas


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


def rows_of(frame: "pandas.DataFrame") -> Iterator[dict[str, Value]]:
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
