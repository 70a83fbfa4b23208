"""Which transaction a call belongs to."""

import threading

from . import _native
from ._cells import Mutation


class Scope(threading.local):
    """Where the calls of a `Database` and its tables go.

    Threads share a `Database`, so the statement BEGIN holds only for the thread that has run it.
    """

    begun: _native.Database | None = None

    def __init__(self, database: _native.Database, is_transaction: bool) -> None:
        self._database = database
        self._is_transaction = is_transaction

    @property
    def database(self) -> _native.Database:
        return self.begun or self._database

    def table(self, opened: _native.Table) -> _native.Table:
        """Return a table as this thread sees it."""
        return opened if self.begun is None else self.begun.table(opened.path())

    def write_atomically(self, opened: _native.Table, mutations: list[Mutation]) -> None:
        """Write to any number of rows, all or nothing."""
        if self._is_transaction or self.begun:
            self.table(opened).write(mutations)
        else:
            self._database.transact(lambda it: it.table(opened.path()).write(mutations))
