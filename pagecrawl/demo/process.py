"""Runs the server in a process of its own, and talks to it in pickles over its standard streams.

The process is no multiprocessing child, so the caller's script needs no __main__ guard.
"""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from pagecrawl.demo.server import Hit, Listener, Site
from pagecrawl.model.errors import PagecrawlError, UsageError

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as this; this._run_server()"


class Server:
    """A running server."""

    def __init__(self, process: subprocess.Popen[bytes], *settings: object) -> None:
        self._process = process
        self._lock = threading.Lock()
        self.origins: list[str] = self._ask(*settings)
        self.urls = [origin + "/" for origin in self.origins]  # each host's start page
        self.url = self.urls[0]

    def log(self, start: int = 0) -> list[Hit]:
        """The requests since the log was last cleared, without the first `start` of them."""
        return list(map(Hit._make, self._ask("log", start)))

    def clear_log(self) -> None:
        self._ask("clear_log")

    def request_count(self) -> int:
        """The length of the log, without the cost of fetching it."""
        return int(self._ask("request_count"))

    def cpu_seconds(self) -> float:
        return float(self._ask("cpu_seconds"))

    def _ask(self, *question: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            with self._lock:
                _send(self._process.stdin, question)
                reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise PagecrawlError("the demo server has stopped") from None
        if isinstance(reply, PagecrawlError):
            raise reply
        return reply


@contextmanager
def serve(site: Site, port: int = 0, certificate: str | None = None) -> Iterator[Server]:
    """Serve `site` on loopback. `certificate`, a PEM file that holds its key too, means HTTPS."""
    if not 0 <= port <= 65535:
        raise UsageError(f"a port must be from 0 to 65535: {port}")
    process = subprocess.Popen(
        [sys.executable, "-c", _START, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # out of reach of Ctrl-C even while it starts
    )
    try:
        yield Server(process, site, port, certificate)
    finally:
        process.kill()
        process.communicate()


def _run_server() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, BrokenPipeError):  # the parent is gone
        site, port, certificate = pickle.load(sys.stdin.buffer)
        try:
            listener = Listener(site, port, certificate)
        except OSError as error:
            problem = f"cannot start the demo server: {error.strerror or error}"
            _send(sys.stdout.buffer, PagecrawlError(problem))
            return
        loop = asyncio.new_event_loop()
        loop.run_until_complete(listener.start())
        threading.Thread(target=loop.run_forever, daemon=True).start()
        _send(sys.stdout.buffer, listener.origins)
        _answer_parent(listener)
    os._exit(0)


def _answer_parent(listener: Listener) -> None:
    commands: dict[str, Callable[..., object]] = {
        "log": lambda start: listener.log[start:],
        "clear_log": listener.log.clear,
        "request_count": lambda: len(listener.log),
        "cpu_seconds": time.process_time,
    }
    while True:
        name, *arguments = pickle.load(sys.stdin.buffer)
        _send(sys.stdout.buffer, commands[name](*arguments))


def _send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()
