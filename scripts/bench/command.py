"""What the two scripts share as commands."""

import argparse
import compileall
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pagecrawl
from pagecrawl.model.errors import PagecrawlError


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)


def run_in_scratch(work: Callable[[Path], bool]) -> int:
    """The exit status of `work`, which gets a temporary folder and says whether all went well."""
    # As an install would, and as the peers have it; a checkout may never have been compiled.
    compileall.compile_dir(Path(pagecrawl.__file__).parent, quiet=2)
    # The crawlers run in sessions of their own, and only an unwinding stack ends them.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    try:
        with tempfile.TemporaryDirectory(prefix="pagecrawl-") as scratch:
            return 0 if work(Path(scratch)) else 1
    except PagecrawlError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
