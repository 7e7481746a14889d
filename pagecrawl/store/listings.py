"""Lists of a run's URLs, for the passes that would be slow if they read whole visits."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from pagecrawl.model.records import HTML_TYPES, Response
from pagecrawl.store.reader import CrawlReader

_JOINED = """
urls JOIN responses ON responses.id = urls.response
LEFT JOIN renderings ON renderings.response = urls.response
"""
_IS_DOCUMENT = "(state = 'page' OR (state = 'file' AND kind != 'asset'))"
# Read from the rendered body, if there is one.
_BODY = "coalesce(renderings.sha256, responses.sha256)"


class StoredDocument(NamedTuple):
    """A page or a linked file."""

    url: str
    is_page: bool
    noindex: bool
    content_type: str
    digest: str  # of the body that is read
    encoding: str
    link_headers: str  # the headers that name other URLs


def documents(reader: CrawlReader, run: int) -> Iterator[StoredDocument]:
    """In URL order."""
    rows = reader.rows(
        f"""SELECT url, state = 'page', noindex, content_type, substr(hex({_BODY}), 1, 32),
            iif(renderings.sha256 NOT NULL, 'utf-8', encoding),
            iif(headers LIKE '%"refresh"%' OR headers LIKE '%"link"%', headers, NULL)
        FROM {_JOINED} WHERE urls.run = ? AND {_IS_DOCUMENT} ORDER BY url""",
        run,
    )
    for *facts, headers in rows:
        yield StoredDocument._make((*facts, _link_headers(headers)))


def _link_headers(headers: str | None) -> str:
    if headers is None:
        return ""
    response = Response(200, json.loads(headers))
    return "\n".join(response.header_values("refresh") + response.header_values("link"))


def html_bodies(reader: CrawlReader, run: int, max_size: int) -> Iterator[tuple[str, bytes]]:
    """The URL of each HTML page, in order, with the digest of its body."""
    rows = reader.rows(
        f"SELECT url, {_BODY}, content_type FROM {_JOINED} WHERE urls.run = ? AND state = 'page'"
        " AND responses.sha256 NOT NULL AND responses.size <= ? ORDER BY url",
        run,
        max_size,
    )
    return ((url, digest) for url, digest, content_type in rows if content_type in HTML_TYPES)


def settled_urls(reader: CrawlReader, run: int) -> Iterator[str]:
    query = "SELECT url FROM urls WHERE run = ? AND state != 'pending'"
    return (url for (url,) in reader.rows(query, run))


def unlinked_urls(reader: CrawlReader) -> list[str]:
    """The pages that a refresh asked for only because an earlier run had them."""
    query = f"SELECT url FROM urls WHERE run = ? AND {_IS_DOCUMENT} AND referrer IS NULL AND depth"
    return [url for (url,) in reader.rows(query + " ORDER BY url", reader.run.id)]


def redirects(reader: CrawlReader, run: int) -> Iterator[tuple[str, str]]:
    """Each URL that redirects, with its location."""
    query = "SELECT url, location FROM urls WHERE run = ? AND state = 'redirect'"
    return reader.rows(query, run)


def last_response(reader: CrawlReader) -> int | None:
    """A number that grows whenever a crawl stores an answer."""
    [(number,)] = reader.rows("SELECT max(id) FROM responses")
    return None if number is None else int(number)


def sitemap_entries(reader: CrawlReader) -> Iterator[tuple[str, str]]:
    """Each URL that the run learnt of from a sitemap, with that sitemap."""
    return reader.rows(
        """SELECT url, referrer FROM urls WHERE run = ?1 AND reason IS NOT 'invalid'
        AND referrer IN (
            SELECT url FROM urls WHERE run = ?1 AND kind = 'sitemap' AND state = 'skipped'
        )""",
        reader.run.id,
    )


def failures_found_on_pages(reader: CrawlReader) -> Iterator[tuple[str, str]]:
    """Each URL that failed, with the page or file on which the crawl found it."""
    return reader.rows(
        """SELECT failed.url, failed.referrer FROM urls AS failed
        CROSS JOIN urls AS page ON page.run = failed.run AND page.url = failed.referrer
        WHERE failed.run = ? AND failed.state = 'failed' AND page.state IN ('page', 'file')""",
        reader.run.id,
    )


def unmatched_urls(reader: CrawlReader, run: int, other: int) -> list[str]:
    """The URLs that led somewhere in one run, and did not fare the same in the other."""
    rows = reader.rows(
        f"""SELECT url FROM urls AS here
        WHERE run = ? AND ({_IS_DOCUMENT} OR state = 'redirect' OR reason = 'sitemap')
        AND NOT EXISTS (
            SELECT 1 FROM urls WHERE run = ? AND url = here.url
            AND state = here.state AND reason IS here.reason AND location IS here.location
        ) ORDER BY 1""",
        run,
        other,
    )
    return [url for (url,) in rows]
