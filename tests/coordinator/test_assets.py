import pytest
from werkzeug import Response

from pagecrawl import open_crawl
from tests.commands import fate_of, summary_of

MODES = [("--sequential",), ("--processes", 3)]


def stored_files():
    with open_crawl("test.crawl") as crawl:
        return {file.url for file in crawl.files()}


def picture(site, path):
    return site.serve(path, path, content_type="image/png")


@pytest.mark.parametrize("mode", MODES)
def test_assets_may_lie_anywhere_but_pages_there_are_not_followed(site, make_site, mode):
    other = make_site()
    other.robots("User-agent: *\nDisallow: /private")
    wanted = {picture(site, "/img/a.png"), picture(other, "/b.png"), picture(site, "/docs/c?v=1")}
    images = "".join(f'<img src="{url}">' for url in (*wanted, other.url("/private.png")))
    # Each is linked to before a page turns out to need it.
    site.page("/docs/", *wanted, other.page("/"), site.page("/docs/more", body=images))
    summary = summary_of(site.url("/docs/"), "--assets", "--scope", "prefix", *mode)
    assert (summary["pages"], summary["files"], stored_files()) == (2, 3, wanted)
    assert (other.requested(), summary["skipped"]) == (["/b.png"], {"off-site": 1, "robots": 1})


@pytest.mark.parametrize("mode", MODES)
def test_the_last_page_before_a_limit_gets_its_assets(site, mode):
    for number in range(10):
        site.page(f"/{number}", body=f"<img src={picture(site, f'/{number}.png')}>")
    seed = site.page("/", *(f"/{number}" for number in range(10)))
    for most in (4, 7):
        summary = summary_of(seed, "--assets", "--max-pages", most, "--resume", *mode)
        assert (summary["state"], summary["pages"], summary["files"]) == ("limit", most, most - 1)


def test_assets_can_be_added_on_a_resume_and_are_refreshed(site):
    image = Response("png", headers={"ETag": '"1"'}, content_type="image/png")
    site.handle("/a.png", lambda request: Response(status=304) if request.if_none_match else image)
    seed = site.page("/", "/a.png", body="<img src=/a.png>")
    assert summary_of(seed)["files"] == 0
    assert summary_of(seed, "--resume", "--assets")["files"] == 1
    assert summary_of(seed, "--refresh", "--assets")["files"] == 1
    assert site.log[-1].headers["If-None-Match"] == '"1"'
    with open_crawl("test.crawl") as crawl:
        assert [file.body for file in crawl.files()] == [b"png"]


def test_a_page_that_was_taken_for_an_asset_is_crawled(site):
    site.page("/embedded", site.page("/behind"))
    summary_of(site.page("/", body="<object data=/embedded></object>"), "--assets")
    assert fate_of(site.url("/behind"))["state"] == "page"
