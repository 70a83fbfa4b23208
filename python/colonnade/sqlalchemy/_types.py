"""SQLAlchemy's types as Colonnade's, and back."""

from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

from sqlalchemy import types
from sqlalchemy.engine import Dialect
from sqlalchemy.sql.compiler import GenericTypeCompiler

from .._native import TypeKind


class _Date(types.Date):
    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return lambda value: value.date() if isinstance(value, datetime) else value

    def literal_processor(self, dialect: Dialect) -> Callable[[date], str]:
        return lambda value: f"DATE '{date.isoformat(value)}'"


class _DateTime(types.DateTime):
    def literal_processor(self, dialect: Dialect) -> Callable[[datetime], str]:
        def literal(value: datetime) -> str:
            kind = "TIMESTAMP" if value.utcoffset() is None else "TIMESTAMPTZ"
            return f"{kind} '{value.isoformat(' ')}'"

        return literal


class _Time(types.Time):
    """A time of day as text of ISO 8601, which sorts as the times do unless they have zones."""

    def bind_processor(self, dialect: Dialect) -> Callable[[time | None], str | None]:
        return lambda value: None if value is None else value.isoformat("microseconds")

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], time | None]:
        return lambda value: None if value is None else time.fromisoformat(value)

    def literal_processor(self, dialect: Dialect) -> Callable[[time], str]:
        return lambda value: f"'{value.isoformat('microseconds')}'"


class _Binary(types.LargeBinary):
    def literal_processor(self, dialect: Dialect) -> Callable[[bytes], str]:
        return lambda value: f"X'{value.hex()}'"


COLSPECS: dict[type[types.TypeEngine[Any]], type[types.TypeEngine[Any]]] = {
    types.Date: _Date,
    types.DateTime: _DateTime,
    types.LargeBinary: _Binary,
    types.Time: _Time,
}


class TypeCompiler(GenericTypeCompiler):
    """Spells the types that Colonnade knows by another name, or keeps as text."""

    def visit_TIMESTAMP(self, type_: types.DateTime, **kw: Any) -> str:
        return "TIMESTAMPTZ" if type_.timezone else "TIMESTAMP"

    visit_DATETIME = visit_TIMESTAMP

    def _text(self, type_: types.TypeEngine[Any], **kw: Any) -> str:
        return "TEXT"

    visit_CLOB = visit_JSON = visit_NCHAR = visit_NVARCHAR = visit_TIME = _text

    def _bytes(self, type_: types.TypeEngine[Any], **kw: Any) -> str:
        return "BYTES"

    visit_BINARY = visit_VARBINARY = _bytes


def reflected(kind: TypeKind, precision: int, scale: int) -> types.TypeEngine[Any]:
    """Return SQLAlchemy's type for a column."""
    if kind is TypeKind.DECIMAL:
        return types.DECIMAL(precision, scale) if precision else types.DECIMAL()
    plain: dict[TypeKind, types.TypeEngine[Any]] = {
        TypeKind.BOOLEAN: types.BOOLEAN(),
        TypeKind.BYTES: types.BLOB(),
        TypeKind.DATE: types.DATE(),
        TypeKind.DOUBLE: types.DOUBLE(),
        TypeKind.INTEGER: types.BIGINT(),
        TypeKind.TEXT: types.TEXT(),
        TypeKind.TIMESTAMP: types.TIMESTAMP(),
        TypeKind.TIMESTAMPTZ: types.TIMESTAMP(timezone=True),
    }
    return plain[kind]
