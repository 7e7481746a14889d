"""A reader for each media type. Each is imported when first needed: a search needs none."""

from importlib.util import find_spec
from typing import Literal
from urllib.parse import urlsplit

from pagecrawl.content.document import Document
from pagecrawl.model.records import HTML_TYPES

Format = Literal["html", "pdf", "markdown", "json", "plain"]

_FORMAT_OF_TYPE: dict[str, Format] = {
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
}
_FORMAT_OF_EXTENSION: dict[str, Format] = {
    "pdf": "pdf",
    "md": "markdown",
    "markdown": "markdown",
    "json": "json",
}
# What servers say of a file whose kind they do not know.
_VAGUE_TYPES = ("text/plain", "application/octet-stream", "binary/octet-stream")


def format_of(url: str, media_type: str) -> Format | None:
    """None for what has no text to read, such as an image."""
    if media_type in HTML_TYPES:
        return "html"
    if media_type in _FORMAT_OF_TYPE:
        return _FORMAT_OF_TYPE[media_type]
    extension = urlsplit(url).path.rpartition(".")[2].lower()
    if media_type in _VAGUE_TYPES and extension in _FORMAT_OF_EXTENSION:
        return _FORMAT_OF_EXTENSION[extension]
    if media_type.endswith(("/json", "+json")):
        return "json"
    is_text = media_type.startswith("text/") or media_type.endswith(("xml", "javascript", "yaml"))
    return "plain" if is_text and not media_type.startswith("image/") else None


def is_readable(url: str, media_type: str) -> bool:
    return format_of(url, media_type) is not None


def reads_pdf() -> bool:
    """Whether the extra `pdf` is installed."""
    return find_spec("pypdfium2") is not None


def open_document(url: str, media_type: str, body: bytes, encoding: str) -> Document:
    match format_of(url, media_type):
        case "html":
            from pagecrawl.content.readers.html import HtmlDocument

            return HtmlDocument(url, body, encoding)
        case "pdf":
            from pagecrawl.content.readers.pdf import PdfDocument

            return PdfDocument(url, body, encoding)
        case "markdown":
            from pagecrawl.content.readers.markdown import MarkdownDocument

            return MarkdownDocument(url, body, encoding)
        case "json" | "plain" as format:
            from pagecrawl.content.readers.plain import JsonDocument, PlainDocument

            return (JsonDocument if format == "json" else PlainDocument)(url, body, encoding)
    return Document(url, body, encoding)
