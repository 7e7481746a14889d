"""Text files as people save them."""

import codecs
import re

from pagecrawl.parse.charset import bom_encoding, decode, guess_encoding


def read_lines(data: bytes) -> list[str]:
    """Every line, blank ones too, without its line end and whatever the encoding."""
    lines = re.split(r"\r{0,2}\n|\r", _text_of(data).rstrip("\x1a\0"))
    if not lines[-1]:
        lines.pop()
    # Files that were joined together have a BOM in the middle.
    return [line.lstrip("\ufeff") for line in lines]


def _text_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    return decode(data, bom_encoding(data) or _bare_utf16(data[:1024]) or guess_encoding(data))


def _bare_utf16(head: bytes) -> str | None:
    """In UTF-16, every other byte of ASCII text is zero."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) * 4 <= len(head):
        return None
    return "utf-16be" if even > odd else "utf-16le"
