import pytest

from tests.content.pages import page_of
from tests.content.test_metadata import json_ld

STORY = "<p>" + "The ferry to the island sails again, after a winter in the dock. " * 4 + "</p>"
TEASERS = "".join(
    f"<div class=card><h3><a href=/{n}>Another story of the day, {n}</a></h3>"
    f"<p class=byline>By Bo Other, <time datetime=2011-01-0{n}>earlier</time></div>"
    for n in (1, 2, 3)
)
COMMENT = "<p class=author>Cy Reader</p><time datetime=2012-02-02>then</time>"


def facts(byline="", after="", head="", lang="en", **how):
    article = f"<article><h1>The ferry is back</h1>{byline}{STORY * 3}{after}</article>"
    source = f"<html lang='{lang}'><title>The ferry is back | Harbour News</title>{head}{article}"
    return page_of(source, **how).metadata


@pytest.mark.parametrize(
    ("lang", "byline", "author", "published"),
    [
        ("en", "<time datetime=2019-06-20>Thursday</time>", None, "2019-06-20"),
        ("en", "<time datetime=2019-06-20T08:00Z></time>", None, "2019-06-20T08:00Z"),
        ("en", "<span title='2019-06-20 08:00'>2 days ago</span>", None, "2019-06-20T08:00:00"),
        (
            "en",
            "Boats and all that floats on the sea | Jun 20, 2019 | Harbours",
            None,
            "2019-06-20",
        ),
        ("en", "Founded: 20 June 2019", None, None),
        ("en", "By Ann Lee | June 20th, 2019 | 3 min read", "Ann Lee", "2019-06-20"),
        ("en", "Posted on 20 Jun 2019 by <a href=/u>Ann Lee</a> in Boats", "Ann Lee", "2019-06-20"),
        ("en", "By <b>Ann Lee</b> and <b>Bo de Vries</b><i>Arts</i>", "Ann Lee, Bo de Vries", None),
        ("en", "<p>Written by<p>Ann Lee<p>Published<p>6/20/2019", "Ann Lee", "2019-06-20"),
        ("en", "<a rel=author href=/u>ann_lee</a>", "ann_lee", None),
        ("en-GB", "05/06/2019", None, "2019-06-05"),
        ("en-US", "05/06/2019 1:05 pm", None, "2019-05-06T13:05:00"),
        ("en", "05/06/2019", None, None),
        ("de", "Von Jörg Müller, 20.06.2019 11:43", "Jörg Müller", "2019-06-20T11:43:00"),
        ("", "Veröffentlicht am 3. März 2019", None, "2019-03-03"),
        ("fr", "Par Élise Roy, le 1er août 2019", "Élise Roy", "2019-08-01"),
        ("es", "Por Ana Ruiz · 20 de junio de 2019", "Ana Ruiz", "2019-06-20"),
        ("ru", "Автор: Иван Петров<br>20 июня 2019 г.", "Иван Петров", "2019-06-20"),
        ("fi", "20. kesäkuuta 2019", None, "2019-06-20"),
        ("zh", "2019年6月20日 <span>作者：王明</span>", "王明", "2019-06-20"),
        ("en", "By the way, it rains.", None, None),
        ("en", "Photo by Ann Lee", None, None),
        ("en", "Offer ends 20 June 2019", None, None),
    ],
)
def test_a_byline(lang, byline, author, published):
    found = facts(f"<div>{byline}</div>", lang=lang)
    assert (found["author"], found["published"]) == (author, published)


def test_an_update_is_not_the_publication():
    found = facts("<p>Updated May 2, 2020 · Published May 1, 2020")
    assert (found["published"], found["modified"]) == ("2020-05-01", "2020-05-02")
    assert facts("<p>Last updated: May 2, 2020")["published"] is None


@pytest.mark.parametrize("path", ["/2019/06/20/ferry", "/n/2019-06-20-ferry", "/2019/jun/20/ferry"])
def test_a_date_in_the_url(path):
    assert facts(path=path)["published"] == "2019-06-20"


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("20.06.2019 11:43", "2019-06-20T11:43:00"),
        ("2022-5-5 22:17:36", "2022-05-05T22:17:36"),
        ("2022-05-05T22:17:36+0200", "2022-05-05T22:17:36+02:00"),
        ("Thu, 20 Jun 2019 11:43:00 GMT", "2019-06-20T11:43:00+00:00"),
        ("20190620", "2019-06-20"),
        ("1561030980", "2019-06-20T11:43:00+00:00"),
        ("0001-01-01T00:00:00Z", None),
        ("{{ date }}", None),
    ],
)
def test_a_declared_date_is_iso(written, iso):
    assert facts(head=f"<meta name=publish-date content='{written}'>")["published"] == iso


@pytest.mark.parametrize(
    "after",
    [
        TEASERS,
        f"<div id=comments>{COMMENT}</div>",
        f"<h2>3 comments</h2>{COMMENT}",
        "<ul><li><a href=/x>Dam is shut</a> 3 May 2011<li><a href=/y>Tide is in</a> 3 May 2011",
        "<section><h3>Readers say</h3><b>Bo</b> <time datetime=2012-02-02>then</time></section>",
        "<p>© 1 May 2011 Harbour News",
        "<p>The old ferry first sailed on 3 May 1961, and was much loved by all.",
        "<pre>2011-05-03</pre><table><tr><th>Day<tr><td>2011-05-04</table>",
    ],
)
def test_the_dates_and_authors_of_other_things_are_not_the_pages(after):
    found = facts(after=after)
    assert (found["author"], found["published"], found["kind"]) == (None, None, "other")


def test_the_date_at_the_top_of_a_site_is_not_the_pages():
    assert facts(head="<body><div>Tuesday, 29 December 2026</div>")["published"] is None


def test_the_day_is_the_one_that_readers_see():
    head = json_ld({"@type": "Article", "datePublished": "2019-06-21T02:00:00Z"})
    assert facts("<p>June 20, 2019", head=head)["published"] == "2019-06-20"
    assert facts("<p>May 2, 2015", head=head)["published"] == "2015-05-02"
    for other in ("June 21, 2019", "June 22, 2019"):
        assert facts(f"<p>{other}", head=head)["published"] == "2019-06-21T02:00:00Z"


def test_the_opening_of_a_press_release():
    assert facts(f"<p>Berlin, 20. Juni 2019 – {STORY[3:]}")["published"] == "2019-06-20"


def test_a_person_goes_before_the_site_as_the_author():
    head = "<meta name=author content='Harbour News'>"
    assert facts("<p>By Ann Lee", head=head)["author"] == "Ann Lee"


@pytest.mark.parametrize(
    "source",
    [
        "<title>Ferry is back - Harbour News</title><h1><a href=/>Harbour News</a></h1>"
        "<h2>Weather</h2><h2>Ferry is back</h2>",
        "<title>Harbour News | Ferry is back</title><h1>Sign up</h1><h1>Ferry is back ¶</h1>",
        "<title>Ferry is back | Harbour News</title>",
        "<title>Harbour News :: Ferry is back</title><meta property=og:site_name"
        " content='Harbour News'>",
    ],
)
def test_the_headline_is_without_the_sites_name(source):
    found = page_of(source).metadata
    assert (found["headline"], found["site_name"]) == ("Ferry is back", "Harbour News")


def test_kinds():
    assert facts("<p>20 June 2019", TEASERS)["kind"] == "article"
    assert facts(head=json_ld({"@type": "NewsArticle"}))["kind"] == "article"
    posts = [{"@type": "BlogPosting", "headline": f"Post {n}"} for n in range(3)]
    post = f"<article><h2><a href=/p>A post</a></h2><p>2 May 2020{STORY * 4}</article>"
    assert page_of(f"<h1>Blog</h1>{post * 3}").metadata["kind"] == "listing"
    listing = page_of(f"{json_ld(posts)}<h1>News</h1>{TEASERS}").metadata
    assert (listing["kind"], listing["published"], listing["author"]) == ("listing", None, None)


@pytest.mark.parametrize(
    ("written", "tag"),
    [("de_AT", "de-AT"), ("DE-de", "de-DE"), ("zh-hant-tw", "zh-Hant-TW"), ("lang=", None)],
)
def test_the_language_is_a_valid_tag(written, tag):
    assert page_of(f"<html lang='{written}'>").lang == tag
