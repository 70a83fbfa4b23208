"""Python's values as cells."""

import enum
from collections.abc import Container, Iterable, Mapping
from datetime import date
from typing import Any, SupportsFloat

Text = str | bytes
Value = Text | SupportsFloat | date
# Keyed by column. A mapping's keys are invariant, so a narrower type would refuse plain dicts.
Columns = Mapping[Any, Value]
Selector = tuple[bytes, bytes | None]
Mutation = tuple[bytes, bytes, bytes, bytes, int | None, int]


class Kind(enum.IntEnum):
    DELETE_ROW = 0
    DELETE_FAMILY = 1
    DELETE_COLUMN = 2
    DELETE_VERSION = 3
    ERASE_VERSIONS = 4
    INSERT = 255


def encode(value: Value) -> bytes:
    """Return text as UTF-8, and a number, a bool or a time as the text that SQL reads."""
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, str):
        return str.encode(value)  # str() would give the name of an Enum's member.
    if isinstance(value, date) or (hasattr(value, "__float__") and not hasattr(value, "__len__")):
        text = str(value)
        return (text.lower() if text in ("True", "False") else text).encode()  # NumPy's bool.
    raise TypeError(f"a cell holds a str, bytes, a bool, a number or a time, not {value!r}")


def selector(column: Text) -> Selector:
    """Split "family:qualifier". Without the colon, the qualifier is None."""
    family, colon, qualifier = encode(column).partition(b":")
    return family, qualifier if colon else None


def selectors(columns: Iterable[Text] | None) -> list[Selector]:
    if isinstance(columns, str | bytes):
        raise TypeError(f"columns is a list of columns, such as [{columns!r}]")
    return [selector(column) for column in columns or ()]


def split(column: Text) -> tuple[bytes, bytes]:
    family, qualifier = selector(column)
    return family, qualifier or b""


def puts(row: bytes, data: Columns, timestamp: int | None) -> list[Mutation]:
    return [
        (row, *split(name), encode(value), timestamp, Kind.INSERT) for name, value in data.items()
    ]


def setting_counters(mutations: list[Mutation], counters: Container[bytes]) -> list[Mutation]:
    """Make the puts of counters set them. To the library, a plain number is an increment."""
    return [
        (row, family, qualifier, _total(value), timestamp, kind)
        if family in counters and kind == Kind.INSERT
        else (row, family, qualifier, value, timestamp, kind)
        for row, family, qualifier, value, timestamp, kind in mutations
    ]


def _total(value: bytes) -> bytes:
    if value.startswith(b"+"):
        raise ValueError(f"put sets a counter, so it takes no {value!r}: counter_inc adds to one")
    return value if value.startswith(b"=") else b"=" + value


def increment(row: bytes, column: Text, amount: int, timestamp: int | None) -> list[Mutation]:
    return puts(row, {column: f"{amount:+d}"}, timestamp)


def deletes(row: bytes, columns: Iterable[Text] | None, timestamp: int | None) -> list[Mutation]:
    if columns is None:
        return [(row, b"", b"", b"", timestamp, Kind.DELETE_ROW)]
    return [
        (
            row,
            family,
            qualifier or b"",
            b"",
            timestamp,
            Kind.DELETE_FAMILY if qualifier is None else Kind.DELETE_COLUMN,
        )
        for family, qualifier in selectors(columns)
    ]
