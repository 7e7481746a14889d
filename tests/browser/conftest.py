import sys
from pathlib import Path

import pytest

from tests.optional import chromium

sys.path.append(str(Path(__file__).parents[2] / "scripts"))  # for the package `bench`


@pytest.fixture(autouse=True)
def browser():
    return chromium()
