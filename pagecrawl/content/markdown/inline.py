"""Spans as a line of Markdown.

CommonMark reads `**` as emphasis only beside certain characters, and runs of it that touch or
nest have rules of their own. So emphasis is never nested here, and gives way where it must.
"""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pagecrawl.content.markdown.escaping import code_span, escape
from pagecrawl.content.markdown.spans import Kind, Span, Wrapper

_EDGES = re.compile(r"([\W_]*+)(.*[^\W_]|)(.*)", re.S)


class _Piece(NamedTuple):
    kind: Kind
    text: str
    delimiter: str = ""


def write_inline(spans: Sequence[Span]) -> str:
    """A line break is a bare "\\n"."""
    runs = [list(run) for _, run in groupby(_joined(_pieces(spans)), lambda each: each.delimiter)]
    pieces: list[_Piece] = []
    for number, run in enumerate(runs, 1):
        before = pieces[-1] if pieces else _Piece("text", " ")
        after = runs[number][0] if number < len(runs) else _Piece("text", " ")
        pieces += _emphasised(run, before, after) if run[0].delimiter else run
    written: list[str] = []
    for kind, text, _ in _joined(each._replace(delimiter="") for each in pieces):
        if kind == "markup" and text[0] == "[" and written and written[-1].endswith("!"):
            written[-1] = written[-1][:-1] + "\\!"  # or the link would be an image
        written.append(
            escape(text) if kind == "text" else code_span(text) if kind == "code" else text
        )
    return "".join(written)


def _pieces(spans: Sequence[Span]) -> Iterator[_Piece]:
    opened: tuple[Wrapper, ...] = ()
    for kind, text, style in spans:
        while opened != style.wrappers[: len(opened)]:
            yield _Piece("markup", opened[-1][1])
            opened = opened[:-1]
        yield from (_Piece("markup", opening) for opening, _ in style.wrappers[len(opened) :])
        opened = style.wrappers
        yield _Piece(kind, text, style.delimiter)
    yield from (_Piece("markup", closing) for _, closing in reversed(opened))


def _joined(pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Two code spans side by side would read as one with backticks in it."""
    for (kind, delimiter), group in groupby(pieces, lambda each: (each.kind, each.delimiter)):
        yield _Piece(kind, "".join([each.text for each in group]), delimiter)


def _emphasised(run: list[_Piece], before: _Piece, after: _Piece) -> list[_Piece]:
    delimiter = run[0].delimiter
    opens = _is_letter(run[0], 0) or _is_boundary(before, -1)
    closes = _is_letter(run[-1], -1) or _is_boundary(after, 0)
    if delimiter == "~~" and not (opens and closes):  # it changes the meaning, so it must stay
        return [_Piece("markup", "<del>"), *run, _Piece("markup", "</del>")]
    if before.kind == "markup" and before.text[-1] == delimiter[0]:
        return run
    # Punctuation at an end moves outside: "**Note**:text".
    inner, leading, trailing = list(run), "", ""
    if not opens:
        leading, core, rest = _edges(inner[0])
        if not core:
            return run
        inner[0] = _Piece("text", core + rest)
    if not closes:
        rest, core, trailing = _edges(inner[-1])
        if not core:
            return run
        inner[-1] = _Piece("text", rest + core)
    mark = _Piece("markup", delimiter)
    pieces = _Piece("text", leading), mark, *inner, mark, _Piece("text", trailing)
    return [each for each in pieces if each.text]


def _edges(piece: _Piece) -> tuple[str, ...]:
    """What comes before the first letter or digit, what runs from there to the last, the rest."""
    match = _EDGES.fullmatch(piece.text) if piece.kind == "text" else None
    return match.groups() if match else ("", "", "")


def _is_letter(piece: _Piece, index: int) -> bool:
    return piece.kind == "text" and unicodedata.category(piece.text[index])[0] in "LNM"


def _is_boundary(piece: _Piece, index: int) -> bool:
    """Whether a piece is written with white space or punctuation at that end."""
    character = piece.text[index]
    if piece.kind != "text" or character in " \n" or character in string.punctuation:
        return True
    return unicodedata.category(character)[0] == "P"
