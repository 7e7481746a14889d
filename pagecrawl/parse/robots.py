"""The rules of one robots.txt (RFC 9309) for one user agent."""

import re
from urllib.parse import quote

from pagecrawl.parse.charset import bom_encoding, decode

MAX_ROBOTS_SIZE = 500 * 1024  # RFC 9309, section 2.5

_TOKEN = r"[A-Za-z0-9_-]+"
_AGENT = re.compile(rf"user[- ]?agent[\s:]+(\*(?!\S)|{_TOKEN})?", re.I)
_RULE = re.compile(r"allow|di[sa]+l+[oa]w|crawl[- ]delay", re.I)  # with the usual misspellings
_SITEMAP = re.compile(r"site-?maps?[\s:]+(\S.*)", re.I)
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F)).decode() + "\t\r\n"


class Robots:
    """An empty body allows everything.

    Protego matches the paths. The groups are chosen here, because it takes a group for "page"
    to be meant for "pagecrawl", and lets an unknown line end a list of user agents.
    """

    def __init__(self, body: bytes, user_agent: str) -> None:
        lines = _lines(body) if body else []
        self.sitemaps: list[str] = list(
            dict.fromkeys(match[1] for line in lines if (match := _SITEMAP.match(line)))
        )
        self.crawl_delay: float | None = None
        self._rules = None
        if rules := _rules_for(product_token(user_agent).lower(), lines):
            from protego import Protego

            parsed = Protego.parse("\n".join(["User-agent: *", *rules]))
            self.crawl_delay = parsed.crawl_delay("*")
            if any(rule[0] in "dD" and not rule.endswith(":") for rule in rules):
                self._rules = parsed

    def allows(self, url: str) -> bool:
        if self._rules is None:
            return True
        try:
            return self._rules.can_fetch(url, "*")
        except ValueError:  # urllib rejects a few hosts that browsers take
            return False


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
    # Section 2.2.2: paths are compared as escaped octets, whatever their encoding.
    text = quote(body.replace(b"\xc2\xa0", b" "), safe=_PRINTABLE_ASCII)
    lines = re.split(r"[\r\n]", text)
    return [line.partition("#")[0].strip() for line in (lines[:-1] if was_cut else lines)]


def _rules_for(token: str, lines: list[str]) -> list[str]:
    """Section 2.2.1: the rules of every group that names `token`, or else of those for "*"."""
    groups: dict[str, list[str]] = {}
    agents: set[str] = set()
    after_rule = False
    for line in lines:
        if match := _AGENT.match(line):
            if after_rule:
                agents, after_rule = set(), False
            if match[1] and (name := match[1].lower()) in (token, "*"):
                agents.add(name)
                groups.setdefault(name, [])
        elif _RULE.match(line):
            after_rule = True
            for name in agents:
                groups[name].append(line)
    return groups.get(token, groups.get("*", []))
