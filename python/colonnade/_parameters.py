"""Python's values as the parameters of a statement."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import SupportsFloat

from ._native import Literal, TypeKind

Parameter = str | bytes | bytearray | memoryview | SupportsFloat | date | None


def list_of(parameters: Sequence[Parameter]) -> list[Parameter]:
    if isinstance(parameters, str | bytes | Mapping):
        raise TypeError(f"parameters is a list of values, such as [{parameters!r}]")
    return list(parameters)


def literal_of(value: Parameter) -> Literal:
    """Convert what the native module does not, which takes None, str, float and a small int."""
    match value:
        case bytes() | bytearray() | memoryview():
            return Literal(TypeKind.BYTES, bytes(value))
        case bool():
            return Literal(TypeKind.BOOLEAN, b"true" if value else b"false")
        case datetime() if value != value:  # pandas's NaT.
            return Literal(TypeKind.NULL, b"")
        case Decimal() if value.is_finite():
            return Literal(TypeKind.DECIMAL, str(value).encode())
        case datetime():
            kind = TypeKind.TIMESTAMP if value.utcoffset() is None else TypeKind.TIMESTAMPTZ
            return Literal(kind, value.isoformat(" ").encode())
        case date():
            return Literal(TypeKind.DATE, value.isoformat().encode())
        case SupportsFloat() if str(value) in ("True", "False"):  # NumPy's bool.
            return literal_of(bool(value))
        case SupportsFloat():
            return Literal.number(str(value))
    raise TypeError(
        f"a parameter is a str, bytes, a bool, a number, a date, a datetime or None, not {value!r}"
    )
