"""The crawlers that are compared: how each is installed and started.

All obey robots.txt and keep to the hosts of their seeds.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from bench.processes import PAGECRAWL
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.version import VERSION

CRAWL_FILE = "site.crawl"

_PROGRAMS = Path(__file__).parent / "peers"
_ROOT = Path(__file__).parents[2]
_VENV = _ROOT / ".tools" / "peers"
_PYTHON = str(_VENV / "bin" / "python")
_REQUIREMENTS = ("scrapy~=2.19.0", "crawlee[parsel]~=1.11.0", "uvloop>=0.21")
RELEASE = "d8e1a13"  # the commit of the last release
_RELEASE_VENV = _VENV.with_name("release")
_ISOLATED = ("env", "-u", "PYTHONPATH")  # which might lead to this checkout
RELEASE_COMMAND = (*_ISOLATED, str(_RELEASE_VENV / "bin" / "python"), "-m", "pagecrawl")
_WGET_SAW_HTTP_ERROR = 8


class Task(NamedTuple):
    seeds: Sequence[str]
    threads: int | None = None
    processes: int = 10
    ca_bundle: str | None = None
    options: Sequence[str] = ()  # pagecrawl's alone

    @property
    def at_once(self) -> int:
        return self.processes * (self.threads or 1)


class Contender(NamedTuple):
    command: Callable[[Task], list[str]]
    install: Callable[[], str]  # returns the version
    set_up: str
    statuses: tuple[int, ...] = (0,)


def pool_command(task: Task, program: Sequence[str] = PAGECRAWL) -> list[str]:
    threads = [f"--threads={task.threads}"] if task.threads else []
    return [*_pagecrawl(task, program), f"--processes={task.processes}", *threads]


def install_release() -> str:
    """From this checkout's git history, into a virtual environment of its own."""
    install(_RELEASE_VENV, f"git+{_ROOT.as_uri()}@{RELEASE}")
    return RELEASE


def plain_wget_command(task: Task) -> list[str]:
    return ["wget", "--no-config", *_wget_options(task)]


def _pagecrawl(task: Task, program: Sequence[str] = PAGECRAWL) -> list[str]:
    trust = _option("--ca-bundle", task.ca_bundle)
    return [*program, *task.seeds, f"--db={CRAWL_FILE}", *trust, *task.options]


def _python_peer(program: str, task: Task) -> list[str]:
    trust = _option("SSL_CERT_FILE", task.ca_bundle)
    return ["env", *trust, _PYTHON, str(_PROGRAMS / program), str(task.at_once), *task.seeds]


def _wget2(task: Task) -> list[str]:
    speed = [f"--max-threads={task.at_once}", "--delete-after", "--ignore-tags=img,link,script"]
    return ["wget2", "--no-ocsp", "--no-hpkp", *speed, *_wget_options(task)]


def _wget_options(task: Task) -> list[str]:
    hosts = ",".join(str(urlsplit(seed).hostname) for seed in task.seeds)
    confined = [f"--domains={hosts}", "--no-proxy", "--no-hsts"]
    trust = _option("--ca-certificate", task.ca_bundle)
    return ["-r", "-l", "inf", "-q", *confined, *trust, *task.seeds]


def _option(name: str, value: str | None) -> list[str]:
    return [f"{name}={value}"] if value else []


def install(venv: Path, *requirements: str) -> None:
    python, stamp = venv / "bin" / "python", venv / "installed"
    wanted = " ".join((str(venv), *requirements))
    if not (python.exists() and stamp.exists() and stamp.read_text() == wanted):
        print(f"Installing {', '.join(requirements)} into {venv}", file=sys.stderr)
        _run(sys.executable, "-m", "venv", "--clear", str(venv))
        _run(*_ISOLATED, str(python), "-m", "pip", "install", *requirements)
        stamp.write_text(wanted)


def _install_from_pypi(package: str) -> str:
    install(_VENV, *_REQUIREMENTS)
    return _run(_PYTHON, "-c", f"import importlib.metadata as m; print(m.version({package!r}))")


def _find_program(name: str) -> str:
    if not shutil.which(name):
        raise PagecrawlError(f"{name} is missing (on Debian: apt-get install {name})")
    return _run(name, "--version").split()[2]


def _run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise PagecrawlError(f"{' '.join(command)} failed:\n{done.stderr.strip()}")
    return done.stdout.strip()


CONTENDERS = {
    "pagecrawl": Contender(pool_command, lambda: VERSION, "its defaults; writes its crawl file"),
    "sequential": Contender(
        lambda task: [*_pagecrawl(task), "--sequential"],
        lambda: VERSION,
        "pagecrawl --sequential; one request at a time",
    ),
    "release": Contender(
        lambda task: pool_command(task, RELEASE_COMMAND),
        install_release,
        "pagecrawl's last release; its defaults",
    ),
    "scrapy": Contender(
        lambda task: _python_peer("scrapy_spider.py", task),
        lambda: _install_from_pypi("scrapy"),
        "uvloop, LinkExtractor; no cookies, retries or consoles; stores nothing",
    ),
    "crawlee": Contender(
        lambda task: _python_peer("crawlee_crawler.py", task),
        lambda: _install_from_pypi("crawlee"),
        "uvloop, ParselCrawler at full concurrency, queue in memory; stores nothing",
    ),
    "wget": Contender(
        lambda task: [*plain_wget_command(task), "--follow-tags=a,area,frame,iframe"],
        lambda: _find_program("wget"),
        "pages only; one request at a time, as it has no other way; writes a file a page",
        (0, _WGET_SAW_HTTP_ERROR),
    ),
    "wget2": Contender(
        _wget2,
        lambda: _find_program("wget2"),
        "pages only; a thread a request; stores nothing",
        (0, _WGET_SAW_HTTP_ERROR),
    ),
}
PEERS = tuple(name for name in CONTENDERS if name != "pagecrawl")
