"""Jobs and their replies as msgpack."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgpack  # type: ignore[import-untyped]

from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.records import (
    Browsing,
    Cookie,
    Failure,
    Grant,
    Outline,
    Rendering,
    RenderOrder,
    Request,
    Response,
    Result,
    Trimmed,
)
from pagecrawl.model.values import are_texts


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
    with suppress(TypeError, ValueError):
        requests = [_record(Request, row) for row in unpack(packed)]
        if all(map(_is_plain, requests)):
            return requests
    raise UsageError("the message holds no valid requests")


def _is_plain(request: Request) -> bool:
    """A node sends no body, and no method but those that a kind stands for."""
    has_headers = all(are_texts(header) and len(header) == 2 for header in request.headers)
    is_known = isinstance(request.url, str) and request.kind in KINDS
    return is_known and has_headers and request.form is None and request.method is None


def _record(kind: Any, row: Sequence[Any]) -> Any:
    """msgpack gives plain tuples."""
    fields = zip(kind._fields, row, strict=True)
    return kind(
        *[each and _NESTED[name](each) if name in _NESTED else each for name, each in fields]
    )


_NESTED: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("stored", "page", "slow_down"), partial(_record, Response)),
    "render": partial(_record, RenderOrder),
    "grant": partial(_record, Grant),
    "rendering": partial(_record, Rendering),
    "browsing": partial(_record, Browsing),
    "trimmed": partial(_record, Trimmed),
    "outline": partial(_record, Outline),
    "cookies": lambda rows: tuple(Cookie(*row) for row in rows),
}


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
        return str(job), [_record(Failure if len(row) == 2 else Response, row) for row in rows]
    except (TypeError, ValueError):
        raise PagecrawlError("a worker's reply cannot be read") from None
