"""How worker processes are started: quickly, safely, and without running the user's script.

Nothing here outlasts the start, so the calling program's own use of multiprocessing is unaffected.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing.process import AuthenticationString  # type: ignore[attr-defined]
from types import ModuleType
from typing import Any

NICENESS = 10

# A terminal sends these to every process of the group. Only the parent acts on them.
_TERMINAL_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGHUP") if hasattr(signal, name)
]

_WORKER_MODULES = (
    "multiprocessing.popen_forkserver",
    "multiprocessing.queues",
    "multiprocessing.synchronize",
    "pagecrawl.pools.internals",
)
_starting = threading.Lock()


@contextmanager
def starting_workers(start_method: str | None, preload: Sequence[str]) -> Iterator[Any]:
    """Gives a multiprocessing context.

    "fork" is by far the quickest, but deadlocks the children of a parent that has threads or an
    open SQLite file. The caller that asks for it vouches for the files; threads overrule it.
    """
    if sys.platform == "win32" or start_method == "spawn":
        method = "spawn"
    elif start_method == "fork" and sys.platform == "linux" and threading.active_count() == 1:
        method = "fork"
    else:
        method = "forkserver"
    with _starting, children_allowed(), ExitStack() as stack:
        if method != "fork":
            _start_resource_tracker()
            stack.enter_context(_main_hidden())
            # Starting a child fixes the default method, which the program may yet want to choose.
            default = multiprocessing.get_start_method(allow_none=True)
            stack.callback(multiprocessing.set_start_method, default, force=True)
        if method == "forkserver":
            stack.enter_context(_own_fork_server(preload))
        with _terminal_signals_held():
            yield multiprocessing.get_context(method)


def leave_signals_to_parent() -> None:
    """The first thing that a new process does."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a fork brings the parent's handler along
    for number in _TERMINAL_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _TERMINAL_SIGNALS)


def leave_cpu_to_parent() -> None:
    """The parent, which all workers wait for, goes first. That saves 4% of `postgresql`."""
    with suppress(OSError):  # a sandbox may forbid it
        if sys.platform != "win32":
            os.nice(NICENESS)
        # Nor does a worker that wakes push another process aside, with its caches warm.
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _start_resource_tracker() -> None:
    """Ahead of the workers, because starting it unblocks SIGINT."""
    if sys.platform != "win32":
        from multiprocessing import resource_tracker

        with _terminal_signals_held():
            resource_tracker.ensure_running()


@contextmanager
def children_allowed() -> Iterator[None]:
    """Lets a daemonic process, such as a Pool's or Celery's worker, start workers.

    multiprocessing forbids that for fear of orphans, but our workers exit with their parent.
    """
    settings = multiprocessing.current_process()._config  # type: ignore[attr-defined]
    before = {name: settings.get(name) for name in ("daemon", "authkey")}
    # Celery's key is of a class that multiprocessing cannot send to a child.
    settings.update(daemon=False, authkey=AuthenticationString(settings["authkey"]))
    try:
        yield
    finally:
        settings.update(before)


@contextmanager
def _own_fork_server(preload: Sequence[str]) -> Iterator[None]:
    """The standard server is shared with the program, whose children would get our signal mask."""
    from multiprocessing import forkserver

    server, thread = _fork_server_of(os.getpid()), threading.current_thread()
    server.set_forkserver_preload([*_WORKER_MODULES, *preload])
    standard = forkserver.connect_to_new_process

    def connect(fds: Sequence[int]) -> Any:
        ours = threading.current_thread() is thread
        return server.connect_to_new_process(fds) if ours else standard(fds)

    forkserver.connect_to_new_process = connect
    try:
        yield
    finally:
        forkserver.connect_to_new_process = standard


@cache
def _fork_server_of(pid: int) -> Any:
    """One for each process: a forked child cannot use its parent's."""
    from multiprocessing.forkserver import ForkServer

    return ForkServer()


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
def _terminal_signals_held() -> Iterator[None]:
    """Children inherit the mask, so Ctrl-C cannot make one print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _TERMINAL_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
