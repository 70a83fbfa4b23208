"""Makes the values of results that the native module has no type for."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

_EPOCH = datetime(1970, 1, 1)


def decimal_of(text: str) -> Decimal:
    return Decimal(text)


def date_of(days: int) -> date:
    return _EPOCH.date() + timedelta(days=days)


def timestamp_of(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


def instant_of(microseconds: int) -> datetime:
    return timestamp_of(microseconds).replace(tzinfo=UTC)
