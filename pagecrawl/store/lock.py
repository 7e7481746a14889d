"""One crawl at a time in a file, and one builder of its derived tables.

Each lock is the system's lock on a file beside the crawl file, so it ends with its process.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from pagecrawl.model.errors import CrawlFileError

# Looking at a free lock takes it for a moment, so both a crawl and a look wait a little.
CRAWL_WAIT_SECONDS = 0.5
LOOK_WAIT_SECONDS = 0.02
POLL_SECONDS = 0.005
BUILDER_POLL_SECONDS = 0.05


class _InUse(CrawlFileError):
    """Somebody else holds the lock."""


def crawl_lock(path: str) -> AbstractContextManager[None]:
    return _holding(path, "-lock", CRAWL_WAIT_SECONDS, POLL_SECONDS)


def builder_lock(path: str) -> AbstractContextManager[None]:
    """Waits for as long as another builder takes."""
    return _holding(path, "-search-lock", -1, BUILDER_POLL_SECONDS)


def is_locked(path: str) -> bool:
    """Whether a crawl is writing to the file."""
    if not os.path.exists(os.path.realpath(path) + "-lock"):
        return False
    try:
        with _holding(path, "-lock", LOOK_WAIT_SECONDS, POLL_SECONDS):
            return False
    except CrawlFileError as error:
        return isinstance(error, _InUse)


@contextmanager
def _holding(path: str, suffix: str, wait: float, poll: float) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and most readers need no lock

    # The window and the library may end a crawl on another thread than began it.
    lock = FileLock(os.path.realpath(path) + suffix, thread_local=False)
    try:
        lock.acquire(timeout=wait, poll_interval=poll)
    except Timeout:
        message = f"{path} is in use by another crawl; wait for it, or choose another --db"
        raise _InUse(message) from None
    except OSError as error:
        raise CrawlFileError(
            f"{path} cannot be written: check its folder and its permissions ({error.strerror})"
        ) from None
    try:
        yield
    finally:
        # Removed while still held. A waiter that then locks the removed file is sent round
        # again by filelock, so it cannot share the lock with whoever makes the next file.
        with suppress(OSError):
            os.remove(lock.lock_file)
        lock.release()
