"""HTML's tokenizer as patterns, for reading a page's tags without building its tree.

Every repeat is possessive, and whatever is left open runs to the end of the page, so the time is
linear on any input. Repeats are written (?:x|)++ because Python before 3.11.5 gets (?:x)*+ wrong.
"""

import re
from functools import cache

TOKENS_A_MATCH = 20_000  # a match holds the GIL, and in sequential mode Ctrl-C waits for that

# In the text of these elements "<" opens no tag.
RAW_NAMES = b"iframe script style title textarea xmp noembed noframes plaintext".split()

NAME_END = rb"(?=[\t\n\f\r />])"
TAG_NAME = rb"[a-zA-Z][^\t\n\f\r />]*+"
TAG_END = rb"[\t\n\f\r /]*+>?"
USUAL_ATTRIBUTE = rb' [a-z-]++="[^"]*+"'
BEFORE_ATTRIBUTE = rb"[\t\n\f\r /]*+"
ATTRIBUTE_NAME = rb"[^\t\n\f\r />][^\t\n\f\r />=]*+"
EQUALS = rb"[\t\n\f\r ]*+=[\t\n\f\r ]*+"
VALUE = rb"""(?:"[^"]*+"?|'[^']*+'?|[^\t\n\f\r >]*+)"""
ANY_ATTRIBUTE = rb"%b%b(?:%b%b|)" % (BEFORE_ATTRIBUTE, ATTRIBUTE_NAME, EQUALS, VALUE)
ATTRIBUTES = rb"(?:%b|%b|)++" % (USUAL_ATTRIBUTE, ANY_ATTRIBUTE)
# These two follow a "<". Doctypes, processing instructions and nameless end tags are comments too.
TAG = rb"/?%b%b%b" % (TAG_NAME, ATTRIBUTES, TAG_END)
COMMENT = rb"!--(?:-?>|.*?(?:--!?>|\Z))|(?:[!?]|/(?![a-zA-Z]))[^>]*+>?"

_IN_SCRIPT = re.compile(rb"<!(?=--)|-->|</?(?i:script)" + NAME_END)


def end_of_raw_text(html: bytes, start: int, name: bytes) -> int:
    """Where the text ends of an element in RAW_NAMES whose start tag ends at `start`."""
    if name == b"script":
        return _end_of_script(html, start)
    end_tag = None if name == b"plaintext" else _end_tag(name).search(html, start)
    return end_tag.start() if end_tag else len(html)


@cache
def _end_tag(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"</(?i:%b)%b" % (name, NAME_END))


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
