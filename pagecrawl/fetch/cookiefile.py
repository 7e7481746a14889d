"""Reading a Netscape cookies.txt, as browsers export it and as people then save it."""

import re
from math import inf
from pathlib import Path

from pagecrawl.fetch.cookies import CONTROL
from pagecrawl.fetch.failures import cause_of
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Cookie
from pagecrawl.model.urls import hostname_of, resolve
from pagecrawl.parse.textfile import read_lines, require_utf8

_LINE = re.compile(
    r"(?P<domain>[^\s/@?#]+)\s+(?P<subdomains>true|false)\s+(?P<path>/[^\t]*?)\s+"
    r"(?P<secure>true|false)\s+(?:(?P<expires>-?[0-9]+(?:\.[0-9]*)?)|(?<=\t))\s(?P<pair>.+)",
    re.IGNORECASE,
)
_FIELDS = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value"


def read_cookie_file(path: str) -> list[Cookie]:
    try:
        lines = read_lines(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise UsageError(f"--cookies: cannot read {path}: {cause_of(error)}") from None
    cookies = []
    for number, line in enumerate(lines, 1):
        http_only = line.lstrip().startswith("#HttpOnly_")
        line = line.lstrip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        require_utf8(line, f"--cookies: {path}", number)
        cookie = _parse_line(line)
        if cookie is None:
            problem = f"not a Netscape cookies.txt line ({_FIELDS}, with tabs between)"
            raise UsageError(f"--cookies: {path}, line {number}: {problem}")
        cookies.append(cookie._replace(http_only=http_only))
    return cookies


def _parse_line(line: str) -> Cookie | None:
    match = _LINE.fullmatch(line)
    if not match or CONTROL.search(line):
        return None
    domain = match["domain"].lstrip(".")
    url = resolve(None, f"http://{domain}/") or resolve(None, f"http://[{domain}]/")
    name, value = _name_and_value(match["pair"])
    if url is None or "\t" in value or not (name or value):
        return None
    expires = float(match["expires"] or 0)
    return Cookie(
        name.encode().decode("latin-1"),
        value.encode().decode("latin-1"),
        hostname_of(url),
        host_only=match["subdomains"].lower() == "false",
        path=match["path"],
        secure=match["secure"].lower() == "true",
        expires=expires if expires > 0 else inf,  # a session cookie
        same_site="unknown",
    )


def _name_and_value(pair: str) -> tuple[str, str]:
    """Editors strip the tab before an empty value, and turn tabs into spaces."""
    pair = pair.lstrip(" ").rstrip()
    name, _, value = pair.partition("\t" if "\t" in pair else " ")
    return name.strip(), value.strip()
