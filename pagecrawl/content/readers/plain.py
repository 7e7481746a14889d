"""Plain text, JSON and the like: the source is the text."""

from pagecrawl.content.document import Document, LineFilter
from pagecrawl.content.lines import Line, TextOptions
from pagecrawl.content.markdown import fenced
from pagecrawl.parse.charset import decode


class PlainDocument(Document):
    def lines(self, options: TextOptions) -> list[Line]:
        return [Line(decode(self.body, self.encoding), "pre")]

    def markdown(self, options: TextOptions, stays: LineFilter | None = None) -> str:
        return fenced(decode(self.body, self.encoding).rstrip()) + "\n"
