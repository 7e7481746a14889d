"""A Markdown file, read as the HTML that it stands for. All of it is content."""

import re
from collections.abc import Container
from functools import cached_property

from markdown_it import MarkdownIt

from pagecrawl.content.dates import iso_date
from pagecrawl.content.document import Document, LineFilter, Metadata
from pagecrawl.content.lines import Line, TextOptions
from pagecrawl.content.locales import Region
from pagecrawl.content.readers.html import HtmlDocument
from pagecrawl.html.charset import decode
from pagecrawl.model.records import Link

# YAML between dashes, or TOML between plus signs. Only simple values are read from it.
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w-]+ *[:=])(.*?\n)\1[ \t]*(?:\n|\Z)", re.S)
_FIELD = re.compile(r"^(\w+) *[:=] *([^\s\[{|>].*)$", re.M)
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class MarkdownDocument(Document):
    @cached_property
    def title(self) -> str:
        headings = (line.text for line in self.lines(TextOptions()) if line.heading)
        return self._parts[0].get("title") or " ".join(next(headings, "").split())

    def lines(self, options: TextOptions) -> list[Line]:
        lines = self._parts[1].lines(TextOptions(drop=options.drop, full_text=True))
        return [line._replace(mark=0) for line in lines]  # no site's template is in it

    def markdown(self, options: TextOptions, stays: LineFilter | None = None) -> str:
        """Written anew, so that its links are absolute and no raw HTML is left."""
        return self._parts[1].markdown(options._replace(keep=(), full_text=True))

    def references(self, anchors: Container[str] = ()) -> list[Link]:
        return self._parts[1].references()

    def declared(self) -> Metadata:
        fields, metadata = self._parts[0], super().declared()
        metadata["description"] = fields.get("description")
        metadata["author"] = fields.get("author")
        metadata["published"] = iso_date(fields.get("date", ""), Region()) or fields.get("date")
        metadata["modified"] = iso_date(fields.get("lastmod", ""), Region()) or fields.get(
            "lastmod"
        )
        metadata["kind"] = "article" if metadata["published"] else "other"
        return metadata

    @cached_property
    def _parts(self) -> tuple[dict[str, str], HtmlDocument]:
        """The fields of the front matter, and the rest."""
        source = decode(self.body, self.encoding).removeprefix("\ufeff").replace("\r\n", "\n")
        fields = {}
        if front := _FRONT_MATTER.match(source):
            fields = {name: value.strip().strip("\"'") for name, value in _FIELD.findall(front[2])}
            source = source[front.end() :]
        return fields, HtmlDocument(self.url, _PARSER.render(source).encode(), "utf-8")
