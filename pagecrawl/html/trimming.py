"""A worker cuts a page down to the tags that can bear a link, so that the parent parses little.

No attribute is read here: the tags stay as they were written, for lxml in parse/links.py.
"""

import re
from itertools import islice

from pagecrawl.html.markup import (
    ANY_ATTRIBUTE,
    ATTRIBUTES,
    COMMENT,
    NAME_END,
    RAW_NAMES,
    TAG,
    TAG_END,
    TOKENS_A_MATCH,
    USUAL_ATTRIBUTE,
    end_of_raw_text,
)
from pagecrawl.html.prose import tags_for_written_urls
from pagecrawl.model.records import TAG_SEPARATOR, Trimmed

# These keep the parent's work on one page to about a second.
MAX_TAGS = 200_000
MAX_ATTRIBUTES = 600_000

_LINK_NAMES = b"a area frame iframe base meta link".split()

# These two are only shortcuts, three times as fast: the usual spellings of the usual tags.
_USUAL_END = rb"(?:>|%b(?:>|(?:%b|)++>))" % (USUAL_ATTRIBUTE, USUAL_ATTRIBUTE)
_ORDINARY_TAG = rb"/[a-z0-9]++>|span%b|li%b|p%b|(?:[cdeghoquv][a-z0-9]*+|t[dr])%b" % (
    (_USUAL_END,) * 4
)
_NOTABLE_NAME = rb"(?i:%b)%b" % (b"|".join(dict.fromkeys(_LINK_NAMES + RAW_NAMES)), NAME_END)
_OTHER_MARKUP = rb"(?:%b|(?!a |%b)(?:%b|%b|))" % (_ORDINARY_TAG, _NOTABLE_NAME, COMMENT, TAG)
_NOTABLE_TAG = rb"<(?P<name>%b)%b(?P<end>%b)" % (_NOTABLE_NAME, ATTRIBUTES, TAG_END)
_UP_TO_A_NOTABLE_TAG = re.compile(
    rb"[^<]*+(?:<%b[^<]*+|){1,%d}+(?:(?P<usual><a%b)(?:[^<]*+</a>|)|(?P<tag>%b)|)"
    % (_OTHER_MARKUP, TOKENS_A_MATCH, _USUAL_END, _NOTABLE_TAG),
    re.DOTALL,
)


def trim(source: bytes, is_html: bool, text_links: bool = False) -> Trimmed:
    """Of a page in UTF-8. `text_links` adds an <a> tag for each URL that is written in its text."""
    tags = link_tags(source.replace(TAG_SEPARATOR, "\ufffd".encode())) if is_html else []
    if text_links:
        tags += islice(tags_for_written_urls(source, is_html), MAX_TAGS + 1)
    joined = TAG_SEPARATOR.join(tags)
    if len(tags) <= MAX_TAGS and len(joined) < 2 * MAX_ATTRIBUTES:  # each takes two bytes at least
        return Trimmed(joined)
    kept = _within_bounds(tags)
    return Trimmed(TAG_SEPARATOR.join(kept), is_cut=len(kept) < len(tags))


def link_tags(html: bytes) -> list[bytes]:
    """The start tags that can bear a link, in order and each once. Stops soon after MAX_TAGS."""
    tags: dict[bytes, None] = {}
    position = 0
    while position < len(html) and len(tags) <= MAX_TAGS:
        for found in islice(_UP_TO_A_NOTABLE_TAG.finditer(html, position), MAX_TAGS):
            if (usual := found[1]) is None:
                break
            tags[usual] = None
        position = found.end()
        if not (found["end"] and found["end"].endswith(b">")):  # no tag, or one that is cut off
            continue
        name = found["name"].lower()
        if name in _LINK_NAMES:
            tags[found["tag"]] = None
        # lxml lets "<script/>" close itself, as XHTML has it.
        if name in RAW_NAMES and not found["end"].endswith(b"/>"):
            position = end_of_raw_text(html, position, name)
    return list(tags)


def _within_bounds(tags: list[bytes]) -> list[bytes]:
    attributes = re.compile(ANY_ATTRIBUTE).finditer
    kept, room = [], MAX_ATTRIBUTES
    for tag in tags[:MAX_TAGS]:
        count = sum(1 for _ in islice(attributes(tag), 1, room + 2))  # the first is the name
        if count <= room:
            kept.append(tag)
            room -= count
    return kept
