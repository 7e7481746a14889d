"""A folder is brought up to date by what it holds, and loses no page that may still exist."""

from pathlib import Path

import pytest

from tests.commands import pagecrawl, summary_of


def exported(format, folder, *options):
    output = pagecrawl("export", "test.crawl", "--format", format, "-o", folder, *options)
    assert output.status == 0, output.err
    files = (each for each in Path(folder).rglob("[!.]*") if each.is_file())
    return {file.relative_to(folder): file.read_text().rpartition("---")[2] for file in files}


@pytest.fixture
def chain(site):
    site.page("/b", site.page("/c", body="Cod"), body="Bass")
    site.page("/", site.page("/a", body="Anchovy"), "/b")
    summary_of(site.url())
    return site


def refresh_twice(site, *options):
    for _ in range(2):
        summary_of(site.url(), "--refresh", *options)


@pytest.mark.parametrize("format", ["markdown", "mirror"])
def test_a_folder_that_missed_a_run_comes_to_equal_a_fresh_export(chain, format):
    before = exported(format, "out")
    chain.page("/a", body="Albacore")
    chain.remove("/b")
    refresh_twice(chain)
    after = exported(format, "out", "--changed", "--prune")
    assert (after, len(after)) == (exported(format, "fresh"), len(before) - 1)


@pytest.mark.parametrize("format", ["markdown", "mirror"])
@pytest.mark.parametrize(("status", "options"), [(403, []), (302, []), (200, ["--exclude", "/b$"])])
def test_what_lies_behind_an_unread_page_stays(chain, format, status, options):
    before = exported(format, "out")
    chain.serve("/b", status=status, headers={"Location": "/a"})
    refresh_twice(chain, *options)
    assert exported(format, "out", "--prune").keys() == before.keys()


def test_the_pages_of_another_crawl_stay(chain, make_site):
    before = exported("markdown", "out")
    summary_of(make_site().page("/"))
    assert exported("markdown", "out", "--prune").keys() > before.keys()


def test_what_lies_behind_an_unread_page_outside_the_export_stays(chain):
    before = exported("markdown", "out", "--exclude", "/b$")
    chain.serve("/b", status=403)
    summary_of(chain.url())
    assert exported("markdown", "out", "--exclude", "/b$", "--prune").keys() == before.keys()


def test_a_folder_loses_a_page_that_has_become_a_duplicate(chain):
    chain.page("/a", body="Cod")
    before = exported("markdown", "out")
    chain.serve("/a", "<p>Cod")
    chain.serve("/c", "<p>Cod")
    refresh_twice(chain)
    assert len(exported("markdown", "out", "--dedupe", "--prune")) == len(before) - 1


def test_a_new_folder_gets_every_page(chain):
    refresh_twice(chain)
    assert exported("markdown", "out", "--changed") == exported("markdown", "fresh") != {}


def test_a_mirror_keeps_no_file_under_a_former_type(chain):
    exported("mirror", "out")
    chain.serve("/a", "<p>Anchovy</p>", content_type="application/xhtml+xml")
    refresh_twice(chain)
    assert exported("mirror", "out", "--prune") == exported("mirror", "fresh")


def test_a_fault_in_one_part_does_not_keep_what_another_has_lost(chain):
    before = exported("markdown", "out")
    chain.serve("/b", status=403)
    chain.page("/", "/b")
    summary_of(chain.url())
    [lost] = before.keys() - exported("markdown", "out", "--prune").keys()
    assert "Anchovy" in before[lost]


def test_a_page_that_always_fails_does_not_keep_one_that_went_long_ago(chain):
    before = exported("markdown", "out")
    chain.serve("/b", status=403)
    chain.page("/", "/b")
    chain.remove("/a")
    for _ in range(2):
        refresh_twice(chain)
    [lost] = before.keys() - exported("markdown", "out", "--prune").keys()
    assert "Anchovy" in before[lost]
