"""An HTML page."""

from collections.abc import Container
from copy import deepcopy
from functools import cached_property
from itertools import compress

from lxml.html import HtmlElement

from pagecrawl.content.blocks import Layout, read_layout
from pagecrawl.content.document import Document, LineFilter, Metadata
from pagecrawl.content.jsonld import JsonLd, read_json_ld
from pagecrawl.content.lines import Line, TextOptions
from pagecrawl.content.main.choice import choose_content
from pagecrawl.content.main.features import Evidence, prose_length
from pagecrawl.content.main.genre import Genre, genre_of
from pagecrawl.content.main.pictures import with_pictures
from pagecrawl.content.markdown import to_markdown
from pagecrawl.content.marking import lines_of
from pagecrawl.content.metadata import StructuredData
from pagecrawl.content.references import find_references
from pagecrawl.content.tree import base_url, first_text, parse_html, without_cycle_collection
from pagecrawl.content.visible import kept_elements, make_visible
from pagecrawl.model.records import Link

# A page that shows little prose, and hides this many times as much, waits for a script to show it.
HIDDEN_STORY_RATIO = 3
MIN_STORY_LENGTH = 200
MAX_COPIED_SIZE = 2**21  # a larger page is parsed again, so as not to hold two trees of it


class HtmlDocument(Document):
    def __init__(self, url: str, body: bytes, encoding: str) -> None:
        super().__init__(url, body, encoding)
        self._may_use_up_tree = False
        self._contents: dict[TextOptions, tuple[Layout, list[bool]]] = {}
        self._lines: dict[TextOptions, list[Line]] = {}

    @cached_property
    def tree(self) -> HtmlElement:
        return parse_html(self.body, self.encoding)

    @cached_property
    def title(self) -> str:
        # Where it usually is: a search walks on through the whole tree after its first match.
        usual = " ".join((self.tree.findtext("head/title") or "").split())
        return usual or first_text(self.tree, "title") or first_text(self.tree, "h1")

    def lines(self, options: TextOptions) -> list[Line]:
        if options not in self._lines:
            self._lines[options] = lines_of(*self._content(options))
        return self._lines[options]

    def release_tree(self) -> None:
        self._may_use_up_tree = True

    def text(self) -> str:
        self._may_use_up_tree = "tree" not in vars(self) and not self._contents
        layout, chosen = self._content(TextOptions())
        return "\n".join([block.text for block in compress(layout.blocks, chosen)])

    @without_cycle_collection()
    def markdown(self, options: TextOptions, stays: LineFilter | None = None) -> str:
        layout, chosen = self._content(options)
        lines = self.lines(options)  # first, since writing takes the <span>s out
        chosen = stays(lines) if stays else chosen
        blocks = with_pictures(layout, chosen, every=not options.finds_content)
        return to_markdown(blocks, self._base, self.encoding, options.link_urls)

    def references(self, anchors: Container[str] = ()) -> list[Link]:
        return find_references(self.tree, self.url, self.encoding, anchors)

    def declared(self) -> Metadata:
        return self._markup().metadata()

    @without_cycle_collection()
    def metadata(self) -> Metadata:
        from pagecrawl.content.facts import read_facts  # 33 ms, a tenth of a `get`

        return read_facts(self._markup(), self.title)

    def _markup(self) -> StructuredData:
        return StructuredData(self.tree, self._json_ld.values, self.url, self.encoding, self.lang)

    def json_ld_errors(self) -> list[str]:
        return self._json_ld.errors

    def layout(self, options: TextOptions) -> Layout:
        """The blocks among which the content is sought."""
        root, hidden_length = make_visible(self._spare_tree(), options)
        layout = read_layout(kept_elements(root) if options.keep else [root])
        if options.finds_content:
            needed = HIDDEN_STORY_RATIO * _prose(layout) + MIN_STORY_LENGTH
            if hidden_length > needed:
                whole = read_layout([make_visible(deepcopy(self.tree), options, unhide=True)[0]])
                layout = whole if _prose(whole) > needed else layout
            if not layout.blocks:  # what looked like a menu is all that there is
                return self.layout(options._replace(full_text=True))
        return layout

    def evidence(self, layout: Layout) -> Evidence:
        return Evidence(layout, self.title, self._genre)

    def _spare_tree(self) -> HtmlElement:
        """One that may be changed. If nobody else holds the tree, it needs no copy."""
        if not self._may_use_up_tree and len(self.body) <= MAX_COPIED_SIZE:
            return deepcopy(self.tree)
        _ = self.title, self.lang, self._genre, self._base  # read while the tree is whole
        if not self._may_use_up_tree:
            del self.tree  # which frees it, unless someone holds it
        self._may_use_up_tree = False
        tree = self.tree
        del self.tree
        return tree

    @cached_property
    def _base(self) -> str:
        return base_url(self.tree, self.url)

    @cached_property
    def _genre(self) -> Genre:
        return genre_of(self.tree, self.body, self.title)

    @cached_property
    def _json_ld(self) -> JsonLd:
        return read_json_ld(self.tree)

    @without_cycle_collection()
    def _content(self, options: TextOptions) -> tuple[Layout, list[bool]]:
        """A layout, and whether each of its blocks is content."""
        if options not in self._contents:
            layout = self.layout(options)
            chosen = [True] * len(layout.blocks)
            if options.finds_content:
                chosen = choose_content(self.evidence(layout), options.comments)
            self._contents[options] = layout, chosen
        return self._contents[options]


def _prose(layout: Layout) -> int:
    return sum(map(prose_length, layout.blocks))
