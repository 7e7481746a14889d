"""What a document needs in order to be shown."""

from pagecrawl.content.references import find_references
from pagecrawl.content.tree import parse_html
from pagecrawl.records import HTML_TYPES
from pagecrawl.urls import is_web


def assets_of(url: str, body: bytes, content_type: str, encoding: str) -> tuple[str, ...]:
    """Canonical http(s) URLs, each once."""
    if content_type not in HTML_TYPES:
        return ()
    references = find_references(parse_html(body, encoding), url, encoding)
    urls = (each.url for each in references if each.url and not each.navigates)
    return tuple(dict.fromkeys(filter(is_web, urls)))
