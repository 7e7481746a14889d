"""Plain text, JSON and the like: the source is the text."""

import re

from pagecrawl.content.document import Document, LineFilter
from pagecrawl.content.lines import Line, TextOptions
from pagecrawl.content.markdown.escaping import fenced
from pagecrawl.html.charset import decode

_ESCAPE = re.compile(r"\\\\|((?:\\u(?!00[0-9])[0-9a-fA-F]{4})+)")


class PlainDocument(Document):
    language = ""

    def text(self) -> str:
        return decode(self.body, self.encoding)

    def lines(self, options: TextOptions) -> list[Line]:
        return [Line(self.text(), "pre")]

    def markdown(self, options: TextOptions, stays: LineFilter | None = None) -> str:
        text = self.text().rstrip()
        return text and fenced(text, self.language) + "\n"


class JsonDocument(PlainDocument):
    language = "json"

    def text(self) -> str:
        """Still the same JSON, but with "caf\\u00e9" spelled as someone would search for it."""
        return _ESCAPE.sub(_unescaped, super().text())


def _unescaped(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[0]
    return bytes.fromhex(match[1].replace("\\u", "")).decode("utf-16-be", "replace")
