"""Every request of the browser is ours, and nothing else leaves it."""

import re
import select
import socket
import ssl
from itertools import pairwise
from pathlib import Path

import pytest
import trustme
from werkzeug import Response

from pagecrawl import open_crawl
from pagecrawl.fetch.loader import Loader
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.records import RenderOrder, Request
from tests import optional
from tests.browser.pages import PROSE, app, data, rendered, scripted, shown
from tests.commands import fate_of

CHANNELS = """
const at = '127.0.0.1:PORT', url = `http://${at}/`;
const attempts = [
    () => fetch(url, {mode: 'no-cors'}),
    () => fetch(url, {mode: 'no-cors', keepalive: true}),
    () => { const x = new XMLHttpRequest; x.open('GET', url); x.send() },
    () => import(url + 'module.js'),
    () => navigator.sendBeacon(url, 'x'),
    () => new EventSource(url),
    () => new WebSocket(`ws://${at}/`),
    () => new WebTransport(`https://${at}/`),
    () => open(url),
    () => document.querySelector('iframe').contentWindow.open(url),
    () => new Worker('/worker.js'),
    () => new SharedWorker('/worker.js'),
    () => document.querySelector('iframe').contentWindow.navigator
        .serviceWorker.register('/worker.js'),
    () => document.querySelectorAll('a').forEach(link => link.click()),
    () => document.forms[0].submit(),
    async () => {
        const iceServers = [{urls: `stun:${at}`},
            {urls: [`turn:${at}`, `turn:${at}?transport=tcp`], username: 'a', credential: 'b'}];
        const peer = window.peer = new RTCPeerConnection({iceServers});
        peer.createDataChannel('x');
        await peer.setLocalDescription();
    },
    () => location = url,
];
for (const attempt of attempts) (async () => attempt())().catch(() => {});
setTimeout(() => show('tried'), 1500);
"""
MARKUP = """
<link rel=preconnect href=URL><link rel=prefetch href=URL/a><link rel=stylesheet href=URL/b>
<link rel=icon href=URL/c><script async src=URL/d></script>
<iframe></iframe><iframe src=URL/e></iframe>
<img src=URL/f><video src=URL/g autoplay></video><object data=URL/h></object>
<a href=URL/i target=_blank ping=URL/j>.</a><a href=URL/k download>.</a>
<form action=URL/l method=post></form>
<script type=speculationrules>
{"prefetch": [{"urls": ["URL/m"]}], "prerender": [{"urls": ["URL/n"]}]}</script>
"""


class OnlyThisSite:
    """A transport that makes no connection, so that any at all must be the browser's own."""

    def __init__(self, loader, origin):
        self.asked = []
        self._loader, self._origin = loader, origin

    def fetch(self, request):
        self.asked.append(request.url)
        ours = request.url.startswith(self._origin + "/")
        return self._loader.load(request if ours else request._replace(url=self._origin + "/none"))

    def close(self):
        self._loader.close()


@pytest.mark.parametrize("program", ["chromium-headless-shell", "chromium"])
def test_no_channel_reaches_a_second_server_by_itself(site, program):
    optional.program(program)
    # Without this, WebRTC would spare loopback in any case.
    Path("browser").write_text(
        f'#!/bin/sh\nexec {program} --allow-loopback-in-peer-connection "$@"'
    )
    Path("browser").chmod(0o755)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        port = str(tcp.getsockname()[1])
        other = f"http://127.0.0.1:{port}"
        worker = f"fetch('{other}/w'); new WebSocket('ws://127.0.0.1:{port}/')"
        data(site, "/worker.js", worker, content_type="text/javascript")
        policy = {"Content-Security-Policy-Report-Only": f"img-src 'none'; report-uri {other}/r"}
        body = PROSE + MARKUP.replace("URL", other)
        seed = app(site, "/", CHANNELS.replace("PORT", port), body, headers=policy)
        config = Config(render="always", browser="./browser", allow_private=True, assets=True)
        transport = OnlyThisSite(Loader(config), site.origin)
        loader = Loader(config, transport)
        try:
            order = RenderOrder(loader.load(Request(seed)), at_once=6)
            result = loader.load(Request(seed, render=order))
        finally:
            loader.close()
        assert b"tried</body>" in re.sub(rb"<nav.*</nav>", b"", unpack(result.rendering.packed))
        assert {f"{other}/{name}" for name in ("", "b", "d", "f", "w")} <= set(transport.asked)
        assert all(url.startswith((other, site.origin)) for url in transport.asked)
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_a_private_address_is_refused_to_scripts_too(site):
    plain = Loader(Config(allow_private=True)).load(Request(app(site, "/", "get('/inner')")))
    loader = Loader(Config(render="always"))
    try:
        result = loader.load(Request(site.url(), render=RenderOrder(plain)))
    finally:
        loader.close()
    assert site.requested() == ["/"] and "private address" in result.browsing.message


def test_credentials_go_only_to_the_seeds_host(site, make_site):
    other = make_site()
    seed = app(site, "/", f"get('/api'); get('{other.url('/api')}')")
    rendered(seed, "--auth", "me:secret", "--header", "X-Key: 1", "--user-agent", "tester/1")
    ours, theirs = site.log[-1].headers, other.log[-1].headers
    assert site.requested() == ["/", "/api"]
    assert ours.keys() >= {"Authorization", "X-Key"} and not theirs.keys() & {
        "Authorization",
        "X-Key",
    }
    assert ours["User-Agent"] == theirs["User-Agent"] == "tester/1"


def test_the_coordinators_jar_owns_the_cookies(site):
    script = """show('sees[' + document.cookie + ']'); document.cookie = 'script=3';
        document.cookie = 'old=; max-age=0'; get('/api').then(() => show('<a href=/next>.</a>'))"""
    cookies = [("Set-Cookie", "secret=1; HttpOnly"), ("Set-Cookie", "old=0")]
    site.serve("/api", headers={"Set-Cookie": "api=2"})
    site.serve("/next", content_type="text/plain")
    _, pages = rendered(app(site, "/", script, headers=cookies), "--processes", 2)
    sent = {hit.path: set(hit.headers.get("Cookie", "").split("; ")) for hit in site.log}
    assert "sees[old=0]" in shown(pages["/"])
    assert sent["/api"] == {"secret=1", "script=3"}
    assert sent["/next"] == {"secret=1", "script=3", "api=2"}


def test_no_cookies_holds_for_scripts(site):
    rendered(app(site, "/", "document.cookie = 'a=1'; get('/api')"), "--no-cookies")
    assert site.requested() == ["/", "/api"] and "Cookie" not in site.log[-1].headers


@pytest.mark.parametrize("allowed", [False, True])
def test_with_credentials_a_script_may_only_read(site, allowed):
    script = """const post = (url, body) => get(url, {method: 'POST', body: JSON.stringify(body)});
        post('/read', {query: '{ posts }'}).then(show); post('/write', {query: 'mutation { x }'});
        get('/posts/1', {method: 'DELETE'}); get('/logout')"""
    site.handle(
        "/read",
        lambda request: Response(request.json["query"] if request.is_json else request.data),
    )
    options = ["--follow-actions"] if allowed else []
    _, pages = rendered(app(site, "/", script), "--auth", "me:secret", *options)
    acts = {("POST", "/write"), ("DELETE", "/posts/1"), ("GET", "/logout")}
    assert "{ posts }" in shown(pages["/"])
    assert acts & {(hit.method, hit.path) for hit in site.log} == (acts if allowed else set())
    assert allowed or "--follow-actions" in fate_of(site.url())["message"]


def test_shared_scripts_are_fetched_once_and_images_and_prefetches_never(site):
    head = "<script src=/app.js></script><img src=/a.png><link rel=prefetch href=/next>"
    head += "<style>@font-face {font-family: f;"
    head += " src: url(/f.woff)} p {font-family: f}</style><video src=/v.mp4></video>"
    data(site, "/app.js", "", content_type="text/javascript")
    paths = [f"/{number}" for number in range(6)]
    seeds = [site.serve(path, head + scripted("") + path[1:]) for path in paths]
    assert rendered(*seeds, "--processes", 4)[0]["rendered"] == 6
    assert sorted(site.requested()) == [*paths, "/app.js"]


def test_with_assets_what_the_browser_loaded_is_stored(site):
    files = {"/a.png": "image/png", "/chunk.js": "text/javascript", "/api": "application/json"}
    for path, content_type in files.items():
        data(site, path, "{}", content_type=content_type)
    rendered(
        app(site, "/", "new Image().src = '/a.png'; import('/chunk.js'); get('/api')"), "--assets"
    )
    with open_crawl("test.crawl") as crawl:
        assert {file.url for file in crawl.files()} == set(map(site.url, files))


def test_with_assets_styles_that_only_a_script_made_are_written_out(site):
    script = "document.styleSheets[0].insertRule('p {color: red}')"
    _, pages = rendered(app(site, "/", script, "<style></style>" + PROSE), "--assets")
    assert "p { color: red; }" in pages["/"].html


def test_the_hosts_pace_holds(make_site):
    site = make_site(latency=0.02)
    script = "for (const n of 'abc') get('/api/' + n)"
    seeds = [app(site, f"/{name}", script, body=name) for name in "123"]
    rendered(*seeds, "--processes", 4, "--per-host", 2)
    assert len(site.requested()) == 12 and max(hit.at_once for hit in site.log) <= 2
    site.log.clear()
    rendered(*seeds[:2], "--processes", 4, "--delay", 0.15)
    assert len(site.requested()) == 8
    assert min(later.time - hit.time for hit, later in pairwise(site.log)) >= 0.15


def test_tls_settings_and_the_size_limit_hold(make_site):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    site = make_site(ssl_context=context)
    data(site, "/small", "fits")
    data(site, "/large", "x" * 5000)
    seed = app(site, "/", "get('/small').then(show); get('/large').then(show)")
    _, pages = rendered(seed, "--ca-bundle", "ca.pem", "--max-size", 4000)
    assert "fits" in shown(pages["/"]) and "xxx" not in shown(pages["/"])
    assert "--max-size" in fate_of(seed)["message"]


def test_requests_go_through_the_proxy(site):
    """The site stands in for the proxy, which is asked for whole URLs."""
    site.serve("http://app.test/", scripted("get('/api').then(show)"))
    site.serve("http://app.test/api", "proxied")
    _, pages = rendered("http://app.test/", "--proxy", site.origin, "--allow-private")
    assert "proxied" in shown(pages["/"])


def test_a_cache_lets_a_site_be_rendered_offline(site):
    data(site, "/api", "cached")
    seed = app(site, "/", "get('/api').then(show)")
    rendered(seed, "--cache", "cache")
    site.stop()
    assert "cached" in shown(rendered(seed, "--cache", "cache", "--offline")[1]["/"])
