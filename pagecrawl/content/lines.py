"""A document's text as plain data, which can be stored and cleaned later without the document."""

import json
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple
from zlib import crc32

from pagecrawl.model.bodies import pack, unpack


class TextOptions(NamedTuple):
    """Which parts of an HTML page are wanted. `keep` and `drop` are CSS selectors."""

    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    full_text: bool = False
    comments: bool = False
    link_urls: bool = True  # in Markdown

    @property
    def finds_content(self) -> bool:
        """Whether it is left to pagecrawl to tell content from the rest."""
        return not (self.keep or self.full_text)


class Line(NamedTuple):
    """One block of text."""

    text: str
    tag: str = "p"
    heading: int = 0  # the level, or 0
    is_content: bool = True  # as far as the page by itself shows
    is_link: bool = False
    is_fact: bool = False  # code, a price, "In stock": the page's own, though others say it too
    mark: int = 0  # a digest of the words and of the tags around them
    in_menu: int = 0  # numbers the nearest list or table around it, or is 0
    in_list: int = 0  # numbers the list of which it is an item, or is 0
    anchor: str = ""  # of a heading or a defined term: the fragment that leads to it

    def on_one_line(self) -> str:
        """Only code has runs of spaces."""
        return " ".join(self.text.split()) if self.tag == "pre" else self.text.replace("\n", " ")


def mark_of(path: Sequence[str], text: str) -> int:
    return (len(text) & 0xFFFF) << 32 | crc32(f"{'/'.join(path)} {text}".encode())


def text_of(lines: Sequence[Line]) -> str:
    return "\n".join([line.text for line in lines])


def words_of_lines(lines: Iterable[Line]) -> str:
    """With one space between each two."""
    return " ".join(filter(None, map(Line.on_one_line, lines)))


def digest_of(words: str) -> bytes | None:
    """Of `words_of_lines`, so that spacing does not count. None if there are none."""
    return sha256(words.encode()).digest()[:16] if words else None


def pack_lines(lines: Sequence[Line]) -> bytes:
    return pack(json.dumps(lines, separators=(",", ":"), check_circular=False).encode())


def unpack_lines(packed: bytes) -> list[Line]:
    return list(map(Line._make, json.loads(unpack(packed))))
