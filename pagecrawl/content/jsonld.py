"""A page's JSON-LD blocks. One that is broken costs only itself."""

import json
import math
import re
from contextlib import suppress
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.jsonrepair import repaired

MAX_DEPTH = 60

# Old templates hide a script's text from parsers that no longer exist.
_OPENING = re.compile(r"(?:\s|\ufeff|<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?|)++")
_CLOSING = re.compile(r"(?:[\s;/*]|-->|\]\]>|)++")


class JsonLd(NamedTuple):
    values: list[Any]  # one for each block; a block that is an array gives its items
    errors: list[str]  # one for each block that is not valid JSON, also if it could be repaired


def read_json_ld(tree: HtmlElement) -> JsonLd:
    found = JsonLd([], [])
    for script in tree.iter("script"):
        media_type = script.get("type", "").partition(";")[0].strip().lower()
        if media_type == "application/ld+json" and (source := (script.text or "").strip()):
            try:
                value = parse_json(source)
            except ValueError as error:
                found.errors.append(str(error))
                value = _repaired_objects(source)
            found.values.extend(_items(value))
    return found


def _repaired_objects(source: str) -> list[Any]:
    with suppress(ValueError):
        return [each for each in _items(parse_json(repaired(source))) if isinstance(each, dict)]
    return []


def _items(value: Any) -> list[Any]:
    return [item for each in value for item in _items(each)] if isinstance(value, list) else [value]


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
