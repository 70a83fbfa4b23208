"""Colonnade, a wide-column database: in a directory, behind a server, or on a cluster.

>>> with colonnade.open("data") as db:
...     db.execute("CREATE TABLE pages (title, views COUNTER)")
...     db.table("pages").put("/home", {"title": "Welcome"})
...     frame = db.execute("SELECT * FROM pages").to_pandas()
"""

from . import _native
from ._changes import Change
from ._database import Database, Transaction, open
from ._dbapi import Connection, Cursor, connect
from ._dbapi_types import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)
from ._errors import (
    ConflictError,
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    TokenExpiredError,
    Warning,
)
from ._import import Imported
from ._objects import Record, Store
from ._result import Result
from ._table import Batch, RowCursor, Table

__all__ = [
    "BINARY",
    "Batch",
    "Binary",
    "Change",
    "ConflictError",
    "Connection",
    "Cursor",
    "DATETIME",
    "DataError",
    "Database",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "Imported",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NUMBER",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "ROWID",
    "Record",
    "Result",
    "RowCursor",
    "STRING",
    "Store",
    "Table",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "TokenExpiredError",
    "Transaction",
    "Warning",
    "apilevel",
    "connect",
    "open",
    "paramstyle",
    "threadsafety",
]
__version__ = _native.version()

# What PEP 249 has a module say of itself. Threads may share a connection, but not a cursor.
apilevel = "2.0"
paramstyle = "qmark"
threadsafety = 2
