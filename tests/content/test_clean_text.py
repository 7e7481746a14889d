import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from pagecrawl.bodies import pack
from pagecrawl.content.boilerplate import learn
from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.errors import UsageError
from pagecrawl.records import Response, Visit

ORIGIN = "http://site.test"


def page_of(source, content_type="text/html", headers=()):
    response = Response(200, headers, content_type, "utf-8", pack(source.encode()))
    return Page(Visit(ORIGIN + "/a/b", "page", response=response))


def cleaned(sources):
    """The lines of each page, by a cleaner that has learnt from them all."""
    pages = [page_of(source) for source in sources]
    cleaner = Cleaner(boilerplate={ORIGIN: learn(map(Cleaner().sample, pages))})
    cleaner = pickle.loads(pickle.dumps(cleaner))
    return [cleaner.read(page).text.split("\n") for page in pages]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("", ""),
        ("<h1>A</h1><p>b</p><ul><li>c<li>d</ul>e", "A\nb\nc\nd\ne"),
        ("<table><tr><td>a<td>b</table>", "a\nb"),
        ("<p>un<b>bro</b>ken,\n  <i>two</i><br>lines", "unbroken, two\nlines"),
        ("<div>a<span>b<p>c</p>d</span></div>", "a\nb\nc\nd"),
        ("<pre>\nif a:\n    <b>b</b>\n</pre>", "if a:\n    b"),
        ("<p>a<script>x</script><style>y</style><!--z-->b<svg><text>w</text></svg>", "ab"),
        ("<p hidden>x<p style='display: none'>y<p style='color:red'>a", "a"),
        ("<body style='display:none'><p>a", "a"),
        ("<h2>A<a href='#a'>¶</a></h2><p>b <a href='#n'>1</a>", "A\nb 1"),
        ("<div>x</div><main>a<nav>y</nav><aside>b</aside></main>", "a\nb"),
        ("<div>x</div><div role=main>a</div>", "a"),
        ("<main hidden>x</main><main></main><p>a", "a"),
        ("<h1>A</h1><div>x</div><article>long text</article>", "A\nlong text"),
        ("<p>the real text</p><article>teaser</article>", "the real text\nteaser"),
        ("<header>x<h1>A</h1></header><p>b</p><aside>y</aside><footer>z</footer>", "A\nb"),
        ("<div role=navigation>x</div><p>a<noscript>y</noscript>", "a"),
        ("<body><noscript><p>a</p></noscript>", "a"),
        ("<title>x</title><section>a</section>", "a"),
        pytest.param("<div>" * 2000 + "a", "a", id="deep blocks"),
        pytest.param("<font>" * 3000 + "a<br>b", "a\nb", id="deep inline"),
    ],
)
def test_text_of_a_page_by_itself(source, text):
    page = page_of(source)
    before = etree.tostring(page.tree)
    assert page.text == text
    assert bool(page.markdown.strip()) == bool(text)
    assert etree.tostring(page.tree) == before


def test_title_language_and_headings():
    page = page_of("<html lang=de><title> A\n b </title><h1>C</h1><p>d<h2>E <i>f</i></h2>")
    assert Cleaner().read(page) == ("A b", "de", ["C", "E f"], "C\nd\nE f")
    page = page_of("<svg><title>x</title></svg><h1>C</h1>", headers=(("Content-Language", "fr"),))
    assert (page.title, page.lang) == ("C", "fr")


def test_plain_text_is_its_own_text():
    assert Cleaner().read(page_of("a <b>\n\n c", "text/plain")) == ("", None, [], "a <b>\n\n c")


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"full_text": True}, "menu\na b\nc"),
        ({"full_text": True, "drop": ["main"]}, "menu"),
        ({"drop": ["i", ".c"]}, "a"),
        ({"keep": [".c", "nav"]}, "menu\nc"),
        ({"keep": ["main", "p"]}, "a b\nc"),
        ({"keep": ["p"], "drop": ["main"]}, ""),
        ({"keep": ["table"]}, ""),
    ],
)
def test_keep_drop_and_full_text(options, text):
    page = page_of("<nav>menu</nav><main><p>a <i>b</i><p class=c>c</main><script>x</script>")
    assert Cleaner(**options).read(page).text == text


def test_a_bad_selector_is_named():
    with pytest.raises(UsageError, match=r"'p\['"):
        Cleaner(drop=["p["])


def test_a_template_without_landmarks_is_removed():
    texts = cleaned(
        f"<h1>Acme</h1><div>Anvils since 1949</div>"
        f"<ul><li><a href=/>Home</a><li><a href=/s>Shop</a><li>Anvil {n}</ul>"
        f"<div><a href=/>Start</a> / <a href=/{n}>Shelf {n}</a></div>"
        f"<h2>Anvil {n}</h2><p>Subscribe now!<h3>Details</h3><p>Weighs {n} kg."
        f"<table><tr><th>Price<td>{n}.50</table><p>Acme Ltd"
        for n in range(6)
    )
    assert texts[4] == ["Anvil 4", "Details", "Weighs 4 kg.", "Price", "4.50"]


@pytest.mark.parametrize(
    "trail", ["<a href=/>Home</a> »", "<a href=/>Home</a> / <a href=/s>S</a> /"]
)
def test_breadcrumbs_go_though_the_last_is_no_link(trail):
    page = "<div>{1} The long name of jar {0}</div>"
    page += "<div>Jar {0}</div><div><a href=/>Ann</a> has {0}</div>"
    assert cleaned(page.format(n, trail) for n in range(4))[1] == ["Jar 1", "Ann has 1"]


def test_a_list_of_the_page_keeps_its_usual_items_and_its_headings():
    page = "<h1>Jam {0}</h1><h2>Recipe</h2><h3>Take</h3><ul><li>sugar<li>{0} plums</ul><p>Acme"
    lines = cleaned(page.format(n) for n in range(4))[2]
    assert lines == ["Jam 2", "Recipe", "Take", "sugar", "2 plums"]


def test_a_box_of_changing_links_goes_with_its_heading():
    page = "<h1>Part {0}</h1><p>Text {0}<p><a href=/>See {0}</a><h4>Next</h4><a href=/>{0}</a>"
    assert cleaned(page.format(n) for n in range(4))[1] == ["Part 1", "Text 1", "See 1"]


def test_the_content_cell_of_a_layout_table_stays():
    row = "<table><tr><td><a href=/>Home</a><td><a href=/s>Shop</a><td><p>Story {}</table><p>{}"
    assert cleaned(row.format(n, n) for n in range(4))[1] == ["Story 1", "1"]


def test_what_some_pages_repeat_amid_their_content_stays():
    texts = cleaned(f"<p>a{n}{'<p>Mind the gap.' * (n < 4)}<p>b{n}" for n in range(10))
    assert texts[0] == ["a0", "Mind the gap.", "b0"]


def test_two_pages_teach_nothing():
    assert cleaned(["<p>same<p>a", "<p>same<p>b"]) == [["same", "a"], ["same", "b"]]


def test_near_copies_keep_their_content():
    story = " ".join(["A long story."] * 20)
    copies = [f"<title>S</title><p>{story}<p>Seen {n} times<div>Footer</div>" for n in range(5)]
    others = [f"<title>{n}</title><p>Other {n}<div>Footer</div>" for n in range(3)]
    assert cleaned(copies + others)[0] == [story, "Seen 0 times"]


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("<h2>A <code>b</code></h2><p>c<b> d </b><em>e</em>", "## A `b`\n\nc **d** *e*"),
        ("<a href='c (1)'>d</a>", "[d](http://site.test/a/c%20%281%29)"),
        ("<a href=/c><h2>d</h2></a>", "## [d](http://site.test/c)"),
        ("<p>a <img src=/i alt='[b]'>", "a ![\\[b\\]](http://site.test/i)"),
        ("<a href='javascript:x()'>a</a>", "a"),
        ("<p>&lt;script> *a* snake_case _b_", "\\<script> \\*a\\* snake_case \\_b\\_"),
        ("<p># a<p>1. b<p>- c<p>-1<br>d", "\\# a\n\n1\\. b\n\n\\- c\n\n-1\\\nd"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol><p>d", "3. a\n   - b\n4. c\n\nd"),
        ("<ul><li><p>a<pre>b\nc</pre></ul>", "- a\n\n  ```\n  b\n  c\n  ```"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("<pre><code class=language-sh>```</code></pre>", "````sh\n```\n````"),
        (
            "<table><tr><th>a<th>b<tr><td><td>c|d</table>",
            "| a | b |\n| --- | --- |\n|  | c\\|d |",
        ),
        ("<table><tr><td><h1>a</h1><td>b</table>", "# a\n\nb"),
    ],
)
def test_markdown(source, markdown):
    assert page_of(source).markdown == markdown + "\n"


TAGS = [*"pab", "ul", "li", "table", "tr", "td", "pre", "code", "h1", "main", "br", "blockquote"]
PIECES = [*(f"<{t}>" for t in TAGS), *(f"</{t}>" for t in TAGS), "<a href=x>", "<!--c-->", "w", " "]


@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_has_the_same_words_as_text_and_as_markdown(source):
    page = page_of(source)
    assert page.markdown.count("w") == page.text.count("w")
    assert len(cleaned(f"<p>{n}</p>{source}" for n in range(3))) == 3
