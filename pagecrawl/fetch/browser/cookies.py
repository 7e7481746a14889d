"""Cookies as the DevTools protocol writes them."""

from collections.abc import Iterable
from math import inf

from pagecrawl.fetch.browser.devtools import Message
from pagecrawl.model.records import Cookie


def to_browser(cookie: Cookie) -> Message:
    host = f"[{cookie.domain}]" if ":" in cookie.domain else cookie.domain
    return {
        "name": _as_text(cookie.name),
        "value": _as_text(cookie.value),
        "domain": host if cookie.host_only else "." + host,
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": cookie.http_only,
        **({} if cookie.expires == inf else {"expires": cookie.expires}),
        **_same_site(cookie),
    }


def from_browser(fields: Message) -> Cookie:
    return Cookie(
        _as_bytes(fields["name"]),
        _as_bytes(fields["value"]),
        fields["domain"].lstrip(".").strip("[]"),
        host_only=not fields["domain"].startswith("."),
        path=fields["path"],
        secure=fields["secure"],
        expires=inf if fields["session"] else fields["expires"],
        http_only=fields["httpOnly"],
        same_site=fields.get("sameSite", "").lower(),
    )


def changes(before: Iterable[Cookie], after: Iterable[Cookie]) -> tuple[Cookie, ...]:
    """What a jar must add to go from the one to the other. A removed cookie has expired."""
    old, new = ({_identity(each): each for each in cookies} for cookies in (before, after))
    removed = [old[key]._replace(expires=0.0) for key in old.keys() - new.keys()]
    return (*removed, *(cookie for key, cookie in new.items() if old.get(key) != cookie))


def _same_site(cookie: Cookie) -> Message:
    """Only its own and the seeds' pages get a cookie from a file, and they may need it anywhere."""
    if cookie.same_site in ("none", "unknown"):
        return {"sameSite": "None"} if cookie.secure else {}
    return {"sameSite": cookie.same_site.title()} if cookie.same_site else {}


def _identity(cookie: Cookie) -> tuple[object, ...]:
    return cookie.name, cookie.domain, cookie.host_only, cookie.path


def _as_text(latin1: str) -> str:
    return latin1.encode("latin-1").decode(errors="replace")


def _as_bytes(text: str) -> str:
    return text.encode(errors="replace").decode("latin-1")
