"""Tabs and accordions, opened: each label above its content."""

import re
from functools import cache, partial
from itertools import islice

from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS
from pagecrawl.content.editing import all_text, discard, new_element, text_before

TAB_STRIP_CLASSES = r"(?:\S{1,40}[-_])?tab(?:s|bed)?(?:[-_]+(?:labels|list|nav|buttons|header))?"
MAX_LABEL_LENGTH = 60

_TARGET_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target", "href")
_FOLD_CLASS = re.compile("accordion|collaps|faq|question|disclosure", re.I)
_TITLE_TAGS = HEADINGS | {"dt", "summary", "th"}
_MENU_TAGS = ("nav", "header", "footer", "form", "pre")


def unfold(root: HtmlElement, tab_strips: list[HtmlElement]) -> set[HtmlElement]:
    """Returns the panels, which count as visible though they may be hidden at first."""
    by_id = cache(partial(_elements_by_id, root))
    panels: set[HtmlElement] = set()
    for strip in dict.fromkeys(tab_strips):
        labels = _labels_of(strip)
        targets = [by_id().get(_target_id(label)) for label in labels]
        found = [each for each in targets if each is not None and each is not strip]
        if len(set(found)) != len(labels):
            found = _panels_beside(strip, len(labels))
        for label, tab in zip(labels, found, strict=False):
            tab.addprevious(new_element(tab, "summary", all_text(label)))
            discard(label)
            panels.add(tab)
    for button in list(root.iter("button")):
        parent = button.getparent()
        if parent is None or not (text := all_text(button).strip()):
            continue
        if parent.tag in ("p", "li", "td") and text_before(button).strip() and button.tail:
            button.tag = "span"  # a term in a sentence, which explains itself when pressed
            continue
        name = button.get("aria-controls")
        panel = by_id().get(name) if name else _next_element(button)
        if parent.tag in _TITLE_TAGS or _opens_text(button, text, panel):
            button.tag = "span" if parent.tag in _TITLE_TAGS else "summary"
            panels.update([] if panel is None else [panel])
    return panels


def _elements_by_id(root: HtmlElement) -> dict[str, HtmlElement]:
    return {str(name): name.getparent() for name in reversed(root.xpath("descendant::*/@id"))}


def _labels_of(strip: HtmlElement) -> list[HtmlElement]:
    """Empty unless the strip is a row of short labels that lead to no other page."""
    labels = [each for each in strip if each.tag != "input"]
    if len(labels) == 1:
        labels = list(labels[0]) or labels
    for label in labels:
        if label.tag not in ("label", "button", "li", "a") and label.get("role") != "tab":
            return []
        if not 0 < len(all_text(label).strip()) <= MAX_LABEL_LENGTH:
            return []
        if any(
            not link.get("href", "#").startswith(("#", "javascript:")) for link in label.iter("a")
        ):
            return []
    return labels


def _target_id(label: HtmlElement) -> str:
    names = (each.get(name) for each in label.iter() for name in _TARGET_ATTRIBUTES)
    return next(filter(None, names), "").removeprefix("#")


def _panels_beside(strip: HtmlElement, count: int) -> list[HtmlElement]:
    """The panels follow the strip or its wrapper, by themselves or in a wrapper of their own."""
    for start in (strip, *islice(strip.iterancestors(), 1)):
        following = list(islice(start.itersiblings(), count + 1))
        marked = [each for each in following if each.get("role") == "tabpanel"]
        for panels in (marked, list(following[0]) if following else [], following):
            if len(panels) == count and len({each.tag for each in panels}) == 1:
                return panels
    return []


def _next_element(button: HtmlElement) -> HtmlElement | None:
    following, parent = button.getnext(), button.getparent()
    if following is None and parent is not None and len(parent) == 1:
        return parent.getnext()
    return following


def _opens_text(button: HtmlElement, text: str, panel: HtmlElement | None) -> bool:
    """Whether a button is the title of a folded piece of text, rather than a command or a menu."""
    if next(button.iterancestors(*_MENU_TAGS), None) is not None:
        return False
    if text.endswith(("?", "？", "؟")):
        return True
    if panel is None or panel.tag in ("button", "pre", "nav"):
        return False
    says_so = "aria-expanded" in button.attrib or _FOLD_CLASS.search(button.get("class", ""))
    is_folded = "hidden" in panel.attrib or "none" in panel.get("style", "")
    if not (says_so or is_folded or len(text.split()) > 3):
        return False
    linked = sum(len(all_text(each).strip()) for each in panel.iter("a", "label", "button"))
    return 2 * linked < len(" ".join(all_text(panel).split()))
