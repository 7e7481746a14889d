"""The command line. A command is a module with a table `ARGUMENTS`, and `run(args)`.

`args` has the value of each argument, and as `given` a dict of those that the user has set.
"""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from pagecrawl.cli.mistakes import catch_file_as_seed, catch_misspelt_command
from pagecrawl.cli.options import BROKER_VARIABLE, Parser
from pagecrawl.model.errors import PagecrawlError, UsageError, shortage_behind
from pagecrawl.model.options import Option, Use, flag, refuse_rivals
from pagecrawl.model.terminal import (
    exit_status_after,
    handling,
    is_closed_pipe,
    prepare_streams,
    say,
    termination_signals,
)
from pagecrawl.model.version import VERSION

COMMANDS = {
    "crawl": "crawl from the seeds (the default command)",
    "update": "crawl again, with the seeds and options that a crawl file holds",
    "compare": "crawl sequentially and on the Pool, and print the speed-up",
    "demo": "the same comparison, on a generated local site",
    "get": "write one document to standard output",
    "status": "the counts of a crawl file, or what became of one URL",
    "export": "write the pages as JSONL, CSV, URLs, Markdown, a mirror, WARC or a sitemap",
    "import": "read WARC files into a crawl file",
    "extract": "pull fields out of the pages with CSS or XPath",
    "links": "report broken links, missing anchors and redirects",
    "audit": "check a site before it ships: links, titles, canonicals, sitemaps",
    "changes": "list the pages added, changed and gone since the run before",
    "search": "search the pages",
    "top": "the most frequent words, most linked or highest ranked pages",
    "report": "write an HTML report of a crawl",
    "gui": "drive a crawl from a window",
    "cache": "inspect, prune or clear a cache",
    "worker": "load pages for crawls on a cluster",
}
_MODULES = {"import": "importing"}  # a keyword cannot be a module's name


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    try:
        with handling(_exit_in_order, *termination_signals()):
            status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except (PagecrawlError, OSError) as error:
        if is_closed_pipe(error):
            # Python flushes again as it exits, and must then have somewhere to write.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        say(f"pagecrawl: {error}")
        return error.exit_status if isinstance(error, PagecrawlError) else 1
    except KeyboardInterrupt:
        return exit_status_after(signal.SIGINT)
    except Exception as error:
        if not (shortage := shortage_behind(error)):
            raise
    # Out here the traceback is gone, and with it the memory that its frames held.
    say(f"pagecrawl: {shortage}")
    return 1


def _exit_in_order(number: int) -> NoReturn:
    """As an exception, so that half-written files are removed and workers are let go."""
    sys.exit(exit_status_after(number))


def _dispatch(argv: list[str]) -> int:
    if not argv:
        print(_overview(), file=sys.stderr)
        return UsageError.exit_status
    if argv[0] in ("-h", "--help", "help", "--version"):
        print(f"pagecrawl {VERSION}" if argv[0] == "--version" else _overview())
        return 0
    command, args = parse_command_line(argv)
    if "seeds" in args:
        catch_file_as_seed(args.seed)
    return int(command.run(args))


def parse_command_line(argv: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    catch_misspelt_command(argv, COMMANDS)
    # "--config FILE" may stand before the command.
    place = 2 if argv[0] == "--config" else 1 if argv[0].startswith("--config=") else 0
    name = argv.pop(place) if argv[place:] and argv[place] in COMMANDS else "crawl"
    command = _command(name)
    options: dict[str, Option] = command.ARGUMENTS
    parser = Parser(name, command.__doc__, options)
    parser.add_argument(
        "--config", action="append", metavar="FILE", help="take further options from this TOML file"
    )
    written = vars(parser.parse_intermixed_args(getattr(command, "prepared", list)(argv)))
    words = [word for each in parser.positionals for word in written.pop(each, ())]
    path, *others = written.pop("config", [None])
    if others:
        raise UsageError("give --config once")
    given = {key: options[key].value.read(value, flag(key)) for key, value in written.items()}
    if path is not None:
        from pagecrawl.cli.jobfile import overruled, read_job

        job = read_job(path, name, COMMANDS, lambda each: _command(each).ARGUMENTS)
        given = overruled(job, given, options)
    _place(words, parser, given)
    for key, each in options.items():
        if Use.REQUIRED in each.use and not given.get(key):
            parser.error(
                f"{each.value.shown if key in parser.positionals else flag(key)} is missing"
            )
    refuse_rivals(options, given.get)
    if given.get("sequential"):
        given["processes"] = 0
    elif "broker" in options and (broker := os.environ.get(BROKER_VARIABLE)):
        given.setdefault("broker", broker)
    unset = {key: each.unset() for key, each in options.items()}
    return command, argparse.Namespace(**unset | given, given=given)


def _command(name: str) -> ModuleType:
    return import_module(f"pagecrawl.cli.{_MODULES.get(name, name)}")


def _place(words: list[str], parser: Parser, given: dict[str, Any]) -> None:
    """Hand out the positional arguments. One that a job file gives yields only to its like."""
    for number, (name, (value, *_)) in enumerate(parser.positionals.items(), 1):
        if not words:
            return
        is_file = os.path.isfile(words[0]) or words[0].endswith(".crawl")
        is_its_like = words[0] in value.choices if value.choices else is_file
        if name not in given or number == len(parser.positionals) or is_its_like:
            taken, words = (words, []) if value.repeats else (words[0], words[1:])
            given[name] = value.read(taken, name)
    if words:
        parser.error(f"unrecognized arguments: {' '.join(words)}")


def _overview() -> str:
    commands = "".join(f"  {name:9}{purpose}\n" for name, purpose in COMMANDS.items())
    return (
        "usage: pagecrawl SEED... [options]\n"
        "       pagecrawl COMMAND [options]\n\n"
        "Crawl a site into one file, then ask the file.\n\n"
        "  pagecrawl example.org --processes 10\n"
        "  pagecrawl search example.org.crawl 'some words'\n\n"
        f"commands:\n{commands}\n"
        "`pagecrawl COMMAND --help` lists a command's options: try `pagecrawl crawl --help`."
    )
