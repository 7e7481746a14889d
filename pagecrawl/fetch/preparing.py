"""A worker's last step with a page, wherever it came from: making it light work for the parent."""

from pagecrawl.bodies import unpack
from pagecrawl.config import Config
from pagecrawl.kinds import KINDS
from pagecrawl.parse.charset import to_utf8
from pagecrawl.parse.prose import is_shell
from pagecrawl.parse.trimming import trim
from pagecrawl.records import HTML_TYPES, PAGE_TYPES, TYPES_WITH_ASSETS, Request, Response


def prepare(response: Response, request: Request, config: Config) -> Response:
    if response.packed is None or not KINDS[request.kind].has_links:
        return response
    if config.assets and response.content_type in TYPES_WITH_ASSETS:
        from pagecrawl.content.assets import assets_of

        body = unpack(response.packed)
        assets = assets_of(request.url, body, response.content_type, response.encoding)
        response = response._replace(assets=assets)
    if response.content_type not in PAGE_TYPES or response.packed is None:
        return response
    source = to_utf8(unpack(response.packed), response.encoding)
    is_html = response.content_type in HTML_TYPES
    trimmed = trim(source, is_html, config.text_links)
    if is_html and is_shell(source):
        trimmed = trimmed._replace(is_shell=True)
    if request.wants_survey:
        from pagecrawl.parse.survey import survey

        trimmed = trimmed._replace(survey=survey(source, is_html, request.url))
    return response._replace(trimmed=trimmed)
