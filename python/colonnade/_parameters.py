"""Python's values as the parameters of a statement."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import SupportsFloat

from ._native import Literal, TypeKind

Parameter = str | bytes | bytearray | memoryview | SupportsFloat | date | None


def literals(parameters: Sequence[Parameter]) -> list[Literal]:
    if isinstance(parameters, str | bytes | Mapping):
        raise TypeError(f"parameters is a list of values, such as [{parameters!r}]")
    return [_literal(value) for value in parameters]


def _literal(value: Parameter) -> Literal:
    match value:
        case None:
            return Literal(TypeKind.NULL, b"")
        case str():  # Like a string in quotes, it takes the type of what it meets.
            return Literal(TypeKind.UNTYPED, value.encode())
        case bytes() | bytearray() | memoryview():
            return Literal(TypeKind.BYTES, bytes(value))
        case bool():
            return Literal(TypeKind.BOOLEAN, b"true" if value else b"false")
        case float() | datetime() if value != value:  # NaN, or pandas's NaT.
            return Literal(TypeKind.NULL, b"")
        case float():
            return Literal(TypeKind.DOUBLE, str(value).encode())
        case Decimal() if value.is_finite():
            return Literal(TypeKind.DECIMAL, str(value).encode())
        case datetime():
            kind = TypeKind.TIMESTAMP if value.utcoffset() is None else TypeKind.TIMESTAMPTZ
            return Literal(kind, value.isoformat(" ").encode())
        case date():
            return Literal(TypeKind.DATE, value.isoformat().encode())
        case SupportsFloat() if str(value) in ("True", "False"):  # NumPy's bool.
            return _literal(bool(value))
        case SupportsFloat():
            return Literal.number(str(value))
    raise TypeError(
        f"a parameter is a str, bytes, a bool, a number, a date, a datetime or None, not {value!r}"
    )
