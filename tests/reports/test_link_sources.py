"""Wherever a site can name a dead URL, and the answers that only look dead."""

import json
from pathlib import Path

import pytest

from tests.commands import pagecrawl, summary_of

PLACES = """<link rel=canonical href=/canonical><link rel=alternate hreflang=fr href=/hreflang>
<link rel=alternate type=application/rss+xml href=/feed><link rel=stylesheet href=/sheet>
<link rel=manifest href=/manifest><meta property=og:image content=/og-image>
<meta name=twitter:image content=/twitter>
<style>@import "/import"; a{background:url(/style)}</style>
<link rel=preconnect href=/fine-host><link rel=pingback href=/fine-endpoint>
<p style="background: url('/inline')"><svg><use href=/use#a /><image xlink:href=/image /></svg>
<img src=data:, data-src=/lazy><table background=/background></table><q cite=/cite></q>
<form action=/fine-form></form>"""
DEAD = "canonical hreflang feed og-image twitter import style inline use image lazy background cite"


def reported(*options):
    output = pagecrawl("links", "test.crawl", "-o", "links.jsonl", *options)
    rows = [json.loads(line) for line in Path("links.jsonl").read_text().splitlines()]
    return output, {row["target"].rpartition("/")[2]: row for row in rows}


def test_a_dead_url_is_found_wherever_it_is_named(site):
    headers = {"Refresh": "5; url=/refresh", "Link": "</header>; rel=canonical"}
    site.serve("/", PLACES, headers=headers)
    site.serve("/sheet", "@import url(inner.css);", content_type="text/css")
    site.serve("/inner.css", "@font-face{src:url(/font)}", content_type="text/css")
    icons = '{"icons": [{"src": "/icon"}]}'
    site.serve("/manifest", icons, content_type="application/manifest+json")
    summary_of(site.url())
    output, rows = reported()
    assert (set(rows), "16 not-a-page" in output.err) == ({"refresh"}, True)
    for options in (["--check"], []):
        _, rows = reported(*options)
        assert set(rows) == {*DEAD.split(), "refresh", "header", "font", "icon"}
        assert rows["font"]["source"] == site.url("/inner.css")


@pytest.mark.parametrize("markup", ["<a href={}></a>", "<img src={}>"])
def test_a_wall_against_robots_is_no_broken_link(site, markup):
    site.serve("/challenge", status=403, headers={"cf-mitigated": "challenge"})
    site.serve("/denied", status=999)
    site.serve("/forbidden", status=403)
    paths = "/challenge", "/denied", "/forbidden", "/cdn-cgi/l/email-protection#0a1b"
    summary_of(site.serve("/", "".join(map(markup.format, paths))))
    output, rows = reported("--check")
    assert set(rows) == {"forbidden"}
    assert "2 robot-wall, 1 email-protection" in output.err


def test_exclude_and_accept_also_from_a_job_file(site):
    site.serve("/members", status=403)
    summary_of(site.page("/", "/members", "/old/gone", "/gone", body="<img src=/old/a.png>"))
    Path("job.toml").write_text('[links]\ncheck = true\nexclude = ["/old/"]\naccept = [403, 999]')
    for options in (["--config", "job.toml"], ["--exclude", "/old/", "--accept", "403,999"]):
        output, rows = reported(*options)
        assert ([row["target"] for row in rows.values()], output.status) == ([site.url("/gone")], 3)
    assert "/old/a.png" not in site.requested()
    assert "not an HTTP status" in reported("--accept", "4xx")[0].err
