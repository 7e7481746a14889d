"""Hashes of what a page shows, by which a crawl tells news from noise and repetition."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from zlib import crc32

from pagecrawl.html.charset import to_utf8
from pagecrawl.html.markup import attributes_of, tokens
from pagecrawl.html.prose import SCRIPT, texts_and_tags
from pagecrawl.model.bodies import unpack
from pagecrawl.model.records import Response
from pagecrawl.model.urls import path_of

MAX_SIZE = 512 * 1024  # a larger page is not looked into

_INLINE = frozenset(
    b"a abbr b bdi cite code em font i img kbd mark q s small span strong sub sup time u".split()
)
_LANDMARKS = frozenset(b"article aside body footer header main nav section table".split())
_CLASS_OR_ID = re.compile(rb"""\s(?:class|id)\s*+=\s*+["']?([^"'>\d]*+)""", re.I)
# What is embedded, and whatever else ends as the name of a file does.
_ADDRESS = re.compile(
    rb"""(?:src|srcset|poster)\s*+=\s*+["']?([^"'\s>]++)"""
    rb"""|["'(=]([^"'(=\s>?]{1,300}\.(?!html?\b|php\b|aspx?\b|jsp\b)[a-z]\w{2,3})(?![^"')\s>?#])""",
    re.I,
)
# Bytes above 127 are parts of letters, for all that is known here.
_TOKEN = re.compile(rb"[a-z\x80-\xff]++|\d++(?:[.,:]\d++|)++")
_YEAR = re.compile(rb"(?<!\d)(?:19|20|21)\d\d(?!\d)")
_PART_OF_A_DATE = re.compile(_YEAR.pattern + rb"|(?<![\d:])\d\d?(?![\d:])")
_VALUE = re.compile(rb"(?<!\S)[^\s\d]*+\d\S*+")  # a word with a digit in it
# A path; or ASCII that holds a digit or is as long as a token.
_VALUE_OR_PATH = re.compile(
    rb"(?<!\S)[^\s/]*+/\S*+|(?<![!-~])(?:[!-/:-~]*+\d[!-~]*+|[A-Za-z+=-]{20,}+)"
)
_TITLE = re.compile(rb"<title[^<>]{0,200}+>([^<]{0,300}+)", re.I)


class Line(NamedTuple):
    region: int  # the latest element before it that has a class, an id or a role
    number: int  # within that
    text: bytes
    is_address: bool = False  # of a picture or a file


class Fingerprint(NamedTuple):
    """Without noise, dates, numbers that count on, and the echo of the page's own URL."""

    words: set[int]
    values: set[int]  # numbers and addresses
    whole: int  # the same for the same words and values in any order
    verbatim: int  # the same, with nothing but noise taken out


def source_of(response: Response) -> bytes:
    """In UTF-8, as the server sent it."""
    return to_utf8(unpack(response.packed), response.encoding) if response.packed else b""


def lines_of(source: bytes, content_type: str = "text/html") -> list[Line]:
    if content_type == "text/plain":
        return [Line(0, *line) for line in enumerate(source.splitlines())]
    lines: list[Line] = []
    texts, region, start = [], 0, 0
    for text, (_, tag, name, _, _) in texts_and_tags(source):
        texts.append(text)
        if name and name.removeprefix(b"/") not in _INLINE:
            if line := b" ".join(b" ".join(texts).split()):
                lines.append(Line(region, len(lines) - start, line))
            texts.clear()
            if (named := _CLASS_OR_ID.search(tag)) or name in _LANDMARKS:
                region, start = crc32(name + (named[1] if named else b"")), len(lines)
        for found in _ADDRESS.finditer(tag) if name and b"=" in tag else ():
            lines.append(Line(region, len(lines) - start, found[1] or found[2], is_address=True))
    return lines


def is_blank(response: Response) -> bool:
    """Whether it is a page with no text, form or script."""
    source = source_of(response)
    has_content = b"<form" in source or SCRIPT.search(source) or lines_of(source)
    return response.status == 200 and not has_content


def noise_between(first: Sequence[Line], second: Sequence[Line]) -> set[int]:
    """What differs between two loads of a page, named so that it is found on other pages too.

    That is a value by the words around it, as in "visitor 7", and else a line by its place.
    """
    stable = {line.text for line in first} & {line.text for line in second}
    differing = [line for line in first if line.text not in stable]
    if len(differing) > max(3, len(first) // 2):  # another page altogether
        return set()
    partners = {_form(line): line for line in second if line.text not in stable}
    noise = set()
    for line in differing:
        if (form := _form(line)) and form in partners:
            pairs = enumerate(zip(line.text.split(), partners[form].text.split(), strict=False))
            noise |= {form, *(form + 1 + index for index, (a, b) in pairs if a != b)}
        else:
            noise.add(_place(line))
    return noise


def without_noise(line: Line, noise: Container[int]) -> bytes:
    if _place(line) in noise:
        return b""
    if (form := _form(line)) not in noise:
        return line.text
    words = enumerate(line.text.split(), form + 1)
    return b" ".join(word for key, word in words if key not in noise)


def fingerprint(lines: Sequence[Line], url: str, noise: set[int]) -> Fingerprint:
    quiet = [without_noise(line, noise) if noise else line.text for line in lines]
    texts, addresses = [], []
    for line, text in zip(lines, quiet, strict=True):
        if line.is_address:
            address, _, text = text.partition(b"?")
            addresses.append(_YEAR.sub(b"", address))
        texts.append(_PART_OF_A_DATE.sub(b" ", text) if _YEAR.search(text) else text)
    shown = _TOKEN.findall(b" ".join(texts).lower())
    foreseeable = _foreseeable(set(shown), url)
    kept = sorted(token for token in shown if token not in foreseeable)
    words = {token for token in kept if not token[:1].isdigit()}
    values = set(kept).difference(words).union(addresses)
    salt = crc32(url.split("/", 3)[2].encode())
    whole = crc32(b" ".join(kept + sorted(addresses)), salt)
    hashes = [{crc32(each, salt) for each in part} for part in (words, values)]
    return Fingerprint(hashes[0], hashes[1], whole, crc32(b"\0".join(sorted(quiet)), salt ^ 1))


def gist(text: bytes, url: str) -> int:
    """The same for two answers that differ only in numbers, tokens and the URL that they name."""
    name = url.partition("?")[0].rstrip("/").rpartition("/")[2].encode()
    words = _VALUE_OR_PATH.sub(b"", text).split()
    return crc32(b" ".join([word for word in words if word.strip(b"\"'.,:()") != name]))


def gists_of_page(source: bytes, content_type: str, url: str) -> tuple[int, int]:
    """The gist of its text; and what may yet set it apart: its links, and its URL's words in it."""
    text = b" ".join(line.text for line in lines_of(source, content_type) if not line.is_address)
    path = path_of(url).rstrip("/").encode()
    hrefs = (attributes_of(tag).get(b"href", b"") for tag in tokens(source, rb"(?i:a\s)"))
    links = [href.partition(b"?")[0] for href in hrefs if not (path and path in href)]
    words = b" ".join(word for word in text.lower().split() if b"/" not in word)
    own = _words_of(url).intersection(_TOKEN.findall(words))
    return gist(text, url), crc32(b" ".join(links + sorted(own)))


def gist_of_title(source: bytes, url: str) -> int:
    return gist(found[1], url) if (found := _TITLE.search(source, 0, 20_000)) else 0


def _foreseeable(shown: set[bytes], url: str) -> set[bytes]:
    """The URL's words, numbers near its own (page 4 is "Page 5"), and runs such as 7, 8, 9."""
    own = _words_of(url)
    own_numbers, numbers = set(_numbers(own).values()), _numbers(shown)
    values = set(numbers.values())
    in_runs = {n + step for n in values if {n + 1, n + 2} <= values for step in range(3)}
    return own.union(
        token
        for token, number in numbers.items()
        if number in in_runs or any(abs(number - n) <= max(1, n // 10) for n in own_numbers)
    )


def _words_of(url: str) -> set[bytes]:
    return set(_TOKEN.findall(unquote_to_bytes(url.split("/", 3)[3]).lower()))


def _numbers(words: set[bytes]) -> dict[bytes, int]:
    return {word: int(word) for word in words if word.isdigit() and len(word) < 20}


def _form(line: Line) -> int:
    """Of its words without values; 0 if it has none."""
    form = _VALUE.sub(b"0", line.text)
    return crc32(form, line.region) if form.strip(b"0 ") else 0


def _place(line: Line) -> int:
    return crc32(b"%d" % line.number, line.region)
