import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import lxml.html
import pytest

from pagecrawl import open_crawl
from pagecrawl.cli import main
from pagecrawl.derived.sections import OTHERS, group_by_folder
from pagecrawl.model.reasons import in_words
from pagecrawl.reports.html.overview import throughput
from tests.optional import program

MARKUP = "&lt;/title&gt;&lt;script&gt;document.title='ran'&lt;/script&gt;&lt;img src=x&gt;"

# Opens the report in a frame as wide as a phone, and writes down what the browser made of it.
PHONE = """<iframe src="report.html" width="360" onload="
  const page = this.contentDocument, root = page.documentElement;
  for (const folded of page.querySelectorAll('details')) folded.open = true;
  document.querySelector('pre').textContent = JSON.stringify({
    title: page.title,
    overflow: root.scrollWidth - root.clientWidth,
    charts: [...page.querySelectorAll('svg')].map(svg => svg.getBoundingClientRect().width),
    active: page.querySelectorAll('script, img').length,
    background: getComputedStyle(page.body).backgroundColor,
  })"></iframe><pre></pre>"""


def crawl(site, *options):
    return main([site.url(), "--sequential", "--db", "site.crawl", *options])


def report():
    assert main(["report", "site.crawl", "-o", "report.html"]) == 0
    return lxml.html.fromstring(Path("report.html").read_bytes().replace(b"<wbr>", b""))


def rows(page, section):
    found = page.xpath("//section[@id=$id]//tbody/tr", id=section)
    return [(" ".join(" ".join(row[0].itertext()).split()), row[1].text) for row in found]


@pytest.fixture
def messy(site):
    odd = ["javascript:alert(1)", "http://bad]&lt;img src=x&gt;", "/x'&quot;" + "long" * 200]
    site.page("/", "/a", "/b", "/old", "/missing", "/bare", "/a#nowhere", *odd, title="Home")
    site.page("/a", "/", title=MARKUP, body=f'<a href="/missing">{MARKUP}</a>')
    site.page("/b", "/", title=MARKUP, body="x" * 5000)
    site.page("/bare", "/", body="<h1>A heading is no title</h1>")
    site.redirect("/old", "/a", 301)
    assert crawl(site) == 0
    return site


def test_each_section_says_what_the_crawl_found(messy):
    page, url = report(), messy.url
    assert page.xpath("//section[@id='broken-links']//a/@href")[0] == url("/missing")
    figures = {tile[0].text: tile[1].text for tile in page.xpath("//dl/div")}
    assert [figures[name] for name in ("pages", "failed", "redirects")] == ["4", "2", "1"]
    statuses = page.xpath("//svg[title='Statuses']/text/text()")
    assert statuses == ["200", "4", "404", "2", "301", "1"]
    assert page.xpath("//svg[title='Pages by depth']/text/text()")[1::2] == ["1", "3"]
    assert sum(map(int, page.xpath("//svg[title='Response time']/text/text()")[1::2])) == 7
    broken, count = rows(page, "broken-links")[0]
    assert broken.startswith("/missing HTTP 404 Not Found from / as")
    assert "from /a as" in broken and count == "2"
    assert rows(page, "redirects")[0][0].startswith("/old 301 → /a")
    assert rows(page, "missing-anchors")[0][0].startswith("/a#nowhere")
    assert any(
        text.startswith("invalid What the link holds is no URL.")
        for text, _ in rows(page, "skipped")
    )
    assert len(rows(page, "slowest-pages")) == 4
    assert rows(page, "largest-pages")[0][0] == "/b"
    assert rows(page, "highest-ranked-pages")[0][0] == "/"
    assert rows(page, "missing-titles") == [("/bare", None)]
    assert [count for _, count in rows(page, "duplicate-titles")] == ["2"]


def test_a_site_s_words_stay_text_and_only_web_urls_are_links(messy):
    page = report()
    assert "</title><script>" in rows(page, "duplicate-titles")[0][0]
    assert not page.xpath("//script | //img | //*[@src]")
    assert all(href.startswith((messy.url(), "#")) for href in page.xpath("//a/@href"))


def test_problems_come_before_the_charts(messy):
    parts = [each.get("id") or each.get("class") for each in report().body]
    assert parts.index("broken-links") < parts.index("skipped") < parts.index("charts")
    assert parts.index("charts") < parts.index("slowest-pages")


def test_only_the_origin_of_the_pages_is_left_out(site, make_site):
    other = make_site()
    site.redirect("/", other.url())
    other.page("/", "/missing", site.url("/gone"))
    crawl(site, "--scope", "any", "--include", "^http://127")
    page = report()
    assert {text.split()[0] for text, _ in rows(page, "broken-links")} == {
        "/missing",
        site.url("/gone"),
    }
    assert f"paths are on {other.url()[:-1]}" in page.find(".//header").text_content()


def test_every_documented_reason_has_words():
    manual = (Path(__file__).parents[2] / "docs/limits.rst").read_text(encoding="utf-8")
    tables = manual[manual.index("Why a URL was skipped") :]
    cells = re.findall(r"^(?:``[a-z:-]+``,? ?)+", tables, re.MULTILINE)
    reasons = re.findall(r"``(.+?)``", " ".join(cells))
    assert len(reasons) > 35
    assert [reason for reason in reasons if not in_words(reason)] == []


def test_sections_and_the_links_between_them(site):
    site.page("/", "/blog", "/docs/a", "/docs/b", "/about/")
    site.page("/about/")
    site.page("/blog", "/blog/1", "/blog/2")
    site.page("/blog/1", "/docs/a", "/docs/a#top", "/moved")
    site.page("/blog/2", "/blog/1")
    site.redirect("/moved", "/docs/b")
    site.page("/docs/a", "/docs/b")
    site.page("/docs/b")
    crawl(site)
    page = report()
    assert rows(page, "sections-of-the-site") == [
        ("/blog/ links: 1 in, 2 out", "3"),
        ("/ links: 0 in, 3 out", "2"),
        ("/docs/ links: 4 in, 0 out", "2"),
    ]
    arrows = page.xpath("//g[@class='arrow']/title/text()")
    assert sorted(arrows) == ["/ → /blog/: 1", "/ → /docs/: 2", "/blog/ → /docs/: 2"]


def test_a_folder_with_most_pages_is_split_and_small_sections_are_merged():
    urls = [f"http://a.test/en/{folder}/{page}" for folder in range(12) for page in range(2)]
    groups = group_by_folder(["http://a.test/", *urls])
    assert groups["http://a.test/en/0/"] == urls[:2]
    assert (len(groups), len(groups[OTHERS])) == (10, 7)


def test_a_page_that_may_not_be_whole_is_named(messy):
    assert not rows(report(), "partial-pages")
    with closing(sqlite3.connect("site.crawl")) as db, db:
        db.execute("UPDATE urls SET reason = 'unsettled' WHERE url = ?", (messy.url("/b"),))
    assert rows(report(), "partial-pages") == [
        (f"unsettled {in_words('unsettled')} such as /b", "1")
    ]


def test_another_format_is_refused(capsys):
    assert main(["report", "site.crawl", "-o", "report.pdf"]) == 2
    assert capsys.readouterr().err.endswith("end the name in one of .html .htm\n")


def test_changes_since_the_run_before(site):
    site.page("/", "/gone")
    site.page("/gone")
    crawl(site)
    assert "no earlier run" in report().text_content()
    site.remove("/gone")
    site.page("/", "/new")
    site.page("/new")
    crawl(site)
    tables = report().xpath("//section[@id='changes-since-the-last-run']/table")
    assert [list(table.itertext()) for table in tables] == [
        ["Added: 1", "/new"],
        ["Changed: 1", "/"],
        ["Gone: 1", "/gone"],
    ]


def test_a_long_table_is_capped_and_says_so(site):
    site.page("/", *(f"/missing/{number}" for number in range(105)))
    crawl(site)
    page = report()
    assert len(rows(page, "broken-links")) == 100
    assert "Only the first 100 of 105" in page.get_element_by_id("broken-links").text_content()


def test_a_crawl_with_no_page_has_a_report(site):
    assert crawl(site) == 6
    assert rows(report(), "broken-links") == [("/ HTTP 404 Not Found a seed", "1")]


def test_the_night_between_two_halves_of_a_run_is_not_drawn(messy):
    with closing(sqlite3.connect("site.crawl")) as db, db:
        db.execute("UPDATE runs SET started_at = 0, seconds = 4")
        pages = db.execute("SELECT response FROM urls WHERE state = 'page'").fetchall()
        for time, (response,) in zip((1, 2, 40_001, 40_002), pages, strict=True):
            db.execute("UPDATE responses SET fetched_at = ? WHERE id = ?", (time, response))
    with open_crawl("site.crawl") as reader:
        assert throughput(reader) == [(2.0, 1.0)]


def test_the_report_cannot_replace_its_crawl_file(messy, capsys):
    assert main(["report", "site.crawl", "-o", "site.crawl"]) == 1
    assert "choose another output" in capsys.readouterr().err


@pytest.mark.parametrize(("scheme", "ground"), [(1, "rgb(242, 244, 247)"), (0, "rgb(16, 21, 28)")])
def test_chromium_shows_it_on_a_phone_in_light_and_dark(messy, make_site, tmp_path, scheme, ground):
    browser = program("chromium")
    report()
    viewer = make_site()
    viewer.serve("/", f'<link rel="icon" href="data:,">{PHONE}')
    viewer.serve("/report.html", Path("report.html").read_bytes())
    messy.log.clear()
    command = [
        *(browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        f"--user-data-dir={tmp_path / 'profile'}",
        f"--blink-settings=preferredColorScheme={scheme}",
        *("--dump-dom", viewer.url()),
    ]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=90).stdout
    seen = json.loads(lxml.html.fromstring(dom).findtext(".//pre"))
    assert seen["title"].startswith("Crawl of 127.0.0.1")
    assert (seen["overflow"], seen["active"], seen["background"]) == (0, 0, ground)
    assert len(seen["charts"]) == 4 and min(seen["charts"]) > 280
    assert (viewer.requested(), messy.log) == (["/", "/report.html"], [])
