"""The command line. A command is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from pagecrawl.cli.mistakes import catch_file_as_seed, catch_misspelt_command
from pagecrawl.cli.signals import exit_status_after, handling, termination_signals
from pagecrawl.model.errors import PagecrawlError, UsageError, shortage_behind
from pagecrawl.model.terminal import is_closed_pipe, prepare_streams, printable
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


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments:"):
            # What follows a misspelt option may be a password.
            message = re.sub(r"( -[\w-]+)[= ].*", r"\1", message, count=1, flags=re.S)
        raise UsageError(f"{message} (see {self.prog} --help)")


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
        print(f"pagecrawl: {printable(error)}", file=sys.stderr)
        return error.exit_status if isinstance(error, PagecrawlError) else 1
    except KeyboardInterrupt:
        return exit_status_after(signal.SIGINT)
    except Exception as error:
        if not (shortage := shortage_behind(error)):
            raise
    # Out here the traceback is gone, and with it the memory that its frames held.
    print(f"pagecrawl: {shortage}", file=sys.stderr)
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
    if isinstance(getattr(args, "seed", None), list):
        catch_file_as_seed(args.seed)
    return int(command.run(args))


def parse_command_line(argv: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    catch_misspelt_command(argv, COMMANDS)
    # "--config FILE" may stand before the command.
    place = 2 if argv[0] == "--config" else 1 if argv[0].startswith("--config=") else 0
    name = argv.pop(place) if argv[place:] and argv[place] in COMMANDS else "crawl"
    command = import_module(f"pagecrawl.cli.{_MODULES.get(name, name)}")
    parse = getattr(command, "parse", _Parser.parse_intermixed_args)
    if path := _job_file_in(argv):
        from pagecrawl.cli.jobfile import merged, read_job

        argv = merged(read_job(path, name, COMMANDS, _parser_of), argv, _parser_of(name), parse)
    return command, parse(_parser_of(name), argv)


def _parser_of(name: str) -> argparse.ArgumentParser:
    command = import_module(f"pagecrawl.cli.{_MODULES.get(name, name)}")
    # No abbreviations: a new option would change what they mean.
    parser = _Parser(prog=f"pagecrawl {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    parser.add_argument("--config", metavar="FILE", help="take further options from this TOML file")
    return parser


def _job_file_in(argv: list[str]) -> str | None:
    if not any(argument.startswith("--config") for argument in argv):
        return None
    finder = _Parser(prog="pagecrawl", add_help=False, allow_abbrev=False)
    finder.add_argument("--config", action="append", default=[])
    paths: list[str] = finder.parse_known_args(argv)[0].config
    if len(paths) > 1:
        raise UsageError("give --config once")
    return paths[0] if paths else None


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
