"""Values for an integer primary key that an INSERT leaves out, as the ORM's models expect.

Colonnade does not number such a column, so the dialect does: a new row gets the number after the
highest that is committed or that this engine has handed out. The highest is looked up outside the
transaction, since within it the lookup would conflict with every other insert. So the threads of
one engine never collide. Two processes may take one number, and then the primary key refuses the
second, or its commit conflicts.
"""

import contextlib
import threading
from collections.abc import Mapping
from typing import Any

from sqlalchemy import BindParameter, Column, Connection, Insert, Table
from sqlalchemy.schema import CreateTable

from ._reflection import database_of, translating_errors

Row = dict[Any, Any]


class Numbering:
    """Numbers the new rows of one engine. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: dict[str, int] = {}  # By the name of the table.

    def before_execute(
        self, connection: Connection, statement: Any, many: list[Row], one: Row, options: Any
    ) -> tuple[Any, list[Row], Row]:
        """Return the statement and its parameters with the keys that they lacked."""
        if isinstance(statement, CreateTable):
            with self._lock:
                self._last.pop(statement.element.name, None)
        key = _numbered_column(statement) if isinstance(statement, Insert) else None
        if key is None:
            return statement, many, one
        if statement._multi_values:
            rows = [
                _by_key(statement.table, row) for part in statement._multi_values for row in part
            ]
            statement = statement._generate()
            statement._multi_values = (self._numbered(connection, key, rows),)
            return statement, many, one
        rows = self._numbered(connection, key, many or [one])
        return (statement, rows, {}) if many else (statement, [], rows[0])

    def _numbered(self, connection: Connection, key: Column[int], rows: list[Row]) -> list[Row]:
        given = [row[key.key] for row in rows if row.get(key.key) is not None]
        count = len(rows) - len(given)
        if count == 0:
            return rows
        floor = max((it for it in given if isinstance(it, int)), default=0)
        numbers = iter(self._reserve(connection, key, count, floor))
        return [
            row if row.get(key.key) is not None else {**row, key.key: next(numbers)} for row in rows
        ]

    @translating_errors()
    def _reserve(self, connection: Connection, key: Column[int], count: int, floor: int) -> range:
        """Return `count` numbers above `floor` that no row has, as far as can be known now."""
        preparer = connection.dialect.identifier_preparer
        column = preparer.quote(key.name)
        keys = f"SELECT {column} FROM {preparer.format_table(key.table)}"
        highest = f"{keys} ORDER BY {column} DESC LIMIT 1"

        def take_above(floor: int) -> range:
            with self._lock:
                first = max(floor, self._last.get(key.table.name, 0)) + 1
                self._last[key.table.name] = first + count - 1
            return range(first, first + count)

        stored = [
            value for row in database_of(connection).execute(highest) for value in row.values()
        ]
        numbers = take_above(max([floor, *stored]))
        # The transaction may have written some of them itself, under keys that it chose.
        with contextlib.closing(connection.connection.cursor()) as cursor:
            if count == 1:
                cursor.execute(f"{keys} WHERE {column} = ?", [numbers[0]])
            else:
                cursor.execute(
                    f"{keys} WHERE {column} BETWEEN ? AND ? LIMIT 1", [numbers[0], numbers[-1]]
                )
            if cursor.fetchone() is None:
                return numbers
            cursor.execute(highest, [])
            return take_above(cursor.fetchall()[0][0])


def _numbered_column(insert: Insert) -> Column[int] | None:
    """Return the key that gets numbers, unless the statement or the column has values for it."""
    table = insert.table
    key = table.autoincrement_column if isinstance(table, Table) else None
    if key is None or key.default is not None or insert.select is not None:
        return None
    given = _by_key(table, insert._values or {}).get(key.key)
    # `values(id=None)` makes a nameless parameter, which one for the column replaces.
    is_none = isinstance(given, BindParameter) and given.unique and given.effective_value is None
    return key if given is None or is_none else None


def _by_key(table: Any, row: Any) -> Row:
    """Return by name a row of `Insert.values`, which may be a tuple or have columns as keys."""
    pairs = row.items() if isinstance(row, Mapping) else zip(table.columns, row, strict=False)
    return {getattr(column, "key", column): value for column, value in pairs}
