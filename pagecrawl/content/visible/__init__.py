"""Changing a tree so that it holds what a reader sees, in the order in which it is read.

Whatever takes a style sheet or a script to make sense of is settled here, so that text and
Markdown agree, and need to know only plain elements.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.editing import GONE, all_text, discard
from pagecrawl.content.lines import TextOptions
from pagecrawl.content.selectors import select
from pagecrawl.content.tree import by_tag
from pagecrawl.content.visible import code, folds, formulas, inline

_KEPT = "data-pagecrawl-kept"  # marks the elements that `keep` matched

_UNREAD_TAGS = (
    *("audio", "canvas", "datalist", "iframe", "link", "meta", "noembed", "noframes", "rp", "rt"),
    *("rtc", "script", "select", "style", "svg", "template", "title", "video"),
)
_SPECIAL_TAGS = ("footer", "math", "mjx-container", "nav", "script", "table", "template", "ul")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.I)
_STREAMED_ID = re.compile(r"\w*S:[0-9a-f]+")  # React sends late content hidden, and then moves it
_KIND_OF_CLASS = re.compile(
    r"(?P<unseen>sr-only|visually-?hidden|screen-reader-(?:text|only)|material-(?:icons|symbols)\S*"
    r"|mw-editsection)"
    rf"|(?P<formula>{formulas.CLASSES})|(?P<gutter>{code.GUTTER_CLASSES})"
    rf"|(?P<tabs>{folds.TAB_STRIP_CLASSES})"
)
_MENU_CLASS = re.compile(r"(?:menu|nav)(?![a-z])", re.I)
_IS_ALL_LINKS = etree.XPath("count(li[descendant::a]) > 0.7 * count(li)")
# Previous, up and next, as DocBook and other builders of manuals write them.
_IS_PAGER = etree.XPath(
    "not(descendant::tr[4] or descendant::table or descendant::p or descendant::h2)"
    " and (starts-with(@summary, 'Navigation') or descendant::a[@accesskey = 'p'"
    " or @accesskey = 'n' or @rel = 'prev' or @rel = 'next'])"
    " and string-length(normalize-space()) < 500"
)
_IS_IN_TEXT = etree.XPath("boolean(ancestor::article or ancestor::main or ancestor::blockquote)")
_HAS_PROSE = etree.XPath(
    "boolean(descendant::h1 or descendant::main or descendant::article"
    " or descendant::p[not(ancestor::a or a)][string-length() > 200]"
    " or descendant::p[not(ancestor::a or a)][string-length() > 80][3])"
)
_CLASSES = etree.XPath("descendant::*/@class", smart_strings=False)
_CLASSES_WITH_OWNERS = etree.XPath("descendant::*/@class")  # three times as slow
_HIDDEN, _STYLES = etree.XPath("descendant::*/@hidden"), etree.XPath("descendant::*/@style")
_ROLES = etree.XPath("descendant::*/@role")


def make_visible(
    root: HtmlElement, options: TextOptions, unhide: bool = False
) -> tuple[HtmlElement, int]:
    """The changed tree, and the length of the hidden text taken out. `unhide` leaves that in."""
    dropped = select(root, options.drop)
    for element in select(root, options.keep):
        element.set(_KEPT, "")
    for element in dropped:
        discard(element)
    if root.tag == GONE:
        root.clear()
    tags = by_tag(root, *_SPECIAL_TAGS)
    has_typesetter = formulas.read_scripts(tags["script"])
    _open_templates(root, tags["template"])
    roles = _ROLES(root)
    if options.finds_content:
        _discard_menus([*tags["nav"], *tags["footer"], *tags["ul"], *tags["table"]], roles)
    etree.strip_elements(root, GONE, etree.Comment, *_UNREAD_TAGS, with_tail=False)

    found = _find_special(root, roles)
    formulas.replace([*found["formula"], *tags["mjx-container"]], tags["math"])
    if has_typesetter:
        formulas.find_in_text(root)
    shown = folds.unfold(root, found["tabs"])
    hidden = [each for each in found["hidden"] if each not in shown and not unhide]
    hidden_length = sum(len(" ".join(all_text(each).split())) for each in hidden)
    for element in (*hidden, *found["unseen"]):
        discard(element)
    if hidden or found["unseen"]:
        etree.strip_elements(root, GONE, with_tail=False)
    code.simplify(root, found["gutter"])
    inline.simplify(root)
    etree.strip_elements(root, GONE, with_tail=False)
    return root, hidden_length


def kept_elements(root: HtmlElement) -> list[HtmlElement]:
    """What `keep` matched, less what lies inside another match."""
    return list(root.xpath(f"descendant-or-self::*[@{_KEPT}][not(ancestor::*[@{_KEPT}])]"))


def _discard_menus(suspects: list[HtmlElement], roles: list[Any]) -> None:
    """Menus are often half of a page's elements, so they go before any work is spent on them."""
    by_role = {role.getparent() for role in roles if role == "navigation"}
    for element in (*suspects, *by_role):
        if element in by_role:
            is_menu = True
        elif element.tag == "table":
            is_menu = _IS_PAGER(element)
        elif element.tag == "ul":
            is_menu = _is_menu_class(element.get("class", "")) and _IS_ALL_LINKS(element)
        else:
            is_menu = element.tag == "nav" or not _IS_IN_TEXT(element)
        # One that was left unclosed has swallowed the page.
        if is_menu and not _HAS_PROSE(element):
            discard(element)


@lru_cache(maxsize=4096)
def _is_menu_class(names: str) -> bool:
    return bool(_MENU_CLASS.search(names)) and "tab" not in names


def _open_templates(root: HtmlElement, templates: list[HtmlElement]) -> None:
    """Shadow DOM is shown; so is streamed content, in the place of its "Loading..."."""
    waiting = {re.sub("[BP]:", "S:", each.get("id", "")): each for each in templates}
    for template in templates:
        if template.get("shadowrootmode") or template.get("shadowroot"):
            template.tag = "span"
    if any(map(_STREAMED_ID.fullmatch, waiting)):
        for late in root.xpath("descendant::*[@hidden][@id]"):
            slot = waiting.get(late.get("id"))
            if slot is not None and slot is not late and late not in slot.iterancestors():
                _fill_slot(slot, late)


def _fill_slot(slot: HtmlElement, late: HtmlElement) -> None:
    """The stand-in runs from the slot to the comment "/$"."""
    stand_in: list[HtmlElement] = []
    for sibling in slot.itersiblings() if "B:" in slot.get("id", "") else ():
        if not isinstance(sibling.tag, str) and sibling.text == "/$":
            slot.tail = None
            for each in stand_in:
                discard(each)
                each.tail = None
            break
        if isinstance(sibling.tag, str) and sibling is not late:
            stand_in.append(sibling)
    slot.tag = late.tag = "span"
    del late.attrib["hidden"]
    slot.append(late)


def _find_special(root: HtmlElement, roles: list[Any]) -> dict[str, list[HtmlElement]]:
    """The elements whose attributes call for work, by kind. Python touches no others."""
    found: dict[str, list[HtmlElement]] = defaultdict(list)
    classes = set(_CLASSES(root))
    if special := set(filter(_kind_of_class, set(" ".join(classes).split()))):
        kinds = {
            names: _kind_of_class(min(shared))
            for names in classes
            if (shared := special.intersection(names.split()))
        }
        for names in _CLASSES_WITH_OWNERS(root):
            if kind := kinds.get(names):
                found[kind].append(names.getparent())
    found["tabs"] += [role.getparent() for role in roles if role == "tablist"]
    styles = filter(_NOT_DISPLAYED.search, _STYLES(root))
    suspects = dict.fromkeys(value.getparent() for value in (*_HIDDEN(root), *styles))
    found["hidden"] = list(filter(_is_hidden, suspects))
    return found


@lru_cache(maxsize=16384)
def _kind_of_class(name: str) -> str | None:
    match = _KIND_OF_CLASS.fullmatch(name)
    return match.lastgroup if match else None


def _is_hidden(element: HtmlElement) -> bool:
    if element.get("role") == "tabpanel" or element.tag == "body":  # a script will show these
        return False
    if element.get("hidden") not in (None, "until-found"):
        return not _STREAMED_ID.fullmatch(element.get("id", ""))
    return bool(_NOT_DISPLAYED.search(element.get("style", "")))
