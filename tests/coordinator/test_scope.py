import itertools
import random
from urllib.parse import quote

import pytest

from pagecrawl.config import Config
from pagecrawl.coordinator import traps
from pagecrawl.coordinator.scope import MAX_URL_LENGTH, Scope
from pagecrawl.coordinator.traps import Traps
from pagecrawl.urls import resolve

SITE = "http://site.test"
FRESH = itertools.count()


@pytest.mark.parametrize(
    ("options", "url", "reason"),
    [
        *(({}, f"{name}:x", f"{name}:") for name in ("mailto", "tel", "javascript", "ftp")),
        ({}, "https://www.site.test/x.php", None),
        ({}, "http://site.test:81/", "off-site"),
        ({}, "http://blog.site.test/", "off-site"),
        ({}, SITE + "/v1.2", None),
        ({}, SITE + "/view?file=a.pdf", None),
        ({}, SITE + "/a.zip/", None),
        ({}, SITE + "/a.PDF?v=1", "binary-extension"),
        ({}, SITE + "/" + "x" * 3000, "url-too-long"),
        ({"scope": "domain"}, "http://blog.site.test:81/", None),
        ({"scope": "any"}, "http://other.test/", None),
        ({"scope": "prefix"}, "https://site.test/docs/a/b", None),
        ({"scope": "prefix"}, SITE + "/docs-old/", "outside-prefix"),
        ({"include": "/a", "exclude": "b$"}, SITE + "/ab", "excluded"),
        ({"include": ["/a", "/b"]}, SITE + "/c", "not-included"),
        ({"include": ["/a", "/b"]}, SITE + "/b", None),
        ({"no_query": True}, SITE + "/?a", "query"),
    ],
)
@pytest.mark.parametrize("seed", ["/docs", "/docs/", "/docs/index.html"])
def test_refusals(seed, options, url, reason):
    assert Scope(Config.from_options(**options), [SITE + seed]).refusal(url) == reason


@pytest.mark.parametrize(
    ("seed", "other"),
    [("a.co.uk", "b.co.uk"), ("a.github.io", "b.github.io"), ("127.0.0.1", "127.1.0.1")],
)
def test_a_shared_ending_is_no_shared_domain(seed, other):
    scope = Scope(Config(scope="domain"), [f"http://{seed}/"])
    assert scope.covers_host(f"http://{seed}:81/")
    assert not scope.covers_host(f"http://{other}/")


def walk(hrefs_on, order="bfs"):
    """Crawl a site that is only a function; returns how many URLs were loaded and refused."""
    guard, chance = Traps(), random.Random(1)
    toload, seen, loaded = [SITE + "/"], {SITE + "/"}, 0
    while toload and loaded < 6000:
        page = toload.pop({"bfs": 0, "dfs": -1, "random": chance.randrange(len(toload))}[order])
        loaded += 1
        for url in (resolve(page, href) for href in hrefs_on(page.removeprefix(SITE))):
            if url not in seen:
                seen.add(url)
                if len(url) <= MAX_URL_LENGTH and not guard.is_trap(url, page):
                    toload.append(url)
    return loaded, len(seen) - loaded


def with_parameter(path, parameter):
    return path + ("&" if "?" in path else "?") + parameter


GROWTH = {
    "same-folder": lambda path, n: f"d{n}/",
    "same-file": lambda path, n: f"d{n}/page.html",
    "same-number": lambda path, n: f"{n}/",
    "fresh-folder": lambda path, n: f"{next(FRESH)}/",
    "fresh-segment": lambda path, n: f"{path.rstrip('/')}/s{next(FRESH)}",
    "same-parameter": lambda path, n: with_parameter(path, f"p{n}=1"),
    "fresh-value": lambda path, n: with_parameter(path, f"p={next(FRESH)}"),
    "fresh-name": lambda path, n: with_parameter(path, f"p{next(FRESH)}=1"),
    "longer-value": lambda path, n: f"{path}{'abcdefghij'[n]}" if "?" in path else f"?q={n}",
    "nested": lambda path, n: f"/login{n}?next={quote(path, safe='')}",
    "mixed": lambda path, n: with_parameter(path, f"p={next(FRESH)}") if n % 2 else f"d{n}/",
}


@pytest.mark.parametrize(("width", "order"), [(1, "bfs"), (2, "dfs"), (3, "random"), (5, "bfs")])
@pytest.mark.parametrize("kind", GROWTH)
def test_endless_growth_ends(kind, width, order):
    loaded, refused = walk(lambda path: [GROWTH[kind](path, n) for n in range(width)], order)
    assert refused
    assert loaded < 1000


def tree(*widths, leaf="{}/"):
    def hrefs_on(path):
        level = path.count("/") - 1
        if level == len(widths) or not path.endswith("/"):
            return ["/"]
        name = leaf if level == len(widths) - 1 else "{}/"
        return [name.format(f"{n:02}") for n in range(widths[level])]

    return hrefs_on


def forum(path):
    name = ["forum", "topic", "page", None][path.count("=")]
    return [with_parameter(path, f"{name}={n}") for n in range(12)] if name else []


def pagination(path):
    return [f"/?sort=new&page={min(int(path.partition('page=')[2] or 0) + 1, 3000)}"]


ORDINARY = {
    "ids": lambda path: [f"/item?id={n}" for n in range(5000)] if path == "/" else [],
    "id-tree": lambda path: [f"?id={path[5:]}{n}" for n in range(8) if len(path) < 9],
    "archive": tree(1, 4, 12, 28, 2),
    "deep-documentation": tree(*[1] * 12, 1000, leaf="{}.html"),
    "even-folders": tree(5, 5, 5, 20, leaf="{}.html"),
    "forum": forum,
    "pagination": pagination,
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_sites_are_never_caught(name):
    loaded, refused = walk(ORDINARY[name], "random")
    assert loaded > 1000
    assert refused == 0


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(traps, "MAX_REMEMBERED", 100)
    guard = Traps()
    assert not any(guard.is_trap(f"{SITE}/{n}", SITE + "/") for n in range(1000))
    assert len(guard._lineages) <= 100
