"""A page is whole without a selector to wait for. The cases share a browser, to save time."""

import threading

import pytest
from werkzeug import Response

from pagecrawl import crawl
from tests.browser.pages import PROSE, app, codes, data, rendered, shown
from tests.commands import fate_of, pagecrawl
from tests.optional import chromium
from tests.sites import Site

TALL = "<div style='height: 3000px'></div>"
MORE_AT_THE_END = """
let left = 3;
const more = async () => { if (left) feed.insertAdjacentHTML(
    'beforeend', `<div style='height: 1500px'>${--left ? '' : await get('/whole')}</div>`) };
"""
# Each shows "whole" in the end.
CASES = {
    "slow-data": ("get('/slow').then(show)", PROSE),
    "chained-data": ("get('/1').then(() => get('/2')).then(() => get('/whole')).then(show)", PROSE),
    "xhr": (
        "const x = new XMLHttpRequest; x.open('GET', '/slow'); x.onload = () => show(x.response);"
        "x.send()",
        PROSE,
    ),
    "timers": ("setTimeout(() => setTimeout(() => show('whole'), 600), 900)", PROSE),
    "long-timer-in-a-shell": ("setTimeout(() => show('whole'), 2500)", ""),
    "typed-out": (
        "const s = [...'whole'], t = setInterval(() => s.length ? out.firstChild.data += s.shift()"
        " : clearInterval(t), 250)",
        PROSE + "<p id=out> </p>",
    ),
    "import": ("import('/module.js')", PROSE),
    "web-worker": ("new Worker('/worker.js').onmessage = event => show(event.data)", PROSE),
    "error-body": ("get('/error').then(show)", PROSE),
    "redirected-data": ("get('/moved').then(show)", PROSE),
    "polling": (
        "get('/whole').then(show); setInterval(() => get('/1?t=' + Date.now()), 100);"
        "(function again() { clock.textContent = Date.now(); setTimeout(again, 30) })()",
        PROSE + "<time id=clock></time>",
    ),
    "carousel": (
        "let n = 0; show('whole'); setInterval(() => slide.textContent = 'abc'[n++ % 3], 100)",
        PROSE + "<p id=slide></p>",
    ),
    "closed-shadow-with-slot": (
        "host.attachShadow({mode: 'closed'}).innerHTML = '<b>who<slot></slot></b>'",
        PROSE + "<div id=host>le</div>",
    ),
    "declared-closed-shadow": (
        "",
        PROSE + "<div><template shadowrootmode=closed>whole</template></div>",
    ),
    "going-back": ("history.back(); show('whole')", PROSE),
    "lazy-middle": (
        "new IntersectionObserver(([e]) => e.isIntersecting && show('whole')).observe(middle)",
        f"{PROSE}{TALL}<p id=middle>.</p>{TALL}",
    ),
    "scroll-events": (
        MORE_AT_THE_END + "onscroll = () => "
        "scrollY + innerHeight > document.documentElement.scrollHeight - 50 && more()",
        f"{PROSE}{TALL}<div id=feed></div>",
    ),
    "scrolling-box": (
        MORE_AT_THE_END + "feed.addEventListener('scroll', () => "
        "feed.scrollTop + feed.clientHeight > feed.scrollHeight - 50 && more())",
        f"{PROSE}<div id=feed style='height: 600px; overflow: auto'>{TALL}</div>",
    ),
    "dialogs": ("alert(1); prompt('?'); confirm('?') || show('whole')", PROSE),
    "reload-with-a-cookie": (
        "if (document.cookie.includes('seen')) show('whole');"
        "else { document.cookie = 'seen=1'; location.reload() }",
        PROSE,
    ),
    "desktop-width": ("innerWidth >= 1024 && show('whole')", PROSE),
    "nothing-stored-by-others": (
        "localStorage.length || show('whole'); localStorage.visited = 1",
        PROSE,
    ),
}


@pytest.fixture(scope="module")
def visits():
    chromium()
    site = Site()
    for path in ("/1", "/2", "/whole"):
        data(site, path, path[1:])
    data(site, "/slow", "whole", seconds=2.5)
    data(site, "/module.js", "document.body.append('whole')", 0.5, "text/javascript")
    worker = "fetch('/whole').then(r => r.text()).then(postMessage)"
    data(site, "/worker.js", worker, content_type="text/javascript")
    site.serve("/error", "whole", status=404)
    site.redirect("/moved", "/whole")
    seeds = [app(site, f"/{name}", *case) for name, case in CASES.items()]
    app(site, "/", "localStorage.visited = 1")
    pages = crawl([site.url(), *seeds], render="always", order="bfs")
    yield {page.url.rpartition("/")[2]: page for page in pages}
    site.stop()


@pytest.mark.parametrize("name", CASES)
def test_a_page_is_whole(visits, name):
    page = visits[name]
    assert "whole" in shown(page).replace("who le", "whole")
    assert page.response.rendering.settled


def test_only_the_named_control_is_clicked_until_it_is_gone(site):
    script = """let n = 0; more.onclick = async () => {
        show(await get('/batch') + 'abc'[n]); if (++n == 3) more.hidden = true }"""
    body = PROSE + "<button onclick=\"get('/bought')\">Buy</button><button id=more>More</button>"
    data(site, "/batch", "batch-")
    summary, pages = rendered(app(site, "/", script, body), "--click", "#more", mode="auto")
    assert "batch-c" in shown(pages["/"]) and summary["bounded"] == {}
    assert site.requested() == ["/", "/batch", "/batch", "/batch"]


def test_wait_for_outlasts_the_usual_wait(site):
    seed = app(site, "/", "setTimeout(() => show('<p class=late>late</p>'), 2200)")
    assert rendered(seed, "--wait-for", ".late")[1]["/"].css(".late")


def test_a_selector_that_is_none_is_an_error_and_loses_nothing(site):
    output = pagecrawl(app(site, "/", ""), "--render=always", "--click=a[", "--db=test.crawl")
    assert output.status and "--click: 'a[' is not a CSS selector" in output.err
    assert fate_of(site.url())["state"] == "pending"


def test_a_page_that_never_settles_is_kept_and_marked(site):
    seed = app(site, "/", "setInterval(() => show('more '), 50)")
    summary, pages = rendered(seed, "--timeout", 3)
    assert "more" in shown(pages["/"]) and not pages["/"].response.rendering.settled
    assert (summary["bounded"], codes(summary)) == ({"unsettled": 1}, ["unsettled"])
    assert "still loading or changing" in pagecrawl("status", "test.crawl", "--url", seed).out


def test_a_long_poll_is_waited_for_and_then_passed_over(site):
    over = threading.Event()
    site.handle("/hold", lambda request: over.wait(60) and Response())
    seeds = [app(site, path, "get('/hold')") for path in ("/a", "/b")]
    summary, _ = rendered(*seeds, "--timeout", 8)
    over.set()
    first, second = (hit.time for hit in site.log if hit.path == "/hold")
    assert (summary["rendered"], summary["bounded"]) == (2, {}) and second - first >= 4


def test_a_page_whose_policy_bars_scripts_settles_without_them(site):
    seed = app(site, "/", "show('ran')", headers={"Content-Security-Policy": "img-src *; sandbox"})
    summary, pages = rendered(seed)
    assert summary["bounded"] == {} and "ran" not in shown(pages["/"])


def test_broken_xhtml_is_not_replaced_by_the_browsers_error_page(site):
    seed = site.serve("/", "<html><p>one<br>two</html>", content_type="application/xhtml+xml")
    assert "two" in rendered(seed)[1]["/"].text
    assert fate_of(seed)["message"] == "it is not well-formed XHTML"


def test_data_that_fails_is_asked_for_again_and_then_marked(site):
    site.serve("/api", status=500)
    summary, _ = rendered(app(site, "/", "get('/api')"), "--retries", 1)
    assert site.requested().count("/api") == 2
    assert summary["bounded"] == {"render-incomplete": 1}
    assert "/api: HTTP 500" in fate_of(site.url())["message"]


def test_links_that_scroll_out_of_a_list_are_kept(site):
    script = "onscroll = () => row.href = scrollY > 1500 ? '/last' : '/middle'; row.href = '/first'"
    _, pages = rendered(app(site, "/", script, f"{PROSE}<a id=row>row</a>{TALL}"), "--max-depth", 0)
    assert set(pages["/"].links) == {site.url(path) for path in ("/first", "/middle", "/last")}


def test_an_empty_page_that_wants_a_websocket_is_marked(site):
    script = "new WebSocket('ws://' + location.host)"
    empty, whole = app(site, "/empty", script, ""), app(site, "/whole", script)
    assert rendered(empty, whole)[0]["bounded"] == {"render-incomplete": 1}
    assert "WebSocket" in fate_of(empty)["message"]
