"""Filling in a site's login form before a crawl. The Session keeps the cookies that it earns."""

from typing import NamedTuple
from urllib.parse import urlencode

import webencodings

from pagecrawl.content.tree import base_url, parse_html
from pagecrawl.fetch.forms import Fields, Form
from pagecrawl.fetch.loader import Loader
from pagecrawl.fetch.session import Session, login_url
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import (
    MAX_REDIRECTS,
    REDIRECT_STATUSES,
    Failure,
    Headers,
    Request,
    Response,
)
from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import (
    canonical,
    host_of,
    is_web,
    origin_of,
    redirect_target,
    resolve,
)


class _Page(NamedTuple):
    url: str
    base: str
    encoding: str
    forms: list[Form]


def log_in(config: Config, session: Session, loader: Loader) -> None:
    """Raises PagecrawlError if the login evidently failed."""
    start = login_url(config)
    given = dict(config.login_field)
    page = _follow(Request(start), session, loader)
    form = _choose_form(page, given)
    action = canonical(resolve(page.base, form.action) or "") if form.action else page.url
    _check_destination(start, action)
    _check_destination(page.url, action)
    request = _submission(page, action, form.method, form.filled_in(given))
    landing = _follow(request, session, loader, submits=True)
    # A form for changing the password is another form.
    if form.passwords and any(each.passwords == form.passwords for each in landing.forms):
        raise _failed("the password form came back; check the --login-field values")


def _choose_form(page: _Page, given: dict[str, str]) -> Form:
    """The one with most of the given fields. A sign-up form tends to have two passwords."""
    if not page.forms:
        raise _failed(f"{_shown(page.url)} has no form (if a script makes it, use --cookies)")
    form = max(
        page.forms,
        key=lambda form: (len(form.names & set(given)), len(form.passwords) == 1, -len(form.names)),
    )
    if given and form.names.isdisjoint(given):
        names = printable(", ".join(sorted(form.names))) or "none"
        raise _failed(f"no form has the fields given; the likeliest one has: {names}")
    return form


def _submission(page: _Page, action: str, method: str, fields: Fields) -> Request:
    label = "utf-8" if page.encoding.startswith("utf-16") else page.encoding
    codec = (webencodings.lookup(label) or webencodings.UTF8).codec_info.name
    data = urlencode(fields, encoding=codec, errors="xmlcharrefreplace")
    # Frameworks check these two against forged requests.
    headers: Headers = (("Referer", page.url), ("Origin", origin_of(page.url)))
    if method == "post":
        return Request(action, headers=headers, form=data.encode())
    return Request(f"{action.partition('?')[0]}?{data}", headers=headers)


def _follow(request: Request, session: Session, loader: Loader, submits: bool = False) -> _Page:
    for _ in range(MAX_REDIRECTS + 1):
        response = _load(request, session, loader)
        location = response.header("location")
        if response.status not in REDIRECT_STATUSES or location is None:
            return _read(request.url, response)
        target = redirect_target(request.url, location)
        if target is None or not is_web(target):
            raise _failed(f"{_shown(request.url)} redirects to something that is no web address")
        if submits and _carries_fields(request, response.status, target):
            _check_destination(request.url, target)
            request = request._replace(url=target)
        else:
            request, submits = Request(target), False
    raise _failed(f"more than {MAX_REDIRECTS} redirects")


def _carries_fields(request: Request, status: int, target: str) -> bool:
    if request.form is not None:
        return status in (307, 308)
    query = request.url.partition("?")[2]
    return bool(query) and query in target


def _load(request: Request, session: Session, loader: Loader) -> Response:
    result = loader.load(
        request._replace(headers=request.headers + session.headers_for(request.url))
    )
    if isinstance(result, Failure):
        raise _failed(f"{_shown(request.url)}: {result}")
    if result.status >= 400:
        raise _failed(f"{_shown(request.url)} answered HTTP {result.status}")
    session.remember(request.url, result)
    return result


def _read(url: str, response: Response) -> _Page:
    if response.packed is None:
        return _Page(url, url, "", [])
    tree = parse_html(unpack(response.packed), response.encoding)
    return _Page(url, base_url(tree, url), response.encoding, list(map(Form, tree.iter("form"))))


def _check_destination(source: str, target: str) -> None:
    if not is_web(target):
        raise _failed("the form is not sent to a web address (if a script sends it, use --cookies)")
    if host_of(target) != host_of(source):
        raise _failed(
            f"the fields would go to another host, {host_of(target)}; "
            "if you trust it, give its login page as --login"
        )
    if source.startswith("https:") and not target.startswith("https:"):
        raise _failed("the fields would go from https to plain http")


def _shown(url: str) -> str:
    """A query may hold the password."""
    return url.partition("?")[0]


def _failed(cause: str) -> PagecrawlError:
    return PagecrawlError(f"login failed: {cause}")
