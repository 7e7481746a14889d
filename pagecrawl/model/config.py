"""The settings of a crawl: plain data, checked once, named like the command's options."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import timedelta
from typing import Any

from pagecrawl.model.errors import UsageError
from pagecrawl.model.patterns import late_pattern
from pagecrawl.model.version import DEFAULT_AGENTNAME

ORDERS = ("random", "bfs", "dfs")
SCOPES = ("site", "domain", "prefix", "any")
RENDER_MODES = ("never", "auto", "always")
START_METHODS = ("fork", "forkserver", "spawn")

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}
_NUMBER = r"(\d+\.?\d*|\.\d+)\s*"
_HEADER_NAME = late_pattern(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_FILE_TYPE = late_pattern(r"[\w+-]+(\.[\w+-]+)*|[\w.+-]+/([\w.+-]+|\*)")
_CONTROL = late_pattern(r"[\x00-\x08\x0a-\x1f\x7f]")


@dataclass(frozen=True, kw_only=True)
class Config:
    """A field with repr=False may hold a password, and is never printed or stored."""

    processes: int = 10  # 0 is sequential
    threads: int = 1
    start_method: str | None = None
    broker: str | None = field(default=None, repr=False)

    order: str = "random"
    about: str | None = None
    random_seed: int | None = None
    scope: str = "site"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    no_query: bool = False
    strip_param: tuple[str, ...] = ()
    sitemap: bool = False
    text_links: bool = False
    files: tuple[str, ...] = ()  # see filetypes.py
    assets: bool = False
    folder: str | None = None  # set from the seeds; see run/seeds.py
    base_url: str | None = None
    follow_actions: bool = False

    render: str = "never"
    browser: str | None = None
    tabs: int | None = None
    wait_for: str | None = None
    click: str | None = None

    max_pages: int | None = None
    max_depth: int | None = None
    max_time: float | None = None
    max_pages_per_host: int | None = None

    per_host: int | None = None
    delay: float = 0.0
    ignore_robots: bool = False
    ignore_nofollow: bool = False
    ignore_traps: bool = False
    no_trap: tuple[str, ...] = ()

    timeout: float = 30.0
    retries: int = 2
    max_size: int = 32 * 2**20
    encoding: str | None = None

    user_agent: str = DEFAULT_AGENTNAME
    header: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    auth: str | None = field(default=None, repr=False)  # USER:PASSWORD
    cookies: str | None = None  # the path of a cookies.txt
    no_cookies: bool = False
    login: str | None = field(default=None, repr=False)
    login_field: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    proxy: tuple[str, ...] = field(default=(), repr=False)
    ca_bundle: str | None = None
    insecure: bool = False
    allow_private: bool = False
    # These two are set from the seeds; see run/seeds.py.
    private_hosts: tuple[str, ...] = ()  # with their ports; all other private addresses are refused
    http_assumed: bool = False  # some seed was written without a scheme, and was given http://

    db: str | None = None
    resume: bool = False
    restart: bool = False
    refresh: bool = False
    keep_runs: int = 2
    strict: bool = False

    cache: Any = field(default=None, repr=False)  # a folder, a mongodb:// URI or a cache object
    cache_expires: float = 30 * 86400.0
    offline: bool = False

    @classmethod
    def from_options(cls, **options: Any) -> "Config":
        """Take options as people write them: "5m", one pattern or many, a dict of headers."""
        if options.pop("sequential", False):
            options["processes"] = 0
        if options.pop("no_store", False):
            options["db"] = None
        known = {each.name for each in fields(cls)}
        values = {}
        for name, value in options.items():
            if name not in known:
                raise UsageError(f"unknown option {name!r}")
            if value is not None:
                try:
                    values[name] = _CONVERTERS.get(name, _path_as_text)(value)
                except (OverflowError, TypeError, ValueError) as error:
                    raise UsageError(f"{_flag(name)}: {error}") from None
        return cls(**values)

    def __post_init__(self) -> None:
        self._check_values()
        self._check_texts()
        self._check_combinations()

    @property
    def renders(self) -> bool:
        return self.render != "never"

    @property
    def has_credentials(self) -> bool:
        """Apart from a password in a seed. Any header may be a key."""
        return bool(self.auth or self.header or self.cookies or self.login)

    def public_settings(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}

    def _check_values(self) -> None:
        for name, least in _LEAST_INTEGER.items():
            value = getattr(self, name)
            if value is not None and (not isinstance(value, int) or value < least):
                raise UsageError(f"{_flag(name)} must be a whole number, {least} or more: {value}")
        for name in ("timeout", "max_time"):
            if getattr(self, name) == 0:
                raise UsageError(f"{_flag(name)} must be more than 0")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise UsageError(f"{_flag(name)} must be one of {', '.join(choices)}")

    def _check_texts(self) -> None:
        for name in ("include", "exclude", "no_trap"):
            for pattern in getattr(self, name):
                try:
                    re.compile(pattern)
                except (re.error, OverflowError, RecursionError) as error:
                    problem = f"{pattern!r} is not a regular expression: {error}"
                    raise UsageError(f"{_flag(name)}: {problem}") from None
        for name, value in (*self.header, ("User-Agent", self.user_agent)):
            if not _HEADER_NAME.fullmatch(name):
                raise UsageError("--header: a name holds a character that HTTP does not allow")
            if _CONTROL.search(value):
                raise UsageError(f"the {name} header holds a line break or control character")
        if self.about and not any(map(str.isalnum, self.about)):
            raise UsageError(f"--about has no word to look for: {self.about!r}")
        if self.auth is not None and ":" not in self.auth:
            raise UsageError("--auth must be USER:PASSWORD")

    def _check_combinations(self) -> None:
        for first, second in _EXCLUSIVE:
            if getattr(self, first) and getattr(self, second):
                raise UsageError(f"{_flag(first)} and {_flag(second)} exclude each other")
        for name, needed in _NEEDS:
            if getattr(self, name) and getattr(self, needed) is None:
                raise UsageError(f"{_flag(name)} needs {_flag(needed)}")
        if self.about and self.order != "random":
            raise UsageError("--about and --order exclude each other")
        for name in ("wait_for", "click"):
            if getattr(self, name) and not self.renders:
                raise UsageError(f"{_flag(name)} needs --render auto or --render always")


def parse_duration(value: str | float | timedelta) -> float:
    """Seconds, from a number, a timedelta or text such as "90", "1.5h" and "30d"."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    elif isinstance(value, str):
        match = re.fullmatch(_NUMBER + "(ms|[smhdw]?)", value.strip().lower())
        if not match:
            raise UsageError(f"{value!r} is not a duration such as 0.5, 90s, 15m, 1h or 30d")
        value = float(match[1]) * _SECONDS[match[2]]
    if not 0 <= value < math.inf:
        raise UsageError(f"{value} is not a duration")
    return float(value)


def parse_size(value: str | int) -> int:
    """Bytes, from a number or text such as "500k" and "32MiB"."""
    if not isinstance(value, str):
        return value
    match = re.fullmatch(_NUMBER + "([kmg]?)(?:i?b)?", value.strip().lower())
    if not match:
        raise UsageError(f"{value!r} is not a size such as 65536, 500k or 32M")
    return int(float(match[1]) * _BYTES[match[2]])


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _texts(value: str | re.Pattern[str] | Iterable[str | re.Pattern[str]]) -> tuple[str, ...]:
    values = [value] if isinstance(value, str | re.Pattern) else value
    return tuple(each if isinstance(each, str) else _pattern_as_text(each) for each in values)


def _pattern_as_text(pattern: re.Pattern[str]) -> str:
    letters = {re.I: "i", re.M: "m", re.S: "s", re.X: "x", re.A: "a"}
    flags = "".join(letter for flag, letter in letters.items() if pattern.flags & flag)
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def _pairs(value: Any, separator: str) -> tuple[tuple[str, str], ...]:
    if isinstance(value, Mapping):
        value = value.items()
    elif isinstance(value, str):
        value = [value]
    pairs = [each.split(separator, 1) if isinstance(each, str) else each for each in value]
    if any(len(pair) != 2 for pair in pairs):
        raise UsageError(f"expected NAME{separator}VALUE")
    return tuple((str(name).strip(), str(text)) for name, text in pairs)


def _file_types(value: str | Iterable[str]) -> tuple[str, ...]:
    """From "pdf, .MD" or a list of such."""
    written = re.split(r"[\s,]+", value if isinstance(value, str) else ",".join(value))
    entries = [each.lower().removeprefix("*.").removeprefix(".") for each in written if each]
    for entry in entries:
        if not _FILE_TYPE.fullmatch(entry):
            raise UsageError(f"{entry!r} is not an extension, a media type such as image/*, or all")
    return tuple(entries)


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("max_time", "delay", "timeout", "cache_expires"), parse_duration),
    **dict.fromkeys(("include", "exclude", "strip_param", "no_trap", "private_hosts"), _texts),
    "proxy": lambda value: _texts(value.values() if isinstance(value, Mapping) else value),
    "about": lambda value: value if isinstance(value, str) else " ".join(value),
    "max_size": parse_size,
    "files": _file_types,
    "header": lambda value: tuple((name, text.strip()) for name, text in _pairs(value, ":")),
    "login_field": lambda value: _pairs(value, "="),
    "auth": lambda value: value if isinstance(value, str) else ":".join(value),
}
_LEAST_INTEGER = {
    **dict.fromkeys(("processes", "max_depth", "retries"), 0),
    **dict.fromkeys(("threads", "max_pages", "max_pages_per_host", "per_host"), 1),
    **dict.fromkeys(("max_size", "keep_runs", "tabs"), 1),
}
_CHOICES = {"order": ORDERS, "scope": SCOPES, "start_method": START_METHODS, "render": RENDER_MODES}
_EXCLUSIVE = (
    ("resume", "restart"),
    ("offline", "refresh"),
    ("no_cookies", "cookies"),
    ("no_cookies", "login"),
)
_NEEDS = (("offline", "cache"), ("login_field", "login"), ("resume", "db"), ("refresh", "db"))
