"""The options that the crawling commands share. model/config.py declares them."""

import argparse
import os
import sys
from collections.abc import Collection, Iterable
from typing import Any

from pagecrawl.cli.messages import say
from pagecrawl.model.config import OPTIONS, Config, Use, flag, options_for
from pagecrawl.model.errors import UsageError

BROKER_VARIABLE = "PAGECRAWL_BROKER"
REQUESTS = Use.POLITENESS | Use.REACHING | Use.RENDERING
_TITLES = {
    Use.COMMON: "most used",
    Use.SPEED: "speed",
    Use.SCOPE: "what to crawl",
    Use.POLITENESS: "politeness and bounds",
    Use.REACHING: "reaching sites",
    Use.RENDERING: "sites that need JavaScript",
    Use.FILE: "the crawl file",
    Use.CACHE: "cache",
}
Group = argparse.ArgumentParser | argparse._ArgumentGroup


def switch(group: Group, name: str, help: str) -> None:
    group.add_argument(name, action="store_true", help=help)


def option(group: Group, name: str, metavar: str, help: str, **details: Any) -> None:
    details.setdefault("type", int if metavar == "N" else str)
    group.add_argument(name, metavar=metavar, help=help, **details)


def add_seed_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "seed", nargs="*", metavar="SEED", help="a URL or a host name; or a folder, as ./public"
    )
    option(parser, "--seeds", "FILE", "more seeds, a line each or a CSV; - is standard input")
    add_options(parser, options_for(Use.SEEDS))


def add_groups(parser: argparse.ArgumentParser, groups: Use, but: Collection[str] = ()) -> None:
    """Each option goes to the first of these groups that has it."""
    done = set(but)
    for use, title in _TITLES.items():
        if use in groups:
            group = parser.add_argument_group(title)
            add_options(group, [name for name in options_for(use) if name not in done])
            done.update(options_for(use))
            if use is Use.SPEED and "broker" not in but:
                switch(group, "--sequential", "no Pool: one request at a time, all else the same")


def add_options(group: Group, names: Iterable[str]) -> None:
    for name in names:
        _, value, help, _, _ = OPTIONS[name]
        if value.choices:
            group.add_argument(flag(name), choices=value.choices, help=help)
        elif value.placeholder is None:
            switch(group, flag(name), help)
        else:
            action = "append" if value.repeats else "store"
            option(group, flag(name), value.placeholder, help, action=action)


def config_from(args: argparse.Namespace, **overrides: Any) -> Config:
    return Config.from_options(**{**options_from(args), **overrides})


def options_from(args: argparse.Namespace) -> dict[str, Any]:
    names = {*OPTIONS, "sequential", "no_store"}
    options = {name: value for name, value in vars(args).items() if name in names}
    if options.get("sequential") and (options.get("processes") or options.get("broker")):
        raise UsageError("--sequential excludes --processes and --broker")
    if "broker" in options and not options["sequential"]:
        options["broker"] = options["broker"] or os.environ.get(BROKER_VARIABLE) or None
    return options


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
