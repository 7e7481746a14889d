import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagecrawl.content.boilerplate import learn, sample_of
from pagecrawl.content.lines import Line
from pagecrawl.content.text import Cleaner
from tests.content.pages import ORIGIN, page_of
from tests.properties import seeded


def cleaned(sources):
    """The lines of each page, by a cleaner that has learnt from them all."""
    pages = [page_of(source) for source in sources]
    cleaner = Cleaner(boilerplate={ORIGIN: learn(map(Cleaner().sample, pages))})
    cleaner = pickle.loads(pickle.dumps(cleaner))
    return [cleaner.read(page).text.split("\n") for page in pages]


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
    ("fact", "text"),
    [
        ("<div>In stock</div>", "In stock"),
        ("<p class=availability>Auf Lager</p>", "Auf Lager"),
        (
            "<p>Install it with:</p><pre>pip install acme</pre>",
            "Install it with:\npip install acme",
        ),
        ("<p><code>make all</code></p>", "make all"),
    ],
)
@pytest.mark.parametrize("end", ["", "Made by hand."])
def test_a_fact_stays_though_every_page_states_it(fact, text, end):
    page = "<div>Acme</div><h1>Anvil {0}</h1>{1}<p>{2}</p><div>Acme Ltd</div>"
    lines = cleaned(page.format(n, fact, end and f"{end} {n}") for n in range(5))[1]
    assert "\n".join(lines) == f"Anvil 1\n{text}" + (end and f"\n{end} 1")


def test_a_short_statement_amid_the_own_text_stays():
    texts = cleaned(f"<h1>Anvil {n}</h1><p>Ships in two days<p>Weighs {n} kg" for n in range(5))
    assert texts[1] == ["Anvil 1", "Ships in two days", "Weighs 1 kg"]


def test_stored_lines_give_the_text_without_the_page():
    pages = [page_of(f"<div>Acme</div><h1>Jar {n}</h1><p>Holds {n} l") for n in range(4)]
    stored = [json.dumps(Cleaner().lines(page)) for page in pages]
    lines = [[Line(*row) for row in json.loads(each)] for each in stored]
    cleaner = Cleaner(boilerplate={ORIGIN: learn(sample_of("", each) for each in lines)})
    assert [line.text for line in cleaner.kept_lines(pages[2].url, lines[2])] == [
        "Jar 2",
        "Holds 2 l",
    ]
    assert cleaner.markdown(pages[2]) == "# Jar 2\n\nHolds 2 l\n"


TAGS = [*"pab", "ul", "li", "table", "tr", "td", "pre", "code", "h1", "main", "br", "blockquote"]
PIECES = [*(f"<{t}>" for t in TAGS), *(f"</{t}>" for t in TAGS), "<a href=x>", "<!--c-->", "w", " "]


@seeded(150)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_has_the_same_words_as_text_and_as_markdown(source):
    page = page_of(source)
    assert page.markdown.count("w") == page.text.count("w")
    assert len(cleaned(f"<p>{n}</p>{source}" for n in range(3))) == 3
