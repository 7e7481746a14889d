"""The options that the crawling commands share. Each is a field of Config, by the same name."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from pagecrawl.cli.messages import say
from pagecrawl.model.config import ORDERS, RENDER_MODES, SCOPES, START_METHODS, Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.version import DEFAULT_AGENTNAME

BROKER_VARIABLE = "PAGECRAWL_BROKER"
Group = argparse.ArgumentParser | argparse._ArgumentGroup


def switch(group: Group, name: str, help: str) -> None:
    group.add_argument(name, action="store_true", help=help)


def option(group: Group, name: str, metavar: str, help: str, **details: Any) -> None:
    details.setdefault("type", int if metavar == "N" else str)
    group.add_argument(name, metavar=metavar, help=help, **details)


def put_first(parser: argparse.ArgumentParser, title: str, names: Sequence[str]) -> None:
    """Move options, which other commands share, to the top of this one's --help."""
    first = parser.add_argument_group(title)
    parser._action_groups.insert(0, parser._action_groups.pop())
    for name in names:
        for group in parser._action_groups[1:]:
            for action in [each for each in group._group_actions if each.dest == name]:
                group._group_actions.remove(action)
                first._group_actions.append(action)


def add_seed_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "seed", nargs="*", metavar="SEED", help="a URL or a host name; or a folder, as ./public"
    )
    option(parser, "--seeds", "FILE", "more seeds, a line each or a CSV; - is standard input")
    option(parser, "--base-url", "URL", "the address at which a folder will be published")


def add_pool_options(parser: argparse.ArgumentParser, curve: bool = False) -> None:
    group = parser.add_argument_group("speed")
    if curve:
        option(group, "--processes", "N,N...", "Pool sizes to try (default: 10)", dest="sizes")
    else:
        option(group, "--processes", "N", "size of the Pool (default: 10)")
        switch(group, "--sequential", "no Pool: one request at a time, all else the same")
        option(group, "--broker", "URL", f"load on a cluster (default: ${BROKER_VARIABLE})")
    option(group, "--threads", "N", "requests in flight in each process (default: 1)")
    group.add_argument("--start-method", choices=START_METHODS, help="how workers are started")


def add_scope_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to crawl")
    group.add_argument(
        "--scope",
        choices=SCOPES,
        help="the seed's host with its www and https twins (default), its registrable domain,"
        " below its path, or anywhere",
    )
    option(group, "--include", "RE", "only URLs that match; may repeat", action="append")
    option(group, "--exclude", "RE", "no URLs that match; may repeat", action="append")
    switch(group, "--no-query", "no URLs that have a query")
    option(
        group, "--strip-param", "NAME", "drop this from queries: utm_*; may repeat", action="append"
    )
    switch(group, "--sitemap", "also take URLs from the site's sitemaps")
    switch(group, "--text-links", "also take URLs that are written in plain text")
    switch(group, "--ignore-nofollow", "follow links that are marked nofollow")
    switch(group, "--ignore-traps", "load URLs that seem to have no end")
    option(
        group, "--no-trap", "RE", "the same for the URLs that match; may repeat", action="append"
    )
    group.add_argument("--order", choices=ORDERS, help="which URL goes next (default: random)")
    option(group, "--about", "WORDS", "load first what is most likely about these words")
    option(group, "--random-seed", "N", "makes the order of a sequential crawl repeatable")
    option(group, "--max-pages", "N", "stop when this many pages are loaded")
    option(group, "--max-depth", "N", "links to follow from a seed, by the shortest path")
    option(group, "--max-time", "S", "stop after this long: 90, 15m, 2h")
    option(group, "--max-pages-per-host", "N", "skip the rest of a host after this many pages")


def add_request_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("politeness and bounds")
    option(group, "--per-host", "N", "requests at once (default: --processes for a seed, else 2)")
    option(group, "--delay", "S", "least time between two requests to one host (default: 0)")
    switch(group, "--ignore-robots", "do not obey robots.txt")
    option(group, "--timeout", "S", "deadline of a whole request (default: 30)")
    option(group, "--retries", "N", "further tries after a fault that may pass (default: 2)")
    option(group, "--max-size", "BYTES", "largest decoded body (default: 32M)")
    option(group, "--encoding", "NAME", "read every page in this charset")

    group = parser.add_argument_group("reaching sites")
    option(group, "--user-agent", "TEXT", f"default: {DEFAULT_AGENTNAME}")
    option(group, "--header", "'NAME: VALUE'", "for the seeds' hosts; may repeat", action="append")
    option(group, "--auth", "USER:PASSWORD", "HTTP Basic credentials for the seeds' hosts")
    option(group, "--cookies", "FILE", "start with the cookies of a Netscape cookies.txt")
    switch(group, "--no-cookies", "keep and send no cookies")
    option(group, "--login", "URL", "first submit the login form on this page")
    option(group, "--login-field", "NAME=VALUE", "a field of it; may repeat", action="append")
    switch(group, "--follow-actions", "with credentials, also request links that may change things")
    option(group, "--proxy", "URL", "http, https or socks5; repeat to rotate", action="append")
    option(group, "--ca-bundle", "FILE", "trust these certificates instead of the system's")
    switch(group, "--insecure", "do not verify TLS certificates")
    switch(group, "--allow-private", "follow links from public seeds to private addresses")

    group = parser.add_argument_group("sites that need JavaScript")
    group.add_argument(
        "--render",
        choices=RENDER_MODES,
        help="run scripts in a browser: on no page (default), on those that need it, or on all",
    )
    option(group, "--browser", "PATH", "which Chromium or Chrome (default: one that is installed)")
    option(group, "--tabs", "N", "pages in a browser at once (default: two a core, at least 4)")
    option(group, "--wait-for", "CSS", "an element that must appear on each rendered page")
    option(group, "--click", "CSS", 'a "load more" control, to press until it is gone')


def add_cache_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("cache")
    option(group, "--cache", "DIR|URI", "a folder or a mongodb:// URI, shared between crawls")
    option(group, "--cache-expires", "DURATION", "how long an entry is good (default: 30d)")
    switch(group, "--offline", "use only the cache")


def config_from(args: argparse.Namespace, **overrides: Any) -> Config:
    names = {each.name for each in fields(Config)} | {"sequential", "no_store"}
    options = {name: value for name, value in vars(args).items() if name in names}
    if options.get("sequential") and (options.get("processes") or options.get("broker")):
        raise UsageError("--sequential excludes --processes and --broker")
    if "broker" in options and not options["sequential"]:
        options["broker"] = options["broker"] or os.environ.get(BROKER_VARIABLE) or None
    return Config.from_options(**{**options, **overrides})


def seeds_from(args: argparse.Namespace) -> list[str]:
    seeds = list(args.seed)
    if args.seeds:
        seeds += _read_seeds(args.seeds)
    if not seeds:
        raise UsageError("give a seed URL, or --seeds FILE")
    return seeds


def _read_seeds(name: str) -> list[str]:
    from pagecrawl.parse.seeds import parse_seeds

    if name == "-":
        return parse_seeds(sys.stdin.buffer.read(), "standard input", say)
    try:
        with open(name, "rb") as file:
            return parse_seeds(file.read(), name, say)
    except OSError as error:
        raise UsageError(f"cannot read the seeds file {name}: {error.strerror}") from None
