import os
import subprocess
import time

import pytest

from pagecrawl.gui.crawlers import adapter_for
from tests.optional import program

# Tcl aborts if a server's thread happens to collect a window, so none is ever let go.
_CLOSED = []


@pytest.fixture(scope="session")
def x_server():
    pytest.importorskip("tkinter", reason="this Python has no tkinter")
    program("Xvfb", "xvfb")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1280x900x24", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL)
    os.close(writing)
    with open(reading) as pipe:
        number = pipe.readline().strip()
    assert number, "Xvfb did not start"
    yield f":{number}"
    server.terminate()
    server.wait()


@pytest.fixture
def display(x_server, monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server)


class User:
    """Works a real window by its buttons, keys and mouse events."""

    def __init__(self, window, crawler):
        self.crawler = crawler
        self.window = window
        self.controls = window.controls
        self.browser = window.browser

    @property
    def status(self):
        return self.window.status.label["text"]

    @property
    def urls(self):
        return [row.url for row in self.browser.pages.items]

    def wait_for(self, condition):
        deadline = time.monotonic() + 30
        while self.window.update() or not condition():
            assert time.monotonic() < deadline, f"gave up, with the status {self.status!r}"
            time.sleep(0.005)

    def press_and_wait(self, button):
        button.invoke()
        self.wait_for(lambda: self.window.driver is None)

    def cells(self, table):
        return [list(table.tree.set(slot).values()) for slot in table.tree.get_children()]

    def click_row(self, table, number):
        self.wait_for(lambda: len(table.tree.get_children()) > number)
        x, y, _, _ = table.tree.bbox(table.tree.get_children()[number])
        table.tree.event_generate("<Button-1>", x=x + 5, y=y + 5)

    def key(self, widget, name):
        widget.focus_force()
        self.wait_for(lambda: self.window.focus_get() is widget)
        widget.event_generate(name)

    def search(self, query):
        self.browser.query.delete(0, "end")
        self.browser.query.insert(0, query)
        self.key(self.browser.query, "<Return>")

    def read(self, words):
        self.wait_for(lambda: words in self.browser.text.get("1.0", "end"))


@pytest.fixture
def open_window(display):
    from pagecrawl.gui.window import Window

    users = []

    def open_window(crawler, seed=""):
        users.append(User(Window(adapter_for(crawler), seed), crawler))
        return users[-1]

    yield open_window
    for user in users:
        user.window.close()
    _CLOSED.extend(users)
