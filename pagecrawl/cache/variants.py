"""What of a request decides which answer it gets, by the site's Vary header and by its page."""

from hashlib import sha256
from typing import NamedTuple

from pagecrawl.model.config import Config
from pagecrawl.model.records import NEGOTIATING_HEADERS, Request, Response
from pagecrawl.model.version import DEFAULT_AGENTNAME

# The one is in the key. The other has a rule of its own, since a hit sets no cookie.
_JUDGED_ELSEWHERE = frozenset({"authorization", "cookie"})


class Variant(NamedTuple):
    """A part is None in an entry that does not record it."""

    negotiated: dict[str, str] | None  # a default value is left out
    context: str | None  # a digest of what a page and its scripts add; empty if there is nothing

    def name(self) -> str:
        return digest(repr(self))


def variant_of(request: Request, response: Response, config: Config) -> Variant:
    names = response.varies_by()
    values = {name: request.header(name) for name in NEGOTIATING_HEADERS if name in names}
    if values.get("user-agent") == "" and config.user_agent != DEFAULT_AGENTNAME:
        values["user-agent"] = config.user_agent
    negotiated = {name: value for name, value in values.items() if value}
    if request.kind != "resource":  # its other headers are the crawl's, and so are in the key
        return Variant(negotiated, "")
    others = sorted(names.difference(NEGOTIATING_HEADERS, _JUDGED_ELSEWHERE))
    sent = [f"{name}: {value}" for name in others if (value := request.header(name))]
    context = "\n".join([request.partition, *sent])
    return Variant(negotiated, context and digest(context))


def suits(stored: Variant, request: Request, response: Response, config: Config) -> bool:
    """Offline, what an entry does not record counts as a match. Else it counts as the default."""
    wanted = variant_of(request, response, config)
    if config.offline:
        return all(part in (None, other) for part, other in zip(stored, wanted, strict=True))
    return wanted == (stored.negotiated or {}, stored.context or "")


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]
