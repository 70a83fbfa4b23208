"""The records of a change stream."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil, inf
from typing import Any, Literal, NamedTuple

from . import _native
from ._cells import Kind
from ._timestamps import STORABLE, Timestamps

Cell = tuple[bytes, bytes, bytes, int]


class Mutation(NamedTuple):
    """One of a change's writes."""

    # "insert", "delete_row", "delete_family", "delete_column", "delete_version", or
    # "erase_versions", whose value is the first timestamp that it erases, in nanoseconds.
    kind: str
    column: bytes
    value: bytes
    timestamp: int | None  # A delete or a change of a counter that named no time has none.


@dataclass(frozen=True)
class Change:
    """What one commit did to one row or, for the kind "truncate", to all.

    `before` and `after` have those of the touched columns that had or have a value, as `Table.row`
    gives them. They are None for a TRUNCATE, which has no `row` either, and for a huge delete. The
    changes of one commit share their `transaction`. What follows a change comes after its `token`.
    """

    kind: Literal["row", "truncate"]
    row: Any
    before: dict[bytes, bytes] | None
    after: dict[bytes, bytes] | None
    mutations: list[Mutation]
    time: int
    transaction: int
    token: str


def follow(
    table: _native.Table,
    after: str,
    wait: float | None,
    key_of: Callable[[bytes], Any],
    timestamps: Timestamps,
) -> Iterator[Change]:
    """Do what `Table.changes` says. A bad token is refused here, and not by the first `next`."""
    if wait is not None and not wait >= 0:
        raise ValueError(f"wait is a number of seconds or None, not {wait!r}")
    wait_ms = None if wait is None or wait == inf else ceil(wait * 1000)
    first, start = table.read_changes(after, 0)

    def dated(stamp: int) -> int | None:
        return timestamps.number_of(stamp) if stamp in STORABLE else None

    def changes() -> Iterator[Change]:
        page, end = first, start
        while True:
            for row, old, new, cells, kinds, time, transaction, token in page:
                mutations = [
                    Mutation(Kind(kind).name.lower(), column, value, dated(stamp))
                    for kind, (_, column, value, stamp) in zip(kinds, cells, strict=True)
                ]
                yield Change(
                    "row" if row else "truncate",
                    key_of(row) if row else None,
                    _columns(old),
                    _columns(new),
                    mutations,
                    timestamps.number_of(time),
                    transaction,
                    token,
                )
            page, end = table.read_changes(end, wait_ms)
            if not page:
                return

    return changes()


def _columns(cells: list[Cell] | None) -> dict[bytes, bytes] | None:
    return None if cells is None else {column: value for _, column, value, _ in cells}
