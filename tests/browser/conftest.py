import sys
from pathlib import Path

import pytest

from pagecrawl.errors import PagecrawlError
from pagecrawl.fetch.browser.finding import find_browser

sys.path.append(str(Path(__file__).parents[2] / "scripts"))  # for the package `bench`


@pytest.fixture(autouse=True)
def browser():
    try:
        return find_browser(None)
    except PagecrawlError as error:
        pytest.skip(str(error))
