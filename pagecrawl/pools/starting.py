"""How worker processes are started: quickly, safely, and without running the user's script."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

_starting = threading.Lock()


def worker_context(start_method: str | None, preload: Sequence[str]) -> Any:
    """A context whose workers have the modules `preload` imported.

    Never plain fork, which deadlocks the children of a parent that has threads or an open SQLite
    file. The fork server starts here, and imports while the caller goes on with its own start-up.
    """
    if start_method == "spawn" or sys.platform == "win32":
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pagecrawl.pools.internals", *preload])
    with starting_workers():
        forkserver.ensure_running()
    return context


@contextmanager
def starting_workers() -> Iterator[None]:
    with _starting, _main_hidden(), _sigint_held():
        yield


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Workers need nothing of __main__, and would run a script that has no guard again."""
    main = sys.modules["__main__"]
    stand_in = ModuleType("__main__")
    vars(stand_in).update(vars(main), __spec__=None, __file__=None)  # for other threads' sake
    sys.modules["__main__"] = stand_in
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _sigint_held() -> Iterator[None]:
    """Children inherit the mask, so Ctrl-C cannot make one print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # first, because starting it resets the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
