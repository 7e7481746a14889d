import random

import networkx
import pytest

from pagecrawl import open_crawl
from pagecrawl.derived.graph import pagerank
from pagecrawl.derived.inventory import highest_ranked, most_linked
from pagecrawl.search import candidates, segments
from tests.search.conftest import DB, crawl, found, hits, links


def filler(words):
    return " ".join(f"w{number}" for number in range(words))


@pytest.mark.parametrize(("pages", "edges"), [(1, 0), (5, 0), (30, 25), (300, 1500)])
def test_pagerank_agrees_with_networkx(pages, edges):
    graph = networkx.gnm_random_graph(pages, edges, random.Random(pages), directed=True)
    expected = networkx.pagerank(graph, tol=1e-14, max_iter=1000)
    ranks = pagerank([list(graph.predecessors(page)) for page in range(pages)])
    assert ranks == pytest.approx([expected[page] for page in range(pages)], abs=1e-8)


def test_the_graph_goes_through_redirects_and_counts_each_link_once(site):
    site.page("/", "/a", "/b", "/missing", "/loop", "/#top", body='<a rel=nofollow href="/c">c</a>')
    site.page("/a", "/c", "/c#part", body=links("/old", text="quince"))
    site.page("/b", "/", "/old")
    site.page("/c", body="dangling")
    site.redirect("/old", "/older")
    site.redirect("/older", "/c")
    site.redirect("/loop", "/loop")
    crawl(site)
    graph = networkx.DiGraph([("/", "/a"), ("/", "/b"), ("/a", "/c"), ("/b", "/"), ("/b", "/c")])
    expected = {site.url(path): rank for path, rank in networkx.pagerank(graph, tol=1e-12).items()}
    with open_crawl(DB) as file:
        assert dict(highest_ranked(file, 10)) == pytest.approx(expected)
        assert most_linked(file, 1) == [(site.url("/c"), 2)]
    assert found("quince dangling", all_words=True) == ["/c"]


@pytest.mark.parametrize(
    ("query", "worse", "better"),
    [
        ("plum", f"plum {filler(99)}", f"plum plum plum {filler(97)}"),
        ("plum", f"{filler(99)} plum", f"plum {filler(99)}"),
        ("plum", f"plum {filler(400)}", f"plum {filler(20)}"),
        ("plum", f"<p>plum</p>{filler(50)} x", f"<h2>plum</h2>{filler(50)} y"),
        ("plum jam", f"plum {filler(40)} jam a b", f"plum a b jam {filler(40)}"),
        ("plum jam", f"jam plum {filler(40)}", f"plum jam {filler(40)}"),
        ("plums", f"plum {filler(40)}", f"plums {filler(40)}"),
        ("vitamin a", "vitamin c is a must", "vitamin a is c must"),
        ("how is plum jam made at home", "jam, made at home", "plum jam, made at home"),
    ],
    ids=["frequency", "position", "length", "heading", "closeness", "order", "form", "a", "more"],
)
def test_each_sign_of_relevance_counts(publish, query, worse, better):
    publish({"/a": worse, "/b": better})
    first, second = hits(query)
    assert first.url.endswith("/b")
    assert first.score > second.score
    assert first.score == pytest.approx(sum(first.parts.values()))


def test_titles_and_link_texts_count_and_find_pages_alone(publish):
    bodies = {"/text": "a plum here", "/title": "fruit", "/linked": "stone"}
    publish(bodies, {"/title": "Plum"}, start=links("/linked", text="damson"))
    assert found("plum") == ["/title", "/text"]
    by_link = hits("damson")[0]
    assert (by_link.snippet, by_link.count, by_link.position) == ("stone", 0, None)


def test_a_phrase_does_not_join_two_links(publish):
    publish({"/a": "stone", "/b": links("/a", text="plum")}, start=links("/a", text="jam"))
    assert found("jam more plum", all_words=True) == ["/a"]
    assert found('"more plum"') == []


def test_each_sort_gives_its_own_order(publish):
    publish(
        {
            "/often": "a b c d plum plum plum" + links("/ranked"),
            "/early": "plum x" + links("/ranked", "/often"),
            "/ranked": "a b plum plum",
        }
    )
    assert found("plum", sort="count") == ["/often", "/ranked", "/early"]
    assert found("plum", sort="position") == ["/early", "/ranked", "/often"]
    assert found("plum", sort="pagerank") == ["/ranked", "/often", "/early"]
    assert found("plum", sort="pagerank", limit=1) == ["/ranked"]
    assert [hit[3:5] for hit in hits("plum", sort="count")] == [(3, 5), (2, 3), (1, 1)]


def test_the_snippet_is_where_the_words_meet(publish):
    publish({"/a": f"Plum. {filler(333)} Sweet plum, as JAM. {filler(100)}"})
    (hit,) = hits("jam plum")
    assert hit.snippet.startswith("… w326 ")
    assert hit.snippet.endswith(" …")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["plum", "JAM"]


def test_a_rare_word_counts_more_than_a_common_one(publish):
    publish({"/rare": "quince", **{f"/{number}": f"jam jam n{number}" for number in range(5)}})
    assert found("jam quince")[0] == "/rare"


def test_for_a_short_query_the_page_with_every_word_beats_one_named_for_a_part(publish):
    bodies = {
        f"/{number}": f"jam n{number}" + links("/named", text="Quince") for number in range(5)
    }
    bodies |= {"/named": "quince " * 9, "/both": f"{filler(60)} jam of quince"}
    publish(bodies, {"/named": "Quince"})
    order = found("quince jam")
    assert order.index("/both") < order.index("/named")


def test_a_title_that_is_the_query_beats_one_that_holds_its_words(publish):
    titles = {"/a": "Thread | Manual", "/b": "_thread | Manual"}
    publish({"/a": "thread a", "/b": "thread b"}, titles)
    assert (found("thread"), found("_thread")) == (["/a", "/b"], ["/b", "/a"])


def test_a_long_page_wins_by_the_section_that_answers(publish, monkeypatch):
    monkeypatch.setattr(candidates, "SHORTLIST", 3)
    parts = [f'<h2 id="s{number}">Part {number}</h2><p>{filler(60)}</p>' for number in range(30)]
    parts[2] += "<p>A plum.</p>"
    parts[20] = '<h2 id="jam">Setting</h2><p>Boil the plums until the jam sets.</p>'
    others = {f"/{n}": f"Boil n{n} {filler(30)} plums {filler(30)} jam" for n in range(8)}
    publish({"/long": "".join(parts), **others})
    [hit] = hits("how long do I boil plums for jam", limit=1)
    assert (hit.link.rpartition("/")[2], hit.section, hit.anchor) == ("long#jam", "Setting", "jam")
    assert hit.snippet == "… Setting Boil the plums until the jam sets. …"


def test_a_phrase_is_shown_in_the_section_that_has_it(publish):
    publish(
        {"/a": f"<h2>Jam of plum</h2><p>A jam, then plum.</p><h2>End</h2>{filler(50)} plum jam"}
    )
    [hit] = hits('"plum jam"')
    assert (hit.section, len(hit.highlights)) == ("End", 1)


def test_a_page_with_very_many_different_words_is_found_by_each(publish):
    publish({"/a": filler(70_000)})
    for number in (0, 55_261, 56_285, 69_998):  # their codes are also of surrogates
        [hit] = hits(f'"w{number} w{number + 1}"')
        assert hit.position == number + 1


def test_a_defined_term_is_a_section(publish):
    terms = (
        '<dt id="boil">boil()</dt><dd>Heats it.</dd><dt id="cool">cool()</dt><dd>Chills it.</dd>'
    )
    publish({"/a": f"<h1>Functions</h1><dl>{terms}</dl>"})
    assert [(hit.section, hit.anchor) for hit in hits("chill")] == [("cool()", "cool")]


@pytest.mark.parametrize(
    ("query", "usual", "best"),
    [
        ("plum", "plum a b c", "plum plum plum plum"),
        ("plums", "plum plum a b", "plums plums a b"),
        ("plum jam", "plum plum a b c d e jam jam", "a b c d e f g plum jam"),
        ("which plum makes good jam", "plum makes jam a", "plum makes good jam"),
    ],
)
def test_among_many_matches_the_best_is_found_though_least_linked(
    site, publish, monkeypatch, query, usual, best
):
    monkeypatch.setattr(candidates, "SHORTLIST", 2)
    monkeypatch.setattr(segments, "PAGES_A_SEGMENT", 5)
    paths = [f"/{number}" for number in range(12)]
    site.page("/best", body=f"{best} n")
    bodies = {path: f"{usual} n{path[1:]}" + links(*paths, text="") for path in paths}
    publish(bodies, start=links("/best"))
    assert found(query, limit=1) == ["/best"]
    assert len(found(query, limit=10**30)) == 13


@pytest.mark.parametrize(
    ("lang", "text", "query"),
    [
        ("de-AT", "Häuser", "Haus"),
        ("", "Wie man die Pakete mit dem Werkzeug holt", "Wie installiere ich ein Paket?"),
        ("en", "Die Kinder sind mit dem Hund auf der Wiese", "Kind"),
        ("fr", "Les chevaux", "cheval"),
        ("fr", "installées", "installer"),
        ("ru", "книгами", "книга"),
        ("fi", "taloissa", "talo"),
        ("ja", "packages を", "package"),
        ("x-klingon", "running", "runs"),
    ],
)
def test_stems_follow_the_language_of_the_page(site, publish, lang, text, query):
    site.serve("/a", f'<html lang="{lang}"><meta charset="utf-8"><p>{text}</p>')
    publish({"/english": "a kinder word"}, start=links("/a"))
    assert "/a" in found(query, all_words=" " not in query)
    assert all(hit.highlights for hit in hits(query))
    assert "/english" not in found(query)
