"""A page's JSON-LD blocks. One that is broken costs only itself."""

import json
import math
import re
from typing import Any, NamedTuple

from lxml.html import HtmlElement

MAX_DEPTH = 60

# Old templates hide a script's text from parsers that no longer exist.
_OPENING = re.compile(r"(?:\s|\ufeff|<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?|)++")
_CLOSING = re.compile(r"(?:[\s;/*]|-->|\]\]>|)++")


class JsonLd(NamedTuple):
    values: list[Any]  # one for each block; a block that is an array gives its items
    errors: list[str]  # one for each broken block


def read_json_ld(tree: HtmlElement) -> JsonLd:
    found = JsonLd([], [])
    for script in tree.iter("script"):
        media_type = script.get("type", "").partition(";")[0].strip().lower()
        if media_type == "application/ld+json" and (source := (script.text or "").strip()):
            try:
                value = parse_json(source)
            except ValueError as error:
                found.errors.append(str(error))
            else:
                found.values.extend(value if isinstance(value, list) else [value])
    return found


def parse_json(source: str) -> Any:
    """A value that any JSON writer can write again. Raises ValueError."""
    opening = _OPENING.match(source)
    try:
        # Not strict: sites leave line breaks in strings, and search engines accept them.
        decoder = json.JSONDecoder(strict=False)
        value, end = decoder.raw_decode(source, opening.end() if opening else 0)
    except RecursionError:
        raise ValueError(f"nested more than {MAX_DEPTH} deep") from None
    if not _CLOSING.fullmatch(source, end):
        raise json.JSONDecodeError("Extra data", source, end)
    return _writable(value, MAX_DEPTH)


def _writable(value: Any, depth_left: int) -> Any:
    if depth_left < 0:
        raise ValueError(f"nested more than {MAX_DEPTH} deep")
    if isinstance(value, str):  # an escape can spell half of a surrogate pair
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_writable(key, 0): _writable(each, depth_left - 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_writable(each, depth_left - 1) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
