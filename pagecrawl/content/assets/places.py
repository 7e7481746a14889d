"""Where a URL is written in a text, and how another is written in its stead."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import AnyStr, Literal, NamedTuple

from pagecrawl.html.linkrules import refresh_target

Role = Literal[
    "asset",  # needed in order to show the document
    "link",  # leads to another document
    "address",  # means the live site, like a form's action or a canonical URL
    "mention",  # in a script's text; an asset if it is on the document's own host
]

# A candidate's URL may hold commas, but does not end in one; its descriptors run to the next.
SRCSET_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(,+|(?:[^,(]+|\([^)]*\)?|)++)", re.A)
_JSON_SOURCE = re.compile(r'"src"\s*:\s*("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")')
_ENCLOSED = re.compile(r"[\t\n\f\r ]*(.*[^\t\n\f\r ])?", re.S)


class Place(NamedTuple):
    start: int
    end: int
    href: str  # with the text's escapes undone
    role: Role = "asset"
    spell: Callable[[str], str] = str  # what to put from `start` to `end` for another URL


Finder = Callable[[str], Iterable[Place]]


def spliced(source: AnyStr, edits: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Each edit is a start, an end and what replaces the part between. They must be in order."""
    parts: list[AnyStr] = []
    position = 0
    for start, end, new in edits:
        parts += source[position:start], new
        position = end
    parts.append(source[position:])
    return source[:0].join(parts)


def whole_value(role: Role, value: str) -> Iterator[Place]:
    found = _ENCLOSED.match(value)
    if found and found[1]:
        yield Place(*found.span(1), found[1], role)


def srcset_places(srcset: str) -> Iterator[Place]:
    return (Place(*found.span(1), found[1]) for found in SRCSET_CANDIDATE.finditer(srcset))


def refresh_places(content: str) -> Iterator[Place]:
    if href := refresh_target(content):
        start = content.rindex(href)
        yield Place(start, start + len(href), href, "link")


def manifest_places(manifest: str) -> Iterator[Place]:
    """The icons and screenshots of a web app's manifest."""
    for found in _JSON_SOURCE.finditer(manifest):
        yield Place(*found.span(1), json.loads(found[1]), "asset", json.dumps)
