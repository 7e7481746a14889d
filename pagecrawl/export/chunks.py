"""A page's Markdown in pieces of a bounded size, for embedding and retrieval."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pagecrawl.content.markdown.escaping import escape, escape_line_starts
from pagecrawl.content.page import Page
from pagecrawl.content.readers import format_of
from pagecrawl.content.text import Cleaner
from pagecrawl.export.rows import Row
from pagecrawl.selection.fields import row_of

CHUNK_COLUMNS = ("url", "title", "headings", "text", "index")

_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
# An escape, a code span, a link or a formula is never cut: half of one would be other markup.
_UNIT = re.compile(
    r"\\.|(`+)(?!`).+?(?<!`)\1(?!`)|!?\[(?:\\.|!\[[^\]]*\]\([^)]*\)|[^\]\\]|)++\]\([^)]*\)"
    r"|\$[^\s$][^$]{0,200}\$|</?\w+>|.",
    re.S,
)
_SENTENCE_ENDS = (". ", "! ", "? ", "。", "！", "？")


class Chunk(NamedTuple):
    headings: list[str]  # the path to it
    text: str


class _Piece(NamedTuple):
    text: str
    gap: str = "\n\n"  # between it and the piece before
    opening: str = ""  # goes before it if it starts a chunk: a table's header


def chunk_rows(size: int, fields: Sequence[str], cleaner: Cleaner, page: Page) -> list[Row]:
    if format_of(page.url, page.content_type) in ("plain", "json"):  # as Markdown, all is code
        lines = filter(None, map(str.strip, page.text.splitlines()))
        markdown = "\n".join(escape_line_starts(escape(line)) for line in lines)
    else:
        markdown = cleaner.markdown(page)
    shared = row_of(("url", "title", *fields), cleaner, page)
    chunks = enumerate(split(markdown, size))
    return [{**shared, **chunk._asdict(), "index": index} for index, chunk in chunks]


def split(markdown: str, size: int) -> Iterator[Chunk]:
    """Only a block of code or a table's row can make a chunk longer than `size`."""
    lines = markdown.split("\n")
    path: list[tuple[int, str]] = []
    pieces: list[_Piece] = []
    has_body = False
    for block in _top_blocks(_BLOCKS.parse(markdown)):
        level = int(block[0].tag[1]) if block[0].type == "heading_open" else 0
        # A heading with nothing under it but a lower heading opens that one's chunk.
        if level and (has_body or (path and level <= path[-1][0])):
            yield from (Chunk([text for _, text in path], each) for each in _packed(pieces, size))
            pieces, has_body = [], False
        if level:
            path = [*(each for each in path if each[0] < level), (level, _plain(block[1].content))]
        above = 0 if has_body else sum(len(each.text) + 2 for each in pieces)
        pieces += _pieces(block, lines, max(size // 2, size - above))
        has_body |= not level
    yield from (Chunk([text for _, text in path], each) for each in _packed(pieces, size))


def _top_blocks(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    block = []
    for token in tokens:
        block.append(token)
        if token.level == 0 and token.nesting <= 0:
            yield block
            block = []


def _plain(markdown: str) -> str:
    tokens = _INLINE.parseInline(markdown)[0].children or []
    return "".join(each.content for each in tokens if each.type in ("text", "code_inline")).strip()


def _pieces(block: list[Token], lines: list[str], size: int) -> Iterator[_Piece]:
    """A block whole if it fits; otherwise its lines, rows and fences; last, parts of a line."""
    start, end = block[0].map or (0, 0)
    if len(whole := "\n".join(lines[start:end]).rstrip()) <= size:
        yield _Piece(whole)
        return
    fences, tables = _ends(block, "fence"), _ends(block, "table_open")
    number, gap = start, "\n\n"
    while number < end:
        stop = fences.get(number) or tables.get(number) or number + 1
        if number in fences:
            yield _Piece("\n".join(lines[number:stop]), gap)
        elif number in tables:
            header = "\n".join(lines[number : number + 2]) + "\n"
            yield _Piece("\n".join(lines[number : min(stop, number + 3)]), gap)
            yield from (_Piece(row, "\n", header) for row in lines[number + 3 : stop])
        elif lines[number]:
            first, *rest = _cut(lines[number], size - 1)  # leaves room for an escape
            yield _Piece(first, gap)
            yield from (_Piece(escape_line_starts(each), "\n") for each in rest)
        number, gap = stop, "\n" if lines[number] else "\n\n"


def _ends(block: list[Token], kind: str) -> dict[int, int]:
    """For the first line of each token of a kind, the line after its last."""
    return {each.map[0]: each.map[1] for each in block if each.type == kind and each.map}


def _cut(line: str, size: int) -> Iterator[str]:
    """After a sentence if possible, or else after a word."""
    start = sentence_end = word_end = 0
    for unit in _UNIT.finditer(line) if len(line) > size else ():
        if unit.end() - start > size and unit.start() > start and unit[0] != " ":
            ends = (each for each in (sentence_end, word_end) if each > start + size // 4)
            cut = next((each for each in ends if unit.end() - each <= size), unit.start())
            yield line[start:cut].rstrip()
            start = cut
        if line.endswith(_SENTENCE_ENDS, 0, unit.end()):
            sentence_end = unit.end()
        elif unit[0] == " ":
            word_end = unit.end()
    yield line[start:].rstrip()


def _packed(pieces: Sequence[_Piece], size: int) -> Iterator[str]:
    text, indent = "", re.compile("^", re.M)
    for piece in pieces:
        addition = piece.gap + indent.sub("", piece.text)
        if text and len(text) + len(addition) <= size:
            text += addition
            continue
        if text:
            yield text
        fits = len(piece.opening + piece.text) <= size
        text = piece.opening * fits + piece.text
        # The inside of a list, cut off from its item, would read as code.
        indent = re.compile(f"^ {{0,{len(text) - len(text.lstrip(' '))}}}", re.M)
        text = indent.sub("", text)
    if text:
        yield text
