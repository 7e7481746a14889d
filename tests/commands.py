"""Running the command line: in this process, or as a real one that can be signalled."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from io import BytesIO, StringIO, TextIOWrapper
from typing import NamedTuple

from pagecrawl.cli import main


class Output(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def pagecrawl(*argv):
    out = TextIOWrapper(BytesIO(), "utf-8", newline="", write_through=True)
    with redirect_stdout(out), redirect_stderr(StringIO()) as err:
        status = main([str(each) for each in argv])
    return Output(status, out.buffer.getvalue().decode(), err.getvalue())


def summary_of(*argv):
    """Crawl, sequentially unless told otherwise, and check that the file says the same."""
    mode = () if "--processes" in argv else ("--sequential",)
    output = pagecrawl(*argv, *mode, "--json", "--db", "test.crawl")
    assert output.status == 0, output.err
    assert pagecrawl("status", "test.crawl", "--json").json == output.json
    return output.json


def fate_of(url):
    return pagecrawl("status", "test.crawl", "--url", url, "--json").json


@contextmanager
def started(*argv, program=("-m", "pagecrawl"), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    command = [sys.executable, *program, *map(str, argv)]
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(OSError):
                process.kill()


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.01)
    return value
