"""Requests and results as msgpack."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, get_args

import msgpack  # type: ignore[import-untyped]

from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.records import (
    Browsing,
    Cookie,
    Failure,
    Grant,
    Kind,
    Outline,
    Rendering,
    RenderOrder,
    Request,
    Response,
    Result,
    Trimmed,
)
from pagecrawl.model.values import are_texts

_KINDS = get_args(Kind)


def pack(value: object) -> bytes:
    # Text from a command line or a site may hold lone surrogates, which Celery would refuse.
    return bytes(msgpack.packb(value, unicode_errors="surrogatepass"))


def unpack(packed: bytes) -> Any:
    try:
        return msgpack.unpackb(packed, use_list=False, unicode_errors="surrogatepass")
    except (TypeError, ValueError):
        raise UsageError("the message is not msgpack") from None


def pack_requests(requests: Sequence[Request]) -> bytes:
    """No form travels: the coordinator itself logs in."""
    return pack([each._replace(form=None) for each in requests])


def unpack_requests(packed: bytes) -> list[Request]:
    rows = unpack(packed)
    if isinstance(rows, tuple) and all(map(_is_request, rows)):
        with suppress(TypeError, ValueError):
            requests = [Request(*row) for row in rows]
            return [
                each._replace(
                    stored=each.stored and _response(each.stored),
                    render=each.render and _order(each.render),
                )
                for each in requests
            ]
    raise UsageError("the message holds no valid requests")


def _is_request(row: object) -> bool:
    match row:
        case (
            str(),
            kind,
            tuple(headers),
            bool(),
            None,
            tuple() | None,
            None,
            tuple() | None,
            str(),
            bool(),
            bool(),
        ) if kind in _KINDS:
            return all(are_texts(header) and len(header) == 2 for header in headers)
    return False


def _response(row: Sequence[Any]) -> Response:
    """msgpack gives plain tuples."""
    response = Response(*row)
    trimmed = response.trimmed and Trimmed(*response.trimmed)
    trimmed = trimmed and trimmed._replace(
        outline=trimmed.outline and Outline(*trimmed.outline),
    )
    browsing = response.browsing and Browsing(*response.browsing)
    browsing = browsing and browsing._replace(
        cookies=_cookies(browsing.cookies),
        slow_down=browsing.slow_down and _response(browsing.slow_down),
    )
    rendering = response.rendering and Rendering(*response.rendering)
    return response._replace(rendering=rendering, trimmed=trimmed, browsing=browsing)


def _order(row: Sequence[Any]) -> RenderOrder:
    order = RenderOrder(*row)
    grant = Grant(*order.grant)
    grant = grant._replace(cookies=_cookies(grant.cookies))
    return order._replace(page=_response(order.page), grant=grant)


def _cookies(rows: Sequence[Sequence[Any]]) -> tuple[Cookie, ...]:
    return tuple(Cookie(*row) for row in rows)


def pack_reply(reply: list[Result] | str) -> bytes:
    """The results of a job's first requests, or why the node refuses the job."""
    return pack(reply)


def unpack_reply(packed: bytes) -> list[Result]:
    try:
        rows = unpack(packed)
        if isinstance(rows, str):
            raise PagecrawlError(f"a worker refuses this crawl: {rows}")
        return [Failure(*row) if isinstance(row[0], str) else _response(row) for row in rows]
    except (TypeError, ValueError, LookupError):
        raise PagecrawlError("a worker's reply cannot be read") from None
