"""The markup inside a line that changes what its text means."""

import re

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.editing import (
    LINE_BREAK,
    SIGN,
    all_text,
    discard,
    new_element,
    storable,
    text_before,
)

STRUCK_TAGS = ("del", "s", "strike")

_PERMALINK_SIGNS = frozenset("¶#§🔗⚓\uf0c1")
_WORD_ENDING = re.compile(r"[^\W\d_]{2,}|[eoaºª]")  # as in 1st, Mme and 2e
_EXPONENT = re.compile(r"[-+−(]?\w")
_SPANS_IN_A_ROW = etree.XPath("descendant::div/span[following-sibling::node()[1][self::span]]")


def simplify(root: HtmlElement) -> None:
    for span in _SPANS_IN_A_ROW(root):
        _set_apart(span)
    for element in list(root.iter("a", "br", "label", "noscript", "sub", "sup", *STRUCK_TAGS)):
        match element.tag:
            case "br":
                element.text = LINE_BREAK
            case "a" | "label":
                _simplify_link(element)
            case "noscript":
                _show_image(element)
            case "sub" | "sup":
                _mark_script(element)
            case _:
                _mark_struck(element)


def _set_apart(span: HtmlElement) -> None:
    """Two phrases side by side, as "Red shoes" and "From $20", are laid out by a style sheet."""
    following = span.getnext()
    right = "" if following is None else all_text(following)
    if not right[:1].isupper() or "class" not in span.attrib:
        return
    left = all_text(span)
    ends = left[-1:].islower() or left[-1:].isdigit() or left.endswith((".", "!", "?", ":"))
    if ends and " " in left + right:
        span.tail = " "


def _simplify_link(link: HtmlElement) -> None:
    sign = (link[0].text if len(link) == 1 and not link.text else link.text) or ""
    if sign.strip() in _PERMALINK_SIGNS and _is_permalink(link):
        discard(link)  # the sign that appears beside a heading when the mouse is over it
    elif link.tail is None and (following := link.getnext()) is not None:
        leads_elsewhere = following.get("href", "") != link.get("href")
        if following.tag == link.tag and leads_elsewhere:
            link.tail = " "  # a style sheet sets them apart


def _is_permalink(link: HtmlElement) -> bool:
    return "#" in link.get("href", "") and len(all_text(link).strip()) == 1


def _show_image(noscript: HtmlElement) -> None:
    """An image for browsers without scripts takes the place of the one that a script loads."""
    if noscript.find(".//img") is not None and not all_text(noscript).strip():
        noscript.tag = "span"
        for lazy in (noscript.getprevious(), noscript.getnext()):
            if lazy is not None and lazy.tag == "img" and _is_lazy(lazy):
                discard(lazy)
                break


def _is_lazy(image: HtmlElement) -> bool:
    has_source = not image.get("src", "data:").startswith("data:")
    names = " ".join([*image.attrib, image.get("class", "")])
    return not has_source or bool(re.search("lazy|data-(?:src|original)", names))


def _mark_script(element: HtmlElement) -> None:
    """10<sup>6</sup> must not read as 106, while H<sub>2</sub>O and 1<sup>st</sup> are words."""
    text, before = all_text(element).strip(), text_before(element)[-1:]
    if element.tag == "sub":
        if before.isdigit() and text[:1].isdigit():
            _put_sign_first(element, "_")
    elif _EXPONENT.match(text) and not _WORD_ENDING.fullmatch(text):
        has_base = not before.isspace() and (before or element.getprevious() is not None)
        if has_base and not (text.isalpha() and before.isalpha() and _next_is_letter(element)):
            _put_sign_first(element, "^")


def _mark_struck(element: HtmlElement) -> None:
    text = all_text(element)
    starts_in_word = text[:1].isalpha() and text_before(element)[-1:].isalpha()
    ends_in_word = text[-1:].isalpha() and _next_is_letter(element)
    is_in_word = text.isascii() and (starts_in_word or ends_in_word)
    holds_blocks = next(element.iter("p", "div", "li", "td"), None) is not None
    is_nested = next(element.iterancestors(*STRUCK_TAGS), None) is not None
    if text.strip() and not (is_in_word or holds_blocks or is_nested):
        _put_sign_first(element, "~~")
        element.append(new_element(element, SIGN, "~~"))


def _next_is_letter(element: HtmlElement) -> bool:
    return (element.tail or "")[:1].isalpha()


def _put_sign_first(element: HtmlElement, text: str) -> None:
    sign = new_element(element, SIGN, text)
    sign.tail, element.text = storable(element.text), None
    element.insert(0, sign)
