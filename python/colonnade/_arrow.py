"""Arrow's types and values as those of SQL. pyarrow is imported only when it is needed."""

import contextlib
import importlib
import json
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from types import ModuleType
from typing import TYPE_CHECKING, Any
from uuid import UUID

from ._native import TypeKind

if TYPE_CHECKING:
    import pyarrow


def optional_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        package = name.partition(".")[0]
        raise ModuleNotFoundError(
            f"this needs the package {package}: pip install {package}"
        ) from error


def type_of(name: str, kind: "pyarrow.DataType") -> tuple[TypeKind, int, int]:
    """Return the type of SQL for a column, with its precision and its scale."""
    types = optional_module("pyarrow").types
    if types.is_dictionary(kind):
        return type_of(name, kind.value_type)
    if _is_extension(kind, "arrow.uuid", "arrow.json") or types.is_time(kind):
        return TypeKind.TEXT, 0, 0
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


def values_of(name: str, column: "pyarrow.Array") -> list[Any]:
    """Return a column's values as parameters for a column of its `type_of`."""
    with _keeping_whole(name):
        values: list[Any] = _plain(column).to_pylist()
    return values


def texts_of(name: str, column: "pyarrow.Array") -> "pyarrow.LargeBinaryArray":
    """Return a column's values as the texts that CAST reads as its `type_of`."""
    arrow, compute = optional_module("pyarrow"), optional_module("pyarrow.compute")
    with _keeping_whole(name):
        column = _plain(column)
        if arrow.types.is_floating(column.type):
            column = column.cast(arrow.float64())
            column = compute.if_else(compute.is_nan(column), None, column)
        if type_of(name, column.type)[0] is not TypeKind.BYTES:
            column = column.cast(arrow.large_string())
        return column.cast(arrow.large_binary())


def _plain(column: "pyarrow.Array") -> "pyarrow.Array":
    """Return the column with no dictionary, in microseconds, and as text if SQL lacks its type."""
    arrow = optional_module("pyarrow")
    if arrow.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if arrow.types.is_timestamp(column.type):
        return column.cast(arrow.timestamp("us", column.type.tz and "UTC"))
    if _is_extension(column.type, "arrow.json"):
        return column.storage
    if _is_extension(column.type, "arrow.uuid") or arrow.types.is_time(column.type):
        if arrow.types.is_time(column.type):
            column = column.cast(arrow.time64("us"))
        texts = [it if it is None else _text_of(it) for it in column.to_pylist()]
        return arrow.array(texts, arrow.large_string())
    if arrow.types.is_nested(column.type):
        texts = [
            it if it is None else json.dumps(it, ensure_ascii=False, default=_text_of)
            for it in column.to_pylist()
        ]
        return arrow.array(texts, arrow.large_string())
    return column


def _is_extension(kind: "pyarrow.DataType", *names: str) -> bool:
    return getattr(kind, "extension_name", None) in names


def _text_of(value: object) -> str:
    if isinstance(value, time):
        return value.isoformat("microseconds")
    if isinstance(value, date | Decimal | UUID):
        return str(value)
    raise TypeError(f"JSON has no place for {type(value).__name__}")


@contextlib.contextmanager
def _keeping_whole(name: str) -> Iterator[None]:
    try:
        yield
    except (optional_module("pyarrow").ArrowInvalid, OverflowError, TypeError) as error:
        raise ValueError(f"the column {name!r} cannot be kept whole: {error}") from error
