import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from werkzeug import Response

import pagecrawl
from pagecrawl.cli import main
from tests.optional import program


def xdotool(*words):
    subprocess.run(["xdotool", *words], check=True, timeout=30, capture_output=True)


@pytest.mark.parametrize(
    ("sent", "status"), [(None, 0), (signal.SIGINT, 130), (signal.SIGTERM, 143)]
)
def test_the_command_ends_cleanly_while_a_host_stalls(display, site, sent, status):
    program("xdotool")
    asked, gate = threading.Event(), threading.Event()
    site.page("/", "/slow")
    site.handle("/slow", lambda _: asked.set() or (gate.wait(60) and Response("done")))
    command = [sys.executable, "-m", "pagecrawl", "gui", site.url(), "--processes", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            find = ("search", "--sync", "--onlyvisible", "--name", "^pagecrawl$")
            xdotool(*find, "mousemove", "--window", "%1", "300", "25", "click", "1")
            xdotool("key", "Return")
            assert asked.wait(30)
            if sent:
                process.send_signal(sent)
            else:
                xdotool("key", "ctrl+q")
            # Every worker holds this pipe, so it ends only when they all have.
            assert process.communicate(timeout=30) == (None, "")
        finally:
            gate.set()
            process.kill()
    assert process.returncode == status
    with pagecrawl.open_crawl("127.0.0.1.crawl") as crawl:
        assert (crawl.run.state, crawl.count("page"), crawl.count("pending")) == (
            "interrupted",
            1,
            1,
        )


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack a display")
def test_no_display_is_one_line(monkeypatch, capsys):
    pytest.importorskip("tkinter", reason="this Python has no tkinter")
    monkeypatch.delenv("DISPLAY", raising=False)
    assert main(["gui"]) == 1
    assert re.fullmatch(
        r"pagecrawl: the window cannot be opened: .*DISPLAY.*\n", capsys.readouterr().err
    )


def test_no_tkinter_is_one_line(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "tkinter", None)
    assert main(["gui"]) == 1
    assert re.fullmatch(r"pagecrawl: the window needs tkinter.*\n", capsys.readouterr().err)


def test_only_the_gui_package_imports_tkinter():
    package = Path(pagecrawl.__file__).parent
    importers = {
        path.parent.name
        for path in package.rglob("*.py")
        if re.search(r"(import|from) tkinter", path.read_text(encoding="utf-8"))
    }
    assert importers == {"gui"}


def test_a_pause_commits_and_does_not_count_as_crawling_time(site, monkeypatch):
    site.page("/", "/a")
    site.page("/a")
    real, skipped = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(skipped))
    with pagecrawl.Crawler(0, db="site.crawl") as crawler:
        crawler.set_url(site.url())
        assert crawler.get_page(timeout=30)[0] == site.url()
        crawler.pause()
        with pagecrawl.open_crawl("site.crawl") as crawl:
            assert crawl.count("page") == 1
        skipped.append(3600)
        assert crawler.get_page(timeout=30)[0] == site.url("/a")
        assert 0 < crawler.summary()["seconds"] < 3600
