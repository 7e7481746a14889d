"""Seeds files: a plain list of URLs, or a table with a column of them."""

import csv
import logging
import re
from collections.abc import Callable
from typing import NamedTuple

from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import seed_url
from pagecrawl.parse.textfile import read_lines, require_utf8

_QUOTES = {'"': '"', "'": "'", "<": ">", "“": "”", "‘": "’", "„": "“"}
_BLANKS = " \t\xa0\u200b\u3000"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?', re.I)  # Excel's first line
_COMMENT = re.compile(r"\s#.*")
# "#,url" is a header; ``` is what a list copied from Markdown brings along.
_COMMENT_LINE = re.compile(r'\s*(?:"?#(?!"?[,;](?![^,;]*\.))|```)')
_FULL_URL = re.compile(r"https?://", re.I)
# Stricter than a seed on the command line, so that a word or a number is not taken for a host.
_BARE_HOST = re.compile(
    r"(?://)?(?:[^\s/@:]+:[^\s/@]*@)?(?:"
    r"(?:localhost|(?:[\w-]+\.)+(?:xn--[\w-]+|[^\W\d_]{2,})\.?|\d+(?:\.\d+){3}|\[[\da-f:.]+\])"
    r"(?::\d+)?|[a-z][\w-]*:\d+)(?:[/?#].*)?",
    re.I,
)
_URL_HEADING = re.compile(
    r"(?:\w+[ _.-]){0,2}(?:url|uri|link|seed|address|(?:web ?)?site|domain|host|(?:home)?page)"
    r"(?:e?s)?:?",
    re.I,
)
_HEADING_WITH_DOT = re.compile(r"\w+\.(?:url|uri|csv|tsv|txt|xlsx?)", re.I)
_DOTTED_WORD = re.compile(r"[^\s.]+\.\w\S*")
_MISTYPED = re.compile(r"//|^https?:|^www\.", re.I)
_NOTE = re.compile(r"^\S*/\s")  # words after a URL; a space inside a file name is fine
_NEXT_URL = re.compile(r"[,;]?\s+(?=https?://)", re.I)
_MAX_TITLE_ROWS = 5

log = logging.getLogger(__name__)


class _Row(NamedTuple):
    number: int
    cells: list[str]


def parse_seeds(data: bytes, name: str, tell: Callable[[str], None] = log.warning) -> list[str]:
    """The distinct seeds in the bytes of the file `name`. `tell` hears of lines passed over.

    They stay as written, since a crawl's credentials decide on a missing scheme.
    """
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise UsageError(f"{name} is a workbook or an archive: save it as text or CSV")
    rows = _rows(read_lines(data), name)
    first = next((index for index, row in enumerate(rows) if _has_url(row)), None)
    if first is None:
        for row in rows:
            require_utf8("".join(row.cells), name, row.number)
        where = f"{name}, line {rows[0].number}" if rows else name
        raise UsageError(f"{where}: found no URL such as http://example.org/")
    _check_headings(rows[:first], name)
    column = _url_column(rows[:first], rows[first:])
    headings = [row.cells for row in rows[:first]]
    seeds: dict[str, str] = {}
    for row in rows[first:]:
        if row.cells not in headings:  # joined files repeat their header
            for url, text in _seeds_in(row, column, name):
                seeds.setdefault(url, text)
    for row in rows[:first]:
        tell(f"{name}, line {row.number}: passed over {_shown(row)} as a heading")
    return list(seeds.values())


def _shown(row: _Row) -> str:
    text = ", ".join(filter(None, row.cells))
    return repr(text.rpartition("@")[2][:60])  # what stands before an "@" may be a password


def _rows(lines: list[str], name: str) -> list[_Row]:
    """The rows that are neither blank nor comments."""
    hint = _SEPARATOR_HINT.fullmatch(lines[0].rstrip(" ")) if lines else None
    lines = ["" if _COMMENT_LINE.match(line) else line for line in lines]
    if hint:
        lines[0] = ""
    separator = hint[1] if hint and hint[1] != '"' else _separator(lines)
    if separator:
        rows = _table_rows(lines, separator, name)
    else:
        rows = [_Row(number, [line]) for number, line in enumerate(lines, 1)]
    rows = [_Row(row.number, [_bare(cell) for cell in row.cells]) for row in rows]
    return [row for row in rows if any(row.cells)]


def _table_rows(lines: list[str], separator: str, name: str) -> list[_Row]:
    spaced = re.compile(f'" +(?={re.escape(separator)}|$)')
    reader = csv.reader(
        (spaced.sub('"', line) + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=separator != " ",
        strict=True,  # or an unclosed quote would swallow the rest of the file
    )
    rows, number = [], 1
    try:
        for cells in reader:
            rows.append(_Row(number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{name}, line {number}: not a valid table row: {error}") from None
    return rows


def _separator(lines: list[str]) -> str | None:
    """None for a plain list, whose URLs may hold commas and semicolons."""
    sample = [_COMMENT.sub("", line).strip() for line in lines if line.strip()][:200]
    scores = {mark: sum(_is_parted_by(mark, line) for line in sample) for mark in "\t;,|"}
    best = max(scores, key=scores.__getitem__)
    with_mark = sum(best in line for line in sample)
    is_table = scores[best] and with_mark >= sum("." in line for line in sample) / 2
    return best if is_table or scores["\t"] else None


def _is_parted_by(mark: str, line: str) -> bool:
    """Whether the line holds `mark` other than inside a URL."""
    before, found, after = re.sub(r'"[^"]*"', '""', line).partition(mark)
    if not found or mark == "\t" or "/" not in before.split("://")[-1]:
        return bool(found)
    if ("?" in before or re.match(r"\w+=", after)) and " " not in after:
        return False
    in_another_column = re.search(r"[\t;,|]", before)
    return not in_another_column and (
        not after or " " in after or before.endswith("/") or _FULL_URL.match(after) is not None
    )


def _bare(cell: str) -> str:
    """A cell without its comment, spaces and quotes."""
    cell = _COMMENT.sub("", cell).strip().strip(_BLANKS)
    while len(cell) > 1 and _QUOTES.get(cell[0]) == cell[-1]:
        cell = cell[1:-1].strip()
    return cell


def _is_url(cell: str) -> bool:
    return bool(_FULL_URL.match(cell) or _BARE_HOST.fullmatch(cell))


def _has_url(row: _Row) -> bool:
    return any(_is_url(cell) and not _HEADING_WITH_DOT.fullmatch(cell) for cell in row.cells)


def _check_headings(rows: list[_Row], name: str) -> None:
    """Rows above the first URL are titles, unless they look like a URL gone wrong."""
    for index, row in enumerate(rows):
        # A host name with a damaged letter is not recognised as one, but is no title either.
        require_utf8("".join(filter(_DOTTED_WORD.fullmatch, row.cells)), name, row.number)
        if index > _MAX_TITLE_ROWS or any(_MISTYPED.search(cell) for cell in row.cells):
            raise _no_url(name, row)


def _url_column(headings: list[_Row], rows: list[_Row]) -> int | None:
    """The column that holds the seeds; None if every cell is one."""
    if not headings and all(_is_url(cell) for row in rows for cell in row.cells if cell):
        full = {bool(_FULL_URL.match(cell)) for row in rows for cell in row.cells if cell}
        if len(full) == 1:
            return None
    titles = dict(enumerate(headings[-1].cells)) if headings else {}

    def merit(column: int) -> tuple[bool, bool, bool, int]:
        cells = [row.cells[column] for row in rows[:200] if column < len(row.cells)]
        title = titles.get(column, "").lower()
        has_urls = any(map(_is_url, cells))
        named = _URL_HEADING.fullmatch(title) is not None
        return has_urls, title == "url", named, sum(bool(_FULL_URL.match(c)) for c in cells)

    return max(range(len(rows[0].cells)), key=merit)


def _seeds_in(row: _Row, column: int | None, name: str) -> list[tuple[str, str]]:
    """Each as a URL, and as written."""
    cells = row.cells if column is None else row.cells[column : column + 1]
    if not any(cells) and _has_url(row):
        raise UsageError(f"{name}, line {row.number}: the URL is not in the same column as above")
    texts = [text for cell in cells if cell for text in _NEXT_URL.split(cell)]
    require_utf8("".join(texts), name, row.number)
    try:
        seeds = [(seed_url(text), text) for text in texts]
    except UsageError as error:
        raise UsageError(f"{name}, line {row.number}: {error}") from None
    if not all(map(_is_url, texts)) or any(_NOTE.search(text) for text in texts):
        raise _no_url(name, row)
    return seeds


def _no_url(name: str, row: _Row) -> UsageError:
    return UsageError(f"{name}, line {row.number}: expected a URL such as http://example.org/")
