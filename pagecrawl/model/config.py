"""The options of a crawl, each declared once.

The command line, job files, the library, resuming, link checks and the cluster follow from these.
"""

import math
import re
from dataclasses import dataclass
from typing import Any, Self

from pagecrawl.model import values
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Options, Use, option
from pagecrawl.model.values import (
    DEADLINE,
    DURATION,
    PATTERNS,
    SWITCH,
    choice,
    count,
    pairs,
    text,
    texts,
)
from pagecrawl.model.version import DEFAULT_AGENTNAME

RENDER_MODES = ("never", "auto", "always")
START_METHODS = ("fork", "forkserver", "spawn")


SEEDS, SPEED, SCOPE, POLITENESS, REACHING, RENDERING, FILE, CACHE, *_ = Use
*_, COMMON, SECRET, TRAVELS, IDENTITY, CHECKS, ONCE, MANY_PAGES = Use


@dataclass(frozen=True, kw_only=True)
class Config(Options):
    base_url: str | None = option(
        SEEDS | CHECKS, text("URL"), "the address at which a folder will be published"
    )
    folder: str | None = option(CHECKS, text("DIR"))
    private_hosts: tuple[str, ...] = option(TRAVELS, texts("HOST:PORT"))  # no others are allowed
    http_assumed: bool = option(CHECKS, SWITCH)  # for a seed that was written without a scheme

    processes: int = option(SPEED | COMMON | TRAVELS | CHECKS, count(0), "size of the Pool", 10)
    threads: int | None = option(
        SPEED | CHECKS,
        count(1),
        "requests in flight in each process (default: 1, and up to 50 for many domains)",
    )
    start_method: str | None = option(
        SPEED | ONCE, choice(*START_METHODS), "how workers are started"
    )
    broker: str | None = option(
        SPEED | SECRET, text("URL"), "load on a cluster (default: $PAGECRAWL_BROKER)"
    )

    scope: str = option(
        SCOPE | COMMON | IDENTITY,
        choice("site", "domain", "prefix", "any"),
        "the seed's host with its www and https twins, its domain, below its path, or anywhere",
        "site",
    )
    include: tuple[str, ...] = option(SCOPE | IDENTITY, PATTERNS, "only URLs that match")
    exclude: tuple[str, ...] = option(
        SCOPE | COMMON | IDENTITY | CHECKS, PATTERNS, "no URLs that match"
    )
    no_query: bool = option(SCOPE | IDENTITY, SWITCH, "no URLs that have a query")
    strip_param: tuple[str, ...] = option(
        SCOPE | CHECKS, texts("NAME"), "drop this from queries: utm_*"
    )
    sitemap: bool = option(SCOPE | MANY_PAGES, SWITCH, "also take URLs from the site's sitemaps")
    text_links: bool = option(SCOPE | TRAVELS, SWITCH, "also take URLs written in plain text")
    ignore_nofollow: bool = option(SCOPE, SWITCH, "follow links that are marked nofollow")
    ignore_traps: bool = option(SCOPE, SWITCH, "load URLs that seem to have no end")
    no_trap: tuple[str, ...] = option(SCOPE, PATTERNS, "the same for the URLs that match")
    order: str = option(SCOPE, choice("random", "bfs", "dfs"), "which URL goes next", "random")
    about: str | None = option(
        SCOPE | MANY_PAGES,
        values.WORDS,
        "load first what is most likely about these words",
        excludes=("order",),
    )
    random_seed: int | None = option(
        SCOPE, count(-math.inf), "makes the order of a sequential crawl repeatable"
    )
    max_pages: int | None = option(
        SCOPE | COMMON | MANY_PAGES, count(1), "stop when this many pages are loaded"
    )
    max_depth: int | None = option(SCOPE, count(0), "links from a seed, by the shortest path")
    max_time: float | None = option(SCOPE | MANY_PAGES, DEADLINE, "stop after this long: 15m, 2h")
    max_pages_per_host: int | None = option(
        SCOPE | MANY_PAGES, count(1), "skip the rest of a host after this many pages"
    )

    per_host: int | None = option(
        POLITENESS | TRAVELS | CHECKS,
        count(1),
        "requests at once (default: --processes for a seed, else 2)",
    )
    delay: float = option(
        POLITENESS | COMMON | TRAVELS | CHECKS,
        DURATION,
        "least time between two requests to one domain",
        0,
    )
    ignore_robots: bool = option(POLITENESS | CHECKS, SWITCH, "do not obey robots.txt")
    timeout: float = option(POLITENESS | TRAVELS | CHECKS, DEADLINE, "for a whole request", 30)
    retries: int = option(POLITENESS | TRAVELS | CHECKS, count(0), "after a transient fault", 2)
    max_size: int = option(POLITENESS | TRAVELS, values.SIZE, "largest decoded body", "32M")
    encoding: str | None = option(POLITENESS | TRAVELS, text("NAME"), "read pages in this charset")

    user_agent: str = option(
        REACHING | TRAVELS | CHECKS, text("TEXT"), "the crawler's name", DEFAULT_AGENTNAME
    )
    header: tuple[tuple[str, str], ...] = option(
        REACHING | SECRET, pairs("'NAME: VALUE'", ":", strip=True), "for the seeds' hosts"
    )
    auth: str | None = option(
        REACHING | SECRET, values.CREDENTIALS, "HTTP Basic credentials for the seeds' hosts"
    )
    cookies: str | None = option(REACHING, text("FILE"), "start with those of this cookies.txt")
    no_cookies: bool = option(
        REACHING | TRAVELS | CHECKS, SWITCH, "keep and send none", excludes=("cookies", "login")
    )
    login: str | None = option(REACHING | SECRET, text("URL"), "first submit the login form there")
    login_field: tuple[tuple[str, str], ...] = option(
        REACHING | SECRET, pairs("NAME=VALUE", "="), "a field of it", needs="login"
    )
    follow_actions: bool = option(
        REACHING,
        SWITCH,
        "also request edit forms and, with credentials, links that may change things",
    )
    proxy: tuple[str, ...] = option(
        REACHING | SECRET | TRAVELS, texts("URL"), "http, https or socks5; several take turns"
    )
    ca_bundle: str | None = option(
        REACHING | CHECKS, text("FILE"), "trust these certificates instead of the system's"
    )
    insecure: bool = option(REACHING | TRAVELS | CHECKS, SWITCH, "do not verify TLS certificates")
    allow_private: bool = option(
        REACHING | TRAVELS, SWITCH, "follow links from public seeds to private addresses"
    )

    render: str = option(
        RENDERING | COMMON | TRAVELS,
        choice(*RENDER_MODES),
        "run scripts in a browser: on no page, on those that need it, or on all",
        "never",
    )
    browser: str | None = option(
        RENDERING, text("PATH"), "which Chromium or Chrome (default: one that is installed)"
    )
    tabs: int | None = option(
        RENDERING, count(1), "pages in a browser at once (default: two a core, at least 4)"
    )
    wait_for: str | None = option(
        RENDERING | TRAVELS, text("CSS"), "an element that must appear on each page", needs="render"
    )
    click: str | None = option(
        RENDERING | TRAVELS,
        text("CSS"),
        'a "load more" control, to press until it is gone',
        needs="render",
    )

    db: str | None = option(
        FILE | COMMON | MANY_PAGES,
        text("FILE"),
        "the crawl file (default: HOST.crawl in the current folder)",
    )
    files: tuple[str, ...] = option(
        FILE | TRAVELS | MANY_PAGES,
        values.FILE_TYPES,
        "also store linked files: pdf,md,json or image/* or all",
    )
    assets: bool = option(
        FILE | COMMON | TRAVELS | MANY_PAGES,
        SWITCH,
        "also store what pages need to be shown: images, styles, scripts",
    )
    resume: bool = option(
        FILE | ONCE | MANY_PAGES,
        SWITCH,
        "carry the last run on past its limit, and retry transient faults",
        excludes=("restart",),
        needs="db",
    )
    restart: bool = option(FILE | ONCE, SWITCH, "drop an interrupted run instead of resuming it")
    refresh: bool = option(
        FILE | COMMON | TRAVELS | MANY_PAGES,
        SWITCH,
        "download only what has changed since the last run",
        needs="db",
    )
    budget: int | None = option(
        FILE | ONCE | MANY_PAGES,
        count(1),
        "ask only so many URLs, where change is likeliest, and keep the other pages",
        excludes=("max_pages",),
        needs="refresh",
    )
    keep_runs: int = option(FILE, values.RUNS, "how many runs the file keeps", 2)
    strict: bool = option(FILE, SWITCH, "exit with status 8 if the run is not complete")

    cache: Any = option(
        CACHE | SECRET | TRAVELS,
        values.CACHE,
        "a folder or a mongodb:// URI, shared between crawls",
    )
    cache_expires: float = option(CACHE | TRAVELS, DURATION, "how long an entry is good", "30d")
    offline: bool = option(
        CACHE | TRAVELS | ONCE, SWITCH, "use only the cache", excludes=("refresh",), needs="cache"
    )

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        if options.pop("sequential", False):
            options["processes"] = 0
        if options.pop("no_store", False):
            options["db"] = None
        return super().from_options(**options)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, content in (*self.header, ("User-Agent", self.user_agent)):
            if not re.fullmatch(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+", name):
                raise UsageError("--header: a name holds a character that HTTP does not allow")
            if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", content):
                raise UsageError(f"the {name} header holds a line break or control character")

    @property
    def renders(self) -> bool:
        return self.render != "never"

    @property
    def adapts_threads(self) -> bool:
        return bool(self.processes) and not (self.threads or self.broker)

    @property
    def has_credentials(self) -> bool:
        """Apart from a password in a seed. Any header may be a key."""
        return bool(self.auth or self.header or self.cookies or self.login)

    def public_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in OPTIONS if SECRET not in OPTIONS[name].use}


OPTIONS = Config.declared()


def options_for(use: Use) -> list[str]:
    return [name for name, declared in OPTIONS.items() if declared.use & use]
