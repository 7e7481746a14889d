"""Whether a stored answer suits a request, where the site's Vary header says that it may not."""

from pagecrawl.cache.keys import request_header
from pagecrawl.config import Config
from pagecrawl.records import Request, Response
from pagecrawl.version import DEFAULT_AGENTNAME

# Any other header is one of the credentials in the key, a cookie that the site set, or
# Accept-Encoding, which makes no difference to a decoded body.
_NEGOTIATING_HEADERS = ("user-agent", "accept", "accept-language")

Variant = dict[str, str]


def variant_of(request: Request, response: Response, config: Config) -> Variant:
    """The request's values of the headers that the response varies by. A default is left out."""
    names = _varies_by(response)
    values = {name: request_header(request, name) for name in _NEGOTIATING_HEADERS if name in names}
    if values.get("user-agent") == "" and config.user_agent != DEFAULT_AGENTNAME:
        values["user-agent"] = config.user_agent
    return {name: value for name, value in values.items() if value}


def suits(stored: Variant | None, request: Request, response: Response, config: Config) -> bool:
    """`stored` is None for an entry that does not record its variant."""
    if config.offline and stored is None:
        return True
    if "*" in _varies_by(response):
        return config.offline
    return variant_of(request, response, config) == (stored or {})


def _varies_by(response: Response) -> set[str]:
    return {name.strip() for name in ",".join(response.header_values("vary")).lower().split(",")}
