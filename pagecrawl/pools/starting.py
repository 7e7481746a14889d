"""How worker processes are started: quickly, safely, and without running the user's script."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

_WORKER_MODULES = (
    "multiprocessing.popen_forkserver",
    "multiprocessing.queues",
    "multiprocessing.synchronize",
    "pagecrawl.pools.internals",
)
_starting = threading.Lock()


@contextmanager
def starting_workers(start_method: str | None, preload: Sequence[str]) -> Iterator[Any]:
    """Gives a multiprocessing context whose workers have the modules `preload` imported.

    "fork" is by far the quickest, but deadlocks the children of a parent that has threads or an
    open SQLite file. The caller that asks for it vouches for the files; threads overrule it.
    """
    if start_method == "fork" and sys.platform == "linux" and threading.active_count() == 1:
        for module in preload:
            import_module(module)
        with _sigint_held():
            yield multiprocessing.get_context("fork")
        return
    if sys.platform != "win32":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # now, because starting it resets the signal mask
    context: Any = multiprocessing.get_context("spawn")
    if start_method != "spawn" and sys.platform != "win32":
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([*_WORKER_MODULES, *preload])
    with _starting, _main_hidden(), _sigint_held():
        yield context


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
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
