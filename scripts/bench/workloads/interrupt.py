"""How long Ctrl-C waits for a page that is built to be slow to read."""

import os
import signal
import time
from collections.abc import Iterator

from bench.harness import Bench
from bench.processes import PAGECRAWL, Group
from bench.sites import FolderSite
from pagecrawl.demo import serve

_SIZE = 30 * 2**20
_SECONDS_TO_SIGNAL = 0.3, 1.5  # after the page is asked for: while it is trimmed, and parsed


def hostile_pages(bench: Bench) -> None:
    """Ctrl-C while a hostile page of 30 MiB is being read, in both modes."""
    for name, page in _pages():
        with serve(FolderSite({"/index.html": ("text/html", page)})) as server:
            waits = []
            for mode in ("--sequential", "--processes=2"):
                for delay in _SECONDS_TO_SIGNAL:
                    server.clear_log()
                    command = [*PAGECRAWL, server.url, mode, "--delay=0.5"]
                    with bench.folder() as folder, Group(command, folder) as group:
                        while group.is_running() and server.request_count() < 2:
                            time.sleep(0.01)
                        time.sleep(delay)
                        os.kill(group.pid, signal.SIGINT)
                        signalled = time.monotonic()
                        usage = group.wait([0, 128 + signal.SIGINT])
                    waits.append(group.started + usage.seconds - signalled)
        bench.record(f"most seconds: {name}", max(waits), "at most", 2, any_size=True)


def _pages() -> Iterator[tuple[str, bytes]]:
    yield "nothing but <", b"<" * _SIZE
    yield "deep nesting, stray end tags", b"<div>" * (_SIZE // 9) + b"</b>" * (_SIZE // 9)
    yield "one tag of attributes", b"<a " + b"".join(b"a%d " % n for n in range(_SIZE // 9)) + b">"
    yield "a million links", b"".join(b'<a href="/%d?a=b">' % n for n in range(10**6))
