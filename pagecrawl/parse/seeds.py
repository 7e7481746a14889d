"""Seeds files: a plain list of URLs, or a table with a column of them."""

import csv
import logging
import re
from collections.abc import Callable, Iterator

from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import seed_url
from pagecrawl.parse.textfile import read_lines, require_utf8

_COMMENT_LINE = re.compile(r'\s*(?:"?#(?!"?[,;][^.]*$)|```)')  # but "#,url" is a header
_COMMENT = re.compile(r"\s#.*")
_QUOTED = re.compile(r"""["'<“‘„](.*)["'>”’“]""")
# Stricter than a seed on the command line, so that a word or a number is not taken for a host.
_URL = re.compile(
    r"https?://.*|(?://)?(?:[^\s/@:]+:[^\s/@]*@)?(?!\w+\.(?:url|uri|csv|tsv|txt|xlsx?)$)(?:"
    r"(?:localhost|(?:[\w-]+\.)+(?:xn--[\w-]+|[^\W\d_]{2,})\.?|\d+(?:\.\d+){3}|\[[\da-f:.]+\])"
    r"(?::\d+)?|[a-z][\w-]*:\d+)(?:[/?#].*)?",
    re.I,
)
# What shows that more than a URL stands there. A space or a comma inside a file name is fine.
_MORE = re.compile(
    r"\t|[,;|]$|^\S*/\s|\shttps?://|^[^,;|]*+[,;|]\S*\s"
    r"|^[^?]*(?:[,;|]https?://|/[,;|](?!\w+=))|^\w+://[^/?@,;|]*+[,;|][^@]*$"
)
_URL_HEADING = re.compile(r"(?:url|uri|link|seed|address|site|domain|host|page)(?:e?s)?:?$")
_MISTYPED = re.compile(r"//|^https?:|^www\.", re.I)

log = logging.getLogger(__name__)


def parse_seeds(data: bytes, name: str, tell: Callable[[str], None] = log.warning) -> list[str]:
    """The distinct seeds in the bytes of the file `name`. `tell` hears of lines passed over.

    They stay as written, since a crawl's credentials decide on a missing scheme.
    """
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise UsageError(f"{name} is a workbook or an archive: save it as text or CSV")
    lines = ["" if _COMMENT_LINE.match(line) else line for line in read_lines(data)]
    rows = [(number, cells) for number, cells in _rows(lines, name) if any(cells)]
    first = next((at for at, (_, cells) in enumerate(rows) if any(map(_is_url, cells))), len(rows))
    for number, cells in rows[:first]:
        # A damaged or mistyped URL is not recognised as one, but is no heading either.
        require_utf8("".join(each for each in cells if "." in each[:-1]), name, number)
        if first == len(rows) or any(map(_MISTYPED.search, cells)):
            require_utf8("".join(cells), name, number)
            raise _no_url(name, number)
    if not rows:
        raise UsageError(f"{name}: found no URL such as http://example.org/")
    headings = [cells for _, cells in rows[:first]]
    column = _url_column(headings[-1] if headings else [], [cells for _, cells in rows[first:]])
    seeds: dict[str, str] = {}
    for number, cells in rows[first:]:
        text = "".join(cells[column : column + 1])
        if not headings and any(cells[1:]) and all("://" in cell for cell in cells):
            raise UsageError(f"{name}, line {number}: several URLs; head the seeds' column 'url'")
        # Joined files repeat their header.
        if cells not in headings and (text or any(map(_is_url, cells))):
            seeds.setdefault(_checked(text, name, number), text)
    for number, cells in rows[:first]:
        shown = ", ".join(filter(None, cells)).rpartition("@")[2][:60]  # without any password
        tell(f"{name}, line {number}: passed over {shown!r} as a heading")
    return list(seeds.values())


def _rows(lines: list[str], name: str) -> Iterator[tuple[int, list[str]]]:
    """It is a table if most lines have a separator, and not all of those are simply URLs."""
    filled = list(filter(None, map(_bare, lines)))
    parted = {mark: [line for line in filled if mark in line] for mark in "\t;|,"}
    marks = [
        mark
        for mark, having in parted.items()
        if 2 * len(having) > sum("." in line for line in filled) and not all(map(_is_url, having))
    ]
    if not marks:
        yield from enumerate(([_bare(line)] for line in lines), 1)
        return
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in lines),
        delimiter=max(marks, key=lambda mark: (mark == "\t", len(parted[mark]))),
        skipinitialspace=True,
        strict=True,  # or an unclosed quote would swallow the rest of the file
    )
    number = 1
    try:
        for cells in reader:
            yield number, list(map(_bare, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{name}, line {number}: not a valid table row: {error}") from None


def _bare(cell: str) -> str:
    """A cell without its comment, spaces and quotes."""
    cell = _COMMENT.sub("", cell).strip().strip("\u200b")
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].strip() if quoted and '"' not in quoted[1] else cell


def _is_url(cell: str) -> bool:
    return bool(_URL.fullmatch(cell)) and not _MORE.search(cell)


def _url_column(header: list[str], rows: list[list[str]]) -> int:
    def merit(column: int) -> tuple[bool, bool, bool, int]:
        urls = [row[column] for row in rows if column < len(row) and _is_url(row[column])]
        title = "".join(header[column : column + 1]).lower()
        is_named = _URL_HEADING.search(title) is not None
        return bool(urls), title == "url", is_named, sum("://" in url for url in urls)

    return max(range(len(rows[0])), key=merit)


def _checked(text: str, name: str, number: int) -> str:
    require_utf8(text, name, number)
    if not _is_url(text):
        raise _no_url(name, number)
    try:
        return seed_url(text)
    except UsageError as error:
        raise UsageError(f"{name}, line {number}: {error}") from None


def _no_url(name: str, number: int) -> UsageError:
    return UsageError(f"{name}, line {number}: expected one URL, such as http://example.org/")
