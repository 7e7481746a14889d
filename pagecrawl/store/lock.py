"""One crawl at a time in a file, and one builder of its derived tables.

Each lock is the system's lock on a file beside the crawl file, so it ends with its process.
filelock does the same, but importing it takes 3% of the `postgresql` workload.
"""

import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial

from pagecrawl.model.errors import CrawlFileError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

# Looking at a free lock takes it for a moment, so both a crawl and a look wait a little.
CRAWL_WAIT_SECONDS = 0.5
LOOK_WAIT_SECONDS = 0.02
POLL_SECONDS = 0.005


class _InUse(CrawlFileError):
    """Somebody else holds the lock."""


def crawl_lock(path: str) -> AbstractContextManager[None]:
    return _holding(path, "-lock", CRAWL_WAIT_SECONDS)


def builder_lock(path: str) -> AbstractContextManager[None]:
    """Waits for as long as another builder takes."""
    return _holding(path, "-search-lock", math.inf)


def is_locked(path: str) -> bool:
    """Whether a crawl is writing to the file."""
    if not os.path.exists(os.path.realpath(path) + "-lock"):
        return False
    try:
        with _holding(path, "-lock", LOOK_WAIT_SECONDS):
            return False
    except CrawlFileError as error:
        return isinstance(error, _InUse)


@contextmanager
def _holding(path: str, suffix: str, wait: float) -> Iterator[None]:
    name, give_up = os.path.realpath(path) + suffix, time.monotonic() + wait
    try:
        while (file := _locked(name)) is None:
            if time.monotonic() > give_up:
                message = f"{path} is in use by another crawl; wait for it, or choose another --db"
                raise _InUse(message)
            time.sleep(POLL_SECONDS)
    except OSError as error:
        raise CrawlFileError(
            f"{path} cannot be written: check its folder and its permissions ({error.strerror})"
        ) from None
    try:
        yield
    finally:
        # Removed while still held, except on Windows, where only a file that nobody has open goes.
        steps = [partial(os.remove, name), partial(os.close, file)]
        for step in reversed(steps) if sys.platform == "win32" else steps:
            with suppress(OSError):
                step()


def _locked(name: str) -> int | None:
    """The open file, unless somebody else has its lock."""
    flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
    try:
        file = os.open(name, flags, 0o666)
    except PermissionError:  # on Windows, also for the moment in which the file is being removed
        time.sleep(LOOK_WAIT_SECONDS)
        file = os.open(name, flags, 0o666)
    with ExitStack() as unless_locked, suppress(BlockingIOError, PermissionError):
        unless_locked.callback(os.close, file)
        if sys.platform == "win32":
            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fstat(file).st_nlink:  # or its holder has removed it, and the next makes another
            unless_locked.pop_all()
            return file
    return None
