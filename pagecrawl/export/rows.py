"""Rows as CSV or JSON Lines, in UTF-8."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO

from pagecrawl.terminal import printable

Row = Mapping[str, object]

_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
# JSON may hold these raw, but some readers end a line at them.
_LINE_ENDS = ("\x85", "\u2028", "\u2029")


def write_rows(file: BinaryIO, format: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """A column that a row lacks is null, or an empty cell. In a cell, a list is lines."""
    write = {"csv": _write_csv, "jsonl": _write_jsonl}[format]
    write(file, columns, rows)


def _write_jsonl(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    is_terminal = file.isatty()
    for row in rows:
        line = json.dumps({name: row.get(name) for name in columns}, ensure_ascii=False)
        unsafe = {c for c in set(line) if printable(c) != c} if is_terminal else _LINE_ENDS
        for character in unsafe:
            line = line.replace(character, f"\\u{ord(character):04x}")
        file.write(_encode(line + "\n"))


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
        value = "\n".join(map(str, value))
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
