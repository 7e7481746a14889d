"""An HTML page."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

from lxml.html import HtmlElement

from pagecrawl.content.blocks import Block, BlockReader
from pagecrawl.content.document import Document, LineFilter, Metadata
from pagecrawl.content.jsonld import JsonLd, read_json_ld
from pagecrawl.content.landmarks import articles_of, main_elements, without_furniture
from pagecrawl.content.lines import Line, TextOptions
from pagecrawl.content.markdown import to_markdown
from pagecrawl.content.marking import lines_of
from pagecrawl.content.metadata import read_metadata
from pagecrawl.content.references import find_references
from pagecrawl.content.selectors import select
from pagecrawl.content.tree import base_url, parse_html
from pagecrawl.records import Link


class HtmlDocument(Document):
    @cached_property
    def tree(self) -> HtmlElement:
        return parse_html(self.body, self.encoding)

    def title(self) -> str:
        for tag in ("title", "h1"):
            for element in self.tree.iter(tag):
                if next(element.iterancestors("svg", "template"), None) is None:
                    if title := " ".join(element.text_content().split()):
                        return title
                    break
        return ""

    def lines(self, options: TextOptions) -> list[Line]:
        return lines_of(self._content(options)[0])

    def markdown(self, options: TextOptions, stays: LineFilter | None = None) -> str:
        blocks, unread = self._content(options)
        if stays:
            blocks = list(compress(blocks, stays(lines_of(blocks))))
        return to_markdown(blocks, base_url(self.tree, self.url), self.encoding, unread)

    def references(self) -> list[Link]:
        return find_references(self.tree, self.url, self.encoding)

    def metadata(self) -> Metadata:
        return read_metadata(self.tree, self._json_ld.values, self.url, self.encoding)

    def json_ld_errors(self) -> list[str]:
        return self._json_ld.errors

    @cached_property
    def _json_ld(self) -> JsonLd:
        return read_json_ld(self.tree)

    def _content(self, options: TextOptions) -> tuple[list[Block], set[HtmlElement]]:
        tree = self.tree
        dropped = set(select(tree, options.drop))
        if not options.finds_content:
            return _read(select(tree, options.keep) if options.keep else [tree], dropped)
        blocks, unread = _read(main_elements(tree), dropped)
        if blocks := without_furniture(blocks):
            return blocks, unread
        blocks, unread = _read([tree], dropped)
        return articles_of(without_furniture(blocks)), unread


def _read(
    roots: Sequence[HtmlElement], dropped: set[HtmlElement]
) -> tuple[list[Block], set[HtmlElement]]:
    blocks: list[Block] = []
    unread: set[HtmlElement] = set()
    covered = dropped.union(roots)
    for root in roots:
        if root not in dropped and covered.isdisjoint(root.iterancestors()):
            reader = BlockReader(root, [e for e in root.iter() if e in dropped] if dropped else ())
            blocks.extend(reader.blocks())
            unread.update(reader.unread)
    return blocks, unread
