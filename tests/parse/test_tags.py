"""Reading the tags of a trimmed page."""

from random import Random

import pytest

from pagecrawl.model.records import Response
from pagecrawl.parse import tags
from pagecrawl.parse.links import LinkFinder

BEFORE = ["", "", ' class="x"', ' class="#a"', ' rel="nofollow"', ' href="first#a"', " class=x"]
IN_HREF = [
    "a.html",
    "b/",
    "#",
    "#",
    "#top",
    "#/route",
    "#!r",
    "&#38;",
    "&amp;",
    "?q",
    " ",
    "é",
    ">",
]
AFTER = ["", "", ' title="t#u"', ' title=">"', ' rel="nofollow"', ' data-method="post"', "/", " "]


def random_page(random):
    def tag():
        href = "".join(random.choices(IN_HREF, k=random.randint(0, 3)))
        return f'<a{random.choice(BEFORE)} href="{href}"{random.choice(AFTER)}>'

    return "".join(tag() for _ in range(random.randint(1, 8))).encode()


@pytest.mark.parametrize("routes", [False, True])
def test_joining_the_links_to_sections_changes_no_link(monkeypatch, routes):
    def links_of(page, share):
        monkeypatch.setattr(tags, "MANY_FRAGMENTS", share)
        finder = LinkFinder(heed_actions=True, routes=routes)
        return finder.find("http://a.test/d/p", page, Response(200, (), "text/html", "utf-8"))

    random = Random(0)
    for _ in range(3000):
        page = random_page(random)
        assert links_of(page, 0) == links_of(page, 1000), page


def test_the_links_to_the_sections_of_a_page_are_parsed_once():
    class Counting(tags.TagReader):
        parsed = 0

        def start(self, tag, attributes):
            self.parsed += tag == "a"
            super().start(tag, attributes)

    reader = Counting("pagecrawl")
    page = b"\0".join(b'<a class="x" href="a.html#s%d" title="t">' % each for each in range(50))
    assert list(reader.read(page).hrefs) == ["a.html#"]
    assert reader.parsed == 1
