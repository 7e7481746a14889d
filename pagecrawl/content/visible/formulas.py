"""Each formula once, as TeX, whether the page has it for KaTeX, for MathJax or as MathML."""

import re

from lxml.html import HtmlElement

from pagecrawl.content.editing import FORMULA, all_text, become, discard, new_element, storable

CLASSES = r"katex(?:-display)?|MathJax\w*|mwe-math-element|math|arithmatex"
MAX_DEPTH = 40

_TYPESETTER = re.compile("mathjax|katex", re.I)
_DELIMITED = re.compile(
    r"\\\(((?:(?!\\\().)+?)\\\)|\\\[((?:(?!\\\[).)+?)\\\]|\$\$([^$]+)\$\$", re.S
)
_WHOLLY_DELIMITED = re.compile(
    r"\\\((.+)\\\)|\$([^$]+)\$|\\\[(.+)\\\]|\$\$(.+)\$\$|(\\begin.+)", re.S
)
_LAYOUTS = {
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mover": "{}^{{{}}}",
    "munder": "{}_{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & "}
_SURROUNDINGS = {
    "msqrt": (r"\sqrt{", "}"),
    "mfenced": ("(", ")"),
    "mtable": (r"\begin{matrix}", r"\end{matrix}"),
}


def read_scripts(scripts: list[HtmlElement]) -> bool:
    """Take the formulas that MathJax 2 keeps in scripts. Returns whether a typesetter is loaded."""
    has_typesetter = False
    for script in scripts:
        if (kind := script.get("type", "")).startswith("math/tex"):
            for drawing in script.itersiblings(preceding=True):
                if not isinstance(drawing.tag, str) or "MathJax" not in drawing.get("class", ""):
                    break
                discard(drawing)
            _become_formula(script, script.text or "", "display" in kind)
        elif _TYPESETTER.search(script.get("src", "")):
            has_typesetter = True
    return has_typesetter


def replace(wrappers: list[HtmlElement], maths: list[HtmlElement]) -> None:
    """`wrappers` are MathJax's containers and the elements of CLASSES, outermost first."""
    for wrapper in wrappers:
        if len(inner := list(wrapper.iter("math"))) == 1:
            if wrapper.get("class") != "math" or not wrapper.text:
                is_display = "display" in wrapper.get("class", "").lower()
                _become_formula(wrapper, _tex_of(inner[0]), is_display or _is_block(inner[0]))
        elif wrapper.tag == "img" and wrapper.get("alt"):
            _become_formula(wrapper, wrapper.get("alt", ""), False)
        elif match := _WHOLLY_DELIMITED.fullmatch(all_text(wrapper).strip()):
            group = match.lastindex or 0
            _become_formula(wrapper, match[group], group > 2)
    for math in maths:
        _become_formula(math, _tex_of(math), _is_block(math))


def find_in_text(root: HtmlElement) -> None:
    texts = root.xpath(r"//text()[contains(., '\') or contains(., '$$')]")
    for element, is_tail in dict.fromkeys((each.getparent(), each.is_tail) for each in texts):
        _split_text(element, is_tail)


def _split_text(element: HtmlElement, is_tail: bool) -> None:
    """Make elements of the formulas that the typesetter would find in running text."""
    around = [*element.iterancestors(), *([] if is_tail else [element])]
    if any(each.tag in ("pre", "code", "kbd", "textarea", FORMULA) for each in around):
        return
    before, *rest = _DELIMITED.split((element.tail if is_tail else element.text) or "")
    for start in reversed(range(0, len(rest), 4)):
        inline, bracketed, dollared, after = rest[start : start + 4]
        formula = new_element(element, FORMULA, "")
        _become_formula(formula, inline or bracketed or dollared, not inline)
        formula.tail = storable(after)
        if is_tail:
            element.tail = storable(before)
            element.addnext(formula)
        else:
            element.text = storable(before)
            element.insert(0, formula)


def _become_formula(element: HtmlElement, tex: str, is_display: bool) -> None:
    tex = re.sub(r"(?<!\\)%.*\n", "\n", tex)  # on one line, a comment would swallow the rest
    become(element, FORMULA, " ".join(tex.split()))
    if is_display:
        element.set("display", "block")
    else:
        element.attrib.pop("display", None)


def _is_block(math: HtmlElement) -> bool:
    return math.get("display") == "block"


def _tex_of(math: HtmlElement) -> str:
    for annotation in math.iter("annotation"):
        if "tex" in annotation.get("encoding", "").lower():
            return all_text(annotation)
    return math.get("alttext") or math.get("data-latex") or _translated(math, MAX_DEPTH)


def _translated(element: HtmlElement, depth_left: int) -> str:
    tag = str(element.tag)
    if tag.startswith("annotation"):
        return ""
    if len(element) == 0 or depth_left == 0:
        return all_text(element).strip().strip("\u2061\u2062\u2063")
    parts = [_translated(child, depth_left - 1) for child in element]
    if (layout := _LAYOUTS.get(tag)) and len(parts) == 2 + (tag in ("msubsup", "munderover")):
        return re.sub(r"([_^])\{(\w)\}$", r"\1\2", layout.format(*parts))
    opening, closing = _SURROUNDINGS.get(tag, ("", ""))
    return opening + _SEPARATORS.get(tag, "").join(parts) + closing
