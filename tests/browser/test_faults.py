"""What goes wrong in a browser costs at most its own page, and nothing is left behind."""

import os
import signal
import tempfile
import threading
from pathlib import Path

import pytest
from werkzeug import Response

from tests import optional
from tests.browser.pages import PROSE, app, browser_processes, rendered, scripted, shown
from tests.commands import fate_of, pagecrawl, started, wait_until


@pytest.fixture
def temporary(monkeypatch):
    """The folder for the browsers' profiles. It is short, for Chromium's sockets."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


def profiles(folder):
    return list(folder.glob("pagecrawl-*"))


def good_pages(site, count=3):
    return [
        app(site, f"/good{number}", "show('whole')", f"{PROSE} {number}") for number in range(count)
    ]


def are_whole(pages):
    return all("whole" in shown(page) for path, page in pages.items() if path.startswith("/good"))


def test_a_bad_page_costs_only_itself(site):
    site.serve("/file", "x", content_type="application/zip")
    scripts = {
        "/loop": "show('before'); while (true) {}",
        "/loops-again": "show('before'); setInterval(() => { while (true) {} }, 10)",
        "/download": "show('<a id=a href=/file download>.</a>'); a.click(); show('before')",
        "/popup": "open('/opened'); onbeforeunload = () => 'Stay'; show('before')",
        "/leaves": "show('before'); location.href = '/moved'",
        "/reloads": "location.reload()",
    }
    seeds = [app(site, path, script, PROSE + path[1:]) for path, script in scripts.items()]
    for path in ("/opened", "/moved"):
        site.serve(path, "text", content_type="text/plain")
    summary, pages = rendered(*seeds, *good_pages(site), "--processes", 4, "--timeout", 8)
    assert summary["pages"] == 11 and are_whole(pages)
    assert all("before" in shown(pages[path]) for path in scripts if path != "/reloads")
    assert summary["bounded"] == {"unsettled": 2}
    assert site.requested().count("/reloads") == 3


@pytest.mark.parametrize("victim", ["tab", "browser"])
def test_a_crash_costs_only_the_page_that_causes_it(site, temporary, victim):
    def crash(request):
        for pid, command in browser_processes(temporary).items():
            is_tab = "--type=renderer" in command
            if is_tab if victim == "tab" else "--type=" not in command and "--headless" in command:
                os.kill(pid, signal.SIGKILL)
        return Response()

    site.handle("/crash", crash)
    bad = app(site, "/bad", "get('/crash')")
    summary, pages = rendered(bad, *good_pages(site, 2), "--order", "bfs")
    assert (summary["pages"], summary["rendered"]) == (3, 2) and are_whole(pages)
    assert fate_of(bad)["reason"] == "render-failed"
    assert not profiles(temporary) and not browser_processes(temporary)


@pytest.mark.parametrize("mode", ["--processes=2", "--sequential"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_browser_outlives_a_signal_and_the_rendering_is_resumed(site, temporary, number, mode):
    may_answer = threading.Event()
    site.handle("/api", lambda request: may_answer.wait(60) and Response("whole"))
    seed = app(site, "/good", "get('/api').then(show)", body="")
    with started(seed, "--render=auto", "--db=test.crawl", mode) as process:
        wait_until(lambda: "/api" in site.requested())
        running = browser_processes(temporary)
        assert profiles(temporary) and any("--type=renderer" in each for each in running.values())
        os.killpg(process.pid, number)
        errors = process.communicate()[1]
    may_answer.set()
    if number == signal.SIGINT:
        assert process.returncode == 130 and "Traceback" not in errors
        assert not profiles(temporary)
    wait_until(lambda: not browser_processes(temporary, groups=running), 10)
    assert not list(temporary.rglob("stderr"))  # which every profile holds
    summary, pages = rendered(seed, "--resume", mode="auto")
    assert summary["rendered"] == 1 and are_whole(pages)


def test_without_a_browser_one_line_says_how_to_get_one(site, monkeypatch):
    monkeypatch.setenv("PATH", "")
    output = pagecrawl(site.url(), "--render", "auto")
    assert output.status == 1 and site.log == []
    assert output.err.count("\n") == 1 and "apt-get install chromium-headless-shell" in output.err


def test_a_browser_that_cannot_start_stops_the_crawl_with_its_reason(site):
    Path("broken").write_text("#!/bin/sh\necho libnss3.so is missing >&2\n")
    Path("broken").chmod(0o755)
    options = "--render=always", "--sequential", "--db=test.crawl"
    assert "not a program" in pagecrawl(site.url(), *options, "--browser=./none").err
    output = pagecrawl(app(site, "/", ""), *options, "--browser=./broken")
    assert output.status == 1 and "cannot be started: libnss3.so is missing" in output.err
    assert fate_of(site.url())["state"] == "pending"


@pytest.mark.parametrize(
    "script",
    [
        "while (prompt() != 'x') {}",
        "for (;;) try { alert() } catch {}",
        "setTimeout(() => { while (!confirm()); }, 30)",
        "(async () => { while (!await confirm()); })()",
    ],
)
def test_a_script_that_keeps_asking_is_given_up(site, script):
    seed = site.serve("/", scripted(script) + "<p>the rest</p><a href=/next>.</a>")
    app(site, "/next", "setInterval(alert); show('filled')")
    _, pages = rendered(seed, "--timeout", 200)
    assert "the rest" in shown(pages["/"]) and "filled" in shown(pages["/next"])
    assert "dialogs" in fate_of(seed)["message"] and fate_of(site.url("/next"))["reason"] is None


def test_the_full_browser_starts_whatever_the_length_of_tmpdir(site, tmp_path, monkeypatch):
    folder = tmp_path / ("long" * 30)
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    seed = app(site, "/", "show('filled')")
    _, pages = rendered(seed, "--browser", optional.program("chromium"))
    assert "filled" in shown(pages["/"]) and not list(folder.iterdir())
