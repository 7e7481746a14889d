"""Answers that keep robots out, and so say nothing of the link."""

from pagecrawl.model.records import Visit
from pagecrawl.model.urls import is_web, path_of

REASON = "robot-wall"

_STATUSES = frozenset({403, 405, 503})
_MADE_UP_STATUS = 999
# Set by the protection services, on their challenges and refusals.
_HEADERS = frozenset(
    {"cf-mitigated", "x-amzn-waf-action", "x-datadome", "x-dd-b", "x-kpsdk-ct", "x-px-block"}
    | {"x-sucuri-block", "x-vercel-mitigated"}
)
_SERVERS = ("akamaighost", "datadome", "ddos-guard")


def is_wall(visit: Visit) -> bool:
    response = visit.response
    if response is None or visit.state != "failed":
        return False
    if response.status == _MADE_UP_STATUS or visit.reason == REASON:
        return True
    server = (response.header("server") or "").lower()
    is_marked = server.startswith(_SERVERS) or any(map(response.header, _HEADERS))
    return response.status in _STATUSES and is_marked


def is_hidden_address(url: str) -> bool:
    """Cloudflare's stand-in for a mailto: link, which a script in the page turns back."""
    return is_web(url) and path_of(url) == "/cdn-cgi/l/email-protection"
