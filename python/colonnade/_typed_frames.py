"""Data frames and Arrow streams as the rows of typed tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native
from ._arrow import optional_module, type_of, values_of

if TYPE_CHECKING:
    import pandas
    import pyarrow

# About so many values go into one statement.
_VALUES_AT_ONCE = 50_000


def write(
    database: _native.Database, table: str, is_new: bool, frame: Any, key: str | None
) -> None:
    """Insert a pandas frame or an Arrow stream, as `Database.write_frame` describes."""
    if is_pandas(frame):
        frame, keys = _with_index_as_columns(frame, key)
        schema, batches = _batches_of_pandas(frame)
    else:
        batches = optional_module("pyarrow").RecordBatchReader.from_stream(frame)
        schema = batches.schema
        keys = [key] if key is not None else ["row"] if "row" in schema.names else []
    if len(set(schema.names)) != len(schema.names):
        raise ValueError("the frame has several columns of one name")
    if missing := set(keys) - set(schema.names):
        raise ValueError(f"the frame has no column {missing.pop()!r} to be the key")
    places = {name: place for place, name in enumerate(keys, 1)}
    columns = [(it.name, *type_of(it.name, it.type), places.get(it.name, 0)) for it in schema]
    if is_new:
        database.create_typed_table(table, columns)

    names = [_quoted(name) for name in schema.names]
    ending = "IN BATCHES"
    stored_key = [name for name, _ in database.table(table).primary_key()]
    if key is None and set(stored_key) <= set(schema.names):
        keys = stored_key
    if keys and not is_new:
        updates = ", ".join(f"{name} = excluded.{name}" for name in names)
        ending = f"ON CONFLICT ({', '.join(map(_quoted, keys))}) DO UPDATE SET {updates} {ending}"
    row = f"({', '.join('?' * len(names))})"
    rows_at_once = _VALUES_AT_ONCE // len(names)
    for batch in batches:
        for first in range(0, len(batch), rows_at_once):
            part = batch.slice(first, rows_at_once)
            rows = zip(*map(values_of, schema.names, part.columns), strict=True)
            values = ", ".join([row] * len(part))
            statement = f"INSERT INTO ? ({', '.join(names)}) VALUES {values} {ending}"
            parameters = [table, *(value for fields in rows for value in fields)]
            database.execute("/", statement, parameters, False)


def is_pandas(frame: object) -> bool:
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(frame).__mro__)


def _with_index_as_columns(
    frame: "pandas.DataFrame", key: str | None
) -> tuple["pandas.DataFrame", list[str]]:
    """Return the frame with what its index holds among the columns, and the columns of the key."""
    frame = frame.rename(columns=str)
    if not frame.columns.is_unique:
        raise ValueError("the frame has several columns of one name")
    if key is None and "row" in frame.columns:
        key = "row"
    levels = [str(name) for name in frame.index.names if name is not None]
    # Integers without a name are mere positions.
    if not levels and key is None and frame.index.dtype.kind not in "iu":
        frame, levels = frame.rename_axis("row"), ["row"]
    if added := [level for level in levels if level not in frame.columns]:
        frame = frame.rename_axis(index=lambda name: name and str(name)).reset_index(added)
    keys = levels if key is None else [key]
    if keys and set(keys) <= set(frame.columns):
        if frame[keys].isna().any(axis=None):
            raise ValueError(f"{keys} has missing values, so it cannot be the key")
        if frame.duplicated(keys).any() or (len(keys) == 1 and frame[keys[0]].isin([""]).any()):
            raise ValueError(f"{keys} has repeated or empty values, so it cannot be the key")
    return frame, keys


def _batches_of_pandas(frame: "pandas.DataFrame") -> tuple["pyarrow.Schema", Any]:
    arrow = optional_module("pyarrow")
    schema = arrow.Schema.from_pandas(frame, preserve_index=False)

    def batches() -> Iterator["pyarrow.RecordBatch"]:
        for first in range(0, len(frame), _VALUES_AT_ONCE):
            part = frame.iloc[first : first + _VALUES_AT_ONCE]
            yield from arrow.Table.from_pandas(part, schema, preserve_index=False).to_batches()

    return schema, batches()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
