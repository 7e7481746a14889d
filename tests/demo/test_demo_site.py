import re

import pytest

from pagecrawl.demo import DemoSite
from pagecrawl.demo.site import MENU_LINKS
from pagecrawl.model.errors import UsageError


def walk(site):
    """The depth of each page, found by following the links in the HTML."""
    origins = [f"http://host{host}" for host in range(site.hosts)]
    depths = {(0, "/"): 0}
    queue = [(0, "/")]
    for host, path in queue:
        answer = site.answer(origins, host, path)
        assert answer.status == 200
        for other, href in re.findall(r'href="(?:http://host(\d+))?(.*?)"', answer.body.decode()):
            target = (int(other or host), href)
            if target not in depths:
                depths[target] = depths[host, path] + 1
                queue.append(target)
    return depths


@pytest.mark.parametrize(
    ("pages", "hosts", "links", "steps"), [(1, 1, 20, 0), (1000, 1, 20, 3), (203, 7, 2, 5)]
)
def test_every_page_is_a_few_steps_from_the_start(pages, hosts, links, steps):
    depths = walk(DemoSite(pages=pages, hosts=hosts, links=links))
    assert len(depths) == pages
    assert max(depths.values()) <= steps


def test_pages_have_the_size_and_links_asked_for_and_differ():
    site = DemoSite(pages=10**9, page_size=20_000, links=45)
    pages = [site.html(["http://host"], number) for number in (0, 1, 8, 10**9 - 1)]
    assert all(20_000 <= len(page) < 21_000 for page in pages)
    assert {page.count("<a ") for page in pages} == {45 + MENU_LINKS}
    assert len({re.search("<title>(.*?)<", page)[1] for page in pages}) == 4


@pytest.mark.parametrize("path", ["/page/0.html", "/page/3.html", "/page/04.html", "/page/10.html"])
def test_a_page_has_one_address(path):
    assert DemoSite(pages=10, hosts=2).answer(["http://a", "http://b"], 0, path).status == 404


def test_the_share_of_slow_pages():
    site = DemoSite(pages=10_000, latency=0.1, slow_share=0.01, slow_latency=5)
    latencies = [site.latency_of(number) for number in range(site.pages)]
    assert set(latencies) == {0.1, 5}
    assert 80 <= latencies.count(5) <= 120


@pytest.mark.parametrize(
    "options", [{"pages": 0}, {"hosts": 201}, {"links": 1}, {"latency": -1}, {"slow_share": 2}]
)
def test_impossible_sites_are_refused(options):
    with pytest.raises(UsageError):
        DemoSite(**options)
