"""The constructors and type objects of PEP 249."""

from datetime import date, datetime, time

Date = date
Time = time
Timestamp = datetime
Binary = bytes
DateFromTicks = date.fromtimestamp
TimestampFromTicks = datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> time:
    """Return the local time of day so many seconds after 1970."""
    return datetime.fromtimestamp(ticks).time()


class _TypeGroup(frozenset[str]):
    """Equals each of its members, which are types as `Cursor.description` names them."""

    def __eq__(self, other: object) -> bool:
        return other is self or other in self

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = frozenset.__hash__


STRING = _TypeGroup({"TEXT"})
BINARY = _TypeGroup({"BYTES"})
NUMBER = _TypeGroup({"INTEGER", "DOUBLE", "DECIMAL", "BOOLEAN"})
DATETIME = _TypeGroup({"DATE", "TIMESTAMP", "TIMESTAMPTZ"})
ROWID = _TypeGroup()
