from hypothesis import given
from hypothesis import strategies as st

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


def test_code_is_never_split():
    code = "```\n" + "line\n\n" * 30 + "```"
    assert [chunk.text for chunk in split(f"a\n\n{code}\n\nb\n", 40)] == ["a", code, "b"]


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


@seeded(150)
@given(st.lists(st.sampled_from([*PIECES, " <code>&lt;img w></code> "]), max_size=40).map("".join))
def test_chunks_fit_lose_nothing_and_make_no_markup(source):
    markdown = page_of(source).markdown
    chunks = [chunk.text for chunk in split(markdown, 50)]
    assert "".join(chunks).count("w") == markdown.count("w")
    assert all(0 < len(chunk) <= 50 and "<img" not in MARKDOWN.render(chunk) for chunk in chunks)
