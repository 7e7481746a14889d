"""Jobs and their replies as msgpack."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, get_args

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


class Job(NamedTuple):
    """A message holds a crawl's settings and any number of these."""

    id: str  # the crawl's, a dot, and a number
    requests: bytes
    start_by: float  # on the broker's clock
    time_limit: float  # after `start_by`


def read_jobs(settings: object, rows: Any) -> tuple[bytes, list[Job]]:
    """Raises TypeError for a message of any other form."""
    jobs = [Job(*row) for row in rows]
    forms = {tuple(map(type, job)) for job in jobs}
    if not isinstance(settings, bytes) or forms != {(str, bytes, float, float)}:
        raise TypeError("the message holds no jobs")
    return settings, jobs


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


def pack_reply(job: str, outcome: list[Result] | str | None) -> bytes:
    """The results of a job's first requests; why it is refused; or None if its worker was lost."""
    return pack((job, outcome))


def unpack_reply(packed: bytes) -> tuple[str, list[Result] | None]:
    try:
        job, rows = unpack(packed)
        if isinstance(rows, str):
            raise PagecrawlError(f"a worker refuses this crawl: {rows}")
        if rows is None:
            return str(job), None
        return str(job), [Failure(*r) if isinstance(r[0], str) else _response(r) for r in rows]
    except (TypeError, ValueError, LookupError):
        raise PagecrawlError("a worker's reply cannot be read") from None
