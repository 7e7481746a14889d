"""The lines of a text file that a user hands us."""

import re

import webencodings

from pagecrawl.model.errors import UsageError


def read_lines(data: bytes) -> list[str]:
    """Every line, blank ones too, without its line end. A byte that is not UTF-8 becomes U+FFFD."""
    text, _ = webencodings.decode(data, "utf-8")  # a byte order mark overrules the label
    lines = re.split(r"\r{0,2}\n|\r", text.rstrip("\x1a\0"))
    if not lines[-1]:
        lines.pop()
    # Files that were joined together have a byte order mark in the middle.
    return [line.lstrip("\ufeff") for line in lines]


def require_utf8(text: str, name: str, number: int) -> None:
    """Refuse text from line `number` of the file `name` if decoding has damaged it."""
    if "\ufffd" in text or "\0" in text:
        raise UsageError(f"{name}, line {number}: this is not UTF-8 text; save the file as UTF-8")
