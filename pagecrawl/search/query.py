"""Queries as people type them. Any text is a query."""

import re
from typing import NamedTuple

from pagecrawl.words.tokens import PAUSES, fold, tokens_of

_QUOTES = '"“”„«»「」'
_PART = re.compile(
    f"(?P<minus>(?<!\\S)-(?!-))?"
    f"(?:(?P<quoted>[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?\\*?)|[^\\s{_QUOTES}{PAUSES}]+)"
)


class Term(NamedTuple):
    """What is typed without a space, such as `plum` or `os.path`, or between quotes."""

    tokens: tuple[str, ...]
    prefix: bool = False  # the last word may go on
    quoted: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(map(fold, self.tokens))

    @property
    def expression(self) -> str:
        """Just these words in a row, in FTS5's syntax. No word holds a quotation mark."""
        return f'"{" ".join(self.words)}"{"*" if self.prefix else ""}'


class Query(NamedTuple):
    wanted: list[Term]
    excluded: list[Term]


def parse_query(text: str) -> Query:
    query = Query([], [])
    for part in _PART.finditer(text):
        if tokens := tokens_of(part[0]):
            term = Term(tuple(tokens), part[0].rstrip(_QUOTES).endswith("*"), bool(part["quoted"]))
            (query.excluded if part["minus"] else query.wanted).append(term)
    return query
