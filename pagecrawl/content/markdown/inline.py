"""Spans as a line of Markdown.

CommonMark reads `**` as emphasis only beside certain characters, and runs of it that touch or
nest have rules of their own. So emphasis is never nested here, and gives way where it must.
"""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from pagecrawl.content.markdown.escaping import code_span, escape
from pagecrawl.content.markdown.spans import DELIMITERS, Kind, Span, Wrappers

_EDGES = re.compile(r"([\W_]*+)(.*[^\W_]|)(.*)", re.S)

_Piece = tuple[Kind, str, str]  # with its text, and the delimiter of its emphasis
_kind_of, _text_of, _delimiter_of = itemgetter(0), itemgetter(1), itemgetter(2)
_SPACE: _Piece = "text", " ", ""


def write_inline(spans: Iterable[Span]) -> str:
    """A line break is a bare "\\n"."""
    pieces = list(_pieces(spans))
    if any(map(_delimiter_of, pieces)):
        pieces = _with_emphasis(pieces)
    written = [""]
    # Two code spans side by side would read as one with backticks in it.
    for kind, group in groupby(pieces, _kind_of):
        text = "".join(map(_text_of, group))
        if kind != "markup":
            text = escape(text) if kind == "text" else code_span(text)
        elif text[0] == "[" and written[-1].endswith("!"):
            written[-1] = written[-1][:-1] + "\\!"  # or the link would be an image
        written.append(text)
    return "".join(written)


def _pieces(spans: Iterable[Span]) -> Iterator[_Piece]:
    opened: Wrappers = ()
    for kind, text, style, wrappers in spans:
        if wrappers != opened:
            while opened != wrappers[: len(opened)]:
                yield "markup", opened[-1][1], ""
                opened = opened[:-1]
            for opening, _ in wrappers[len(opened) :]:
                yield "markup", opening, ""
            opened = wrappers
        yield kind, text, DELIMITERS[style]
    for _, closing in reversed(opened):
        yield "markup", closing, ""


def _with_emphasis(plain: list[_Piece]) -> list[_Piece]:
    runs = [list(run) for _, run in groupby(plain, _delimiter_of)]
    pieces: list[_Piece] = []
    for run, following in zip(runs, [*runs[1:], [_SPACE]], strict=True):
        before = pieces[-1] if pieces else _SPACE
        pieces += _emphasised(run, before, following[0]) if _delimiter_of(run[0]) else run
    return pieces


def _emphasised(run: list[_Piece], before: _Piece, after: _Piece) -> list[_Piece]:
    delimiter = _delimiter_of(run[0])
    opens = _is_letter(run[0], 0) or _is_boundary(before, -1)
    closes = _is_letter(run[-1], -1) or _is_boundary(after, 0)
    if delimiter == "~~" and not (opens and closes):  # it changes the meaning, so it must stay
        return [("markup", "<del>", ""), *run, ("markup", "</del>", "")]
    if _kind_of(before) == "markup" and _text_of(before)[-1] == delimiter[0]:
        return run
    mark: _Piece = "markup", delimiter, ""
    if opens and closes:
        return [mark, *run, mark]
    # Punctuation at an end moves outside: "**Note**:text".
    inner = [(kind, "".join(map(_text_of, each)), "") for kind, each in groupby(run, _kind_of)]
    leading = trailing = ""
    if not opens:
        leading, core, rest = _edges(inner[0])
        if not core:
            return run
        inner[0] = "text", core + rest, ""
    if not closes:
        rest, core, trailing = _edges(inner[-1])
        if not core:
            return run
        inner[-1] = "text", rest + core, ""
    pieces: list[_Piece] = [("text", leading, ""), mark, *inner, mark, ("text", trailing, "")]
    return list(filter(_text_of, pieces))


def _edges(piece: _Piece) -> tuple[str, ...]:
    """What comes before the first letter or digit, what runs from there to the last, the rest."""
    kind, text, _ = piece
    match = _EDGES.fullmatch(text) if kind == "text" else None
    return match.groups() if match else ("", "", "")


def _is_letter(piece: _Piece, index: int) -> bool:
    kind, text, _ = piece
    return kind == "text" and unicodedata.category(text[index])[0] in "LNM"


def _is_boundary(piece: _Piece, index: int) -> bool:
    """Whether a piece is written with white space or punctuation at that end."""
    kind, text, _ = piece
    if kind != "text" or text[index] in " \n" or text[index] in string.punctuation:
        return True
    return unicodedata.category(text[index])[0] == "P"
