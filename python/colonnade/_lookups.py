"""Small queries, which are planned once for all their parameters."""

from typing import NamedTuple

from . import _native
from ._handles import Handles

# A column's name and type, and five items that PEP 249 lets a database leave out.
Description = tuple[str, str, None, None, None, None, None]


def describe(columns: list[tuple[str, str]]) -> tuple[Description, ...]:
    return tuple([(name, kind, None, None, None, None, None) for name, kind in columns])


class Prepared(NamedTuple):
    lookup: _native.Lookup
    description: tuple[Description, ...]


class Lookups(dict[str, Prepared | None]):
    """The latest queries of a database or a transaction, with None for one that is no lookup."""

    _MOST = 256

    def __init__(self, database: _native.Database | None, namespace: str, handles: Handles) -> None:
        self._database = database
        self.namespace = namespace
        self._handles = handles
        self._run_once: set[str] = set()

    def note(self, sql: str, count: int) -> None:
        """Note that a query has been run with `count` parameters. The second time prepares it."""
        for known in (self, self._run_once):
            if len(known) >= self._MOST:
                known.clear()
        if sql in self._run_once and self._database:
            lookup = self._database.prepare(self.namespace, sql, count)
            self[sql] = (
                Prepared(self._handles.add(lookup), describe(lookup.types())) if lookup else None
            )
        self._run_once.add(sql)
