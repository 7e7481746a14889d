import json
import os
import pty
import signal
import subprocess
import termios
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from werkzeug import Response

from pagecrawl import __version__
from pagecrawl.cli import COMMANDS, main, running
from tests.commands import pagecrawl, started, summary_of
from tests.rawserver import CLOSE, RawServer, head

NOBODY = "127.0.0.1:1"


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["http://"], "not a URL"),
        (["ftp://a.test"], "not an http"),
        (["--sequential"], "give a seed"),
        ([NOBODY, "--processes", "many"], "--processes"),
        ([NOBODY, "--max-pages", "0"], "--max-pages"),
        ([NOBODY, "--delay", "nan"], "--delay"),
        ([NOBODY, "--max-size", "big"], "--max-size"),
        ([NOBODY, "--include", "("], "regular expression"),
        ([NOBODY, "--header", "no colon"], "--header"),
        ([NOBODY, "--header", "A: b\r\nC: d"], "line break"),
        ([NOBODY, "--encoding", "klingon"], "klingon"),
        ([NOBODY, "--offline"], "needs --cache"),
        ([NOBODY, "--resume", "--restart"], "exclude"),
        ([NOBODY, "--no-such-option"], "--no-such-option"),
        ([NOBODY, "--auht=me:secret"], "arguments: --auht (see"),
        ([NOBODY, "--include", "a{99999999999999999999}"], "regular expression"),
        (["--seeds", "missing.txt"], "missing.txt"),
        (["compare", NOBODY, "--processes", "1,x"], "Pool sizes"),
        (["serch", __file__, "words"], "did you mean search"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(argv, cause):
    output = pagecrawl(*argv)
    assert (output.status, output.out, output.err.count("\n")) == (2, "", 1)
    assert cause in output.err
    assert os.listdir() == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    with pytest.raises(SystemExit) as exit:
        pagecrawl(command, "--help")
    assert exit.value.code == 0


def test_version():
    assert pagecrawl("--version").out == f"pagecrawl {__version__}\n"


@pytest.mark.parametrize("command", [("get",), ("crawl", "--sequential", "--no-store")])
def test_a_seed_that_does_not_load_says_why(site, command):
    site.robots("User-agent: *\nDisallow: /private")
    with RawServer() as raw:
        cut = raw.script("/", head("Content-Length: 9"), CLOSE)
        for url, status, cause in [
            (NOBODY, 4, "refused"),
            (site.url("/private"), 5, "robots.txt"),
            (site.url("/missing"), 6, "404"),
            (cut, 7, "cut short"),
        ]:
            output = pagecrawl(*command, url, "--retries", 0)
            assert output.status == status
            assert cause in output.err


def test_get_writes_the_bytes_as_they_are(site):
    url = site.serve("/a.zip", b"PK\0\xff\x1b", content_type="application/zip")
    with started("get", site.redirect("/", url), text=False) as process:
        assert process.communicate() == (b"PK\0\xff\x1b", b"")


def test_the_default_file_the_summary_and_verbose_lines(site):
    output = pagecrawl(site.page("/", "/gone", "http://\x1b[2J"), "--sequential", "-v")
    assert os.listdir() == ["127.0.0.1.crawl"]
    assert output.out.splitlines()[1:] == [
        "  1 page",
        "  1 failed (1 http)",
        "  1 skipped (1 invalid)",
        "  3 in all",
    ]
    assert f"failed   404 {site.url('/gone')} (HTTP 404 Not Found)" in output.err
    assert "\x1b" not in output.err
    explained = pagecrawl("status", "127.0.0.1.crawl", "--url", site.url("/gone#x")).out
    assert explained.endswith(f"  0  {site.url()}\n    1  {site.url('/gone')}\n")
    assert pagecrawl("status", "127.0.0.1.crawl", "--list", "failed").out.count("\n") == 1
    assert pagecrawl("status", "127.0.0.1.crawl", "--url", site.url("/other")).status == 1


def test_seeds_from_a_file_and_one_bad_seed_among_good(site):
    Path("seeds.csv").write_text(f"name;url\r\na;{site.page('/a')}\r\nb;{NOBODY}\r\n", "utf-16")
    summary = summary_of(site.page("/"), "--seeds", "seeds.csv", "--retries", 0)
    assert (summary["pages"], summary["failures"]) == (2, {"connect": 1})


def test_a_stall_shows_what_is_in_flight_and_max_time_ends_it(site, monkeypatch):
    monkeypatch.setattr(running, "STALL_SECONDS", 0.1)
    release = threading.Event()
    seed = site.handle("/", lambda request: Response(str(release.wait(60))))
    output = pagecrawl(seed, "--sequential", "--ignore-robots", "--max-time", 1, "--json")
    release.set()
    assert f"waiting for {seed}" in output.err
    assert (output.json["state"], output.json["pending"]) == ("limit", 1)


def test_the_bar_shows_on_a_terminal_only(make_site):
    seed = make_site(latency=0.15).page("/")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with started(seed, "--sequential", stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
        os.close(screen)
        assert process.wait() == 0
    assert b"pages/s, 1 in flight, 0 failed" in shown
    assert pagecrawl(seed, "--sequential", "--json").err == ""


def test_a_closed_pipe_ends_quietly(site):
    summary_of(site.page("/"))
    reader, writer = os.pipe()
    os.close(reader)
    with started("status", "test.crawl", stdout=writer) as process:
        os.close(writer)
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_compare(site):
    seed = site.page("/", site.page("/a"), site.page("/b"))
    result = pagecrawl("compare", seed, "--processes", "1,2", "--json", "--plot", "p.svg").json
    assert (result["sequential"]["pages"], result["pool"]["pages"]) == (3, 3)
    assert result["same_pages"]
    assert result["speedup"] == pytest.approx(
        result["sequential"]["seconds"] / result["pool"]["seconds"], abs=0.02, rel=0.05
    )
    assert (len(site.requested()), os.listdir()) == (9, ["p.svg"])


@pytest.mark.parametrize(
    ("robots", "options", "note"),
    [
        ("", ("--delay", 0.01), "--delay"),
        ("", ("--per-host", 1), "--per-host"),
        ("User-agent: *\nCrawl-delay: 0.01", (), "Crawl-delay"),
    ],
)
def test_compare_says_what_bounds_the_speed_up(site, robots, options, note):
    site.robots(robots)
    last_line = pagecrawl("compare", site.page("/"), "--processes", 2, *options).out.splitlines()[
        -1
    ]
    assert note in last_line
    assert "bounds the speed-up" in last_line


def test_compare_notices_different_pages(site):
    site.fallback = lambda request: Response("", content_type="text/html")
    site.handle("/", lambda request: Response(f"<a href=/{len(site.log)}>", mimetype="text/html"))
    assert "did not reach the same" in pagecrawl("compare", site.url(), "--processes", 1).out


def test_demo():
    result = pagecrawl("demo", "--pages", 20, "--latency", 0, "--processes", 2, "--json").json
    assert (result["pool"]["pages"], result["same_pages"]) == (20, True)


def test_demo_serve():
    with started("demo", "--serve", "--pages", 5, "--latency", 0) as process:
        assert summary_of(process.stdout.readline().strip())["pages"] == 5
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 130


def test_every_prints_the_changes_of_each_round(site):
    seed = site.page("/", site.page("/a"))
    with started(seed, "--sequential", "--every", 0.05, "--json", stderr=subprocess.STDOUT) as run:
        rounds = map(json.loads, run.stdout)
        assert next(rounds)["pages"] == 2
        site.page("/a", body="new")
        assert next(each for each in rounds if each["changed"])["changed"] == [site.url("/a")]
        run.terminate()
        assert run.wait() == 143


def test_help_puts_the_most_used_options_first(capsys):
    with pytest.raises(SystemExit):
        main(["crawl", "--help"])
    first, _, rest = capsys.readouterr().out.partition("\nspeed:")
    most_used = first.partition("most used:")[2]
    assert ("--processes N" in most_used, "--db" in most_used, "--proxy" in first) == (
        True,
        True,
        False,
    )
    assert "--proxy" in rest
