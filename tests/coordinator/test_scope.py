import pytest

from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.model.config import Config

SITE = "http://site.test"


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
