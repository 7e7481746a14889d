from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagecrawl.content.lines import TextOptions
from pagecrawl.content.text import Cleaner
from tests.content.pages import ORIGIN, cells_of, page_of, rendered, squeezed
from tests.properties import seeded

PIXEL = "data:image/gif;base64,R0lGOD"
MATHML = "<math><semantics><msup><mi>x</mi><mn>2</mn></msup>{}</semantics></math>"
TEX = MATHML.format('<annotation encoding="application/x-tex">\\frac{a_1}{b}</annotation>')


def markdown_of(source):
    return page_of(source).markdown.removesuffix("\n")


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("<h2>A <code>b</code></h2><p>c<b> d </b><em>e</em>", "## A `b`\n\nc **d** *e*"),
        ("<a href='c (1)'>d</a>", "[d](http://site.test/a/c%20%281%29)"),
        ("<a href=/c><h2>d</h2></a>", "## [d](http://site.test/c)"),
        ("<code><a href=/c>d</a>()</code>", "[`d`](http://site.test/c)`()`"),
        ("<p>a <img src=/i alt='[b]'>", "a ![\\[b\\]](http://site.test/i)"),
        ("<a href='javascript:x()'>a</a>", "a"),
        ("<p>&lt;script> *a* snake_case _b_", "\\<script> \\*a\\* snake_case \\_b\\_"),
        ("<p>$5 or $6, $x$", "$5 or $6, \\$x$"),
        ("<p># a<p>1. b<p>- c<p>-1<br>d", "\\# a\n\n1\\. b\n\n\\- c\n\n-1\\\nd"),
        ("<p>a<hr><p>b<hr>", "a\n\n---\n\nb"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("<p>New!<a href=/c>d</a>", "New\\![d](http://site.test/c)"),
        ("<p><b>Note:</b>text", "**Note**:text"),
        ("<p><strong>注意：</strong>渡", "**注意**：渡"),
        ("<p>渡<strong>「注意」</strong>。", "渡「**注意」**。"),
        ("<p><b>a</b><b>b</b> <b>c <i>d</i></b>", "**ab c** ***d***"),
        ("<p><kbd>Ctrl</kbd><kbd>C</kbd> <kbd>V</kbd>", "`CtrlC` `V`"),
        ("<h2>Press #</h2>", "## Press \\#"),
        ("<p>10<sup>6</sup> H<sub>2</sub>O", "10<sup>6</sup> H<sub>2</sub>O"),
        ("<p><del>80</del> 70", "~~80~~ 70"),
        ("<p>was<s>$80</s>70", "was<del>$80</del>70"),
        ("<del><p>a</p></del>", "~~a~~"),
    ],
)
def test_blocks_and_inline_markup(source, markdown):
    assert markdown_of(source) == markdown


@pytest.mark.parametrize(
    "image",
    [
        "<p><img src=/real alt=A></p>",
        "<figure><img src=/real alt=A><figcaption>Seen</figcaption></figure>",
        "<div><div><img src=/real alt=A></div></div>",
        f"<img src='{PIXEL}' data-src=/real alt=A>",
        "<img src=/blank.gif data-lazy-src=/real alt=A>",
        f"<img src='{PIXEL}' srcset='/small 300w,\n /real 900w' alt=A>",
        f"<picture><source srcset='/real 2x'><img src='{PIXEL}' alt=A></picture>",
        "<img class=lazy src=/blank.gif alt=A><noscript><img src=/real alt=A></noscript>",
        "<table><tr><th>a<tr><td><img src=/real alt=A></table>",
        "<ul><li><img src=/real alt=A></ul><img src=/count width=1 height=1>",
    ],
)
@pytest.mark.parametrize("page", ["{}", "<p>a</p>{}<p>b", "<main>{}<p>a</main><img src=/ad>"])
def test_the_real_image_is_kept_wherever_it_is(page, image):
    header = "<header><img src=/logo></header>"
    tree = rendered(markdown_of(header + page.format(image)))
    assert [dict(each.attrib) for each in tree.iter("img")] == [
        {"src": ORIGIN + "/real", "alt": "A"}
    ]


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        ("<tr><td><td>c|d", [["", "c|d"]]),
        ("<tr><td rowspan=2>c<td>d<tr><td>e", [["c", "d"], ["", "e"]]),
        ("<tr><td>c<td rowspan=0>d<tr><td>e<tbody><tr><td>f<td>g", [[*"cd"], ["e", ""], [*"fg"]]),
        ("<tr><td colspan=2 rowspan=2>c<tr><tr><td>d<td>e", [["c", ""], ["d", "e"]]),
        ("<tr><td>c<td><ul><li>d<li>e</ul>", [["c", "• d • e"]]),
        ("<tr><td><p>c<p>d<td><pre>e |\nf</pre>", [["c d", "e | f"]]),
    ],
)
def test_columns_hold(rows, cells):
    tree = rendered(markdown_of(f"<table><tr><th>a<th>b{rows}</table>"))
    assert cells_of(tree) == [["a", "b"], *cells]


def test_a_table_that_lays_out_the_page_is_no_table():
    assert markdown_of("<table><tr><td><h1>a</h1><td>b</table>") == "# a\n\nb"


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol><p>d", "3. a\n   - b\n4. c\n\nd"),
        ("<ul><li>a<ol start=3><li>b<li>c</ol></ul>", "- a\n\n  3. b\n  4. c"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        ("<ol><li>a<li value=7>b<li>c</ol>", "1. a\n\n7) b\n8) c"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n\n1) b"),
        ("<ol><li>a</ol><ol><li>b</ol>", "1. a\n\n1) b"),
        ("<ul><li><input type=checkbox checked> a<li><input type=checkbox> b", "- [x] a\n- [ ] b"),
        ("<ul><li><p>a<pre>b\nc</pre></ul>", "- a\n\n  ```\n  b\n  c\n  ```"),
    ],
)
def test_lists(source, markdown):
    assert markdown_of(source) == markdown


@pytest.mark.parametrize(
    "source",
    [
        "<pre class=language-go><code><div>a := 1</div><div></div><div>  b</div></code></pre>",
        "<pre data-lang=go><div>a := 1<br></div>\n<div><br></div>\n<div>  b<br></div></pre>",
        "<pre class=lang-go><i class=line>a := 1</i><i class=line></i><i class=line>  b</i></pre>",
        "<code class=language-go><div>a := 1</div><div></div><div>  b</div></code>",
        "<pre class='brush: go'><button>Copy</button><b class=ln>1</b>a := 1\n\n  b</pre>",
        "<pre data-lang=go><b style='user-select:none'> 9</b>a := 1\n\n  b</pre>",
        "<div class=highlight-go><table><tr><td><pre>1\n2\n3</pre><td><pre>a := 1\n\n  b</pre>",
        "<table class=lang-go><tr><td class=blob-num>1<td class=blob-code>a := 1"
        "<tr><td class=blob-num>2<td class=blob-code><tr><td class=blob-num>3<td class=code>  b",
    ],
)
def test_code_is_one_fence_of_code_only(source):
    assert markdown_of(source) == "```go\na := 1\n\n  b\n```"
    assert page_of(source).text == "a := 1\n\n  b"


@pytest.mark.parametrize(
    "source",
    [
        "<div class=tabbed-labels><label>Linux</label><label>macOS</label></div>"
        "<div><div><pre>apt</pre></div><div><pre>brew</pre></div></div>",
        "<div role=tablist><button role=tab aria-controls=a>Linux</button>"
        "<button role=tab aria-controls=b>macOS</button></div>"
        "<div id=a><pre>apt</pre></div><div id=b hidden><pre>brew</pre></div>",
        "<ul class='nav nav-tabs'><li><a href=#a>Linux</a><li><a href=#b>macOS</a></ul>"
        "<div><div id=a><pre>apt</pre></div><div id=b style='display:none'><pre>brew</pre></div>",
        "<div><ul role=tablist><li role=tab>Linux<li role=tab>macOS</ul></div>"
        "<div role=tabpanel><pre>apt</pre></div><div role=tabpanel hidden><pre>brew</pre></div>",
    ],
)
def test_each_tab_has_its_label_above_it(source):
    assert markdown_of(source) == "Linux\n\n```\napt\n```\n\nmacOS\n\n```\nbrew\n```"


@pytest.mark.parametrize(
    ("formula", "markdown"),
    [
        (f"<span class=katex><span>{TEX}</span><span aria-hidden=true>a1b</span></span>", None),
        (f"<mjx-container><svg></svg><mjx-assistive-mml>{TEX}</mjx-container>", None),
        (r"<span class=MathJax>a1b</span><script type=math/tex>\frac{a_1}{b}</script>", None),
        (r"<span class='math notranslate'>\(\frac{a_1}{b}\)</span>", None),
        (r"\(\frac{a_1}{b}\)<script src=/mathjax.js></script>", None),
        (
            f"<span class=mwe-math-element><span hidden>{TEX}</span><img src=/i></span>",
            None,
        ),
        (MATHML.format(""), "$x^2$"),
        (
            "<math display=block><mfrac><mn>1</mn><msqrt><mi>n</mi></math>",
            r"$$\frac{1}{\sqrt{n}}$$",
        ),
        (r"<span class=arithmatex>\(a&lt;b \{c\}\)</span>", r"$`a<b \{c\}`$"),
    ],
)
def test_a_formula_appears_once_as_tex(formula, markdown):
    markdown = markdown or r"$\frac{a_1}{b}$"
    assert markdown_of(f"<p>So {formula} holds") == f"So {markdown} holds"
    assert page_of(f"<p>So {formula} holds").text == f"So {markdown.strip('$`')} holds"


def test_a_formula_that_looks_like_markup_is_fenced():
    assert markdown_of(r"<div class=math>\[a \\ *b*\]</div>") == "```math\na \\\\ *b*\n```"


@pytest.mark.parametrize(
    "source",
    [
        "<code>a</code><code>`&lt;img src=x&gt;</code>",
        "<code>a</code><b><code>`&lt;img src=x&gt;</code></b>c",
        "<blockquote><pre>a&#13;&lt;img src=x&gt;</pre></blockquote>",
        "<ul><li><pre>```\n&lt;img src=x&gt;</pre></ul>",
        "<pre data-lang='`'>&lt;img src=x&gt;</pre>",
        "<span class=math>\\(&lt;img src=x&gt;\\)</span>",
        "<a href=/c><code>]: &lt;img src=x&gt;</code></a>",
    ],
)
def test_text_never_becomes_live_html(source):
    tree = rendered(markdown_of(source))
    assert tree.find(".//img") is None
    assert "<img src=x>" in tree.text_content()


INLINE = ["b", "i", "code", "del", "sup", "a href=/x", "a href=/y", "span"]
BLOCK = ["p", "h2", "pre", "blockquote", "ul", "ol start=3", "li", "table", "tr", "td", "th"]
TEXTS = [*"*_`~[]()!#<>&\\|-+=:.$ \n\r\tw1注，€", "<img src=x>", "&amp;", "```", "1. ", "](x)"]
CAN_MAKE = {"b": {"strong"}, "i": {"em"}, "del": {"s"}, "pre": {"code"}, "li": {"ul"}}
CAN_MAKE["table"] = {"thead", "tbody", "th", "td"}


def markup(tags):
    texts = st.sampled_from([escape(each).replace("\r", "&#13;") for each in TEXTS])
    opened = [f"<{tag}>" for tag in [*tags, "br"]]
    elements = st.sampled_from(opened + [f"</{tag.split()[0]}>" for tag in tags])
    return st.lists(texts | elements, min_size=8, max_size=30).map("".join)


@seeded(400)
@given(markup(INLINE) | markup(INLINE + BLOCK))
def test_any_page_renders_to_its_own_text_and_no_other_markup(source):
    page = page_of(source)
    tree = rendered(Cleaner(TextOptions(full_text=True)).markdown(page))
    assert squeezed(tree.text_content()).replace("•", "") == squeezed(page.tree.text_content())
    tags = {each.tag for each in page.tree.iter()}
    allowed = tags.union({"p"}, *(CAN_MAKE.get(tag, ()) for tag in tags))
    assert {each.tag for each in tree.iterdescendants()} <= allowed
    assert {link.get("href") for link in tree.iter("a")} <= {ORIGIN + "/x", ORIGIN + "/y"}
