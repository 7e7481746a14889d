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
