"""Python's times as the database's nanoseconds."""

import operator
from datetime import UTC, datetime, timedelta
from typing import Literal

Time = int | datetime
Unit = Literal["s", "ms", "us", "ns"]

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# In seconds. As nanoseconds, such a number of any other unit falls in the first weeks of 1970.
_RECENT = range(*(int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (1990, 2100)))
# The library gives the lowest three numbers other meanings.
STORABLE = range(-(2**63) + 3, 2**63)


class Timestamps:
    """Converts the timestamps of one table handle, whose numbers all have one unit."""

    def __init__(self, unit: Unit | None) -> None:
        if unit is not None and unit not in _NANOSECONDS:
            raise ValueError(f"timestamp_unit is one of {list(_NANOSECONDS)}, not {unit!r}")
        self._unit = unit
        self._tick = _NANOSECONDS[unit or "ns"]

    def start_of(self, time: Time | None) -> int | None:
        """Return the first nanosecond that the time stands for."""
        if time is None:
            return None
        nanoseconds = _of_datetime(time) if isinstance(time, datetime) else self._of_number(time)
        if nanoseconds not in STORABLE:
            raise ValueError(
                f"the timestamp {time} is not between the years 1678 and 2262; "
                f"the unit of this table's numbers is {self._unit or 'ns'}"
            )
        return nanoseconds

    def end_of(self, time: Time | None) -> int | None:
        """Return the last nanosecond that the time stands for: a number covers its whole unit."""
        start = self.start_of(time)
        if start is None or isinstance(time, datetime):
            return start
        return min(start + self._tick - 1, STORABLE[-1])

    def number_of(self, nanoseconds: int) -> int:
        """Return a stored timestamp in the unit, rounded down."""
        return nanoseconds // self._tick

    def _of_number(self, time: int) -> int:
        if isinstance(time, bool) or not hasattr(time, "__index__"):
            raise TypeError(f"a timestamp is a datetime or an integer, not {time!r}")
        number = operator.index(time)
        for unit in () if self._unit else ("s", "ms", "us"):
            if number * _NANOSECONDS[unit] // 10**9 in _RECENT:
                raise ValueError(
                    f"the timestamp {number} is a recent date in {unit}, but would be taken as "
                    f"nanoseconds: give a datetime, or use db.table(name, timestamp_unit={unit!r})"
                )
        return number * self._tick


def _of_datetime(time: datetime) -> int:
    # A plain datetime without a zone is local time. One of pandas also has nanoseconds.
    plain = datetime.combine(time.date(), time.timetz()).astimezone(UTC)
    microseconds = (plain - _EPOCH) // timedelta(microseconds=1)
    return microseconds * 1000 + int(getattr(time, "nanosecond", 0))
