"""A page's own title, and the name of its site."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.blocks import whole_text, without_break_hints
from pagecrawl.content.facts.view import is_within, names_of

MAX_LENGTH = 300
MAX_HEADINGS = 40
LIKENESS_OF_A_MATCH = 0.6

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«>/~]|::?|--)\s+|\s*[|｜]\s*|(?<=[\u3040-\u9fff])[_-]")
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_TITLED = etree.XPath(
    "body//@class[contains(., 'itle') or contains(., 'eadline')]/parent::*[not(*[2])]"
)


class Headline(NamedTuple):
    text: str | None
    element: HtmlElement | None
    site_name: str | None


def find_headline(
    tree: HtmlElement, url: str, title: str, stated: Sequence[str], site_name: str | None
) -> Headline:
    """The heading that is most like the `title` or a `stated` one; else such a title itself."""
    title = title[:MAX_LENGTH]
    host = _letters((urlsplit(url).hostname or "").removeprefix("www."))
    parts = _SEPARATOR.split(title)
    if not site_name and len(parts) > 1:
        names = (part for part in (parts[-1], parts[0]) if len(_letters(part)) > 2)
        site_name = next((part for part in names if _names_host(part, host)), None)
    titles = [_without_site(each[:MAX_LENGTH], site_name) for each in (*stated, title) if each]
    wanted = [words_of(part) for each in titles for part in (each, _longest_part(each))]

    def best(elements: Sequence[HtmlElement]) -> tuple[float, str, HtmlElement | None]:
        found: tuple[float, str, HtmlElement | None] = (-1, "", None)
        for element in elements[:MAX_HEADINGS]:
            text = _heading_text(element)
            if text and len(text) <= MAX_LENGTH and not _is_logo(element, text, site_name, parts):
                score = max((likeness(words_of(text), each) for each in wanted), default=0)
                score -= 0.2 * is_within(element, "aside", "nav", "footer", "dialog", "template")
                found = (score, text, element) if score > found[0] else found
        return found

    score, text, element = best(list(tree.iter("h1")))
    if score < LIKENESS_OF_A_MATCH:
        lower = best(list(tree.iter("h2", "h3")))
        if element is None and lower[0] < LIKENESS_OF_A_MATCH:
            lower = best(_TITLED(tree))
        if lower[0] >= (LIKENESS_OF_A_MATCH if score <= 0.15 else 1):
            score, text, element = lower
    if element is not None and len(element):  # it may also hold a kicker, a subtitle or a date
        pieces = (" ".join(str(each).split()) for each in element.itertext())
        text = next((each for each in pieces if each in titles and 2 * len(each) > len(text)), text)
    if element is None or (score <= 0 and stated):
        text = next(iter(titles), "")
        if not (stated and stated[0] != title) and text == title:
            text = _longest_part(text)
    if not site_name and text and text != title:
        others = [part for part in (parts[-1], parts[0]) if part and part not in text]
        site_name = others[0] if others and len(parts) > 1 and text in title else None
    return Headline(text or None, element, site_name)


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def likeness(some: frozenset[str], others: frozenset[str]) -> float:
    return 2 * len(some & others) / (len(some) + len(others) or 1)


def _heading_text(element: HtmlElement) -> str:
    """Without the sign that links to it."""
    return without_break_hints(whole_text(element)).removesuffix(" #").strip(" ¶\uf0c1")


def _is_logo(element: HtmlElement, text: str, site_name: str | None, parts: list[str]) -> bool:
    if site_name and _letters(text) == _letters(site_name):
        return True
    if re.search(r"logo\b|site.?(?:title|name)|blog.?(?:title|name)", names_of(element)):
        return True
    if len(parts) > 1 and text == parts[-1] and len(text) < len(parts[0]):
        return True
    links = *islice(element.iter("a"), 1), *element.iterancestors("a")
    return any(re.fullmatch(r"(?:https?://[^/]+)/?|/", link.get("href", "")) for link in links)


def _names_host(name: str, host: str) -> bool:
    first = _letters(name.split()[0])
    return host.startswith(_letters(name)) or (len(name) < 25 and len(first) > 5 and first in host)


def _without_site(title: str, site_name: str | None) -> str:
    site = _letters(site_name or "")
    if site and (gaps := list(_SEPARATOR.finditer(title))):
        for gap in gaps:
            rest = _letters(title[gap.end() :])
            if rest == site or (
                gap is gaps[-1] and len(rest) > 2 and (site in rest or rest in site)
            ):
                return title[: gap.start()]
        if _letters(title[: gaps[0].start()]) == site:
            return title[gaps[0].end() :]
    return title


def _longest_part(title: str) -> str:
    """Sites put their name last more often than first, so the first part has a head start."""
    first, *others = _SEPARATOR.split(title)
    return max([first, *(each for each in others if len(each) > 2 * len(first))], key=len)


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text.casefold()))
