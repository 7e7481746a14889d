"""Rows as CSV, JSON Lines, one JSON array or Parquet. Text is UTF-8."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO

from pagecrawl.export.parquet import write_parquet
from pagecrawl.model.terminal import printable

Row = Mapping[str, object]

ROW_EXTENSIONS = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
}
_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
# JSON may hold these raw, but some readers end a line at them.
_LINE_ENDS = ("\x85", "\u2028", "\u2029")


class Deletion(dict[str, object]):
    """The row of a page that is gone. In JSON it has no other columns."""

    def __init__(self, url: str) -> None:
        super().__init__(url=url, deleted=True)


def write_rows(
    file: BinaryIO, format: str, columns: Sequence[str], rows: Iterable[Row], typed: bool = False
) -> None:
    """A column that a row lacks is null, or an empty cell. In a cell, a list is lines.

    `typed` says that the columns are an export's own fields, whose types Parquet can declare.
    """
    if format == "parquet":
        write_parquet(file, columns, rows, typed)
    else:
        {"csv": _write_csv, "jsonl": _write_jsonl, "json": _write_json}[format](file, columns, rows)


def with_columns(columns: Sequence[str], row: Row) -> dict[str, object]:
    return dict(row) if isinstance(row, Deletion) else {name: row.get(name) for name in columns}


def _write_jsonl(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    file.writelines(line + b"\n" for line in _json_lines(file.isatty(), columns, rows))


def _write_json(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    file.write(b"[")
    for number, line in enumerate(_json_lines(file.isatty(), columns, rows)):
        file.write((b",\n" if number else b"\n") + line)
    file.write(b"\n]\n")


def _json_lines(is_terminal: bool, columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    for row in rows:
        line = _json(with_columns(columns, row))
        unsafe = {c for c in set(line) if printable(c) != c} if is_terminal else _LINE_ENDS
        for character in unsafe:
            line = line.replace(character, f"\\u{ord(character):04x}")
        yield _encode(line)


def _write_csv(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(_CsvLines(file))
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)


class _CsvLines:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._is_terminal = file.isatty()

    def write(self, line: str) -> None:
        if self._is_terminal:
            line = printable(line.removesuffix("\r\n"), keep="\n") + "\n"
        self._file.write(_encode(line))


def _cell(value: object) -> object:
    """An apostrophe makes a spreadsheet show what it would otherwise run."""
    if isinstance(value, list):
        value = "\n".join(each if isinstance(each, str) else _json(each) for each in value)
    if isinstance(value, bool | dict):
        return _json(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
