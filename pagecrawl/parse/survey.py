"""A worker's survey of a page: hashes by which the coordinator tells news from repetition."""

import re
from array import array
from collections.abc import Iterable
from itertools import filterfalse, repeat
from urllib.parse import unquote_to_bytes
from zlib import crc32

from pagecrawl.parse.dates import is_dated, without_dates
from pagecrawl.parse.prose import TAG, UNSEEN
from pagecrawl.records import PageSurvey
from pagecrawl.urls import host_of

MAX_HASHES = 4000  # of each sort; the lowest are kept, which is the same sample on every page
SENTENCE_WORDS = 12  # a longer run of old words is new text; a shorter one may be a list of filters

_UNSEEN = re.compile(UNSEEN, re.I | re.S)
_TAG = re.compile(TAG, re.I)
_LINK = re.compile(rb"(<a\s(?:[^<]++|<(?!/?a[\s>])|)++)", re.I)
_MEDIA = re.compile(
    rb"""<(?:img|source|video|audio|embed)\s[^<>]{0,2000}?src=["']?([^"'\s>]*)""", re.I
)
# Times of day and durations, as in "generated at 12:30:05 in 0.04 s", differ with every request.
_TIMES = re.compile(
    rb"\d(?<!\w\d)(?:\d?:\d\d(?::\d\d)?|\d{0,8}(?:[.,]\d{1,20})? ?(?:ms|s|secs?|seconds?))\b"
)
# Bytes above 127 are parts of letters, for all that is known here.
_PUNCTUATION = bytes(byte for byte in range(128) if not (chr(byte).isalnum() or byte == 0))
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


def survey(source: bytes, is_html: bool, url: str) -> PageSurvey:
    """Of a page in UTF-8."""
    if is_html:
        source = _UNSEEN.sub(b"", source)
        parts = _LINK.split(source)
        prose, link_texts = (_lines(_TAG.sub(b"\0", b"\0".join(parts[n::2]))) for n in (0, 1))
        media = [src.partition(b"?") for src in _MEDIA.findall(source)]
    else:
        prose, link_texts, media = _lines(source.replace(b"\n", b"\0")), [], []
    host = host_of(url)
    salt = crc32(host.encode())
    in_url = set(_words(unquote_to_bytes(url.partition(host)[2])))

    # A picture's query may be a time stamp, and counts only where it repeats the page's own.
    pictures = {path for path, _, _ in media}
    picture_labels = {word for _, _, query in media for word in _words(query) if word in in_url}
    text_digest = _digest([*map(b" ".join, prose + link_texts), *pictures, *picture_labels], salt)
    if is_dated(url):  # a calendar's next page always shows a new date
        prose, link_texts = without_dates(prose, in_url), without_dates(link_texts, in_url)

    def labels_among(words: set[bytes]) -> set[bytes]:
        return (words & in_url).union(filter(bytes.isdigit, words))

    prose_words, link_words = set[bytes]().union(*prose), set[bytes]().union(*link_texts)
    labels = picture_labels | labels_among(prose_words)
    words = (prose_words - labels) | pictures | (link_words - labels_among(link_words))
    for line in prose:
        if len(line) >= SENTENCE_WORDS:
            sentence = list(filterfalse(labels.__contains__, line))
            if len(sentence) >= SENTENCE_WORDS:
                words.add(b" ".join(sentence))
    # Without a query the links' texts count too: a tree of folders may have no other.
    lines = prose if "?" in url else prose + link_texts
    variant = _digest([*map(b" ".join, lines), *labels], salt)
    return PageSurvey(_hashes(words, salt), _hashes(labels, salt), variant, text_digest)


def _lines(text: bytes) -> list[list[bytes]]:
    lines = _TIMES.sub(b"", text).lower().translate(_TO_SPACES).split(b"\0")
    return list(filter(None, map(bytes.split, lines)))


def _words(text: bytes) -> list[bytes]:
    return text.lower().translate(_TO_SPACES).split()


def _digest(lines: Iterable[bytes], salt: int) -> int:
    """The same for the same lines in any order, so that sorting a table changes nothing."""
    return crc32(b"\0".join(sorted(lines)), salt)


def _hashes(words: set[bytes], salt: int) -> bytes:
    return array("I", sorted(map(crc32, words, repeat(salt)))[:MAX_HASHES]).tobytes()
