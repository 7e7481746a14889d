import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from junitparser import JUnitXml

from pagecrawl.reports.audit import RULES, rules
from tests.apps import Nginx
from tests.commands import pagecrawl, summary_of


def page(name, head="", body=""):
    """One that breaks no rule."""
    head = f"<title>{name}</title><meta name=description content='Of {name}'>{head}"
    return f"<!doctype html><head>{head}</head><h1>{name}</h1><p>The story of {name}.</p>{body}"


def links_to(*hrefs):
    return "".join(f'<a href="{href}">more</a> ' for href in hrefs)


def audited(*options):
    output = pagecrawl("audit", "test.crawl", "-o", "audit.jsonl", *options)
    return output, [json.loads(line) for line in Path("audit.jsonl").read_text().splitlines()]


def test_every_planted_fault_is_found(monkeypatch):
    monkeypatch.setattr(rules, "MAX_PAGE_SIZE", 50_000)
    redirects = "location = /r1 { return 301 /r2; } location = /r2 { return 301 /a.html; }"
    with Nginx(server=redirects) as nginx:
        files = {
            "a.html": page("A"),
            "twin.html": page("A").replace("story", "tale"),
            "copy.html": page("A"),
            "bare.html": "<p>No head.",
            "moved.html": page("Moved", "<link rel=canonical href=/r2>"),
            "lost.html": page("Lost", "<link rel=canonical href=/canonical-404>"),
            "shy.html": page("Shy", "<link rel=canonical href=/noindex.html>"),
            "noindex.html": page("Hidden", "<meta name=robots content=noindex>"),
            "en.html": page("En", "<link rel=alternate hreflang=de href=/de.html>"),
            "de.html": page("De", body=f"<img src={nginx.plain_url('/ok.png')}>"),
            "data.html": page("Data", '<script type="application/ld+json">{"a": }</script>'),
            "large.html": page("Large", body="<!---->" * 10_000),
        }
        start = links_to(*files, "/r1", "/page-404", "a.html#nowhere", "/0.html")
        files |= {
            f"{n}.html": page(f"Step {n}", body=links_to(f"{min(n + 1, 6)}.html")) for n in range(7)
        }
        entries = [nginx.url(path) for path in ("/", "/orphan.html", "/noindex.html", "/r2")]
        files |= {"index.html": page("Home", body=start), "orphan.html": page("Orphan")}
        files |= {"sitemap.xml": "\n".join(entries), "ok.png": "png"}
        nginx.write(files)
        summary_of(nginx.url(), "--sitemap", "--ca-bundle", nginx.ca_bundle)
        assert "unchecked-links" in {row["rule"] for row in audited()[1]}
        output, rows = audited("--check")
        found = {(row["rule"], row["url"].removeprefix(nginx.url())) for row in rows}
    assert output.status == 3
    assert found == {
        *[("broken-link", "page-404"), ("broken-link", "canonical-404")],
        *[("broken-anchor", "a.html#nowhere"), ("redirect-chain", "r1")],
        *[(f"missing-{what}", "bare.html") for what in ("title", "description", "h1")],
        *[(f"shared-{what}", "a.html") for what in ("title", "description", "h1")],
        *[("bad-canonical", name) for name in ("moved.html", "lost.html", "shy.html")],
        *[("bad-sitemap-entry", "noindex.html"), ("bad-sitemap-entry", "r2")],
        *[("duplicate-text", "a.html"), ("one-way-hreflang", "en.html")],
        *[("mixed-content", "de.html"), ("image-without-alt", "de.html")],
        *[("orphan-page", "orphan.html"), ("broken-json-ld", "data.html")],
        *[("deep-page", "6.html"), ("large-page", "large.html")],
    }


def test_a_clean_mkdocs_site_gives_no_error():
    pytest.importorskip("material", reason="mkdocs-material is not installed")
    Path("docs").mkdir()
    Path("docs/index.md").write_text("# Home\n\nSee [the tides](tides.md#heights).")
    Path("docs/tides.md").write_text("# Tides\n\n## Heights\n\nBack [home](index.md).")
    base_url = "http://site.test/docs/"
    settings = f"site_name: Harbour\nsite_url: {base_url}\ntheme: {{name: material, font: false}}"
    Path("mkdocs.yml").write_text(settings)
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], check=True, capture_output=True)
    summary_of("./site", "--base-url", base_url, "--sitemap")
    output, rows = audited()
    assert (output.status, {row["rule"] for row in rows}) == (0, {"missing-description"})

    Path("site/assets/images/favicon.png").unlink()
    summary_of("./site", "--base-url", base_url)
    assert [row["url"] for row in audited()[1] if row["severity"] == "error"] == [
        base_url + "assets/images/favicon.png"
    ]


@pytest.fixture
def templated(site):
    paths = [f"/{number}" for number in range(20)]
    for path in ("/", *paths):
        site.serve(path, page(path, body=links_to(*paths) + "<img src=data:,>"))
    return site.url()


def test_one_fault_in_a_template_is_one_finding_and_fails_only_if_asked(templated):
    summary_of(templated)
    output, [row] = audited()
    assert (output.status, row["rule"], "21 pages" in row["detail"]) == (
        0,
        "image-without-alt",
        True,
    )
    assert audited("--fail-on", "warning")[0].status == 3
    assert audited("--fail-on", "warning", "--skip", "image-without-alt")[0].status == 0
    assert "did you mean missing-h1" in audited("--skip", "missing-hl")[0].err


def test_an_incomplete_crawl_does_not_pass(templated):
    summary_of(templated, "--max-pages", 2)
    output, rows = audited()
    assert (output.status, rows[0]["rule"]) == (3, "incomplete-crawl")


def test_a_slow_page(site, monkeypatch):
    monkeypatch.setattr(rules, "MAX_SECONDS", 0.01)
    site.latency = 0.02
    summary_of(site.serve("/", page("Home")))
    assert [row["rule"] for row in audited()[1]] == ["slow-page"]


@pytest.mark.parametrize("command", ["audit", "links"])
def test_junit_loads_and_text_from_the_site_stays_text(site, command):
    summary_of(site.serve("/", page("Home", body='<a href=/gone>]]>&lt;b> &#1;\ufffe"</a>')))
    assert pagecrawl(command, "test.crawl", "-o", "out.xml").status == 3
    [suite] = JUnitXml.fromfile("out.xml")
    [failed] = [case for case in suite if not (case.is_passed or case.is_skipped)]
    assert (failed.name, suite.failures) == (site.url("/gone"), 1)
    assert "]]><b>" in failed.result[0].message


def test_the_manual_lists_each_rule_with_its_severity():
    manual = (Path(__file__).parents[2] / "docs" / "audit.rst").read_text()
    listed = re.findall(r"^``([\w-]+)`` +(error|warning) ", manual, re.M)
    assert listed == [(rule.name, rule.severity) for rule in RULES]


@pytest.mark.parametrize(
    "headings",
    [
        "<header><h1 class=menu-title>The book</h1></header><main><h1>{}</h1></main>",
        "<h1><a href=/><img src=data:, alt='{}'></a></h1>",
        "<h1><a href=/ class=logo></a></h1><h1>{}</h1>",
        "<h1><svg role=img aria-label='{}'></svg></h1>",
        "<dialog><h1>Search</h1></dialog><h1>{}</h1>",
        "<div role=heading aria-level=1>{}</div>",
    ],
)
def test_the_headings_of_real_themes_are_sound(site, headings):
    for path in ("/", "/a", "/b"):
        html = page(path, body=links_to("/a", "/b", "/old"))
        site.serve(path, html.replace(f"<h1>{path}</h1>", headings.format(path)))
    site.serve("/old", "<meta http-equiv=refresh content='0; url=/a'><a href=/a>Moved</a>")
    summary_of(site.url())
    assert audited()[1] == []


def test_the_pages_of_a_list_may_share_their_heading(site):
    paths = "/", "/page/2/", "/?tag=a&page=3", "/page4.html"
    for path in paths:
        site.serve(path, page("Posts", body=f"<p>Those of {path}</p>{links_to(*paths)}"))
    summary_of(site.url())
    assert audited()[1] == []
