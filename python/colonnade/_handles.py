import weakref
from typing import Protocol, TypeVar


class Closable(Protocol):
    def close(self) -> None: ...


Handle = TypeVar("Handle", bound=Closable)


class Handles:
    """What keeps a database open, so that closing the database can end it all."""

    def __init__(self) -> None:
        self._open: weakref.WeakSet[Closable] = weakref.WeakSet()

    def add(self, handle: Handle) -> Handle:
        self._open.add(handle)
        return handle

    def close(self) -> None:
        for handle in list(self._open):
            handle.close()
