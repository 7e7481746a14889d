import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagecrawl.content.lines import TextOptions
from pagecrawl.content.text import Cleaner
from pagecrawl.export.chunks import chunk_rows, split
from tests.content.pages import MARKDOWN, cells_of, page_of, rendered
from tests.properties import seeded


def test_chunks_start_at_headings_and_know_their_path():
    page = page_of(
        "<title>T</title><h1>A</h1><h2>B <i>*</i></h2>b<h3>C</h3><pre># c</pre><h2>D</h2>"
    )
    rows = chunk_rows(100, (), Cleaner(), page)
    assert [(row["index"], row["headings"], row["text"]) for row in rows] == [
        (0, ["A", "B *"], "# A\n\n## B *\\**\n\nb"),
        (1, ["A", "B *", "C"], "### C\n\n```\n# c\n```"),
        (2, ["A", "D"], "## D"),
    ]


def test_code_stays_whole_up_to_twice_the_size():
    code = "```\n" + "line\n\n" * 10 + "```"
    assert [chunk.text for chunk in split(f"a\n\n{code}\n\nb\n", 40)] == ["a", code, "b"]


@pytest.mark.parametrize("around", ["{}", "<ul><li>{}</ul>", "<blockquote>{}</blockquote>"])
def test_longer_code_is_split_between_lines_and_each_part_fenced(around):
    lines = [f"  # step {number}" for number in range(200)]
    page = page_of(around.format("<pre class=language-sh>" + "\n".join(lines) + "</pre>"))
    parts = [rendered(chunk.text).find("pre/code") for chunk in split(page.markdown, 200)]
    assert {part.get("class") for part in parts} == {"language-sh"}
    assert "".join(part.text for part in parts).splitlines() == lines


@pytest.mark.parametrize("around", ["{}", "<ul><li>{}</ul>"])
@pytest.mark.parametrize("size", [60, 100, 170, 400])
def test_a_term_stays_with_its_definition_and_a_heading_with_its_text(size, around):
    entries = (
        f"<dt><code>term{n}</code> (int)<dd><p>Meaning{n} {'word ' * (7 * n % 30)}<p>More."
        for n in range(30)
    )
    page = page_of("<h2>Settings</h2>" + around.format(f"<dl>{''.join(entries)}</dl>"))
    texts = [row["text"] for row in chunk_rows(size, (), Cleaner(), page)]
    assert "term0" in texts[0]
    for number in range(30):
        [text] = [text for text in texts if f"`term{number}`" in text]
        assert f"Meaning{number}" in text


def test_an_edit_changes_one_hash_and_no_id():
    def rows(middle):
        sections = f"<h2 id=a>A</h2>a<h2>B</h2>{middle}<section id=c><h2>A</h2>c</section>"
        return chunk_rows(30, (), Cleaner(), page_of(f"<html lang=de_at>{sections}"))

    old, new = rows("b"), rows("Longer words. " * 4)
    assert [(row["anchor"], row["lang"]) for row in old] == [(a, "de-AT") for a in ("a", None, "c")]
    assert old[0]["sha256"] == hashlib.sha256(old[0]["text"].encode()).hexdigest()
    hashes = {row["id"]: row["sha256"] for row in new}
    assert len(hashes) == len(new) > len(old)
    assert [hashes[row["id"]] == row["sha256"] for row in old] == [True, False, True]


def test_a_section_with_no_anchor_has_that_of_the_one_around_it():
    page = page_of("<h2 id=a>A</h2>a<h3>Note</h3>n<h3 id=b>B</h3>b<h2>C</h2>c")
    assert [row["anchor"] for row in chunk_rows(50, (), Cleaner(), page)] == ["a", "a", "b", None]


def test_links_as_their_text():
    page = page_of("<p>See <a href=/x>the <b>map</b></a> <img src=a.png alt=here>.")
    [row] = chunk_rows(100, (), Cleaner(TextOptions(link_urls=False)), page)
    assert row["text"] == "See the **map** here."


def test_a_long_table_is_split_between_rows_and_keeps_its_header():
    chunks = list(split("| a | b |\n| --- | --- |\n" + "| c d | e |\n" * 9, 60))
    assert [cells_of(rendered(chunk.text)) for chunk in chunks] == [
        [[*"ab"], *[["c d", "e"]] * 3]
    ] * 3


def test_a_long_paragraph_is_split_after_sentences():
    assert {chunk.text for chunk in split("One two three. " * 9, 20)} == {"One two three."}


def test_plain_text_is_split_too():
    rows = chunk_rows(50, (), Cleaner(), page_of("some words\n" * 40, "text/plain"))
    assert len(rows) == 10


PIECES = ["w ", "w. ", "w" * 70, "w。", "<p>", "<h2>", "</h2>", "<ul><li>", "<li>", "</ul>", "# "]
PIECES += [
    "<pre>",
    "</pre>",
    "\n",
    "<dl><dt>",
    "<dd>",
    "<table><tr><th>",
    "<tr><td>",
    "<td>",
    "`" * 60,
]
PIECES += [f"<a href=/{'x' * 120}>w</a>", f"<code>{'w ' * 60}</code>", "<blockquote>", "w:"]


@seeded(400)
@given(st.lists(st.sampled_from([*PIECES, " <code>&lt;img w></code> "]), max_size=40).map("".join))
def test_chunks_fit_lose_nothing_and_make_no_markup(source):
    markdown = page_of(source).markdown
    chunks = [chunk.text for chunk in split(markdown, 50)]
    # A table's header is repeated.
    assert "".join(chunks).count("w") >= markdown.count("w")
    assert "<t" in source or "".join(chunks).count("w") == markdown.count("w")
    assert all(0 < len(chunk) <= 100 and "<img" not in MARKDOWN.render(chunk) for chunk in chunks)
