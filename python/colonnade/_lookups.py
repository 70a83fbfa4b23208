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
    """The latest queries of one namespace, with None for one that is no lookup."""

    _MOST = 256

    def __init__(self, handles: Handles) -> None:
        self._handles = handles

    def prepare(self, database: _native.Database, namespace: str, sql: str, count: int) -> None:
        """Note a query that has just been run with `count` parameters."""
        if len(self) >= self._MOST:
            self.clear()
        lookup = database.prepare(namespace, sql, count)
        self[sql] = (
            Prepared(self._handles.add(lookup), describe(lookup.types())) if lookup else None
        )
