"""Read and write the CellsSerialized buffers of Colonnade's and Hypertable's Thrift API.

docs/thrift.md has the format. The module needs only the standard library.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

AUTO_ASSIGN = -(2**63) + 2
"""The timestamp that asks the server for one."""

FLAG_DELETE_ROW = 0
FLAG_DELETE_COLUMN_FAMILY = 1
FLAG_DELETE_CELL = 2
FLAG_DELETE_CELL_VERSION = 3
FLAG_INSERT = 255

# The bits of the terminator.
EOB = 0x01
EOS = 0x02
FLUSH = 0x04

_REV_IS_TS = 0x10
_AUTO_TIMESTAMP = 0x20
_HAVE_TIMESTAMP = 0x40
_HAVE_REVISION = 0x80
_VERSION = struct.pack("<i", 1)


class Cell(NamedTuple):
    row: bytes
    column_family: bytes
    column_qualifier: bytes
    timestamp: int
    value: bytes
    flag: int


class SerializedCellsReader(Iterator[Cell]):
    """Iterates over the cells of a buffer. A damaged one raises ValueError."""

    def __init__(self, buffer: bytes) -> None:
        self._buffer = buffer
        self._at = 0
        self._control = 0
        self._last: Cell | None = None
        if self._take(len(_VERSION)) != _VERSION:
            raise ValueError("the serialized cells are not of version 1")

    def __next__(self) -> Cell:
        if not self._control & EOB:
            self._control = self._take(1)[0]
        if self._control & EOB:
            raise StopIteration
        if self._control & _HAVE_TIMESTAMP:
            timestamp = int.from_bytes(self._take(8), "little", signed=True)
        elif self._control & _AUTO_TIMESTAMP:
            timestamp = AUTO_ASSIGN
        else:
            timestamp = self._previous("timestamp").timestamp
        if self._control & (_HAVE_REVISION | _REV_IS_TS) == _HAVE_REVISION:
            self._take(8)
        row = self._take_text() or self._previous("row key").row
        family, qualifier = self._take_text(), self._take_text()
        value = self._take(int.from_bytes(self._take(4), "little"))
        self._last = Cell(row, family, qualifier, timestamp, value, self._take(1)[0])
        return self._last

    def eos(self) -> bool:
        """Whether the scan is over. It is known once every cell has been read."""
        return bool(self._control & EOS)

    def _previous(self, inherited: str) -> Cell:
        if self._last is None:
            raise ValueError(f"the first serialized cell has no {inherited}")
        return self._last

    def _take(self, size: int) -> bytes:
        if not 0 <= size <= len(self._buffer) - self._at:
            raise ValueError("the serialized cells end before their terminator")
        self._at += size
        return self._buffer[self._at - size : self._at]

    def _take_text(self) -> bytes:
        text = self._take(self._buffer.find(0, self._at) - self._at)
        self._at += 1
        return text


class SerializedCellsWriter:
    """Builds a buffer: add() cells, finalize(), send get(), clear(). Text is written as UTF-8.

    Unless it may grow, the buffer keeps within `size` bytes, or holds one larger cell alone.
    """

    def __init__(self, size: int = 1 << 20, grow: bool = False) -> None:
        self._limit = None if grow else size
        self._row = b""
        self.clear()

    def add(
        self,
        row: str | bytes,
        column_family: str | bytes = b"",
        column_qualifier: str | bytes = b"",
        timestamp: int = AUTO_ASSIGN,
        value: str | bytes = b"",
        *,
        flag: int = FLAG_INSERT,
    ) -> bool:
        """Add a cell, or return False if the buffer is full."""
        row, column_family, column_qualifier, value = (
            part.encode() if isinstance(part, str) else part
            for part in (row, column_family, column_qualifier, value)
        )
        if not row or 0 in row + column_family + column_qualifier:
            raise ValueError("a serialized cell needs a row key, and a key without NUL bytes")
        if timestamp == AUTO_ASSIGN:
            head = bytes([_AUTO_TIMESTAMP])
        else:
            head = struct.pack("<Bq", _HAVE_TIMESTAMP, timestamp)
        key = b"\0".join((b"" if row == self._row else row, column_family, column_qualifier, b""))
        cell = b"".join((head, key, struct.pack("<I", len(value)), value, bytes([flag])))
        if (
            self._limit
            and self._cells
            and len(_VERSION) + len(self._cells) + len(cell) >= self._limit
        ):
            return False
        self._cells += cell
        self._row = row
        return True

    def finalize(self, flags: int = 0) -> None:
        """Set the bits of the terminator, such as FLUSH."""
        self._terminator = EOB | flags

    def get(self) -> bytes:
        return b"".join((_VERSION, self._cells, bytes([self._terminator])))

    def empty(self) -> bool:
        return not self._cells

    def clear(self) -> None:
        self._cells = bytearray()
        self._row = b""
        self._terminator = EOB
