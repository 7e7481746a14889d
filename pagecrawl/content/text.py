"""A page's clean text: its content, without the menus, headers and footers around it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

from pagecrawl.content.boilerplate import Boilerplate, Sample, sample_of
from pagecrawl.content.lines import Line, TextOptions, text_of
from pagecrawl.content.page import Page
from pagecrawl.content.selectors import css_to_xpath
from pagecrawl.model.urls import origin_of


class PageText(NamedTuple):
    title: str
    lang: str | None
    headings: list[str]
    text: str


@dataclass(frozen=True)
class Cleaner:
    """`boilerplate` is what repeats at each origin."""

    options: TextOptions = field(default_factory=TextOptions)
    boilerplate: Mapping[str, Boilerplate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for selector in (*self.options.keep, *self.options.drop):
            css_to_xpath(selector)

    def read(self, page: Page) -> PageText:
        title, lang, kept = page.title, page.lang, self.kept_lines(page.url, self.lines(page))
        headings = [line.on_one_line() for line in kept if line.heading]
        return PageText(title, lang, headings, text_of(kept))

    def lines(self, page: Page) -> list[Line]:
        return page.document.lines(self.options)

    def kept_lines(self, url: str, lines: Sequence[Line]) -> list[Line]:
        """The content of the page at `url`, less its site's template."""
        template = self._template(url)
        stays = template.keeps(lines) if template else [line.is_content for line in lines]
        return list(compress(lines, stays))

    def markdown(self, page: Page) -> str:
        template = self._template(page.url)
        return page.document.markdown(self.options, template.keeps if template else None)

    def sample(self, page: Page) -> Sample:
        """What `boilerplate.learn` needs to know of a page."""
        return sample_of(page.title, self.lines(page))

    def _template(self, url: str) -> Boilerplate | None:
        return self.boilerplate.get(origin_of(url)) if self.options.finds_content else None
