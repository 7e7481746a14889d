"""A reader for each media type. Each is imported when its type is first met."""

from pagecrawl.content.document import Document
from pagecrawl.records import HTML_TYPES


def open_document(url: str, media_type: str, body: bytes, encoding: str) -> Document:
    if media_type in HTML_TYPES:
        from pagecrawl.content.readers.html import HtmlDocument

        return HtmlDocument(url, body, encoding)
    from pagecrawl.content.readers.plain import PlainDocument

    return PlainDocument(url, body, encoding)
