import pytest

from pagecrawl.content.repairs import MAX_ATTRIBUTES, may_have_a_huge_tag
from pagecrawl.content.tree import parse_html

VALUES = ["", "=1", '=">"', "='>'", "='x\">'", '= "x\'>"', "=" + " " * 40 + "'>'"]


def crowded(value, name="p"):
    attributes = " ".join(f"a{number}{value}" for number in range(20_000))
    return f"<b class='x' id=\"y\">before</b><{name} {attributes}>in</{name}><i>after</i>".encode()


@pytest.mark.parametrize("value", VALUES)
def test_a_huge_tag_is_noticed_however_it_quotes(value):
    assert may_have_a_huge_tag(crowded(value))


def test_an_ordinary_large_page_has_no_huge_tag():
    assert not may_have_a_huge_tag(b"<a href=\"/x\" title='a > b'>it's</a>" * 20_000)


@pytest.mark.parametrize("name", ["p", "textarea"])
@pytest.mark.parametrize("value", VALUES)
def test_a_tree_keeps_the_first_attributes_and_all_the_text(value, name):
    tree = parse_html(crowded(value, name), "utf-8")
    assert tree.find(f".//{name}").keys() == [f"a{number}" for number in range(MAX_ATTRIBUTES)]
    assert list(tree.itertext()) == ["before", "in", "after"]
