from contextlib import ExitStack

import pytest

from tests.apps import Cgit, DokuWiki, FolderListing, Nginx, WordPress


@pytest.fixture(scope="package")
def installed_wordpress():
    with WordPress() as app:
        yield app


@pytest.fixture
def wordpress(installed_wordpress):
    installed_wordpress.reset()
    return installed_wordpress


@pytest.fixture
def start_app():
    """Starts an application, such as `Nginx(server="...")`, for the rest of the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def dokuwiki(start_app):
    return start_app(DokuWiki())


@pytest.fixture
def cgit(start_app):
    return start_app(Cgit())


@pytest.fixture
def listing(start_app):
    return start_app(FolderListing())


@pytest.fixture
def nginx(start_app):
    return start_app(Nginx())
