import pytest

from pagecrawl.content.lines import TextOptions
from tests.content.pages import page_of


@pytest.mark.parametrize(
    ("source", "anchor"),
    [
        ('<h2 id="jam">Jam</h2>', "jam"),
        ('<section id="jam"><div><h2>Jam<a id="index-1"></a></h2></div>Boil.</section>', "jam"),
        ('<h2><span id="jam">Jam</span></h2>', "jam"),
        ('<h2><a name="jam"></a>Jam</h2>', "jam"),
        ('<a name="jam"></a><h2>Jam</h2>', "jam"),
        ('<p><a id="jam"></a></p><h2>Jam</h2>', "jam"),
        ('<dl><dt id="jam">Jam</dt><dd>Boil.</dd></dl>', "jam"),
        ('<div id="all"><p id="fruit">Fruit.</p><h2>Jam</h2></div>', ""),
        ('<h2><input name="done">Jam</h2>', ""),
    ],
)
def test_a_heading_or_term_has_the_anchor_that_leads_to_it(source, anchor):
    lines = page_of(f"<p>First.</p>{source}").document.lines(TextOptions(full_text=True))
    assert [line.anchor for line in lines if line.text == "Jam"] == [anchor]
