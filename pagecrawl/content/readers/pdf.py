"""A PDF. One that cannot be read has no text and says why; it never raises."""

import json
import re
import subprocess
import sys
from collections.abc import Container, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pagecrawl.content.dates import iso_date
from pagecrawl.content.document import Document, LineFilter, Metadata
from pagecrawl.content.lines import Line, TextOptions
from pagecrawl.content.locales import Region
from pagecrawl.content.markdown.escaping import escape, escape_line_starts
from pagecrawl.content.readers import reads_pdf
from pagecrawl.content.tree import resolver
from pagecrawl.model.records import Link
from pagecrawl.model.urls import canonical

MAX_SECONDS = 30
MAX_MEMORY = 2 << 30
MAX_TITLE_LENGTH = 200
FULL_LINE_SHARE = 0.75  # of a page's long lines: a shorter one ends its paragraph
PROGRAM = Path(__file__).with_name("pdf_process.py")

_BROKEN_WORD = re.compile("[\x02\ufffe\xad](?:\r?\n)?")  # PDFium's hyphen at the end of a line
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_ITEM_START = re.compile(r"(?:[•◦▪–*-]|\d{1,3}[.)]) ")
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6}(?:Z|[-+]\d\d(?:\d\d)?)?)?")


class _Reading(NamedTuple):
    head: dict[str, Any]  # as pdf_process.py writes them
    pages: list[dict[str, Any]]
    problem: str | None


class PdfDocument(Document):
    @cached_property
    def title(self) -> str:
        """Its own, or else its first line."""
        firsts = (line for page in self._reading.pages for line in _printed_lines(page["text"]))
        return self._info("Title") or next(firsts, "")[:MAX_TITLE_LENGTH]

    def lines(self, options: TextOptions) -> list[Line]:
        outline = self._reading.head.get("outline", {})
        return [
            Line(text, heading=outline.get(text, 0))
            for page in self._reading.pages
            for text in _paragraphs(_printed_lines(page["text"]), outline)
        ]

    def markdown(self, options: TextOptions, stays: LineFilter | None = None) -> str:
        return "\n".join(
            f"{'#' * line.heading} {escape_line_starts(escape(line.text))}\n".lstrip(" ")
            for line in self.lines(options)
        )

    def references(self, anchors: Container[str] = ()) -> list[Link]:
        resolved = resolver(self.url, "utf-8", canonical)
        hrefs = (_tidy(href) for page in self._reading.pages for href in page["links"])
        return [Link(href, *resolved(href), "", "a", True) for href in hrefs]

    def declared(self) -> Metadata:
        metadata = super().declared()
        metadata["description"] = self._info("Subject") or None
        metadata["author"] = self._info("Author") or None
        metadata["published"] = _iso_date(self._info("CreationDate"))
        metadata["modified"] = _iso_date(self._info("ModDate"))
        return metadata

    def problem(self) -> str | None:
        return self._reading.problem

    def _info(self, name: str) -> str:
        return _tidy(self._reading.head.get("info", {}).get(name, ""))

    @cached_property
    def _reading(self) -> _Reading:
        if not reads_pdf():
            return _Reading({}, [], "reading a PDF needs: pip install 'pypdfium2>=5'")
        output, failure = _run_reader(self.body)
        # After a failure, the last line may be cut short.
        head, *pages = [json.loads(line) for line in output.split(b"\n")[:-1]] or [{}]
        return _Reading(head, pages, _problem(head, pages, failure))


def _run_reader(body: bytes) -> tuple[bytes, str | None]:
    """What the reader wrote, and what went wrong if it did not end by itself."""
    command = [sys.executable, "-P", str(PROGRAM), str(MAX_SECONDS), str(MAX_MEMORY)]
    try:
        done = subprocess.run(command, input=body, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired as late:
        return late.stdout or b"", f"the PDF took over {MAX_SECONDS} s to read"
    return done.stdout, "the PDF crashed its reader" if done.returncode else None


def _problem(head: dict[str, Any], pages: list[dict[str, Any]], failure: str | None) -> str | None:
    if "pages" not in head:
        return failure or f"the PDF is {'encrypted' if head.get('encrypted') else 'damaged'}"
    if len(pages) < head["pages"]:
        return f"{failure or 'the PDF is damaged'}; {len(pages)} of {head['pages']} pages were read"
    if not any(page["text"].strip() for page in pages):
        return "the PDF has no text: it may be scanned"
    if scans := sum(page["is_scan"] for page in pages):
        return f"{scans} of the PDF's {len(pages)} pages have no text: they may be scanned"
    return None


def _printed_lines(text: str) -> list[str]:
    lines = _BROKEN_WORD.sub("", text).translate(_LIGATURES).splitlines()
    return list(filter(None, map(_tidy, lines)))


def _paragraphs(lines: list[str], headings: dict[str, int]) -> Iterator[str]:
    """A PDF has only lines. One that fills its column runs on into the next."""
    lengths = sorted(map(len, lines))
    full = max(40, FULL_LINE_SHARE * lengths[len(lines) * 3 // 4]) if lines else 0
    paragraph: list[str] = []
    for line in lines:
        if paragraph and (line in headings or _ITEM_START.match(line)):
            yield " ".join(paragraph)
            paragraph = []
        paragraph.append(line)
        if len(line) < full or line in headings:
            yield " ".join(paragraph)
            paragraph = []
    if paragraph:
        yield " ".join(paragraph)


def _tidy(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def _iso_date(text: str) -> str | None:
    """Of D:20240102030405+01'00', in which all after the day may be missing."""
    match = _DATE.match(text.replace("'", ""))
    return match and iso_date("T".join(filter(None, match.groups())), Region())
