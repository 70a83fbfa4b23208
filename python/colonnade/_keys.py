"""The keys of a table as Python's values."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from ._cells import Value, encode
from ._native import TypeKind

# A tuple is the key of a typed table that has several columns.
Key = Value | tuple[Value, ...]

_PARSERS: dict[TypeKind, Callable[[str], object]] = {
    TypeKind.TEXT: str,
    TypeKind.INTEGER: int,
    TypeKind.DOUBLE: float,
    TypeKind.DECIMAL: Decimal,
    TypeKind.BOOLEAN: "true".__eq__,
    TypeKind.DATE: date.fromisoformat,
    TypeKind.TIMESTAMP: datetime.fromisoformat,
    TypeKind.TIMESTAMPTZ: datetime.fromisoformat,
}


def text_of(key: Key) -> bytes:
    """Return the row as the cell API takes it, which is with "|" between the columns."""
    if not isinstance(key, tuple):
        return encode(key)
    if len(key) == 1:
        return encode(key[0])
    return b"|".join(re.sub(rb"[|\\]", rb"\\\g<0>", encode(part)) for part in key)


def key_of(text: bytes, kinds: Sequence[TypeKind]) -> Any:
    """Return the key for a row of the cell API. A table of families has no `kinds`."""
    if len(kinds) < 2:
        return _value_of(text, kinds[0]) if kinds else text
    parts = re.findall(rb"(?s)((?:\\.|[^|\\])*)\|", text + b"|")
    return tuple(
        _value_of(re.sub(rb"\\(.)", rb"\1", part), kind)
        for part, kind in zip(parts, kinds, strict=True)
    )


def _value_of(text: bytes, kind: TypeKind) -> object:
    return text if kind == TypeKind.BYTES else _PARSERS[kind](text.decode())
