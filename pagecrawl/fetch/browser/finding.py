"""Which Chromium to run."""

import os
import shutil
import sys

from pagecrawl.model.errors import PagecrawlError, UsageError

# The headless shells come first: they need about half the time and memory of a full browser.
PROGRAMS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_browser(named: str | None) -> str:
    """The path of the program that --browser names, or else of the best one installed."""
    if sys.platform == "win32":
        raise PagecrawlError("--render needs Linux or macOS; on Windows, run pagecrawl under WSL")
    if named is not None:
        if path := shutil.which(os.path.expanduser(named)):
            return os.path.abspath(path)
        raise UsageError(f"--browser: {named} is not a program that can be run")
    if path := next(filter(None, map(shutil.which, PROGRAMS)), None):
        return path
    raise PagecrawlError(
        "--render needs Chromium or Chrome: install one (on Debian: apt-get install"
        " chromium-headless-shell), or name it with --browser PATH"
    )
