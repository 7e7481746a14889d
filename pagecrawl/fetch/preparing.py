"""A worker's last step with a page, wherever it came from: making it light work for the parent."""

from pagecrawl.bodies import unpack
from pagecrawl.config import Config
from pagecrawl.kinds import KINDS
from pagecrawl.parse.charset import to_utf8
from pagecrawl.parse.prose import is_shell
from pagecrawl.parse.trimming import trim
from pagecrawl.records import HTML_TYPES, PAGE_TYPES, Request, Response


def prepare(response: Response, request: Request, config: Config) -> Response:
    is_page = response.content_type in PAGE_TYPES and KINDS[request.kind].has_links
    if not is_page or response.packed is None:
        return response
    source = to_utf8(unpack(response.packed), response.encoding)
    is_html = response.content_type in HTML_TYPES
    trimmed = trim(source, is_html, config.text_links)
    if is_html and is_shell(source):
        trimmed = trimmed._replace(is_shell=True)
    return response._replace(trimmed=trimmed)
