"""Parquet files, which pyarrow reads and writes a batch at a time."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from . import _errors, _native
from ._arrow import optional_module, texts_of, type_of

if TYPE_CHECKING:
    import pyarrow

# Its name, and its type with a precision and a scale.
Column = tuple[str, _native.TypeKind, int, int]
StartPass = Callable[[], Iterator["pyarrow.RecordBatch"]]

# About so many bytes of values are held at a time: a batch that is read, or a written row group.
_BATCH_BYTES = 16 << 20
_MOST_BATCH_ROWS = 8192


@contextlib.contextmanager
def reading(path: str) -> Iterator[tuple[list[Column], StartPass]]:
    """Yield a file's columns, and a function that starts a pass over the texts of its values."""
    arrow, parquet = optional_module("pyarrow"), optional_module("pyarrow.parquet")

    def start_pass() -> Iterator["pyarrow.RecordBatch"]:
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            fitting = _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            size = max(1, min(fitting, _MOST_BATCH_ROWS))
            for batch in file.iter_batches(size, row_groups=[number], use_threads=False):
                texts = list(map(texts_of, batch.schema.names, batch.columns))
                yield arrow.RecordBatch.from_arrays(texts, batch.schema.names)

    try:
        # With a buffer, a row group need not fit in memory.
        with parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
            yield [(it.name, *type_of(it.name, it.type)) for it in file.schema_arrow], start_pass
    except (arrow.ArrowException, OSError) as error:
        message = f"{path!r} cannot be read as Parquet: {error}"
        raise _errors.error_of(_errors.BAD_LOAD_FILE, message) from error


def write(take: Callable[[], _native.Batch], path: str | os.PathLike[str]) -> int:
    """Write the batches up to one without rows, as `Result.to_parquet` describes."""
    arrow, parquet = optional_module("pyarrow"), optional_module("pyarrow.parquet")
    rows = 0
    with _replacing(Path(path).resolve()) as unfinished:
        batch = arrow.record_batch(take())
        with parquet.ParquetWriter(unfinished, batch.schema) as writer:
            while len(batch) != 0:
                group, size = [], 0
                while len(batch) != 0 and size < _BATCH_BYTES:
                    _check_same_columns(writer.schema, batch.schema)
                    group.append(batch)
                    size, rows = size + batch.nbytes, rows + len(batch)
                    batch = arrow.record_batch(take())
                writer.write_table(arrow.Table.from_batches(group))
    return rows


def _check_same_columns(first: "pyarrow.Schema", later: "pyarrow.Schema") -> None:
    if later != first:
        name = next(column.name for column in later if column not in first)
        raise _errors.ProgrammingError(
            _errors.INVALID_ARGUMENT,
            f"the first rows do not show the column {name!r} or its type: select it by its name, "
            "with a CAST if its values are of several types",
        )


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield the name for a new file, which takes the place of `path` unless the block raises."""
    if path.exists() and not path.is_file():
        raise ValueError(f"{str(path)!r} is not a regular file")
    with tempfile.TemporaryDirectory(prefix=".colonnade-", dir=path.parent) as directory:
        unfinished = Path(directory, path.name)
        yield unfinished
        with unfinished.open("rb") as file:
            os.fsync(file.fileno())
        if path.exists():
            unfinished.chmod(path.stat().st_mode)
        unfinished.replace(path)
