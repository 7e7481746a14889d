"""A worker's last step with a page, wherever it came from: making it light work for the parent."""

import re

from pagecrawl.html.charset import to_utf8
from pagecrawl.html.fingerprint import gist_of_title
from pagecrawl.html.outline import matches, outline_of
from pagecrawl.html.prose import SHELL_CHARACTERS, is_shell, texts_and_tags
from pagecrawl.html.trimming import trim
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.records import (
    HTML_TYPES,
    PAGE_TYPES,
    TAG_SEPARATOR,
    TYPES_WITH_ASSETS,
    Request,
    Response,
    Trimmed,
)
from pagecrawl.model.urls import canonical

MOST_LINKS_OF_A_SHELL = 40  # more links have more text than a shell, which spares the look
_UNSEEN = (b"title", b"noscript", b"svg")
_ON_LOAD = re.compile(rb"(?i)<body\s[^<>]*\bonload\s*=")


def prepare(response: Response, request: Request, config: Config) -> Response:
    if request.render:
        return _prepare_rendering(response, request, config)
    may_be_rendered = request.kind == "document" and config.renders
    is_page = response.content_type in PAGE_TYPES
    has_assets = config.assets and response.content_type in TYPES_WITH_ASSETS
    is_read = (KINDS[request.kind].has_links or may_be_rendered) and (is_page or has_assets)
    if response.packed is None or not is_read:
        return response._replace(body=None)
    # One that comes from a cache, or has not changed, is only there packed.
    body = unpack(response.packed) if response.body is None else response.body
    labels = response.content_type, response.encoding
    assets = _assets_of(request.url, body, *labels) if has_assets else ()
    trimmed = _trimmed_page(body, response, request, config) if is_page else None
    return response._replace(trimmed=trimmed, assets=assets, body=None)


def _assets_of(url: str, body: bytes, media_type: str, encoding: str) -> tuple[str, ...]:
    from pagecrawl.content.assets import assets_of  # without --assets, a worker needs no lxml

    return assets_of(url, body, media_type, encoding)


def _trimmed_page(source: bytes, response: Response, request: Request, config: Config) -> Trimmed:
    # Checking that a whole page is valid UTF-8 would take a sixth as long as trimming it.
    if response.encoding != "utf-8" or config.text_links or config.renders:
        source = to_utf8(source, response.encoding)
    is_html = response.content_type in HTML_TYPES
    trimmed = _trim(source, is_html, request, config)
    trimmed = trimmed._replace(title=gist_of_title(source, request.url))
    if not trimmed.link_tags.isascii():
        trimmed = trimmed._replace(link_tags=to_utf8(trimmed.link_tags, "utf-8"))
    may_be_shell = is_html and trimmed.link_tags.count(b"<a ") < MOST_LINKS_OF_A_SHELL
    if may_be_shell and is_shell(source):
        return trimmed._replace(is_shell=True)
    if is_html and config.render == "auto":
        return _with_outline(trimmed, source, config)
    return trimmed


def _trim(source: bytes, is_html: bool, request: Request, config: Config) -> Trimmed:
    if is_html and request.heeds_labels:
        from pagecrawl.parse.actions import with_orders_marked  # 7 ms, which few crawls need

        source = with_orders_marked(source, request.url)
    return trim(source, is_html, config.text_links)


def _with_outline(trimmed: Trimmed, source: bytes, config: Config) -> Trimmed:
    outline = outline_of(source)
    if (outline or _ON_LOAD.search(source)) and _shows_little(source):
        return trimmed._replace(awaits_script=True)
    if outline is None:
        return trimmed
    has_control = bool(config.click and matches(source, config.click))
    lacks_element = bool(config.wait_for and not matches(source, config.wait_for))
    return trimmed._replace(outline=outline, awaits_script=has_control or lacks_element)


def _shows_little(source: bytes) -> bool:
    """As a browser shows it. Unlike `is_shell`, this is no quick guess: a page depends on it."""
    characters, unseen = 0, b""
    for text, tag in texts_and_tags(source):
        characters += 0 if unseen else len(" ".join(text.decode().split()))
        if characters >= SHELL_CHARACTERS:
            return False
        if not unseen and tag.name in _UNSEEN and not tag.ending.endswith(b"/>"):
            unseen = tag.name
        elif tag.name == b"/" + unseen:
            unseen = b""
    return True


def _prepare_rendering(response: Response, request: Request, config: Config) -> Response:
    """The links and assets of the source stay: a script may have taken some out of the page."""
    rendering, browsing, plain = response.rendering, response.browsing, response.trimmed
    if not (rendering and rendering.packed and browsing and plain):
        return response
    html = unpack(rendering.packed)
    trimmed = _trim(html, True, request, config)
    # "{{" marks a template that a script has since filled in.
    kept = [tag for tag in plain.link_tags.split(TAG_SEPARATOR) if b"{{" not in tag]
    tags = dict.fromkeys(filter(None, [*trimmed.link_tags.split(TAG_SEPARATOR), *kept]))
    response = response._replace(trimmed=trimmed._replace(link_tags=TAG_SEPARATOR.join(tags)))
    if not config.assets:
        return response
    named = _assets_of(canonical(request.url), html, "text/html", "utf-8")
    loaded = map(canonical, browsing.resources)
    return response._replace(assets=tuple(dict.fromkeys([*response.assets, *named, *loaded])))
