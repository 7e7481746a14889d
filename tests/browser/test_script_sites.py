"""Sites built with real frameworks, each crawled from its seed with --render auto."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from bench.script_sites import ScriptSite

from pagecrawl import crawl
from pagecrawl.coordinator.frontier.toload import ToLoad
from tests.optional import named_folder


@pytest.fixture(scope="module")
def folder():
    return named_folder("PAGECRAWL_SCRIPT_SITES", "the built script sites")


@pytest.fixture
def busy_cores():
    with ExitStack() as stack:
        for _ in range(2):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(spinner.kill)
        yield


def crawl_whole(folder, name):
    """Returns how many pages it has."""
    click = "button" if name == "scroll" else None
    with ScriptSite(folder, name) as site:
        texts = {
            page.url.removeprefix(site.origin): page.tree.text_content()
            for page in crawl(site.origin, render="auto", click=click)
        }
    assert [path for path, mark in site.markers.items() if mark not in texts.get(path, "")] == []
    assert name == "pydocs" or texts.keys() == site.markers.keys()
    return len(texts)


@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", ["react", "docsify", "lit", "scroll", "poll", "hybrid"])
def test_every_page_is_found_whole_while_the_cores_are_busy(folder, busy_cores, name):
    crawl_whole(folder, name)


@pytest.mark.parametrize("name", ["mkdocs", "vitepress", "pydocs"])
def test_a_site_that_needs_no_browser_is_hardly_rendered(folder, name, monkeypatch):
    """A sample that adds nothing is not stored, so it is the jobs that are counted."""
    rendered, take = set(), ToLoad.take

    def counting(*arguments):
        if (job := take(*arguments)) and job.targets[0].answer:
            rendered.add(job.targets[0].url)
        return job

    monkeypatch.setattr(ToLoad, "take", counting)
    pages = crawl_whole(folder, name)
    assert 0 < len(rendered) <= max(5, 0.02 * pages)
