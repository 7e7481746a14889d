"""The options that commands share, and the parser that a command's table of options makes."""

import argparse
import re
import sys
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from pagecrawl.model.config import OPTIONS
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Option, Use, flag
from pagecrawl.model.terminal import say
from pagecrawl.model.values import SWITCH, Value, text, texts

BROKER_VARIABLE = "PAGECRAWL_BROKER"
REQUESTS = Use.POLITENESS | Use.REACHING | Use.RENDERING

JSON = Option(SWITCH, "print JSON")
VERBOSE = Option(SWITCH, "print a line for each URL")
QUIET = Option(SWITCH, "show no progress bar")
SEEDS = {
    "seed": Option(
        texts("SEED"), "a URL or a host name; or a folder, as ./public", use=Use.POSITIONAL
    ),
    "seeds": Option(text("FILE"), "more seeds, a line each or a CSV; - is standard input"),
}
_SEQUENTIAL = Option(
    SWITCH,
    "no Pool: one request at a time, all else the same",
    excludes=("processes", "broker"),
    use=Use.SPEED,
)
_SHORT = {"output": ["-o"], "quiet": ["-q"], "verbose": ["-v"]}
_TITLES = {
    Use.COMMON: "most used",
    Use.PAGES: "which pages",
    Use.TEXT: "text",
    Use.OUTPUT: "output",
    Use.SPEED: "speed",
    Use.SCOPE: "what to crawl",
    Use.POLITENESS: "politeness and bounds",
    Use.REACHING: "reaching sites",
    Use.RENDERING: "sites that need JavaScript",
    Use.FILE: "the crawl file",
    Use.CACHE: "cache",
}


def positional(value: Value, help: str) -> Option:
    return Option(value, help, use=Use.POSITIONAL | Use.REQUIRED)


def crawl_options(groups: Use, but: Collection[str] = ()) -> dict[str, Option]:
    """model/config.py declares them."""
    options = {**OPTIONS, "sequential": _SEQUENTIAL}
    return {
        name: each
        for name, each in options.items()
        if each.use & groups and each.help and name not in but
    }


def seeds_from(args: argparse.Namespace) -> list[str]:
    seeds = [*args.seed, *(_read_seeds(args.seeds) if args.seeds else ())]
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


class Parser(argparse.ArgumentParser):
    """It sets no defaults and requires nothing, since a job file may yet have its say."""

    def __init__(self, command: str, about: str | None, options: Mapping[str, Option]) -> None:
        # No abbreviations: a new option would change what they mean.
        super().__init__(f"pagecrawl {command}", description=about, allow_abbrev=False)
        self.argument_default = argparse.SUPPRESS
        self.positionals = {k: each for k, each in options.items() if Use.POSITIONAL in each.use}
        shown = (
            each.value.shown + "..." * each.value.repeats for each in self.positionals.values()
        )
        self.usage = " ".join([self.prog, *shown, "[options]"])
        groups = {use: self.add_argument_group(title) for use, title in _TITLES.items()}
        for name, (value, help, default, _, _, use) in options.items():
            if name in self.positionals:
                self.add_argument(name, nargs="*", metavar=value.shown, help=help)
                continue
            help += (
                f" (default: {default})" * (default is not None) + "; may repeat" * value.repeats
            )
            how: dict[str, Any] = {"action": "store_true"}
            if value is not SWITCH:
                action = "append" if value.repeats else "store"
                how = {"action": action, "type": value.from_text, "metavar": value.shown}
            group = next((groups[each] for each in groups if each in use), self)
            group.add_argument(*_SHORT.get(name, ()), flag(name), help=help, **how)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments:"):
            # What follows a misspelt option may be a password.
            message = re.sub(r"( -[\w-]+)[= ].*", r"\1", message, count=1, flags=re.S)
        raise UsageError(f"{message} (see {self.prog} --help)")
