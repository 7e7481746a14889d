"""A page's Markdown in pieces of a bounded size, for embedding and retrieval."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pagecrawl.content.lines import Line
from pagecrawl.content.markdown.escaping import escape, escape_line_starts
from pagecrawl.content.page import Page
from pagecrawl.content.readers import format_of
from pagecrawl.content.text import Cleaner
from pagecrawl.export.rows import Row
from pagecrawl.selection.pages import row_of

MAX_TERM_LENGTH = 1000
CHUNK_COLUMNS = ("url", "title", "headings", "text", "index", "id", "sha256", "anchor", "lang")

_INLINE = MarkdownIt("commonmark").enable("strikethrough")
# To this a table is a paragraph: tokens for each cell would take a hundred times the page's size.
_BLOCKS = MarkdownIt("commonmark").disable("inline")
_TABLE_RULE = re.compile(r"[ >]*\|(?: --- \|)+")
_LABEL = re.compile(r"\*\*[^*]+\*\*:?|.*[:：]")  # it introduces what follows, as a term does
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
    anchor: str | None = None


class _Piece(NamedTuple):
    text: str
    gap: str = "\n\n"  # between it and the piece before
    opening: str = ""  # goes before it if it starts a chunk: a table's header
    leads: bool = False  # a heading or a term, which stays with the next piece


def chunk_rows(size: int, fields: Sequence[str], cleaner: Cleaner, page: Page) -> list[Row]:
    if format_of(page.url, page.content_type) in ("plain", "json"):  # as Markdown, all is code
        lines = filter(None, map(str.strip, page.text.splitlines()))
        markdown = "\n".join(escape_line_starts(escape(line)) for line in lines)
    else:
        markdown = cleaner.markdown(page)
    shared = row_of(("url", "title", "lang", *fields), cleaner, page)
    rows: list[Row] = []
    numbers = Counter[str]()
    for chunk in split(markdown, size, cleaner.kept_lines(page.url, cleaner.lines(page))):
        place = "\n".join([page.url, *chunk.headings])
        numbers[place] += 1
        names = {"id": _digest(f"{numbers[place]} {place}")[:32], "sha256": _digest(chunk.text)}
        rows.append({**shared, **chunk._asdict(), **names, "index": len(rows)})
    return rows


def split(markdown: str, size: int, source: Iterable[Line] = ()) -> Iterator[Chunk]:
    """No chunk is over twice `size`. `source` tells what Markdown cannot: anchors and terms."""
    anchors: dict[str, deque[str]] = defaultdict(deque)
    terms = set()
    for line in source:
        if line.heading:
            anchors[_letters(line.text)].append(line.anchor)
        elif line.tag == "dt":
            terms.add(_letters(line.text))
    lines = markdown.split("\n")
    path: list[tuple[int, str]] = []
    reached: list[str] = []  # the anchor of each heading in `path`
    pieces: list[_Piece] = []
    anchor, has_body, above = None, False, 0

    def section() -> Iterator[Chunk]:
        return (Chunk([text for _, text in path], each, anchor) for each in _packed(pieces, size))

    for block in _top_blocks(_BLOCKS.parse(markdown)):
        level = int(block[0].tag[1]) if block[0].type == "heading_open" else 0
        # A heading with nothing under it but a lower heading opens that one's chunk.
        if level and (has_body or (path and level <= path[-1][0])):
            yield from section()
            pieces, has_body, above = [], False, 0
        if level:
            path = [*(each for each in path if each[0] < level), (level, _plain(block[1].content))]
            waiting = anchors[_letters(path[-1][1])]
            # A heading with no anchor, such as "Note", is reached by that of the one above it.
            reached = [*reached[: len(path) - 1], waiting.popleft() if waiting else ""]
            anchor = next(filter(None, reversed(reached)), None)
        above = min(above, size)
        for piece in _pieces(block, lines, max(size // 2, size - above), 2 * size - above - 2):
            leads = bool(level) or (not piece.opening and _is_term(piece.text, terms))
            pieces.append(piece._replace(leads=leads))
            above = above + len(piece.text) + 2 if leads else 0
        has_body |= not level
    yield from section()


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_term(markdown: str, terms: set[str]) -> bool:
    if len(markdown) > MAX_TERM_LENGTH or not markdown.strip(" >"):
        return False
    return bool(_LABEL.fullmatch(markdown) or (terms and _letters(_plain(markdown)) in terms))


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


def _pieces(block: list[Token], lines: list[str], size: int, most: int) -> Iterator[_Piece]:
    """A block whole if it fits; otherwise its lines, rows and fences; last, parts of a line.

    A row, a fence or a link may be longer than `size`, up to `most`.
    """
    start, end = block[0].map or (0, 0)
    if len(whole := "\n".join(lines[start:end]).rstrip()) <= size:
        yield _Piece(whole)
        return
    fences = {each.map[0]: each for each in block if each.type == "fence" and each.map}
    number, gap, header = start, "\n\n", ""
    while number < end:
        line, stop = lines[number], number + 1
        if not line.lstrip(" >").startswith("|"):
            header = ""
        if fence := fences.get(number):
            stop = (fence.map or (0, stop))[1]
            whole = "\n".join(lines[number:stop])
            yield from [_Piece(whole, gap)] if len(whole) <= most else _code_parts(fence, size)
        elif not header and stop < end and _TABLE_RULE.fullmatch(lines[stop]):
            header = f"{line}\n{lines[stop]}\n"
            stop = min(end, number + 3)
            if len(whole := "\n".join(lines[number:stop])) <= most:
                yield _Piece(whole, gap)
            else:
                yield from _line_parts(line, gap, size, most)
                stop = number + 2
        elif header and len(line) <= most:
            yield _Piece(line, "\n", header)
        elif line:
            yield from _line_parts(line, gap, size, most)
        number, gap = stop, "\n" if line else "\n\n"


def _code_parts(fence: Token, size: int) -> Iterator[_Piece]:
    """Between lines, each part in a fence of its own."""
    opening, closing = f"{fence.markup}{fence.info}\n", f"\n{fence.markup}"
    code = fence.content.removesuffix("\n")
    if (room := size - len(opening + closing)) < 1:  # the fence alone is too long
        for line in filter(str.strip, code.split("\n")):
            yield from _line_parts(escape_line_starts(escape(line.strip())), "\n\n", size, size)
        return
    start = 0
    while start < len(code):
        end = len(code) if len(code) - start <= room else code.rfind("\n", start, start + room + 1)
        end, after = (start + room, 0) if end < 0 else (end, 1)
        if code[start:end].strip():
            yield _Piece(opening + code[start:end] + closing)
        start = end + after


def _line_parts(line: str, gap: str, size: int, most: int) -> Iterator[_Piece]:
    def shortened(unit: re.Match[str]) -> str:
        """What is too long to stay whole loses its markup."""
        return unit[0] if len(unit[0]) < most else escape(_plain(unit[0]))

    line = _UNIT.sub(shortened, line) if len(line) >= most else line
    first, *rest = _cut(line, size - 1)  # leaves room for an escape
    yield _Piece(first, gap)
    yield from (_Piece(escape_line_starts(each), "\n") for each in rest)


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
    text, indent, is_lead = "", re.compile("^", re.M), False
    for number, piece in enumerate(pieces):
        addition = piece.gap + indent.sub("", piece.text)
        # A term opens a chunk unless all of its definition fits in this one.
        needed = _entry_length(pieces, number, size) if piece.leads and not is_lead else 0
        room = 2 * size if is_lead else size
        is_lead = piece.leads
        if text and len(text) + max(len(addition), needed) <= room:
            text += addition
            continue
        if text:
            yield text
        fits = len(piece.opening + piece.text) <= (2 * size if len(piece.opening) < size else 0)
        text = piece.opening * fits + piece.text
        # The inside of a list, cut off from its item, would read as code.
        indent = re.compile(f"^ {{0,{len(text) - len(text.lstrip(' '))}}}", re.M)
        text = indent.sub("", text)
    if text:
        yield text


def _entry_length(pieces: Sequence[_Piece], start: int, size: int) -> int:
    """Of a term and all up to the next one; not counted far beyond `size`."""
    length = 0
    for number in range(start, len(pieces)):
        piece = pieces[number]
        if length > size or (number > start and piece.leads and not pieces[number - 1].leads):
            break
        length += len(piece.gap + piece.text)
    return length
