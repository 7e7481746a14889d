import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pagecrawl import UsageError, open_crawl
from tests.commands import pagecrawl, summary_of

DB = "test.crawl"
PATHS = [f"/{name}" for name in ("ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew")]
SLOGAN = "Visit our nursery on any day of the week, and ask our gardeners for their advice."


def serve(site, path, words="grows"):
    prose = f"<p>The {path[1:]} {words} slowly in the valley, where it has stood for long.</p>"
    body = f"<h1>{path[1:]}</h1>{prose * 4}<p>{SLOGAN}</p><img src=/lost.png>"
    site.page(path, title=path, body=body)


@pytest.fixture
def crawled(site):
    site.page("/", *PATHS, "/dead")
    for path in PATHS:
        serve(site, path)
    summary_of(site.url())
    with open_crawl(DB) as crawl:
        yield crawl


def printed(command, *options):
    pagecrawl(command, DB, *options, "-o", "rows.jsonl")
    return [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("method", "keywords", "command"),
    [
        ("export", {}, ["export"]),
        ("export", {"status": 404}, ["export", "--status", "404"]),
        (
            "export",
            {"include": re.compile("OAK", re.I), "fields": "markdown,links", "drop": "h1"},
            ["export", "--include", "oak", "--fields", "markdown,links", "--drop", "h1"],
        ),
        ("chunks", {"chunk_size": 99}, ["export", "--format", "chunks", "--chunk-size", "99"]),
        ("extract", {"fields": {"name": ["h2", "h1"]}}, ["extract", "name=h2", "name=h1"]),
        ("extract", {"fields": "p=xpath:.", "each": "p"}, ["extract", "p=xpath:.", "--each", "p"]),
        ("links", {"all": True}, ["links", "--all"]),
        ("audit", {"skip": "missing-description"}, ["audit", "--skip", "missing-description"]),
    ],
)
def test_a_method_gives_the_rows_of_its_command(crawled, capsys, method, keywords, command):
    capsys.readouterr()
    rows = list(getattr(crawled, method)(**keywords))
    assert capsys.readouterr() == ("", "")
    assert {type(row) for row in rows} == {dict}
    assert rows == printed(*command)


def test_an_output_is_written_in_the_format_of_its_name(crawled):
    assert crawled.export(Path("pages.csv")) == 9
    assert Path("pages.csv").read_text().startswith("url,status,")
    assert crawled.export("folder", format="markdown", exclude="oak") == 8
    crawled.extract("name=h1", "title=title", output="names.json", include="oak")
    assert json.loads(Path("names.json").read_text())[0]["name"] == "oak"


def test_a_check_asks_the_site(crawled, site):
    targets = {row["target"] for row in crawled.links(check=True, sequential=True)}
    assert targets == {site.url("/dead"), site.url("/lost.png")}
    assert crawled.links(accept=[404]) == []


def test_changes_are_those_of_the_last_run(crawled, site):
    serve(site, "/oak", "withers")
    summary_of(site.url(), "--refresh")
    with open_crawl(DB) as crawl:
        changes = crawl.changes(diff=True, drop="h1")
    assert changes["edited"] == [site.url("/oak")]
    assert changes == pagecrawl("changes", DB, "--json", "--diff", "--drop", "h1").json


@pytest.mark.parametrize("method", ["export", "chunks", "changes", "links", "audit"])
def test_an_unknown_option_is_named(crawled, method):
    with pytest.raises(UsageError, match="colour"):
        getattr(crawled, method)(colour="red")


def test_a_selector_that_matches_nothing_is_logged(crawled, caplog):
    assert {row["price"] for row in crawled.extract({"price": ".price"})} == {None}
    assert "price=.price matched nothing" in caplog.text


def test_a_page_has_the_text_of_the_export_wherever_it_is_read(crawled):
    exported = [(row["text"], row["markdown"]) for row in crawled.export(fields="markdown")]
    assert "valley" in str(exported) and SLOGAN not in str(exported)

    def texts(pages):
        return [(page.text, page.markdown) for page in pages]

    assert texts(crawled.pages()) == exported
    assert texts(pickle.loads(pickle.dumps(list(crawled.pages())))) == exported
    with open_crawl(DB) as crawl, ThreadPoolExecutor() as threads:
        assert threads.submit(texts, list(crawl.pages())).result() == exported
    with open_crawl(DB) as crawl:
        pages = list(crawl.pages())
    assert texts(pages) == exported


@pytest.mark.parametrize("method", ["audit", "links", "changes"])
def test_a_method_sees_the_run_as_it_was_opened_though_the_crawl_goes_on(site, method):
    summary_of(site.page("/", site.page("/a", site.page("/b", "/gone"))))
    site.page("/", "/a", body="news")
    summary_of(site.url(), "--max-pages", 1)
    with open_crawl("test.crawl") as file:
        expected = getattr(file, method)()
    with open_crawl("test.crawl") as file:
        summary_of(site.url(), "--resume")
        assert getattr(file, method)() == expected
