"""Data frames and Arrow streams as the rows of typed tables."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native
from ._native import TypeKind
from ._result import optional_module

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
    columns = [(it.name, *_type_of(it.name, it.type), places.get(it.name, 0)) for it in schema]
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
            rows = zip(*map(_values_of, schema.names, part.columns), strict=True)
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


def _type_of(name: str, kind: "pyarrow.DataType") -> tuple[TypeKind, int, int]:
    """Return the type of SQL for a column, with its precision and its scale."""
    types = optional_module("pyarrow").types
    if types.is_dictionary(kind):
        return _type_of(name, kind.value_type)
    if types.is_uint64(kind):
        return TypeKind.DECIMAL, 20, 0
    if types.is_decimal(kind) and 0 <= kind.scale <= kind.precision <= 38:
        return TypeKind.DECIMAL, kind.precision, kind.scale
    if types.is_timestamp(kind):
        return TypeKind.TIMESTAMP if kind.tz is None else TypeKind.TIMESTAMPTZ, 0, 0
    for fits, sql_type in (
        (types.is_integer(kind), TypeKind.INTEGER),
        (types.is_floating(kind), TypeKind.DOUBLE),
        (types.is_boolean(kind), TypeKind.BOOLEAN),
        (types.is_date(kind), TypeKind.DATE),
        (types.is_nested(kind) or types.is_null(kind) or "string" in str(kind), TypeKind.TEXT),
        ("binary" in str(kind), TypeKind.BYTES),
    ):
        if fits:
            return sql_type, 0, 0
    raise ValueError(f"the column {name!r} is of the type {kind}, which a table cannot hold")


def _values_of(name: str, column: "pyarrow.Array") -> list[Any]:
    arrow = optional_module("pyarrow")
    if arrow.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    try:
        if arrow.types.is_timestamp(column.type):
            column = column.cast(arrow.timestamp("us", column.type.tz and "UTC"))
        values: list[Any] = column.to_pylist()
        if arrow.types.is_nested(column.type):
            return [it if it is None else json.dumps(it, ensure_ascii=False) for it in values]
    except (arrow.ArrowInvalid, OverflowError, TypeError) as error:
        raise ValueError(f"the column {name!r} cannot be kept whole: {error}") from error
    return values


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
