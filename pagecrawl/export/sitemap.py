"""sitemap.xml, as sitemaps.org defines it: one file, or an index and its parts."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC
from email.utils import parsedate_to_datetime
from html import escape
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import quote

from pagecrawl.model.errors import UsageError
from pagecrawl.model.output import open_output
from pagecrawl.model.records import Visit
from pagecrawl.model.urls import canonical, origin_of, seed_url

MAX_URLS = 50_000
MAX_SIZE = 50_000_000  # of a file's entries; the limit of the whole file is 52,428,800
MAX_URL_LENGTH = 2047

log = logging.getLogger(__name__)


class _Part(NamedTuple):
    first_url: str
    entries: list[str]


def is_listed(visit: Visit) -> bool:
    if visit.state != "page" or visit.noindex:
        return False
    if len(_as_uri(visit.url)) > MAX_URL_LENGTH:
        log.warning("%.100s... is too long for a sitemap, and is left out", visit.url)
        return False
    return True


def write_sitemap(path: str | None, visits: Iterable[Visit], base_url: str | None) -> None:
    base = base_url and canonical(seed_url(base_url)).rstrip("/")
    parts = _parts(visits)
    first, *more = islice(parts, 2)
    if not more:
        with open_output(path) as file:
            file.write(_document("urlset", first.entries))
    elif path is None:
        raise UsageError("this sitemap needs several files: name its index with -o")
    else:
        _write_index(path, chain([first], more, parts), base or origin_of(first.first_url))


def _write_index(path: str, parts: Iterable[_Part], base: str) -> None:
    stem, extension, *_ = re.split(r"((?:\.xml)?(?:\.gz)?)$", path, maxsplit=1)
    entries = []
    # No file replaces an older one until all are written, and the index does so last.
    with open_output(path) as index, ExitStack() as files:
        for number, part in enumerate(parts, 1):
            name = f"{stem}-{number}{extension}"
            files.enter_context(open_output(name)).write(_document("urlset", part.entries))
            url = f"{base}/{quote(os.path.basename(name))}"
            entries.append(f"<sitemap><loc>{escape(url)}</loc></sitemap>\n")
        index.write(_document("sitemapindex", entries))


def _parts(visits: Iterable[Visit]) -> Iterator[_Part]:
    """At least one, though it may be empty."""
    part, size = _Part("", []), 0
    for visit in visits:
        entry = _entry(visit)
        if len(part.entries) == MAX_URLS or size + len(entry) > MAX_SIZE:
            yield part
            size = 0
        if size == 0:
            part = _Part(visit.url, [])
        part.entries.append(entry)
        size += len(entry)
    yield part


def _entry(visit: Visit) -> str:
    return f"<url><loc>{escape(_as_uri(visit.url))}</loc>{_lastmod(visit)}</url>\n"


def _as_uri(url: str) -> str:
    """Browsers leave some characters as they are that RFC 3986 wants escaped."""
    start = url.index("/", url.index("//") + 2)  # the host may be an IPv6 address in brackets
    parts = (re.sub("%(?![0-9A-Fa-f]{2})", "%25", each) for each in url[start:].split("#", 1))
    return url[:start] + "#".join(quote(each, safe="%/?:@!$&'()*+,;=") for each in parts)


def _lastmod(visit: Visit) -> str:
    header = visit.response and visit.response.header("last-modified")
    try:
        time = parsedate_to_datetime(header or "")
    except (ValueError, OverflowError):
        return ""
    return f"<lastmod>{time.replace(tzinfo=time.tzinfo or UTC).isoformat()}</lastmod>"


def _document(root: str, entries: list[str]) -> bytes:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
        f"{''.join(entries)}</{root}>\n"
    ).encode()
