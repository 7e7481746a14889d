"""The errors that pagecrawl raises on purpose. Each message is one line that names the cause."""


class PagecrawlError(Exception):
    """The work could not be done."""

    exit_status = 1


class UsageError(PagecrawlError, ValueError):
    """A seed, option or input file is invalid."""

    exit_status = 2


class CrawlFileError(PagecrawlError):
    """The crawl file is missing, foreign, damaged, in use or cannot be written."""


class ForbiddenByRobots(PagecrawlError, RuntimeError):
    """robots.txt does not allow the URL."""

    exit_status = 5


class LoadError(PagecrawlError, OSError):
    """One document could not be loaded. `reason` is as in a summary; `status` is HTTP's, if any."""

    def __init__(self, message: str, reason: str = "", status: int | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.status = status


def shortage_behind(error: BaseException) -> str | None:
    """What the system has run out of, if that is the cause of the error."""
    if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
        return "the system allows no more threads (ask for fewer, or raise ulimit -u or -v)"
    unmapped_library = isinstance(error, ImportError) and "failed to map segment" in str(error)
    if isinstance(error, MemoryError) or unmapped_library:
        return "out of memory"
    return None
