"""What some tests need, and a new machine lacks. Asking for what is missing skips the test.

With PAGECRAWL_BARE set, all of it counts as missing, wherever it is installed.
"""

import os
import shutil
from pathlib import Path

import pytest

from pagecrawl.fetch.browser.finding import find_browser
from pagecrawl.model.errors import PagecrawlError

IS_BARE = bool(os.environ.get("PAGECRAWL_BARE"))


def require(found, complaint):
    if IS_BARE or not found:
        pytest.skip(complaint)
    return found


def program(name, package=None, folder="/usr/sbin"):
    """The path of a program in `folder` or on PATH."""
    path = shutil.which(name, path=folder) or shutil.which(name)
    return require(path, f"{name} is not installed (package {package or name})")


def installed(path, package):
    require(os.access(path, os.R_OK), f"{path} is missing or unreadable (package {package})")
    return Path(path)


def documentation(package, folder):
    return installed(Path("/usr/share/doc", folder, "html"), package)


def named_folder(variable, content):
    path = os.environ.get(variable, "")
    require(os.path.isdir(path), f"{variable} does not name the folder of {content}")
    return Path(path)


def chromium():
    """The browser that --render would choose."""
    try:
        return require(find_browser(None), "Chromium is not installed")
    except PagecrawlError as error:
        pytest.skip(str(error))
