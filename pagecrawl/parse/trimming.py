"""A worker cuts a page down to the tags that can bear a link, so that the parent parses little.

No attribute is read here: the tags stay as they were written, for lxml in parse/links.py. The
patterns follow HTML's tokenizer exactly. Every repeat is possessive, and whatever is left open runs
to the end of the page, so the time is linear on any input. Repeats are written (?:x|)++ because
Python before 3.11.5 gets (?:x)*+ wrong.
"""

import re
from functools import cache
from itertools import islice

from pagecrawl.records import TAG_SEPARATOR, Trimmed

# These keep the parent's work on one page to about a second.
MAX_TAGS = 200_000
MAX_ATTRIBUTES = 600_000
_TOKENS_A_MATCH = 20_000  # a match holds the GIL, and in sequential mode Ctrl-C waits for that

_LINK_NAMES = b"a area frame iframe base meta link".split()
# In the text of these elements "<" opens no tag.
_RAW_NAMES = b"iframe script style title textarea xmp noembed noframes plaintext".split()

_NAME_END = rb"(?=[\t\n\f\r />])"
_USUAL_ATTRIBUTE = rb' [a-z-]++="[^"]*+"'
_ANY_ATTRIBUTE = (
    rb"[\t\n\f\r /]*+[^\t\n\f\r />][^\t\n\f\r />=]*+"
    rb"""(?:[\t\n\f\r ]*+=[\t\n\f\r ]*+(?:"[^"]*+"?|'[^']*+'?|[^\t\n\f\r >]*+)|)"""
)
_ATTRIBUTES = rb"(?:%b|%b|)++" % (_USUAL_ATTRIBUTE, _ANY_ATTRIBUTE)
_TAG = rb"/?[a-zA-Z][^\t\n\f\r />]*+%b[\t\n\f\r /]*+>?" % _ATTRIBUTES
# Doctypes, processing instructions and nameless end tags are comments too, up to the next ">".
_COMMENT = rb"!--(?:-?>|.*?(?:--!?>|\Z))|(?:[!?]|/(?![a-zA-Z]))[^>]*+>?"
# Only a shortcut, three times as fast: the usual spelling of names that are in neither list.
_ORDINARY_TAG = rb"/[a-z0-9]++>|(?:span|[cdeghoquv][a-z0-9]*+|li|p|t[dr])(?:%b|)++>" % (
    _USUAL_ATTRIBUTE
)
_NOTABLE_NAME = rb"(?i:%b)%b" % (b"|".join(dict.fromkeys(_LINK_NAMES + _RAW_NAMES)), _NAME_END)
_UP_TO_A_NOTABLE_TAG = re.compile(
    rb"[^<]*+(?:<(?:%b|(?!%b)(?:%b|%b|))[^<]*+|){1,%d}+"
    rb"(?P<tag><(?P<name>%b)%b(?P<end>[\t\n\f\r /]*+>?)|)"
    % (_ORDINARY_TAG, _NOTABLE_NAME, _COMMENT, _TAG, _TOKENS_A_MATCH, _NOTABLE_NAME, _ATTRIBUTES),
    re.DOTALL,
)
_IN_SCRIPT = re.compile(rb"<!(?=--)|-->|</?(?i:script)" + _NAME_END)


def trim(source: bytes, is_html: bool, text_links: bool = False) -> Trimmed:
    """Of a page in UTF-8. `text_links` adds an <a> tag for each URL that is written in its text."""
    tags = link_tags(source.replace(TAG_SEPARATOR, "\ufffd".encode())) if is_html else []
    if text_links:
        from pagecrawl.parse.prose import tags_for_written_urls

        tags += islice(tags_for_written_urls(source, is_html), MAX_TAGS + 1)
    kept = _within_bounds(tags)
    return Trimmed(TAG_SEPARATOR.join(kept), is_cut=len(kept) < len(tags))


def link_tags(html: bytes) -> list[bytes]:
    """The start tags that can bear a link, in order and each once; at most MAX_TAGS + 1."""
    tags: dict[bytes, None] = {}
    position, size, next_tag = 0, len(html), _UP_TO_A_NOTABLE_TAG.match
    while position < size and len(tags) <= MAX_TAGS:
        found = next_tag(html, position)
        assert found is not None
        position = found.end()
        tag, name, end = found.groups()
        if not (end and end.endswith(b">")):  # no tag yet, or one that the page's end cuts off
            continue
        if name == b"a" or (name := name.lower()) in _LINK_NAMES:
            tags[tag] = None
        # lxml lets "<script/>" close itself, as XHTML has it.
        if name != b"a" and name in _RAW_NAMES and not end.endswith(b"/>"):
            position = _end_of_raw_text(html, position, name)
    return list(tags)


def _within_bounds(tags: list[bytes]) -> list[bytes]:
    if sum(map(len, tags)) < 2 * MAX_ATTRIBUTES:  # an attribute takes two bytes at least
        return tags[:MAX_TAGS]
    attributes = re.compile(_ANY_ATTRIBUTE).finditer
    kept, room = [], MAX_ATTRIBUTES
    for tag in tags[:MAX_TAGS]:
        count = sum(1 for _ in islice(attributes(tag), 1, room + 2))  # the first is the name
        if count <= room:
            kept.append(tag)
            room -= count
    return kept


def _end_of_raw_text(html: bytes, start: int, name: bytes) -> int:
    if name == b"script":
        return _end_of_script(html, start)
    end_tag = None if name == b"plaintext" else _end_tag(name).search(html, start)
    return end_tag.start() if end_tag else len(html)


@cache
def _end_tag(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"</(?i:%b)%b" % (name, _NAME_END))


def _end_of_script(html: bytes, start: int) -> int:
    """After a "<!--" in a script, a "<script>" takes the next "</script>" for itself."""
    first_end = _end_tag(b"script").search(html, start)
    if first_end and html.find(b"<!--", start, first_end.start()) < 0:
        return first_end.start()
    in_comment = in_inner_script = False
    for found in _IN_SCRIPT.finditer(html, start):
        if found[0] == b"<!":
            in_comment = True
        elif found[0] == b"-->":
            in_comment = in_inner_script = False
        elif not found[0].startswith(b"</"):
            in_inner_script = in_comment
        elif in_inner_script:
            in_inner_script = False
        else:
            return found.start()
    return len(html)
