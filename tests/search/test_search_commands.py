import pytest

from tests.commands import pagecrawl
from tests.search.conftest import DB, hits, links


@pytest.fixture
def orchard(publish):
    publish({"/a": "Plum jam, plum $" + links("/b"), "/b": "plum html"}, {"/a": "Jam"})


def test_search_prints_each_hit(site, orchard):
    status, out, err = pagecrawl("search", DB, "plum", "-html", "--explain")
    title, url, snippet, facts, parts = (line.strip() for line in out.strip().splitlines())
    assert (status, err, title, url) == (0, "", "1. Jam", site.url("/a"))
    assert snippet == "**Plum** jam, **plum** $ more"
    assert facts.endswith("count 2, first at word 1")
    names = "bm25 section title links closeness together position pagerank"
    assert parts.split()[::3] == names.split()
    total = sum(map(float, parts.split()[1::3]))
    assert total == pytest.approx(float(facts.split()[1].rstrip(",")), abs=0.05)


def test_a_hit_is_printed_with_its_section_and_a_link_to_it(site, publish):
    publish({"/a": '<p>Fruit.</p><h2 id="für 2">Jam</h2><p>Boil the plums.</p>'}, {"/a": "Recipes"})
    title, link, *_ = pagecrawl("search", DB, "plum").out.splitlines()
    assert (title, link.strip()) == (" 1. Recipes › Jam", site.url("/a#f%C3%BCr%202"))


def test_the_command_says_which_words_it_used(orchard):
    output = pagecrawl("search", DB, "Plmu", "--json")
    assert (len(output.json), output.err) == (2, "No page has 'Plmu'; searched for 'plum'.\n")


def test_all_words(orchard):
    assert len(pagecrawl("search", DB, "plum", "jam", "--json").json) == 2
    assert len(pagecrawl("search", DB, "plum", "jam", "--all-words", "--json").json) == 1


def test_search_prints_json(site, orchard):
    (row,) = pagecrawl("search", DB, "--limit", "1", "plum", "--sort", "count", "--json").json
    assert row.pop("score") > 0
    assert row == {
        "url": site.url("/a"),
        "title": "Jam",
        "count": 2,
        "position": 1,
        "snippet": "Plum jam, plum $ more",
        "highlights": [[0, 4], [10, 14]],
        "section": None,
        "anchor": None,
    }


def test_the_library_prints_nothing(orchard, capfd):
    assert len(hits("plum")) == 2
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("query", "message"), [("zebra", "No hits for 'zebra'"), ("?!", "no word"), ("-a", "no word")]
)
def test_no_hits_is_said_plainly(orchard, query, message):
    status, out, err = pagecrawl("search", DB, query, "--json")
    assert (status, out) == (0, "[]\n")
    assert message in err


def test_an_empty_crawl_is_said_plainly(site):
    pagecrawl(site.url(), "--sequential", "--db", DB)
    assert pagecrawl("search", DB, "plum") == (0, "", f"No hits: {DB} holds no pages to search.\n")
    assert pagecrawl("top", DB, "words") == (0, "", f"{DB} holds no words.\n")


def test_bad_arguments_get_one_line(orchard):
    assert pagecrawl("search", "absent", "plum") == (1, "", "pagecrawl: absent does not exist\n")
    assert pagecrawl("search", DB, "plum", "--limit", "-1").status == 2
    assert pagecrawl("top", DB, "words", "--limit", "0").status == 2


def test_top(site, orchard):
    words = pagecrawl("top", DB, "words", "--json").json
    assert {"word": "plum", "count": 3, "pages": 2} in words[:2]
    assert {row["word"] for row in words} == {"plum", "more", "jam", "html"}
    assert pagecrawl("top", DB, "linked").out.split() == [
        *("links", "url", "2", site.url("/b"), "1", site.url("/a"))
    ]
    ranked = pagecrawl("top", DB, "pagerank", "--json").json
    assert [row["url"] for row in ranked] == [site.url("/b"), site.url("/a"), site.url("/")]
    assert sum(row["pagerank"] for row in ranked) == pytest.approx(1)


def test_no_control_character_reaches_the_terminal(site, publish):
    hostile = "\x1b]0;plum\x07 \x9b2J \u202e plum\x1b[0mjam"
    site.serve("/text", hostile, content_type="text/plain; charset=utf-8")
    publish({"/a": hostile}, {"/a": hostile}, start=links("/text"))
    for command in (
        ("search", DB, '"plum 0mjam"'),
        ("search", DB, "plum", "--json"),
        ("search", DB, "\x1b[2Jzebra"),
        ("top", DB, "words"),
    ):
        shown = "".join(pagecrawl(*command)[1:])
        assert "plum" in shown or "zebra" in shown
        assert not set(shown) & set("\x1b\x07\x9b\u202e")
