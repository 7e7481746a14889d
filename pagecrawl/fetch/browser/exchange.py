"""From a request that the browser has paused to one of ours, and from our answer to its."""

import json
import re
from base64 import b64decode, b64encode
from typing import Any

from pagecrawl.fetch.browser.devtools import Message
from pagecrawl.model.bodies import pack, unpack
from pagecrawl.model.records import Headers, Request, Response
from pagecrawl.parse.actions import looks_like_an_action

READING_METHODS = ("GET", "HEAD", "OPTIONS")

# Our transport sets these, or could not take the answer that they ask for.
_NOT_SENT = re.compile(
    r"accept-encoding|connection|content-length|host|user-agent|sec-ch-.*|range|if-.*", re.I
)
# The body is decoded already. The others would have the browser do more than show the page.
_NOT_PASSED_ON = re.compile(
    r"content-(encoding|length|disposition)|transfer-encoding|refresh|link|clear-site-data"
    r"|cross-origin-opener-policy|origin-agent-cluster|strict-transport-security",
    re.I,
)
_BARS_SCRIPTS = re.compile(
    r"content-security-policy:(?:.*[;,])?\s*sandbox\b(?![^;,]*allow-scripts)", re.I
)
_CLOSED_SHADOW = re.compile(rb"""(\sshadowrootmode=["']?)closed""")
_GRAPHQL_QUERY = re.compile(r"\s*(query|fragment|\{)")


def request_from(paused: Message, credentials: Headers, with_cookies: bool) -> Request:
    asked = paused["request"]
    headers = {
        name.lower(): (name, value.encode(errors="replace").decode("latin-1"))
        for name, value in asked["headers"].items()
        if not _NOT_SENT.fullmatch(name) and (with_cookies or name.lower() != "cookie")
    }
    for name, value in credentials:
        is_second_cookie = name.lower() == "cookie" and "cookie" in headers
        joined = f"{value}; {headers['cookie'][1]}" if is_second_cookie else value
        headers[name.lower()] = name, joined
    body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
    form = None if asked["method"] in READING_METHODS else body
    return Request(
        asked["url"], "resource", tuple(headers.values()), form=form, method=asked["method"]
    )


def fulfilment(response: Response, with_cookies: bool) -> Message:
    """The parameters of Fetch.fulfillRequest."""
    lines = [
        f"{name}: {value}"
        for name, value in response.headers
        if not _NOT_PASSED_ON.fullmatch(name) and (with_cookies or name.lower() != "set-cookie")
    ]
    return {
        "responseCode": response.status,
        "responsePhrase": "OK" if response.status < 300 else "Not OK",
        "binaryResponseHeaders": b64encode("\0".join(lines).encode("latin-1")).decode(),
        "body": b64encode(unpack(response.packed) if response.packed else b"").decode(),
    }


def as_document(page: Response) -> Response:
    """With the type and charset that we found, so that the browser reads it as we do."""
    own = ("content-type", "set-cookie")  # the jar has had the cookies, and maybe newer ones
    headers = [pair for pair in page.headers if pair[0].lower() not in own]
    # Such a sandbox would stop our own timers too. This stops only the page's scripts.
    if barred := [pair for pair in headers if _BARS_SCRIPTS.match(": ".join(pair))]:
        headers = [pair for pair in headers if pair not in barred]
        headers.append(("Content-Security-Policy", "script-src 'none'"))
    # No script can reach into a closed shadow tree that the parser has made.
    body, opened = _CLOSED_SHADOW.subn(rb"\1open", unpack(page.packed or b""))
    if opened:
        page = page._replace(packed=pack(body))
    content_type = "Content-Type", f"{page.content_type}; charset={page.encoding or 'utf-8'}"
    return page._replace(status=200, headers=(content_type, *headers))


def may_change_something(request: Request) -> bool:
    if request.method not in READING_METHODS and not _is_graphql_query(request.form or b""):
        return True
    return looks_like_an_action(request.url)


def _is_graphql_query(body: bytes) -> bool:
    """The one kind of POST that says of itself that it only reads."""
    try:
        sent: Any = json.loads(body)
        queries = [each["query"] for each in (sent if isinstance(sent, list) else [sent])]
        return bool(queries) and all(
            _GRAPHQL_QUERY.match(query) and not re.search(r"\bmutation\b", query)
            for query in queries
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return False
