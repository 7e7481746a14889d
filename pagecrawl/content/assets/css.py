"""The URLs in a style sheet, a <style> element or a style attribute."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import tinycss2  # type: ignore[import-untyped]

from pagecrawl.content.assets.places import Place

_MAY_HOLD_URL = re.compile(r"url\(|@import|image-set\(|\\", re.I)
_FUNCTIONS_OF_URLS = frozenset({"url", "src", "image-set", "-webkit-image-set"})
_HUGE_NUMBER = re.compile(r"(?<![0-9])[0-9]{4000,}")  # which Python refuses to make an int of
_LINE_END = re.compile(r"\r\n|[\n\f\r]")
# tinycss2 tells where a token starts. This finds where the URL in a url() or a string stands.
_WRITTEN_URL = re.compile(
    r""""((?:[^"\\]+|\\.?)*)|'((?:[^'\\]+|\\.?)*)|[^(]*\(\s*((?:[^)\\]+|\\.?)*)""", re.S
)
_ENDS_A_STRING = re.compile(r"""["'\\<\n]""")
_ENDS_A_URL = re.compile(r"""["'\\<()\s]""")


def css_places(css: str) -> Iterator[Place]:
    """Those of url(), @import and image-set(), in order."""
    if not _MAY_HOLD_URL.search(css):
        return
    line_starts = [0, *(found.end() for found in _LINE_END.finditer(css))]
    readable = _HUGE_NUMBER.sub(lambda digits: "x" * len(digits[0]), css)
    for token in _url_tokens(tinycss2.parse_component_value_list(readable, skip_comments=True)):
        href = token.value.strip()
        found = _WRITTEN_URL.match(
            css, line_starts[token.source_line - 1] + token.source_column - 1
        )
        # "url(#id)" means an element of the page, whatever the style sheet's own address.
        if found and href and not href.startswith("#"):
            unsafe = _ENDS_A_URL if token.type == "url" else _ENDS_A_STRING
            yield Place(*found.span(found.lastindex or 0), href, "asset", partial(_escaped, unsafe))


def _url_tokens(tokens: list[Any]) -> Iterator[Any]:
    # A stack, since blocks may nest deeper than Python's calls.
    blocks = [(iter(tokens), False)]
    keyword = None  # of the rule, while no string or block has followed it
    while blocks:
        rest, strings_are_urls = blocks[-1]
        if (token := next(rest, None)) is None:
            blocks.pop()
        elif token.type == "at-keyword":
            keyword = token.lower_value
        elif token.type not in ("whitespace", "ident"):
            is_url = token.type == "string" and (strings_are_urls or keyword == "import")
            if keyword == "namespace":
                pass  # a name that only looks like a URL
            elif is_url or token.type == "url":
                yield token
            elif token.type == "function":
                blocks.append((iter(token.arguments), token.lower_name in _FUNCTIONS_OF_URLS))
            elif token.type.endswith("block"):
                blocks.append((iter(token.content), False))
            keyword = None


def _escaped(unsafe: re.Pattern[str], url: str) -> str:
    return unsafe.sub(lambda found: f"\\{ord(found[0]):06x}", url)
