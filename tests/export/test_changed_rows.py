"""`export --changed` gives the rows that differ from those of the last export."""

import csv
import io
import json
import sqlite3

import pytest

from pagecrawl import open_crawl
from pagecrawl.selection import exported
from tests.commands import pagecrawl, summary_of


def export(*options):
    output = pagecrawl("export", "test.crawl", *options)
    assert output.status == 0, output.err
    return output


def paths(*options):
    rows = map(json.loads, export("--changed", *options).out.splitlines())
    return ["-" * ("deleted" in row) + row["url"].rpartition("/")[2] for row in rows]


def refresh(site, *options, **texts):
    for name, text in texts.items():
        site.serve(f"/{name}", f"<title>{name}</title><p>{text}") if text else site.remove(
            f"/{name}"
        )
    summary_of(site.url(), "--refresh", *options)


@pytest.fixture
def blog(site):
    site.page("/", "/a", "/b", "/c")
    refresh(site, a="Ash", b="Birch", c="Cedar")
    return site


def test_skipped_runs_lose_nothing_and_a_repeat_gives_the_same(blog):
    export()
    refresh(blog, a="Alder", b=None)
    for _ in range(3):
        refresh(blog)
    first = export("--changed", "--prune")
    assert json.loads(first.out.splitlines()[-1]) == {"url": blog.url("/b"), "deleted": True}
    assert "Since run 1: 1 page and 1 deletion; 2 unchanged" in first.err
    assert export("--changed", "--prune") == first
    assert paths("--prune") == ["a", "-b"]
    refresh(blog)
    assert paths("--prune") == []
    refresh(blog, b="Birch")
    assert paths("--prune") == ["b"]


def test_without_an_earlier_export_of_these_options_all_is_exported(blog):
    export("--full-text")
    refresh(blog)
    assert "All is exported" in export("--changed").err
    assert len(paths()) == 4
    assert paths("--full-text") == []


@pytest.mark.parametrize(
    ("options", "markup"),
    [
        ("--fields metadata", '<script type=application/ld+json>{"price": 3}</script>'),
        ("--fields markdown", "<img src=/ash.png alt=Leaves>"),
        ("--format chunks", "<img src=/ash.png alt=Leaves>"),
    ],
)
def test_it_is_the_output_that_is_compared(blog, options, markup):
    export(*options.split())
    export()
    refresh(blog, a="Ash" + markup, b="Birch<!-- 3 ms -->")
    assert (paths(*options.split()), paths()) == (["a"], [])


def test_a_look_at_the_crawl_hides_no_change(blog):
    paths()
    refresh(blog, a="Alder")
    export()
    refresh(blog, b="Beech")
    export("--run", 2)
    assert paths() == ["a", "b"]


def test_a_change_that_only_a_look_saw_outlasts_an_outage(blog):
    paths()
    refresh(blog, a="Alder")
    export()
    blog.serve("/a", status=403)
    refresh(blog)
    assert paths() == []
    refresh(blog, a="Alder")
    assert paths() == ["a"]


def test_since_a_run_that_is_kept_or_was_exported_or_is_unknown(blog):
    export()
    refresh(blog, a="Alder")
    refresh(blog, b="Beech")
    refresh(blog, c=None)
    assert paths("--since", 3, "--prune") == ["-c"]
    assert paths("--since", 1, "--prune") == ["a", "b", "-c"]
    assert paths("--since", 2, "--prune") == ["", "a", "b", "-c"]
    assert "no longer knows run 2" in export("--changed", "--since", 2).err


def test_new_pages_of_a_run_that_stopped_at_a_limit(site):
    for names in ("ab", "cd"):
        site.page("/", *(site.page(f"/{name}") for name in names))
        refresh(site, "--max-pages", 3)
        assert paths() == ["", *names]
    urls = export("--format", "urls", "--changed").out.split()
    assert urls == [site.url(path) for path in ("/", "/c", "/d")]


def test_a_page_that_became_a_duplicate_is_deleted(blog):
    paths("--dedupe")
    refresh(blog, b="Ash")
    assert paths("--dedupe", "--prune") == ["-b"]


def test_a_page_that_fails_is_not_deleted_nor_given_again(blog):
    paths()
    blog.serve("/a", status=403)
    refresh(blog)
    assert paths("--prune") == []
    refresh(blog, a="Ash")
    assert paths("--prune") == []


def test_csv_has_a_column_for_deletions(blog):
    export("--format", "csv")
    refresh(blog, a="Alder", b=None)
    rows = csv.DictReader(io.StringIO(export("--format", "csv", "--changed", "--prune").out))
    assert [(row["text"], row["deleted"]) for row in rows] == [("Alder", ""), ("", "true")]


def test_rows_that_a_program_did_not_take_to_the_end_come_again(blog):
    paths()
    refresh(blog, a="Alder", b=None)
    with open_crawl("test.crawl") as file:
        assert next(file.export(changed=True, prune=True))["text"] == "Alder"
    refresh(blog)
    with open_crawl("test.crawl") as file:
        _, last = file.export(changed=True, prune=True)
    assert last == {"url": blog.url("/b"), "deleted": True}


def test_other_options_do_not_push_out_the_memory_of_a_sync(blog, monkeypatch):
    monkeypatch.setattr(exported, "MOST_KEYS", 2)
    paths()
    for name in "abc":
        export("--exclude", f"/{name}$")
    refresh(blog)
    assert (paths(), paths("--exclude", "/c$")) == ([], [])
    assert len(paths("--exclude", "/a$")) == 3


def test_a_file_that_cannot_be_written_still_exports_and_says_so(blog, monkeypatch):
    def read_only(path):
        return sqlite3.connect(f"file:{path}?mode=ro", uri=True, isolation_level=None)

    monkeypatch.setattr(exported, "open_existing", read_only)
    assert export().err == ""
    assert "not remembered" in export("--changed").err


def test_the_articles_of_a_feed_add_up(site):
    for day in range(3):
        names = [f"day{day}-{number}" for number in range(3)]
        items = "".join(f"<item><link>{site.page(f'/{name}')}</link></item>" for name in names)
        feed = f"<rss version='2.0'><channel>{items}</channel></rss>"
        site.serve("/feed", feed, content_type="application/rss+xml")
        summary_of(site.url("/feed"), "--refresh")
        assert [name for name in paths("--prune") if name != "feed"] == names
    assert export("--include", "day").out.count("\n") == 9
    assert len(pagecrawl("changes", "test.crawl", "--json").json["unlinked"]) == 6
