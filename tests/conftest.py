import os
import signal

import pytest

from tests.optional import named_folder
from tests.sites import Site

# A shell's background job ignores Ctrl-C, and so would every command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The same goes for nohup and SIGHUP. A handler, unlike ignoring, is not inherited.
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went untested.

    Its run without the optional programs lists the skipped tests instead, for the run with them.
    """
    report = yield
    if not report.skipped or hasattr(report, "wasxfail"):
        return report
    if listing := os.environ.get("PAGECRAWL_SKIPPED"):
        with open(listing, "a", encoding="utf-8") as file:
            print(report.nodeid.partition("[")[0], file=file)
    elif os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI may not skip a test: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def private_surroundings(tmp_path, monkeypatch):
    """Run in an empty folder, and keep the user's proxies away from loopback."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "PAGECRAWL_BROKER":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def conformance():
    return named_folder("PAGECRAWL_CONFORMANCE", "conformance data")


@pytest.fixture
def make_site():
    sites = []

    def make(**options):
        sites.append(Site(**options))
        return sites[-1]

    yield make
    for each in sites:
        each.stop()


@pytest.fixture
def site(make_site):
    return make_site()
