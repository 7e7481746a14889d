"""Pages with scripts, and ways to crawl them and to see what is left afterwards."""

import os
import time
from contextlib import suppress
from pathlib import Path

from werkzeug import Response

from pagecrawl import open_crawl
from tests.commands import summary_of

PROSE = "<p>" + "This page has enough text of its own not to look like a shell. " * 5 + "</p>"
_HELPERS = """
const show = html => document.body.insertAdjacentHTML('beforeend', html);
const get = async (url, options) => (await fetch(url, options)).text();
"""


def scripted(script, body=PROSE):
    return f"<!doctype html><title>App</title><body>{body}<script>{_HELPERS}{script}</script>"


def app(site, path, script, body=PROSE, **answer):
    return site.serve(path, scripted(script, body), **answer)


def data(site, path, text, seconds=0.0, content_type="text/plain"):
    def answer(request):
        time.sleep(seconds)
        return Response(text, content_type=content_type)

    return site.handle(path, answer)


def rendered(*argv, mode="always"):
    """The summary, and the pages by all that follows the origin in their URLs."""
    summary = summary_of(*argv, "--render", mode)
    with open_crawl("test.crawl") as crawl:
        return summary, {"/" + page.url.split("/", 3)[3]: page for page in crawl.pages()}


def shown(page):
    """Without the scripts, whose source would hold any marker."""
    return " ".join(page.xpath("//body//text()[not(parent::script)]"))


def codes(summary):
    return [warning["code"] for warning in summary["warnings"]]


def browser_processes(folder, groups=()):
    """Command lines by id: of these process groups, and those whose leaders name the folder."""
    found, groups = {}, set(groups)
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            pid = int(file.parent.name)
            found[pid] = os.getpgid(pid), file.read_text(errors="replace")
    groups |= {pid for pid, (_, command) in found.items() if f"{folder}/" in command}
    return {pid: command for pid, (group, command) in found.items() if command and group in groups}
