"""The manual is valid reStructuredText, its links lead somewhere, and its examples run."""

import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from docutils import nodes
from docutils.core import publish_doctree

from pagecrawl.cli import parse_command_line
from tests.commands import pagecrawl, summary_of
from tests.optional import chromium

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.rst", *sorted((ROOT / "docs").glob("*.rst"))]


def parsed(page):
    settings = {"halt_level": 2, "syntax_highlight": "none"}
    return publish_doctree(page.read_text(), str(page), settings_overrides=settings)


def examples(language=None):
    return [
        pytest.param(block.astext(), id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(parsed(page).findall(nodes.literal_block))
        if language is None or language in block["classes"]
    ]


@pytest.fixture
def example_site(site):
    site.page("/a", "/", title="An example", body="<h1>An example</h1><p>Some words.</p>")
    site.page("/", "/a", title="Home", body="<h1>Home</h1>")
    return site


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    tree = parsed(page)
    targets = [node.get("refuri", "") for node in tree.findall(nodes.reference)]
    targets += [node["uri"] for node in tree.findall(nodes.image)]
    local = [target.partition("#")[0] for target in targets if ":" not in target]
    assert [target for target in local if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run(example_site, code):
    if re.search(r"open_crawl\(.example\.org\.crawl", code):
        summary_of(example_site.url())
    code = code.replace("example.org.crawl", "test.crawl")
    code = code.replace("http://example.org", example_site.origin)
    assert "example.org" not in code, "this example would leave loopback"
    Path("example.py").write_text(code)
    done = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("script", examples("sql"))
def test_sql_examples_run(example_site, script):
    summary_of(example_site.url())
    assert pagecrawl("search", "test.crawl", "example").status == 0  # which builds the index
    with closing(sqlite3.connect("test.crawl")) as db:
        assert [row for query in script.split(";") for row in db.execute(query)]


def test_command_examples_have_real_options():
    text = "\n".join(example.values[0] for example in examples()).replace("\\\n", " ")
    commands = re.findall(
        r"^(?:\$ )?(?:python -m pagecrawl|pagecrawl|scripts/run) (.*)", text, re.M
    )
    assert len(commands) > 30
    Path("job.toml").write_text(examples("toml")[0].values[0])
    for command in commands:
        parse_command_line(shlex.split(re.split(r" [|>&]", command)[0], comments=True))


def test_the_common_jobs_run_as_written(site):
    chromium()
    text = "<h1>An example</h1><p>Some words.</p><img src=/logo.png alt=Logo>"
    site.serve("/logo.png", b"png", content_type="image/png")
    site.page("/", site.page("/a", "/", title="An example", body=text), title="Home", body="Home")
    blocks = parsed(ROOT / "docs" / "jobs.rst").findall(nodes.literal_block)
    lines = [line for block in blocks for line in block.astext().splitlines()]
    commands = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    assert len(commands) > 15
    for command in commands:
        command = command.replace("example.org.crawl", "127.0.0.1.crawl")
        command = re.sub(r"(?:https://)?example\.org", site.origin, command)
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(command, comments=True)],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, (command, done.stdout, done.stderr)
    assert "Some words." in Path("chunks.jsonl").read_text()
    assert list(Path("public").rglob("logo.png"))
