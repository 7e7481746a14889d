from contextlib import ExitStack, contextmanager

import pytest

from tests.apps import Cgit, DokuWiki, FolderListing, MissingProgram, Nginx, WordPress


@contextmanager
def running(app):
    with ExitStack() as stack:
        try:
            stack.enter_context(app)
        except MissingProgram as missing:
            pytest.skip(str(missing))
        yield app


@pytest.fixture(scope="package")
def installed_wordpress():
    with running(WordPress()) as app:
        yield app


@pytest.fixture
def wordpress(installed_wordpress):
    installed_wordpress.reset()
    return installed_wordpress


@pytest.fixture
def start_app():
    """Starts an application, such as `Nginx(server="...")`, for the rest of the test."""
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(running(app))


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
