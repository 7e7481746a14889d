import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from pagecrawl.cache.responses import ResponseCache
from pagecrawl.fetch.loader import Loader
from pagecrawl.model import bodies
from pagecrawl.model.config import Config
from pagecrawl.model.records import Failure, Request, Response
from tests.mongod import Mongod

URL = "http://site.test/"
PAGE = Request(URL)
ROBOTS = Request(URL + "robots.txt", "robots")


def answer(body=b"<p>hello", content_type="text/html", **changes):
    digest = hashlib.sha256(body).digest()
    headers = (("Content-Type", f"{content_type}; charset=utf-8"),)
    packed = bodies.pack(body)
    whole = Response(200, headers, content_type, "utf-8", packed, digest, len(body), time.time())
    return whole._replace(**changes)


def is_miss(result):
    return isinstance(result, Failure) and result.kind == "not-cached"


@pytest.fixture
def crawl():
    """Makes the ResponseCache of one crawl. All of them share `crawl.shared`."""

    def make(**options):
        return ResponseCache(Config.from_options(cache=make.shared, **options))

    make.shared = {}
    return make


def test_threads_fill_a_store_for_the_next_crawl(store, days_later):
    first, second = (ResponseCache(Config(cache=store.name, cache_expires=86400)) for _ in "12")
    pages = {Request(f"{URL}{n}"): answer(b"page %d" % n) for n in range(40)}
    assert is_miss(first.get(PAGE))
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(first.put, pages, pages.values()))
        hits = list(threads.map(second.get, pages))
    assert hits == [page._replace(source="cache") for page in pages.values()]
    days_later(2)
    assert all(is_miss(second.get(request)) for request in pages)
    first.close()
    second.close()


def test_a_loader_gets_back_what_the_site_sent(site, disk):
    urls = [site.page("/", "/old"), site.redirect("/old", "/"), site.url("/missing")]
    urls.append(site.serve("/a.pdf", "%PDF", content_type="application/pdf"))
    loader = Loader(Config(cache=disk.name, allow_private=True))
    fetched = [loader.load(Request(url)) for url in urls]
    hits = [loader.load(Request(url, from_cache=True)) for url in urls]
    loader.close()
    assert hits == [each._replace(source="cache", seconds=0) for each in fetched]
    assert len(site.log) == len(urls)


def test_reads_a_version_1_value(crawl):
    crawl.shared[URL] = {
        "response": 1,
        "status": 301,
        "headers": [["Location", "/new"]],
        "content_type": "",
        "encoding": "",
        "packed": None,
        "sha256": None,
        "size": 0,
        "fetched_at": 5.0,
        "encoding_forced": False,
        "cookie_names": [],
    }
    assert crawl().get(PAGE) == Response(301, (("Location", "/new"),), fetched_at=5, source="cache")
    for other in [crawl.shared[URL] | {"response": 2}, {"response": 1}, "a user's own value"]:
        crawl.shared[URL] = other
        assert is_miss(crawl().get(PAGE))


@pytest.mark.parametrize("status", [204, 301, 302, 303, 307, 308, 404, 410])
def test_lasting_answers_are_kept(crawl, status):
    crawl().put(PAGE, Response(status, content_type="text/html"))
    assert crawl().get(PAGE).status == status


@pytest.mark.parametrize("status", [202, 206, 304, 401, 403, 407, 408, 429, 500, 503, 999])
def test_passing_answers_are_not(crawl, status):
    crawl().put(PAGE, Response(status))
    assert crawl.shared == {}


@pytest.mark.parametrize("other", [Request(URL, form=b""), Request(URL, "check")])
def test_posts_and_checks_bypass_it(crawl, other):
    crawl().put(other, answer())
    assert crawl.shared == {}
    crawl().put(PAGE, answer())
    assert is_miss(crawl().get(other))


def test_a_refresh_asks_the_site_and_renews_the_entry(crawl):
    crawl().put(PAGE, answer(b"old"))
    refresh = crawl(refresh=True, db="site.crawl")
    assert is_miss(refresh.get(PAGE))
    refresh.put(PAGE, answer(b"new"))
    assert bodies.unpack(crawl().get(PAGE).packed) == b"new"


def test_cookie_values_are_neither_stored_nor_replayed(crawl):
    sets_cookie = (("Set-Cookie", "id=hunter2"),)
    crawl().put(PAGE, Response(302, sets_cookie))
    assert crawl.shared == {}
    crawl().put(Request(URL, headers=(("Cookie", "id=hunter2"),)), answer(headers=sets_cookie))
    assert "hunter2" not in repr(crawl.shared)
    assert crawl().get(PAGE).headers == ()


def test_a_redirect_is_asked_again_once_there_is_a_new_cookie(crawl):
    crawl().put(Request(URL, headers=(("Cookie", "id=1"),)), Response(302))
    assert crawl().get(PAGE).status == 302
    assert crawl().get(Request(URL, headers=(("Cookie", "id=2"),))).status == 302
    assert is_miss(crawl().get(Request(URL, headers=(("Cookie", "id=1; consent=yes"),))))


def test_robots_lasts_a_day_unless_offline(crawl):
    crawl().put(ROBOTS, answer(fetched_at=time.time() - 23 * 3600))
    assert crawl(max_size=1).get(ROBOTS).status == 200
    assert is_miss(crawl().get(Request(ROBOTS.url, "document")))
    crawl().put(ROBOTS, answer(fetched_at=time.time() - 25 * 3600))
    assert is_miss(crawl().get(ROBOTS))
    assert crawl(offline=True).get(ROBOTS).status == 200


def test_a_body_is_served_only_where_it_is_there_and_wanted(crawl):
    file = Request(URL, "document")
    crawl().put(PAGE, Response(200, content_type="application/pdf"))
    assert crawl().get(PAGE).status == 200
    assert is_miss(crawl().get(file))
    crawl().put(file, answer(b"%PDF", "application/pdf"))
    assert crawl(max_size=4).get(file).size == 4
    assert crawl(max_size=3).get(file).kind == "too-large"
    assert crawl(max_size=3).get(PAGE).packed is None


def test_an_encoding_override_stays_with_its_crawl(crawl):
    crawl().put(PAGE, answer())
    assert crawl(encoding="koi8-r").get(PAGE).encoding.lower() == "koi8-r"
    crawl(encoding="koi8-r").put(PAGE, answer(encoding="koi8-r"))
    assert crawl().get(PAGE).encoding.lower() == "utf-8"


@pytest.mark.parametrize(
    "credentials",
    [
        lambda secret: {"auth": f"ann:{secret}"},
        lambda secret: {"header": {"X-Token": secret}},
        lambda secret: {"login": URL + "login", "login_field": {"password": secret}},
    ],
)
def test_a_page_needs_the_credentials_that_fetched_it(crawl, credentials):
    crawl(**credentials("hunter2")).put(PAGE, answer())
    assert crawl(**credentials("hunter2")).get(PAGE).status == 200
    assert is_miss(crawl(**credentials("other")).get(PAGE))
    assert is_miss(crawl().get(PAGE))
    assert "hunter2" not in repr(crawl.shared)


def test_an_authorization_header_is_a_credential(crawl):
    ann, bob = (Request(URL, headers=(("Authorization", f"Basic {each}"),)) for each in "ab")
    cache = crawl()
    cache.put(ann, answer())
    assert [is_miss(cache.get(each)) for each in (ann, bob, PAGE)] == [False, True, True]


def test_a_cookie_file_counts_by_its_content(crawl, tmp_path):
    jar = tmp_path / "cookies.txt"
    jar.write_text("ann's")
    crawl(cookies=jar).put(PAGE, answer())
    assert crawl(cookies=jar).get(PAGE).status == 200
    jar.write_text("bob's")
    assert is_miss(crawl(cookies=jar).get(PAGE))
    jar.unlink()
    crawl(cookies=jar).put(PAGE, answer())
    assert is_miss(crawl().get(PAGE))
    assert len(crawl.shared) == 1


def test_a_folder_that_breaks_is_a_miss_and_one_warning(disk, caplog):
    cache = ResponseCache(Config(cache=disk.name))
    disk.folder.write_text("now a file")
    for _ in range(3):
        cache.put(PAGE, answer())
        assert is_miss(cache.get(PAGE))
    assert len(caplog.records) == 1
    disk.folder.unlink()
    cache.put(PAGE, answer())
    assert cache.get(PAGE).status == 200


def test_a_slow_fault_is_not_paid_for_on_every_page(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr("pagecrawl.cache.guard.time", clock)

    class Stalling(dict):
        def get(self, key):
            clock.now += 3
            raise TimeoutError

    cache = ResponseCache(Config(cache=Stalling()))
    assert all(is_miss(cache.get(PAGE)) for _ in range(100))
    assert clock.now == 3
    clock.now = 1000
    assert is_miss(cache.get(PAGE))
    assert clock.now == 1003


def test_a_server_that_dies_is_a_miss_and_one_warning(caplog):
    with Mongod() as server:
        cache = ResponseCache(Config(cache=server.uri() + "?serverSelectionTimeoutMS=1000"))
        cache.put(PAGE, answer())
        assert cache.get(PAGE).status == 200
    for _ in range(200):
        assert is_miss(cache.get(PAGE))
        cache.put(PAGE, answer())
    cache.close()
    assert len(caplog.records) == 1


@pytest.mark.parametrize("offline", [False, True])
def test_an_answer_that_varies_is_served_only_to_the_same_request(crawl, offline):
    varying = answer(headers=(("Vary", "Accept-Encoding, user-agent"), ("vary", "Accept")))
    crawl(user_agent="phone").put(PAGE, varying)
    phone = crawl(user_agent="phone", offline=offline)
    assert not is_miss(phone.get(PAGE))
    assert is_miss(phone.get(Request(URL, headers=(("Accept", "text/plain"),))))
    assert is_miss(crawl(offline=offline).get(PAGE))
    assert is_miss(crawl(user_agent="desk", offline=offline).get(PAGE))


def test_vary_on_other_headers_costs_no_hit_but_a_star_does(crawl):
    crawl().put(PAGE, answer(headers=(("Vary", "Accept-Encoding, Cookie"),)))
    assert not is_miss(crawl(user_agent="phone").get(PAGE))
    crawl().put(PAGE, answer(headers=(("Vary", "*"),)))
    assert is_miss(crawl().get(PAGE))
    assert not is_miss(crawl(offline=True).get(PAGE))


def test_an_entry_without_its_variant_counts_as_the_default_one(crawl):
    crawl().put(PAGE, answer(headers=(("Vary", "User-Agent"),)))
    del crawl.shared[URL]["variant"]
    assert not is_miss(crawl().get(PAGE))
    assert is_miss(crawl(user_agent="phone").get(PAGE))
    assert not is_miss(crawl(user_agent="phone", offline=True).get(PAGE))


def test_an_answer_that_varies_by_cookie_is_a_miss_for_other_cookies(crawl):
    def with_cookies(header):
        return Request(URL, headers=(("Cookie", header),))

    for options, other_value_hits in (({}, False), ({"auth": "me:pw"}, True)):
        crawl(**options).put(with_cookies("id=hunter2"), answer(headers=(("Vary", "Cookie"),)))
        cache = crawl(**options)
        assert not is_miss(cache.get(with_cookies("id=hunter2"))) and not is_miss(cache.get(PAGE))
        assert is_miss(cache.get(with_cookies("id=hunter2; lang=de")))
        assert is_miss(cache.get(with_cookies("id=other"))) is not other_value_hits
    assert "hunter2" not in repr(crawl.shared)


def test_what_a_script_loaded_with_the_users_cookie_serves_no_request_without(store):
    cache = ResponseCache(Config(cache=store.name, login="https://site.test/in"))
    anonymous = Request(URL, "resource")
    signed = anonymous._replace(headers=(("Cookie", "id=1"),))
    cache.put(signed, answer())
    assert not is_miss(cache.get(signed)) and is_miss(cache.get(anonymous))
    assert is_miss(cache.get(signed._replace(partition="http://other.test")))
    cache.close()


def test_offline_an_entry_without_its_context_serves_any_page(crawl):
    crawl().put(Request(URL, "resource"), answer())
    del crawl.shared[URL]["context"]
    request = Request(URL, "resource", partition="http://other.test")
    assert is_miss(crawl().get(request)) and not is_miss(crawl(offline=True).get(request))
