import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from pagecrawl.content.lines import TextOptions
from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.model.bodies import pack
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Rendering, Response, Visit
from tests.content.pages import ORIGIN, page_of
from tests.properties import seeded

STORY = [
    "The river rose through the night, and by morning the lower bridge was closed to all traffic.",
    "Engineers who inspected the piers said that the damage was slight, though repairs take weeks.",
    "Shops along the quay moved their stock upstairs, as they have learnt to do in most winters.",
    "The council meets on Friday to decide whether the old flood wall should at last be raised.",
    "Until then a ferry runs every half hour from the steps behind the market, free of charge.",
]
PARAGRAPHS = "".join(f"<p>{each}</p>" for each in STORY)
LINKS = "".join(f"<li><a href=/{n}>Another story, number {n}</a>" for n in range(6))
REMARKS = [f"Reader {n} here, and I have thought for years that the wall is too low." for n in "AB"]
COMMENTS = "".join(f"<div class=comment><p>{each}</p></div>" for each in REMARKS)
# With as many classes as real sites have, a page is judged by the model and not by its markup.
STYLING = "".join(f"<div class=x{n}><a href=/x{n}>Section {n}</a></div>" for n in range(40))
LOOKS = pytest.mark.parametrize("top", ["", f"<header>{STYLING}</header>"], ids=["plain", "styled"])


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
        ("<nav><p>a", "a"),
        ("<h1>A</h1><ul><li><a href=/b>b</a><li><a href=/c>c</a><li><a href=/>d</a>", "A\nb\nc\nd"),
        ("<p>10<sup>6</sup> 1<sup>st</sup> H<sub>2</sub>O 11<sub>2</sub>", "10^6 1st H2O 11_2"),
        ("<p><del>80</del> 70", "~~80~~ 70"),
        (
            "<p>Do&shy;nau<wbr>dampf&#x200b;schiff un<s>believ</s>able",
            "Donaudampfschiff unbelievable",
        ),
        ("<p><ruby>東<rp>(<rt>とう<rp>)</ruby><ruby>京<rt>きょう</ruby>都", "東京都"),
        ("<p>a<span class=sr-only>x</span> <a href=/1>b</a><a href=/2>c</a>", "a b c"),
        ("<p>See the <button>term</button> here", "See the term here"),
        (
            "<button>Is it free?</button><div hidden>Yes</div><button>Buy</button>",
            "Is it free?\nYes",
        ),
        ("<button aria-expanded=false>Returns</button><p>In 30 days", "Returns\nIn 30 days"),
        ("<h3><button aria-controls=p>Size</button></h3><p id=p hidden>Big", "Size\nBig"),
        ("<x-card><template shadowrootmode=open><p>a</template></x-card>", "a"),
        ("<pre>a\x0c<b>b\x01</b></pre><p>2<sup>3\x02</sup>", "a b\n2^3"),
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
        ({"full_text": True, "drop": ("main",)}, "menu"),
        ({"drop": ("i", ".c")}, "a"),
        ({"keep": (".c", "nav")}, "menu\nc"),
        ({"keep": ("main", "p")}, "a b\nc"),
        ({"keep": ("p",), "drop": ("main",)}, ""),
        ({"keep": ("table",)}, ""),
    ],
)
def test_keep_drop_and_full_text(options, text):
    page = page_of("<nav>menu</nav><main><p>a <i>b</i><p class=c>c</main><script>x</script>")
    assert Cleaner(TextOptions(**options)).read(page).text == text


def test_a_bad_selector_is_named():
    with pytest.raises(UsageError, match=r"'p\['"):
        Cleaner(TextOptions(drop=("p[",)))


@LOOKS
def test_what_surrounds_an_article_goes(top):
    page = page_of(
        f"<title>Flood</title>{top}<div class=cookie-banner><p>We use cookies on this site.</div>"
        f"<div><div><h1>Flood</h1>{PARAGRAPHS}<div class=share><a href=/s>Share</a></div></div>"
        f"<div><h3>Most read</h3><ul>{LINKS}</ul></div></div>"
        f"<div id=comments>{COMMENTS}<form><p>Leave a reply<textarea></textarea></form></div>"
        "<div class=site-footer><p>Copyright The Gazette</div>"
    )
    assert page.text.split("\n") == ["Flood", *STORY]
    assert Cleaner(TextOptions(comments=True)).read(page).text.split("\n") == [
        "Flood",
        *STORY,
        *REMARKS,
    ]


@LOOKS
def test_the_posts_of_a_forum_are_content(top):
    posts = "".join(f"<div class=comment><div class=body><p>{each}</div></div>" for each in STORY)
    page = page_of(f"<title>Flood - Town Forum</title>{top}<div><h1>Flood</h1>{posts}</div>")
    assert page.text.split("\n") == ["Flood", *STORY]


@LOOKS
@pytest.mark.parametrize(
    "layout",
    [
        "<main><h1>Flood</h1></main><div>{}</div>",
        "<header><h1>Flood</h1>{}</header><main><p>Photo</main>",
        "<main><h1>Flood</h1></main><aside>{}</aside>",
        "<h1>Flood</h1><footer>{}</footer>",
        "<nav><a href=/>Home</a><h1>Flood</h1>{}",
        "<div class='page sidebar'><h1>Flood</h1>{}</div>",
        "<main><h1>Flood</h1></main><div hidden>{}</div>",
        "<main><h1>Flood</h1><!--$?--><template id=B:0></template><p>Loading...</p><!--/$--></main>"
        "<div hidden id=S:0>{}</div>",
    ],
)
def test_a_story_is_found_whatever_the_landmarks_claim(top, layout):
    text = page_of(top + layout.format(PARAGRAPHS)).text
    assert "\n".join(STORY) in text
    assert "Loading" not in text


def test_a_section_of_a_manual_may_be_about_comments():
    inner = "<section id=comments><h2>Comments</h2><p>They start with #.</section>"
    assert "They start with #." in page_of(f"<section><h1>A</h1>{PARAGRAPHS}{inner}</section>").text


def test_a_rendered_page_is_read_as_the_browser_had_it():
    shown = "<title>Café</title><p>Thé <a href=/more>more</a>".encode()
    rendering = Rendering(pack(shown), b"", len(shown), True)
    response = Response(200, (), "text/html", "windows-1252", pack(b"<div>"), rendering=rendering)
    page = Page(Visit(ORIGIN + "/", "page", response=response))
    assert (page.rendered, page.body, page.html) == (True, b"<div>", shown.decode())
    assert (page.title, page.text, page.links) == ("Café", "Thé more", [ORIGIN + "/more"])
    assert not page_of("<p>a").rendered


ODDITIES = [
    *("<!--c-->", "<!--/$-->", "<template id=B:0></template>", "<div hidden id=S:0>", "<nav>"),
    *("<button aria-controls=a>", "<div role=tablist>", "<label>", "<div id=a>", "<a href=#a>"),
    *("<math>", "<msup>", "<span class=katex>", "<script type=math/tex>x</script>", "\\(w\\)"),
    *("<script src=katex></script>", "<pre>", "<code>", "<table>", "<tr>", "<td class=ln>1"),
    *("<td rowspan=2>", "<ol reversed>", "<li>", "<img src=i>", "<noscript>", "<figure>", "<hr>"),
    *("<sup>", "<del>", "<br>", "<main>", "<h1>", "<div class=comment>", "<template>", "<svg>"),
    *("</div>", "</button>", "</nav>", "</label>", "</span>", "</a>", "</pre>", "</table>"),
    *("w", "Why?", " ", "\x01", "\xad", "&#13;", PARAGRAPHS, STYLING),
]


@seeded(300)
@given(st.lists(st.sampled_from(ODDITIES), min_size=5, max_size=30).map("".join))
def test_any_markup_can_be_read(source):
    page = page_of(source)
    for cleaner in (
        Cleaner(TextOptions(comments=True)),
        Cleaner(TextOptions(keep=("a", "td", "li"), drop=("label",))),
    ):
        text, markdown = cleaner.read(page).text, cleaner.markdown(page)
        assert text.count("ferry") <= markdown.count("ferry")


def test_a_table_of_previous_and_next_links_is_no_content():
    pager = (
        "<table><tr><th colspan=2>Chapter 2. Boats<tr><td><a accesskey=p href=1>Zurück</a>"
        "<td><a accesskey=n href=3>Weiter</a></table>"
    )
    data = "<table><tr><td><a href=oar>Oar</a><td>2</table>"
    assert page_of(f"{pager}<h2>Ferries</h2>{data}{pager}").text == "Ferries\nOar\n2"
    layout = "<table><tr><td><a accesskey=n href=3>Next</a><td><p>Ferries sail.</table>"
    assert "Ferries sail." in page_of(layout).text


def test_a_news_story_is_without_its_inserts():
    story = "The ferry to the island sails again, after a long winter in the dock. " * 6
    source = (
        "<body><article><h1>Ferry</h1><div>3 min read</div><p>{0}<figure><img src=a><figcaption>"
        "The quay.</figcaption></figure><p>Read also: <a href=/x>Tides</a><p>It is red.<p>{0}"
    )
    news = '<script type=application/ld+json>{"@type": "NewsArticle"}</script>'
    lines = page_of(news + source.format(story)).text.split("\n")
    assert lines == ["Ferry", story.strip(), "It is red.", story.strip()]
    assert "The quay." in page_of(source.format(story)).text
    assert "The quay." in page_of(news + source.format("Short.")).text
