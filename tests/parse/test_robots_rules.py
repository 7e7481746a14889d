import ast
import re

import pytest

from pagecrawl.model.records import MAX_ROBOTS_SIZE
from pagecrawl.model.urls import resolve
from pagecrawl.parse.robots import Robots, product_token

FIELD = re.compile(rb'(\w+):\s*((?:"(?:[^"\\]|\\.)*"\s*)+|[A-Z_]+)|\}')


def google_cases(path):
    """Each expectation in a protobuf text file, with the robots.txt that it is about."""
    case = {}
    for name, value in FIELD.findall(re.sub(rb"(?m)^\s*#.*", b"", path.read_bytes())):
        if value.startswith(b'"'):
            value = ast.literal_eval(f"({value.decode('latin-1')})").encode("latin-1")
        if name:
            case[name.decode()] = value
        elif "expected_outcome" in case:
            yield case
            case = {"robotstxt": case["robotstxt"]}


def allows(body, path, agent="pagecrawl/1.0"):
    return Robots(body, agent).allows("http://site.test" + path)


def test_google_cases(conformance):
    cases = [
        case
        for path in sorted(conformance.glob("google-robots/*/*.textproto"))
        for case in google_cases(path)
        if case.get("test_type") != b"GOOGLE_SPECIFIC"
    ]
    misses = []
    for case in cases:
        url = case["testurl"].decode()
        robots = Robots(case["robotstxt"], case["useragent"].decode())
        if robots.allows(resolve(None, url) or url) != (case["expected_outcome"] == b"ALLOWED"):
            misses.append("/" + url.split("/", 3)[3])
    assert len(cases) == 378
    # docs/parsing.rst explains the three kinds.
    escapes, digits = ["/foo/bar/ツ", "/foo/bar/ツ", "/foo/bar/baz"], ["/foo/bar", "/", "/"]
    assert sorted(misses) == sorted(["/robots.txt"] * 4 + escapes + digits)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_first_group_after_a_bom_is_obeyed(codec):
    body = "\ufeffUser-agent: *\r\nDisallow: /café".encode(codec)
    assert not allows(body, "/caf%C3%A9")
    assert allows(body, "/cafe")


def test_groups_are_chosen_by_the_whole_token():
    body = b"User-agent: page\nDisallow: /\nUser-agent: *\nDisallow: /all\n"
    assert allows(body, "/x")
    assert not allows(body, "/all")
    body += b"User-agent: PageCrawl/2\nNoise: 1\nUser-agent: other\nDisallow: /own\n"
    assert allows(body, "/all")
    assert not allows(body, "/own")
    assert allows(b"User-agent: *\nDisallow: /\nUser-agent: pagecrawl\n", "/x")
    assert allows(b"", "/x")


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start, cut = b"User-agent: *\nDisallow: /a\n", b"\nDisallow: /"
    body = start.ljust(MAX_ROBOTS_SIZE - len(cut), b"#") + cut
    for each in (body, body + b"b\nDisallow: /b\n"):
        assert not allows(each, "/a")
        assert allows(each, "/b")


@pytest.mark.parametrize(
    ("value", "delay"), [("1.5", 1.5), ("9999", 9999), ("-1", None), ("inf", None), ("x", None)]
)
def test_crawl_delay(value, delay):
    assert Robots(f"User-agent: *\nCrawl-delay: {value}".encode(), "a").crawl_delay == delay


def test_sitemaps_belong_to_no_group():
    body = b"Sitemap: /a.xml\nUser-agent: other\nsitemap:http://b.test/b # new\nSitemap:\n"
    assert Robots(body, "a").sitemaps == ["/a.xml", "http://b.test/b"]


@pytest.mark.parametrize("agent", ["My-Bot", "My-Bot/1 (+x)", "Mozilla/5.0 (compatible; My-Bot/1)"])
def test_product_token(agent):
    assert product_token(agent) == "My-Bot"


@pytest.mark.parametrize(
    ("rules", "forbidden", "allowed"),
    [
        ("Disallow: /wiki/Special:", "/wiki/Special:Random", "/wiki/Specials"),
        ("Disallow: /wiki/Special%3a", "/wiki/Special:Random", "/wiki/Special"),
        ("Disallow /a:b", "/a:b", "/a"),
        ("Disallow: /%E0%E4%EC", "/%e0%e4%ec/x", "/%ED%EE%E2"),
        ("Disallow: /\xe0\xe4\xec", "/%E0%E4%EC", "/%ED%EE%E2"),
        ("Disallow: /p/\nAllow: /p/index.html", "/p/", "/p/index.html"),
        ("Disallow: /%7Eann/a b", "/~ann/a%20b", "/~ann/a"),
        ("Disallow: /a%2fb", "/a%2Fb", "/a/b"),
        ("Disallow: /*?", "/a?", "/why%3F"),
        ("Disallow: /*%", "/caf%C3%A9", "/cafe"),
        ("Disallow: /go?to=https://a", "/go?to=https%3A%2F%2Fa", "/go?to=https"),
        ("Disallow: /a-%2A.html", "/a-*.html", "/a-b.html"),
        ("Disallow: /*.php$", "/a.php/b.php", "/a.php?b"),
        ("Disallow: /a*a$", "/aa", "/a"),
        ("Disallow: /\nAllow: /$", "/a", "/"),
        ("Disallow: /", "//a", "/robots.txt"),
        ("Disallow: /a\nAllow: /a\nDisallow: /ab", "/ab", "/a"),
        ("Disallow:\nDisallow: /" + "*a" * 50 + "b", "/" + "a" * 50 + "b", "/" + "a" * 2000),
    ],
    ids=lambda text: text[:30],
)
def test_paths_are_matched_as_octets(rules, forbidden, allowed):
    body = f"User-agent: *\n{rules}".encode("latin-1")
    assert (allows(body, forbidden), allows(body, allowed)) == (False, True)
