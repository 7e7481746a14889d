"""Queries as people type them. Any text is a query."""

import re
from typing import NamedTuple

from pagecrawl.search.tokens import PAUSES, spaced, words_of

_QUOTES = '"“”„«»「」'
_PART = re.compile(
    f"(?P<minus>(?<!\\S)-(?!-))?"
    f"(?:[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?\\*?|[^\\s{_QUOTES}{PAUSES}]+)"
)


class Term(NamedTuple):
    """Words that must stand in a row: one, a quoted phrase, or the parts of `os.path`."""

    words: tuple[str, ...]
    prefix: bool = False  # the last word may go on

    @property
    def needle(self) -> bytes:
        """What to look for in tokens.spaced words."""
        return spaced(self.words)[: -1 if self.prefix else None]

    @property
    def expression(self) -> str:
        """In FTS5's syntax. No word holds a quotation mark."""
        return f'"{" ".join(self.words)}"{"*" if self.prefix else ""}'


class Query(NamedTuple):
    wanted: tuple[Term, ...]
    excluded: tuple[Term, ...]

    @property
    def wanted_expression(self) -> str:
        return " AND ".join(term.expression for term in self.wanted)

    @property
    def excluded_expression(self) -> str:
        return " OR ".join(term.expression for term in self.excluded)

    @property
    def expression(self) -> str:
        if not self.excluded:
            return self.wanted_expression
        return f"({self.wanted_expression}) NOT ({self.excluded_expression})"


def parse_query(text: str) -> Query:
    wanted, excluded = [], []
    for part in _PART.finditer(text):
        if words := words_of(part[0]):
            term = Term(tuple(words), prefix=part[0].rstrip(_QUOTES).endswith("*"))
            if part["minus"]:
                excluded.append(term)
            else:
                wanted.append(term)
    return Query(tuple(dict.fromkeys(wanted)), tuple(dict.fromkeys(excluded)))
