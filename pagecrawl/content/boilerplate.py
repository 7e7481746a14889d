"""The lines that repeat across a site, learnt from a sample of its pages."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pagecrawl.content.lines import Line, mark_of

MIN_PAGES = 3
COMMON_SHARE = 0.2  # of the pages: enough for a line above or below the content
CONSTANT_SHARE = 0.6  # enough for one in the midst of it
COPY_SHARE = 0.9  # of the prose: pages with one outline that share this much are one page
MAX_LABEL_LENGTH = 150

_LABEL_TAGS = frozenset({"dt", "td", "th"})
# The site speaking to its reader, as opposed to a statement about the page's subject.
_APPEAL = re.compile(
    r"[!?！？]$|©|\b(?:subscribe|newsletter|sign (?:up|in)|log ?in|follow us|share (?:this|on)"
    r"|advertisement|sponsored|cookies|all rights|click here|add to (?:cart|basket|bag))\b",
    re.I,
)


class Sample(NamedTuple):
    """What is learnt from one page. The integers are marks, as in `Line.mark`."""

    outline: int  # of the title and the headings
    marks: frozenset[int]
    prose: dict[int, int]  # the length of each line of content that is not a link


class Boilerplate(NamedTuple):
    """A site's template."""

    common: frozenset[int]
    constant: frozenset[int]  # a part of `common`

    def keeps(self, lines: Sequence[Line]) -> list[bool]:
        """For each line of a page, whether it is content and no part of the template."""
        repeated = {index for index, line in enumerate(lines) if line.mark in self.common}
        constant = {index for index in repeated if lines[index].mark in self.constant}
        menus = _menu_items(lines, repeated)
        menus |= _link_boxes(lines, repeated | menus, constant)
        content = {index for index, line in enumerate(lines) if line.is_content}
        own = content - repeated - menus
        if not own:  # this page is where the repeated text is at home
            return [line.is_content and not line.is_link for line in lines]
        kept = own | {index for index in content - menus if lines[index].is_fact}
        first, last = min(own), max(kept)
        own_lists = {lines[index].in_list for index in own} - {0}
        # From the end, since a label stays if the line after it does.
        for index in sorted(content - menus - kept, reverse=True):
            line = lines[index]
            if first < index < last and (
                index not in constant or _belongs(line, index + 1 in kept, own_lists)
            ):
                kept.add(index)
        return [index in kept for index in range(len(lines))]


def sample_of(title: str, lines: Sequence[Line]) -> Sample:
    content = [line for line in lines if line.is_content]
    return Sample(
        outline=mark_of([line.text for line in content if line.heading], title),
        marks=frozenset(line.mark for line in lines),
        prose={line.mark: len(line.text) for line in content if not line.is_link},
    )


def learn(samples: Iterable[Sample]) -> Boilerplate:
    pages: list[Sample] = []
    for sample in samples:
        if not any(_is_copy(sample, page) for page in pages):
            pages.append(sample)
    counts = Counter(mark for page in pages for mark in page.marks)

    def found_on(share: float) -> frozenset[int]:
        least = max(MIN_PAGES, share * len(pages))
        return frozenset(mark for mark, count in counts.items() if count >= least)

    return Boilerplate(found_on(COMMON_SHARE), found_on(CONSTANT_SHARE))


def _is_copy(one: Sample, other: Sample) -> bool:
    """One page under several URLs would make its own content look like boilerplate."""
    if one.marks == other.marks:
        return True
    if one.outline != other.outline:
        return False
    shared = sum(length for mark, length in one.prose.items() if mark in other.prose)
    return shared > COPY_SHARE * max(sum(one.prose.values()), sum(other.prose.values()))


def _menu_items(lines: Sequence[Line], repeated: set[int]) -> set[int]:
    """The lines of each list or table that is at least half repeated links.

    The rest of such a menu differs from page to page: the titles of its neighbours, for one.
    """
    links = Counter(lines[index].in_menu for index in repeated if lines[index].is_link)
    members: dict[int, list[int]] = {menu: [] for menu, n in links.items() if menu and n >= 2}
    for index, line in enumerate(lines):
        if line.in_menu in members:
            members[line.in_menu].append(index)
    return {
        index
        for menu, indexes in members.items()
        if 2 * links[menu] >= len(indexes) and all(_fits_a_menu(lines[i]) for i in indexes)
        for index in indexes
    }


def _link_boxes(lines: Sequence[Line], template: set[int], constant: set[int]) -> set[int]:
    """The links under a heading such as "Next topic", above or below the page's own prose."""
    titles = [index for index in constant if lines[index].heading > 1]
    prose = [i for i, line in enumerate(lines) if i not in template and not line.is_link]
    boxed: set[int] = set()
    for title in titles if prose else ():
        below = range(title + 1, len(lines))
        end = next((i for i in below if i in constant or lines[i].heading), len(lines))
        if end <= prose[0] or title > prose[-1]:
            boxed.update(i for i in range(title, end) if not lines[i].is_fact)
    return boxed


def _fits_a_menu(line: Line) -> bool:
    """False for prose, which shows that a table lays out the page and is no menu."""
    is_prose = len(line.text) > MAX_LABEL_LENGTH or line.heading or line.tag == "p"
    return not is_prose or line.is_link


def _belongs(line: Line, before_kept_text: bool, own_lists: set[int]) -> bool:
    """Whether a line that most pages have amid their own text is a part of that text."""
    if line.is_link:
        return False
    if line.in_list in own_lists:
        return True
    if len(line.text) > MAX_LABEL_LENGTH:
        return False
    if line.heading:
        return before_kept_text
    return line.tag in _LABEL_TAGS or not _APPEAL.search(line.text)
