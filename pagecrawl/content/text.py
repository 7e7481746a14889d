"""A page's clean text: its content, without the menus, headers and footers around it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.blocks import Block, BlockReader
from pagecrawl.content.boilerplate import Boilerplate, Sample, sample_of
from pagecrawl.content.landmarks import articles_of, main_elements, without_furniture
from pagecrawl.content.page import Page
from pagecrawl.content.selectors import compiled, css_to_xpath
from pagecrawl.urls import origin_of


class PageText(NamedTuple):
    title: str
    lang: str | None
    headings: list[str]
    text: str


class Content(NamedTuple):
    blocks: list[Block]
    unread: set[HtmlElement]  # the elements inside them that were left out


@dataclass(frozen=True)
class Cleaner:
    """`keep` and `drop` are CSS selectors; `boilerplate` is what repeats at each origin."""

    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    full_text: bool = False
    boilerplate: Mapping[str, Boilerplate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for selector in (*self.keep, *self.drop):
            css_to_xpath(selector)

    @property
    def finds_content(self) -> bool:
        """Whether it is left to the cleaner to tell content from the rest."""
        return not (self.keep or self.full_text)

    def read(self, page: Page) -> PageText:
        if not page.is_html:
            return PageText(page.title, page.lang, [], page.html)
        blocks = self.content(page).blocks
        headings = [" ".join(block.text.split()) for block in blocks if block.is_heading]
        return PageText(page.title, page.lang, headings, text_of(blocks))

    def content(self, page: Page) -> Content:
        tree = page.tree
        dropped = set(select(tree, self.drop))
        if not self.finds_content:
            return _read(select(tree, self.keep) if self.keep else [tree], dropped)
        blocks, unread = _marked_content(tree, dropped)
        if boilerplate := self.boilerplate.get(origin_of(page.url)):
            blocks = boilerplate.remove_from(blocks)
        return Content(blocks, unread)

    def sample(self, page: Page) -> Sample:
        """What `boilerplate.learn` needs to know of a page."""
        dropped = set(select(page.tree, self.drop))
        return sample_of(page.title, _marked_content(page.tree, dropped).blocks)


def text_of(blocks: Sequence[Block]) -> str:
    """A line for each block."""
    return "\n".join([block.text for block in blocks])


def select(tree: HtmlElement, selectors: Sequence[str]) -> list[HtmlElement]:
    """What any of the CSS selectors matches, in document order."""
    return list(compiled(css_to_xpath(", ".join(selectors)))(tree)) if selectors else []


def _marked_content(tree: HtmlElement, dropped: set[HtmlElement]) -> Content:
    blocks, unread = _read(main_elements(tree), dropped)
    if blocks := without_furniture(blocks):
        return Content(blocks, unread)
    blocks, unread = _read([tree], dropped)
    return Content(articles_of(without_furniture(blocks)), unread)


def _read(roots: Sequence[HtmlElement], dropped: set[HtmlElement]) -> Content:
    content = Content([], set())
    covered = dropped.union(roots)
    for root in roots:
        if root not in dropped and covered.isdisjoint(root.iterancestors()):
            reader = BlockReader(root, [e for e in root.iter() if e in dropped] if dropped else ())
            content.blocks.extend(reader.blocks())
            content.unread.update(reader.unread)
    return content
