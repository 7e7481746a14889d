"""The rules of one robots.txt (RFC 9309) for one user agent."""

import math
import re
from contextlib import suppress
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from pagecrawl.html.charset import bom_encoding, decode
from pagecrawl.model.records import MAX_ROBOTS_SIZE

_TOKEN = r"[A-Za-z0-9_-]+"
_AGENT = re.compile(rf"user[- ]?agent[\s:]+(\*(?!\S)|{_TOKEN})?", re.I)
# With the usual misspellings, and with or without the colon.
_DIRECTIVE = re.compile(
    r"(?:(?P<allow>allow)|(?P<disallow>di[sa]+l+[oa]w)|crawl[- ]delay)"
    r"(?:\s*:|\s|$)\s*(?P<value>.*)",
    re.I,
)
_SITEMAP = re.compile(r"site-?maps?[\s:]+(\S.*)", re.I)
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F)).decode() + "\t\r\n"
_TARGET = re.compile(r"(?:[^:/?#]++://[^/?#]*+)?/?([^#]*)")
_ESCAPED_DELIMITER = re.compile("%(2f|3f|25)", re.I)  # of "/", "?" and "%"


class _Rule(NamedTuple):
    length: int  # the longest rule that matches decides, and Allow wins a tie
    allows: bool
    pieces: list[str]  # the text between the "*"s
    anchored: bool  # by a final "$"

    def matches(self, target: str) -> bool:
        """In linear time, which a regular expression with many wildcards would not give."""
        first, *others = self.pieces
        if not target.startswith(first):
            return False
        position = len(first)
        for piece in others:
            position = target.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        if not self.anchored:
            return True
        return target.endswith(others[-1]) if others else target == first


class Robots:
    """An empty body allows everything."""

    def __init__(self, body: bytes, user_agent: str) -> None:
        lines = _lines(body) if body else []
        self.sitemaps: list[str] = list(
            dict.fromkeys(match[1] for line in lines if (match := _SITEMAP.match(line)))
        )
        self.crawl_delay: float | None = None
        self._rules: list[_Rule] = []
        for directive in _directives_for(product_token(user_agent).lower(), lines):
            if directive["allow"] or directive["disallow"]:
                self._rules += _rules_of(directive["value"], allows=bool(directive["allow"]))
            else:
                with suppress(ValueError):
                    if 0 <= (delay := float(directive["value"])) < math.inf:
                        self.crawl_delay = delay
        self._rules.sort(reverse=True)
        self._forbids_any = not all(rule.allows for rule in self._rules)
        # One startswith then rules out all the plain rules, which most are, for most URLs.
        self._plain_starts = tuple(rule.pieces[0] for rule in self._rules if len(rule.pieces) == 1)
        self._wildcard_rules = [rule for rule in self._rules if len(rule.pieces) > 1]

    def allows(self, url: str) -> bool:
        if not (self._forbids_any and (parts := _TARGET.match(url))):
            return True
        target = _comparable("/" + parts[1])
        if target.partition("?")[0] == "/robots.txt":
            return True
        for rule in self._rules if target.startswith(self._plain_starts) else self._wildcard_rules:
            if rule.pieces[-1] in target and rule.matches(target):
                return rule.allows
        return True


def product_token(user_agent: str) -> str:
    """The name that robots.txt knows us by: "Bot" in "Bot/1" and "Mozilla/5 (compatible; Bot)"."""
    match = re.search(rf"compatible;\s*({_TOKEN})", user_agent) or re.search(
        f"({_TOKEN})", user_agent
    )
    return match[1] if match else ""


def _lines(body: bytes) -> list[str]:
    """The lines without comments, and without the one that the size limit cut."""
    was_cut = len(body) >= MAX_ROBOTS_SIZE
    body = body[:MAX_ROBOTS_SIZE]
    if encoding := bom_encoding(body):
        body = decode(body, encoding).encode()
    body = body.removeprefix(b"\xef").removeprefix(b"\xbb")  # what is left of a damaged BOM
    # Section 2.2.2: paths are compared as octets, whatever their encoding.
    text = quote(body.replace(b"\xc2\xa0", b" "), safe=_PRINTABLE_ASCII)
    lines = re.split(r"[\r\n]", text)
    return [line.partition("#")[0].strip() for line in (lines[:-1] if was_cut else lines)]


def _directives_for(token: str, lines: list[str]) -> list[re.Match[str]]:
    """Section 2.2.1: those of every group that names `token`, or else of the groups for "*"."""
    groups: dict[str, list[re.Match[str]]] = {}
    agents: set[str] = set()
    after_directive = False
    for line in lines:
        if match := _AGENT.match(line):
            if after_directive:
                agents, after_directive = set(), False
            if match[1] and (name := match[1].lower()) in (token, "*"):
                agents.add(name)
                groups.setdefault(name, [])
        elif directive := _DIRECTIVE.match(line):
            after_directive = True
            for name in agents:
                groups[name].append(directive)
    return groups.get(token, groups.get("*", []))


def _rules_of(pattern: str, allows: bool) -> list[_Rule]:
    """A pattern's rule; and, if it ends in "$", a second for paths that hold a real one there."""
    if not pattern:
        return []
    rules = []
    for text in {pattern, pattern.removesuffix("$")}:
        pieces, in_query = [], False
        for piece in re.split(r"\*+", text):
            pieces.append(_comparable(piece, in_query))
            in_query = in_query or "?" in piece
        anchored = text != pattern
        rules.append(_Rule(len("*".join(pieces)) + anchored, allows, pieces, anchored))
    return rules


def _comparable(text: str, in_query: bool = False) -> str:
    """One spelling for each octet, escaped or not. In a path, an escaped "/" is not a "/"."""
    if text.isascii() and "%" not in text and " " not in text:
        return text
    path, mark, query = ("", "", text) if in_query else text.partition("?")
    path = _ESCAPED_DELIMITER.sub(lambda escape: "%25" + escape[1].upper(), path)
    return quote(unquote_to_bytes(path + mark + query), safe=punctuation)
