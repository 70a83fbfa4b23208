"""`Database.import_file`, which hands its keywords to the code of `colonnade import`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, TypeVar

from . import _errors, _native, _parquet
from ._native import Duplicates, RecordFormat

Chosen = TypeVar("Chosen")


class _TextOptions(TypedDict, total=False):
    """How a file of text is read."""

    format: Literal["csv", "tsv", "jsonl"] | None
    encoding: str | None
    delimiter: str | None
    header_line: int | None
    columns: Sequence[str] | None
    escape: str | None
    no_quotes: bool
    raw: bool
    keep_spaces: bool
    short_rows: bool


class ImportOptions(_TextOptions, total=False):
    """The flags of `colonnade import`. One that is None is not given."""

    key: str | Sequence[str] | None
    number_rows: bool
    duplicates: Literal["first", "last"] | None
    types: Mapping[str, str] | None
    text: bool
    nulls: str | Sequence[str] | None
    family: str | None


@dataclass(frozen=True)
class Imported:
    """What an import has done."""

    rows: int
    # A sentence for each thing that was decided for you, such as the types and the key.
    notes: list[str]


def run(database: _native.Database, table: str, path: bytes, given: ImportOptions) -> Imported:
    if unknown := given.keys() - ImportOptions.__annotations__.keys():
        known = ", ".join(sorted(ImportOptions.__annotations__))
        raise TypeError(f"import_file() has no option {min(unknown)!r}: it has {known}")
    options = _native.ImportOptions(table, path)
    _set_table_options(options, given)
    try:
        if _native.is_parquet_file(path):
            if of_text := [name for name in _TextOptions.__annotations__ if given.get(name)]:
                raise ValueError(f"{of_text[0]} is for files of text, and this one is Parquet")
            with _parquet.reading(os.fsdecode(path)) as (columns, start_pass):
                rows, notes = database.import_file(options, columns, start_pass)
        else:
            _set_text_options(options.file, given)
            rows, notes = database.import_file(options, [], None)
    except _errors.Error as error:
        if "--" in error.message:
            error.add_note('Flags are keywords of import_file: "--key id" is key="id".')
        raise
    return Imported(rows, [note.decode(errors="backslashreplace") for note in notes])


def _set_table_options(options: _native.ImportOptions, given: ImportOptions) -> None:
    options.key = _names(given.get("key"))
    options.number_rows = bool(given.get("number_rows"))
    if duplicates := given.get("duplicates"):
        choices = {"first": Duplicates.FIRST, "last": Duplicates.LAST}
        options.duplicates = _choice("duplicates", duplicates, choices)
    types = given.get("types") or {}
    if not isinstance(types, Mapping):
        raise TypeError(f'types is a dict, such as {{"zip": "TEXT"}}, and not {types!r}')
    options.types = [f"{column}={name}" for column, name in types.items()]
    options.text = bool(given.get("text"))
    options.nulls = _names(given.get("nulls"))
    options.family = given.get("family") or ""


def _set_text_options(file: _native.RecordOptions, given: ImportOptions) -> None:
    if name := given.get("format"):
        choices = {"csv": RecordFormat.CSV, "tsv": RecordFormat.CSV, "jsonl": RecordFormat.JSONL}
        file.format = _choice("format", name, choices)
    file.encoding = given.get("encoding") or file.encoding
    if (delimiter := given.get("delimiter")) is not None:
        file.delimiter = _character("delimiter", "\t" if delimiter == "tab" else delimiter)
    if (escape := given.get("escape")) is not None:
        file.escape = _character("escape", escape)
    if (header_line := given.get("header_line")) is not None:
        file.header_line = header_line
    columns = given.get("columns") or []
    file.columns = columns.split(",") if isinstance(columns, str) else list(columns)
    file.quotes = not given.get("no_quotes")
    file.raw = bool(given.get("raw"))
    file.keep_spaces = bool(given.get("keep_spaces"))
    file.short_rows = bool(given.get("short_rows"))


def _names(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or [])


def _choice(option: str, given: str, choices: Mapping[str, Chosen]) -> Chosen:
    if given not in choices:
        raise ValueError(f"{option} is one of {', '.join(map(repr, choices))}, and not {given!r}")
    return choices[given]


def _character(option: str, given: str) -> str:
    if len(given) != 1 or not given.isascii():
        raise ValueError(f"{option} is one character of ASCII, and not {given!r}")
    return given
