"""Tables, columns and indexes as SQLAlchemy's inspector wants them."""

import contextlib
from collections.abc import Iterator
from typing import Any, cast

from sqlalchemy import Connection, exc
from sqlalchemy.engine import default
from sqlalchemy.engine.interfaces import (
    ReflectedColumn,
    ReflectedForeignKeyConstraint,
    ReflectedIndex,
    ReflectedPrimaryKeyConstraint,
    ReflectedUniqueConstraint,
)
from sqlalchemy.engine.reflection import cache

import colonnade

from .. import _native
from ._types import reflected

# The key of a table of families, as a column.
_ROW = ("row", _native.TypeKind.TEXT, 0, 0, 1)


@contextlib.contextmanager
def translating_errors() -> Iterator[None]:
    """Raise SQLAlchemy's exception for a failure of a call that it has not made itself."""
    try:
        yield
    except colonnade.Error as error:
        raise exc.DBAPIError.instance(None, None, error, colonnade.Error) from error


def database_of(connection: Connection) -> colonnade.Database:
    """Return the database beneath a connection, which is no part of its transaction."""
    return cast(colonnade.Connection, connection.connection.dbapi_connection).database


def _path(connection: Connection, name: str, schema: str | None) -> str:
    """Return the path of a table. A schema is a namespace within the connection's."""
    return database_of(connection)._path(f"{schema}/{name}" if schema else name)


@translating_errors()
def _table(connection: Connection, name: str, schema: str | None) -> _native.Table:
    try:
        return database_of(connection)._database.table(_path(connection, name, schema))
    except colonnade.Error as error:
        if error.category != "not_found":
            raise
        raise exc.NoSuchTableError(name) from error


def _columns(
    table: _native.Table,
) -> list[tuple[tuple[str, _native.TypeKind, int, int, int], bool]]:
    return table.columns() if table.primary_key() else [(_ROW, True), *table.columns()]


class ReflectingDialect(default.DefaultDialect):
    """The part of the dialect that reads the catalog."""

    @cache
    def has_table(
        self, connection: Connection, table_name: str, schema: str | None = None, **kw: Any
    ) -> bool:
        self._ensure_has_table_connection(connection)
        with translating_errors():
            return database_of(connection)._database.table_exists(
                _path(connection, table_name, schema)
            )

    @cache
    def get_table_names(
        self, connection: Connection, schema: str | None = None, **kw: Any
    ) -> list[str]:
        with translating_errors():
            return database_of(connection)._database.tables(_path(connection, "", schema))

    def get_view_names(
        self, connection: Connection, schema: str | None = None, **kw: Any
    ) -> list[str]:
        return []

    @cache
    def get_columns(
        self, connection: Connection, table_name: str, schema: str | None = None, **kw: Any
    ) -> list[ReflectedColumn]:
        columns = _columns(_table(connection, table_name, schema))
        return [
            {
                "name": name,
                "type": reflected(kind, precision, scale),
                "nullable": not not_null,
                "default": None,
            }
            for (name, kind, precision, scale, _), not_null in columns
        ]

    @cache
    def get_pk_constraint(
        self, connection: Connection, table_name: str, schema: str | None = None, **kw: Any
    ) -> ReflectedPrimaryKeyConstraint:
        columns = _columns(_table(connection, table_name, schema))
        key = sorted((place, name) for (name, *_, place), _ in columns if place != 0)
        return {"name": None, "constrained_columns": [name for _, name in key]}

    @cache
    def get_foreign_keys(
        self, connection: Connection, table_name: str, schema: str | None = None, **kw: Any
    ) -> list[ReflectedForeignKeyConstraint]:
        _table(connection, table_name, schema)  # A missing table is an error.
        return []

    @cache
    def get_indexes(
        self, connection: Connection, table_name: str, schema: str | None = None, **kw: Any
    ) -> list[ReflectedIndex]:
        """Return the declared indexes of plain columns. SQLAlchemy cannot describe the others."""
        table = _table(connection, table_name, schema)
        known = {name for (name, *_), _ in table.columns()}
        return [
            {"name": name, "column_names": list(columns), "unique": is_unique}
            for name, columns, is_unique in sorted(table.indexes())
            if columns and known.issuperset(columns)
        ]

    @cache
    def get_unique_constraints(
        self, connection: Connection, table_name: str, schema: str | None = None, **kw: Any
    ) -> list[ReflectedUniqueConstraint]:
        """Return the unique indexes, since a UNIQUE constraint is one."""
        return [
            {"name": name, "column_names": columns, "duplicates_index": name}
            for name, columns, is_unique in sorted(_table(connection, table_name, schema).indexes())
            if is_unique
        ]
