"""Colonnade, a wide-column database: in a directory, behind a server, or on a cluster.

>>> with colonnade.open("data") as db:
...     db.execute("CREATE TABLE pages (title, views COUNTER)")
...     db.table("pages").put("/home", {"title": "Welcome"})
...     frame = db.execute("SELECT * FROM pages").to_pandas()
"""

from . import _native
from ._database import Database, open
from ._errors import Error
from ._objects import Record, Store
from ._result import Result
from ._table import Batch, RowCursor, Table

__all__ = ["Batch", "Database", "Error", "Record", "Result", "RowCursor", "Store", "Table", "open"]
__version__ = _native.version()
