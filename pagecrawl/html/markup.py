"""HTML's tokenizer as patterns, for reading a page's tags without building its tree.

Every repeat is possessive, and whatever is left open runs to the end of the page, so the time is
linear on any input. Repeats are written (?:x|)++ because Python before 3.11.5 gets (?:x)*+ wrong.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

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
_RAW_NAME = rb"(?i:%b)%b" % (b"|".join(RAW_NAMES), NAME_END)
_ATTRIBUTE = re.compile(rb"%b(%b)(?:%b(%b)|)" % (BEFORE_ATTRIBUTE, ATTRIBUTE_NAME, EQUALS, VALUE))


class Token(NamedTuple):
    """A tag or a comment."""

    start: int
    source: bytes
    name: bytes = b""  # in lower case; after "/" for an end tag, and empty for a comment
    ending: bytes = b""  # of a tag, after its attributes; with no ">" the page's end cut it off
    text: bytes = b""  # of an element in RAW_NAMES; it follows the start tag at once

    @property
    def end(self) -> int:
        return self.start + len(self.source) + len(self.text)


def tokens(html: bytes, only: bytes = b"", skip: bytes = b"(?!)") -> Iterator[Token]:
    """Each tag and comment, or only those in which the pattern `only` matches after the "<".

    `skip` matches the whole rest of common tags that are not wanted, and is tried first.
    """
    position, next_token = 0, _up_to_a_token(only, skip).match
    while position < len(html) and (found := next_token(html, position)):
        position = found.end()
        source, wanted, name, ending = found.group("token", "wanted", "name", "ending")
        if source is None:
            continue
        name, ending, text = (name or b"").lower(), ending or b"", b""
        # lxml lets "<script/>" close itself, as XHTML has it.
        if name in RAW_NAMES and not ending.endswith(b"/>"):
            text = html[position : end_of_raw_text(html, position, name)]
            position += len(text)
        if wanted is not None:
            yield Token(found.start("token"), source, name, ending, text)


def rewrite(html: bytes, replace: Callable[[Token], bytes], only: bytes = b"") -> bytes:
    """Put what `replace` gives in the place of each of these `tokens`, and of its text."""
    result, done = bytearray(), 0
    for token in tokens(html, only):
        result += html[done : token.start] + replace(token)
        done = token.end
    return bytes(result + html[done:])


def attributes_in(tag: bytes, name_length: int) -> Iterator[re.Match[bytes]]:
    """Group 1 is a name, and group 2 its value as written, if it has one."""
    return _ATTRIBUTE.finditer(tag, 1 + name_length)


def attributes_of(tag: Token) -> dict[bytes, bytes]:
    """By name, in lower case. Of two with one name, the first counts. Entities stay as written."""
    attributes: dict[bytes, bytes] = {}
    for found in attributes_in(tag.source, len(tag.name)):
        attributes.setdefault(found[1].lower(), unquoted(found[2] or b""))
    return attributes


def unquoted(value: bytes) -> bytes:
    return value[1:-1] if value.startswith((b'"', b"'")) else value


@cache
def _up_to_a_token(only: bytes, skip: bytes) -> re.Pattern[bytes]:
    """One match steps over all other tags, where a loop in Python would take ten times as long."""
    other = rb"%b|(?!%b|%b)(?:%b|%b)|(?![a-zA-Z/!?])" % (skip, only, _RAW_NAME, COMMENT, TAG)
    tag = rb"(?P<name>/?%b)%b(?P<ending>%b)" % (TAG_NAME, ATTRIBUTES, TAG_END)
    return re.compile(
        rb"[^<]*+(?:<(?:%b)[^<]*+|){1,%d}+(?:(?P<token><(?:(?=%b)(?P<wanted>)|)(?:%b|%b))|)"
        % (other, TOKENS_A_MATCH, only, COMMENT, tag),
        re.DOTALL,
    )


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
