import random

import networkx
import pytest

from pagecrawl import open_crawl
from pagecrawl.derived.metadata import highest_ranked, most_linked
from pagecrawl.derived.pagerank import pagerank
from pagecrawl.search import candidates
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
    assert found("quince dangling") == ["/c"]


@pytest.mark.parametrize(
    ("query", "worse", "better"),
    [
        ("plum", f"plum {filler(99)}", f"plum plum plum {filler(97)}"),
        ("plum", f"{filler(99)} plum", f"plum {filler(99)}"),
        ("plum", f"plum {filler(400)}", f"plum {filler(20)}"),
        ("plum", f"<p>plum</p>{filler(50)} x", f"<h2>plum</h2>{filler(50)} y"),
        ("plum jam", f"plum {filler(40)} jam a b", f"plum a b jam {filler(40)}"),
        ("plum jam", f"jam plum {filler(40)}", f"plum jam {filler(40)}"),
    ],
    ids=["frequency", "position", "length", "heading", "closeness", "order"],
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
    assert found("jam more plum") == ["/a"]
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


def test_among_too_many_matches_the_named_and_the_well_linked_are_found(publish, monkeypatch):
    monkeypatch.setattr(candidates, "MATCHES_COMPARED", 3)
    monkeypatch.setattr(candidates, "SHORTLIST", 3)
    bodies = {f"/{number}": f"n{number} plum" + links("/hub") for number in range(12)}
    publish({**bodies, "/hub": "plum hub", "/named": "plum sour"}, {"/named": "Plum"})
    assert found("plum", limit=2) == ["/named", "/hub"]
    assert found("plum -sour", limit=1) == ["/hub"]
    assert len(found("plum", limit=10**30)) == 14
