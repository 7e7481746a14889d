import pytest
from werkzeug import Response

from pagecrawl.fetch.login import log_in
from pagecrawl.fetch.session import Session
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from tests.rawserver import answer

FIELDS = "<input name=user><input type=password name=pass>"
PAGE = f"""<meta charset=utf-8>
<form action=/search><input name=q></form>
<form action=/join method=post>{FIELDS}<input type=password name=again></form>
<form id=in action=enter method=POST>{FIELDS}
  <input type=hidden name=token value="t&amp;1"><input name=off disabled value=1>
  <input type=checkbox name=stay checked><input type=checkbox name=spam>
  <select name=lang><option>en<option selected value=de>Deutsch</select>
  <textarea name=note>hi</textarea><button name=go value=1>In</button><button name=cancel></button>
</form><input form=in name=outside value=1>"""


@pytest.fixture
def run(make_loader):
    def run(url, fields=("user=me", "pass=sécret")):
        config = Config.from_options(login=url, login_field=fields)
        session = Session(config, [url])
        log_in(config, session, make_loader(insecure=True))
        return session

    return run


def form(action, method="post"):
    return f"<form action='{action}' method={method}>{FIELDS}</form>"


def test_a_login_sends_what_a_browser_would_and_keeps_the_cookies(site, run):
    posted = {}

    def enter(request):
        posted.update(request.form)
        return Response("", 303, {"Location": "/home", "Set-Cookie": "id=7; Path=/"})

    site.redirect("/login", "/account/")
    site.serve("/account/", PAGE, headers={"Set-Cookie": "csrf=c"})
    site.handle("/account/enter", enter)
    site.serve("/home", "<form><input type=password name=new></form>")
    session = run(site.url("/login"))
    assert posted == {
        "user": "me",
        "pass": "sécret",
        "token": "t&1",
        "stay": "on",
        "lang": "de",
        "note": "hi",
        "go": "1",
        "outside": "1",
    }
    assert [(hit.method, hit.headers.get("Cookie")) for hit in site.log[2:]] == [
        ("POST", "csrf=c"),
        ("GET", "id=7"),
    ]
    assert site.log[2].headers["Referer"] == site.url("/account/")
    assert session.headers_for(site.url("/")) == (("Cookie", "id=7"),)


def test_a_307_repeats_the_post_in_the_pages_encoding(raw, run):
    raw.script("/a", answer(b"", "Location: /b", status="307 There"))
    raw.script("/b", answer())
    run(raw.script("/", answer(form("/a").encode(), content_type="text/html; charset=latin1")))
    assert raw.requests[-1].startswith(b"POST /b ")
    assert raw.requests[-1].endswith(b"user=me&pass=s%E9cret")


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (form(""), "the password form came back"),
        (form("/gone"), "/gone answered HTTP 404"),
        (form("/gone", "get"), "/gone answered HTTP 404"),
        (form("/loop"), "more than 20 redirects"),
        (form("javascript:go()"), "not sent to a web address"),
        ("<p>words", "has no form"),
        ("<form><input name=email></form>", "the likeliest one has: email"),
    ],
)
def test_an_evident_failure_names_its_cause(site, run, page, cause):
    site.redirect("/loop", "/loop")
    with pytest.raises(PagecrawlError, match=cause) as caught:
        run(site.serve("/", page))
    assert "cret" not in str(caught.value)


def test_an_unreachable_login_page_names_its_cause(run, closed_port):
    with pytest.raises(PagecrawlError, match="connection refused"):
        run(f"http://127.0.0.1:{closed_port}/")


@pytest.mark.parametrize("way", ["action", "307", "login page"])
def test_the_fields_never_go_to_another_host(site, raw, run, way):
    elsewhere = raw.script("/", answer(form("/").encode()))
    site.redirect("/away", elsewhere, 307)
    site.serve("/", form(elsewhere if way == "action" else "/away"))
    with pytest.raises(PagecrawlError, match="another host"):
        run(site.url("/away" if way == "login page" else "/"))
    assert b"cret" not in b"".join(raw.requests)


def test_the_fields_never_go_down_to_plain_http(secure, run):
    url = secure.script("/", answer(form(f"http://127.0.0.1:{secure.port}/").encode()))
    with pytest.raises(PagecrawlError, match="plain http"):
        run(url)
    assert secure.connections == 1
