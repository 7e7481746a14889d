"""Which differences between two versions of a page are edits. docs/updating.rst has the rules."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from pagecrawl.content.lines import Line

MIN_SHARING_PAGES = 3
MENU_SHARE = 0.2  # of a site's pages, for a line of links to be the site's
PROSE_SHARE = 0.8  # for any other line: a post is also shown on many lists of posts
NOISE_SHARE = 0.25
MOST_SHOWN = 3
MOST_PAIRS = 2500  # of lines to compare; a page that differs more is taken as edited

# What a second load may not show to be noise, such as a clock that counts minutes.
# Each is matched with the word after it.
_MACHINE_MADE = re.compile(
    r"\W*(?:(?P<duration>\d[\d.,]* ?(?:[mµun]?s|m?secs?|(?:milli|micro)?seconds?)\b)"
    r"|(?P<time>\d\d?:\d\d|\d{4}-\d\d-\d\d|1\d{9})"
    r"|(?P<host>(?:web|www|app|srv|server|node|host|pod|ip|edge|cache|worker)[a-z]*[-_]?\d"
    r"|[a-z][\w-]*(?:\.[a-z][\w-]*){2})"
    r"|(?P<token>(?=[\w+/-]*\d)(?=[\w+/-]*[a-z])[\w+/-]{12}|[\da-f]{8,}\b))",
    re.I,
)
_PRICE = re.compile(r"(?:\S+ )?(?:[$€£¥] ?\d[\d.,]*|\d[\d.,]* ?(?:[$€£¥]|[A-Z]{3}))")
_HOST_OR_TOKEN = re.compile(r"(?<=://)[^/]*|(?<==)(?=[\w%.-]*\d)[\w%.-]{8,}(?=[&;]|$)")

# One difference: "+" or "-", then "text", "menu" (a line of links) or "link", then the value.
Item = tuple[str, str, str]
# Whether an old and a new line differ only where two loads of one page have differed.
IsNoise = Callable[[str, str], bool]


class Version(NamedTuple):
    title: str
    lines: Sequence[Line]  # of the main text
    links: frozenset[str]


class Difference(NamedTuple):
    items: frozenset[Item]
    # What may be noise, numbered within its kind: where every page has one clock, a second time
    # that differs on one page is an edit.
    noise: frozenset[tuple[str, int]]
    is_own: bool  # an edit, whatever the other pages did


class SiteChange(NamedTuple):
    """What came and went on many of a site's pages at once: texts and URLs."""

    pages: int
    added: list[str]
    removed: list[str]


def difference(old: Version, new: Version, is_noise: IsNoise) -> Difference:
    before, after = ([line.text for line in each.lines] for each in (old, new))
    removed, added = _lacking(old.lines, after), _lacking(new.lines, before)
    is_reordered = not (removed or added) and before != after
    is_replaced = len(removed) == len(before) and len(added) == len(after)
    noise: Counter[str] = Counter()
    removed, added = _without_noise(removed, added, noise, is_noise)
    lost, gained = old.links - new.links, new.links - old.links
    shapes = set(map(_shape, lost)) & set(map(_shape, gained))
    noise["link"] = len(shapes)
    items = chain(
        (("-", _kind(line), line.text) for line in removed),
        (("+", _kind(line), line.text) for line in added),
        (("-", "link", url) for url in lost if _shape(url) not in shapes),
        (("+", "link", url) for url in gained if _shape(url) not in shapes),
    )
    # The same new price on every page is still an edit of each, and so is a page's whole text.
    has_own_line = any(
        line.is_fact or _PRICE.fullmatch(line.text) or (is_replaced and not line.is_link)
        for line in (*removed, *added)
    )
    numbered = frozenset((kind, number) for kind, count in noise.items() for number in range(count))
    is_own = old.title != new.title or is_reordered or has_own_line
    return Difference(frozenset(items), numbered, is_own)


def classify(
    differences: Mapping[str, Difference], pages: int
) -> tuple[list[str], SiteChange | None]:
    """The edited URLs of one site, of which both runs have `pages`, and the site's own change."""
    counts = Counter(item for each in differences.values() for item in each.items)
    shares = {"link": 0.0, "menu": MENU_SHARE, "text": PROSE_SHARE}
    shared = {
        item for item, n in counts.items() if n >= max(MIN_SHARING_PAGES, shares[item[1]] * pages)
    }
    kinds = Counter(kind for each in differences.values() for kind in each.noise)
    noise = {kind for kind, count in kinds.items() if count >= max(2, NOISE_SHARE * pages)}
    edited = [
        url
        for url, each in differences.items()
        if each.is_own or not (each.items <= shared and each.noise <= noise)
    ]
    if not shared:
        return edited, None
    touched = sum(not shared.isdisjoint(each.items) for each in differences.values())
    added, removed = ({value for sign, _, value in shared if sign == wanted} for wanted in "+-")
    return edited, SiteChange(touched, sorted(added), sorted(removed))


def describe(origin: str, change: SiteChange) -> str:
    """In one line."""
    parts = [
        f"{verb} {', '.join(repr(value[:80]) for value in values[:MOST_SHOWN])}"
        + (f" and {len(values) - MOST_SHOWN:,} more" if len(values) > MOST_SHOWN else "")
        for verb, values in (("gained", change.added), ("lost", change.removed))
        if values
    ]
    return f"{change.pages:,} pages of {origin} {' and '.join(parts)}"


def _kind(line: Line) -> str:
    return "menu" if line.is_link and not line.heading else "text"


def _lacking(lines: Sequence[Line], others: list[str]) -> list[Line]:
    """The lines that the other version lacks, or has less often."""
    unmatched = Counter(others)
    lacking = []
    for line in lines:
        unmatched[line.text] -= 1
        if unmatched[line.text] < 0:
            lacking.append(line)
    return lacking


def _without_noise(
    removed: list[Line], added: list[Line], noise: Counter[str], is_noise: IsNoise
) -> tuple[list[Line], list[Line]]:
    """Take out the pairs of lines that differ by noise alone, and count its kinds."""
    if len(removed) * len(added) > MOST_PAIRS:
        return removed, added
    rest, unpaired = [], list(added)
    for line in removed:
        for partner in unpaired:
            if kinds := {"learnt"} if is_noise(line.text, partner.text) else _noise(line, partner):
                noise.update(kinds)
                unpaired.remove(partner)
                break
        else:
            rest.append(line)
    return rest, unpaired


def _noise(was: Line, now: Line) -> set[str]:
    """The kinds of the words that differ; none unless all of them look like noise."""
    before, after = was.text.split(), now.text.split()
    if len(before) != len(after):
        return set()
    kinds = set()
    for place in (n for n, word in enumerate(before) if word != after[n]):
        value = " ".join(after[place : place + 2])
        # In "took=12ms" the value follows a label.
        match = _MACHINE_MADE.match(value) or _MACHINE_MADE.match(re.split("[=:]", value)[-1])
        if not match:
            return set()
        kinds.add(str(match.lastgroup))
    return kinds


def _shape(url: str) -> str:
    """A URL without its host, and without the values that could be tokens."""
    return _HOST_OR_TOKEN.sub("", url)
