"""Object stores: Avro records as dicts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from . import _errors, _native
from ._handles import Handles
from ._parameters import Parameter
from ._scope import Scope

Key = str | int


class Record(dict[str, Any]):
    """A dict that remembers what its store holds, so that a put writes only what has changed.

    Change it as any dict, at any depth. Where a union has several branches of one Python type, its
    value has the attribute `branch`, and stays in that branch when it is put.
    """

    def __init__(self, key: Key, stored: _native.Record, fields: Sequence[str] = ()) -> None:
        values = stored.values()
        super().__init__({name: values[name] for name in fields} if fields else values)
        self.key = key
        self._stored = stored
        self._fields = set(self)

    @property
    def changed(self) -> list[str]:
        """The fields that differ from what was read, or last put."""
        return self._edited().dirty_fields()

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return dict, (dict(self),)  # A copy is a plain dict.

    def _edited(self) -> _native.Record:
        if removed := self._fields - self.keys():
            raise ValueError(f"a record cannot lose its fields: set {sorted(removed)} to None")
        if added := self.keys() - self._fields:
            raise ValueError(f"{sorted(added)} are not among the fields that were read")
        return self._stored.edited(self)


class Store:
    """Records of one Avro schema, by keys that are all str or all int. Thread-safe.

    Puts and deletes are buffered. They are durable, and seen by reads, after `flush` or once the
    database is closed.
    """

    _HANDFUL = 256

    def __init__(self, name: str, store: _native.Store, scope: Scope, handles: Handles) -> None:
        self.name = name
        self._opened = handles.add(store)
        self._scope = scope
        self._handles = handles

    def __repr__(self) -> str:
        return f"<colonnade.Store {self.name!r}>"

    @property
    def schema(self) -> dict[str, Any]:
        """The Avro schema that it works with."""
        return dict(json.loads(self._store.schema()))

    def new(self) -> dict[str, Any]:
        """Return the fields with their defaults, to fill in and put."""
        return self._store.new().values()

    def put(self, key: Key, record: Mapping[str, Any]) -> None:
        """Write a record, atomically.

        Of one that was read under this key, only the changes are written, unless the object has
        been deleted since. Any other replaces the object, and may leave out the fields that have a
        default or may be None. For a union, a pair (name, value) chooses the branch.
        """
        if not isinstance(record, Record):
            self._store.put(key, self._store.whole(dict(record), None))
        elif key == record.key and self._store.has_schema_of(record._stored):
            record._stored = self._store.put(key, record._edited())
        elif record._stored.is_projection():
            raise ValueError("only some fields of the object were read, so it cannot be copied")
        else:
            self._store.put(key, self._store.whole(dict(record), record._stored))

    def get(self, key: Key, fields: Iterable[str] = ()) -> Record | None:
        """Return an object, or only some of its fields, or None if there is none."""
        names = _names(fields)
        stored = self._store.get(key, names)
        return None if stored is None else Record(key, stored, names)

    def delete(self, key: Key) -> bool:
        """Delete an object, and return whether there was one."""
        return self._store.delete(key)

    def query(
        self,
        where: str = "",
        parameters: Sequence[Parameter] = (),
        *,
        start: Key | None = None,
        end: Key | None = None,
        fields: Iterable[str] = (),
        limit: int | None = None,
    ) -> Iterator[Record]:
        """Yield objects in key order, from `start` up to and including `end`.

        `where` is such as "temp > ? AND (station = 'a' OR tags:kind = 'b')".
        """
        if limit is not None and limit < 1:
            raise ValueError("limit must be at least 1")
        names = _names(fields)
        found = self._handles.add(
            self._store.query(start, end, where, parameters, names, limit or 0)
        )
        handfuls = iter(lambda: found.next(self._HANDFUL), [])
        return (Record(key, stored, names) for some in handfuls for key, stored in some)

    def flush(self) -> None:
        """Return once all puts and deletes are durable."""
        self._opened.flush()

    @property
    def _store(self) -> _native.Store:
        if self._scope.begun:
            raise _errors.ProgrammingError(
                _errors.INVALID_ARGUMENT,
                "a store is no part of what BEGIN starts: open it from db.transaction()",
            )
        return self._opened


def _names(fields: Iterable[str]) -> list[str]:
    if isinstance(fields, str):
        raise TypeError(f"fields is a list of names, such as [{fields!r}]")
    return list(fields)
