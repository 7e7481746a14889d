import itertools
from random import Random

import pytest
from werkzeug import Response

from tests.commands import pagecrawl, summary_of

DB = "test.crawl"
NAMES = ["apple", "pear", "plum", "fig", "lime", "date", "kiwi"]


class Shop:
    def __init__(self, site):
        self.site = site
        self.texts = {name: f"All about the {name}, which we sell by the crate." for name in NAMES}
        self.menu = list(NAMES)
        self.extra = lambda name: ""
        for name in NAMES:
            site.handle(f"/{name}", lambda request, name=name: self._answer(name))

    def _answer(self, name):
        menu = "".join(f'<li><a href="/{each}">{each}</a>' for each in self.menu)
        body = f"<h1>{name}</h1><p>{self.texts[name]}</p>{self.extra(name)}"
        return Response(f"<title>{name}</title><ul>{menu}</ul>{body}", content_type="text/html")

    def crawl(self):
        summary_of(self.site.url("/apple"), "--refresh", "--order", "bfs", "--exclude", "login")

    def edited(self, *options):
        self.crawl()
        urls = pagecrawl("changes", DB, "--json", *options).json["edited"]
        return [url.rpartition("/")[2] for url in urls]


@pytest.fixture
def shop(site):
    return Shop(site)


random, hosts = Random(0), itertools.cycle(["tango", "oscar"])
visitors = itertools.count()
NOISE = {
    "token": lambda: f'<input type=hidden name=csrf value="{random.getrandbits(99):x}">',
    "comment": lambda: f"<!-- {random.random()} --><script>var n = {random.random()}</script>",
    "time": lambda: f"<p>Page generated in {random.random():.4f} seconds</p>",
    "bare time": lambda: f"<div>{random.randrange(9999)}ms</div>",
    "host": lambda: f"<p>Served by {next(hosts)}</p>",
    "counter": lambda: f"<p>Sie sind Besucher Nr. {next(visitors)}</p>",
    "quote": lambda: f"<p>{' '.join(random.sample(NAMES, 5))}, as they say</p>",
    "bare host": lambda: f"<p>web-{random.randrange(999)} ({random.random():.3f}s)</p>",
    "clock": lambda: f"<p>It is 12:{random.randrange(10, 60)}:{random.randrange(10, 60)}</p>",
    "link token": lambda: f'<a href="/login?t=1{random.getrandbits(60):x}">Log in</a>',
    "link host": lambda: f'<a href="http://{next(hosts)}.test/help">Help</a>',
    "image host": lambda: f'<img src="http://{next(hosts)}.test/logo.png">',
}


@pytest.mark.parametrize("kind", NOISE)
def test_what_differs_with_every_request_is_no_edit(shop, kind):
    shop.extra = lambda name: NOISE[kind]()
    shop.crawl()
    assert shop.edited() == []
    output = pagecrawl("changes", DB)
    assert (output.out.count("changed"), "--text" in output.err) == (len(NAMES), True)
    shop.texts["plum"] += " Sold out."
    assert shop.edited() == ["plum"]
    assert pagecrawl("changes", DB, "--text").out.split() == ["changed", shop.site.url("/plum")]


def test_noise_hides_no_other_value_of_its_line(shop):
    prices = dict.fromkeys(NAMES, 4)
    shop.extra = lambda name: f"<p>Costs {prices[name]} and was seen {next(visitors)} times</p>"
    shop.crawl()
    prices["lime"] = 5
    assert shop.edited() == ["lime"]


def test_a_changed_menu_is_one_change_of_the_site(shop):
    shop.crawl()
    shop.menu.append("contact")
    shop.texts["fig"] = "The fig is out of season, and will be back in the autumn."
    assert shop.edited() == ["fig"]
    output = pagecrawl("changes", DB, "--json")
    [change] = output.json["site"]
    assert (change["pages"], shop.site.url("/contact") in change["added"]) == (len(NAMES), True)
    assert output.err.count("One change of the site") == 1


@pytest.mark.parametrize(
    ("before", "after", "names"),
    [
        ("<p>Price: $12.50</p>", "<p>Price: $13.50</p>", NAMES),
        ("<p>{} costs 4</p>", "<p>{} costs 5</p>", NAMES),
        ("<p>Boil it for 30 s</p>", "<p>Boil it for 45 s</p>", ["fig"]),
        ('<p>See <a href="/lime">this</a></p>', '<p>See <a href="/gone">this</a></p>', ["fig"]),
        ("<p>First</p><p>Second</p>", "<p>Second</p><p>First</p>", ["fig"]),
        ("<p>An old excerpt</p>", "<p>A newer excerpt</p>", NAMES[:4]),
    ],
)
def test_a_real_edit_is_not_taken_for_noise(shop, before, after, names):
    shop.extra = lambda name: before.format(name) if name in names else ""
    shop.crawl()
    shop.extra = lambda name: after.format(name) if name in names else ""
    assert shop.edited() == sorted(names)


def test_dropped_elements_are_no_edit(shop):
    quotes = (f'<p class=quote>Saying {n} <a href="mailto:{n}@a.test">by</a>' for n in range(99))
    shop.extra = lambda name: next(quotes)
    shop.crawl()
    assert shop.edited() == sorted(NAMES)
    shop.texts["plum"] += " Sold out."
    assert shop.edited("--drop", ".quote") == ["plum"]
    assert "Saying" not in pagecrawl("changes", DB, "--drop", ".quote", "--diff").out
    assert pagecrawl("changes", DB, "--drop", "p[").status == 2


def test_a_clock_on_every_page_does_not_hide_a_time_that_was_edited(shop):
    opening = dict.fromkeys(NAMES, "9:00")
    shop.extra = lambda name: f"<p>The {name} stall opens at {opening[name]}</p>{NOISE['clock']()}"
    shop.crawl()
    opening["kiwi"] = "10:30"
    assert shop.edited() == ["kiwi"]
