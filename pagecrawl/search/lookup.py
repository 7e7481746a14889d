"""A query's words as the site has them: their forms, their pages, and how much each tells."""

import math
import sqlite3
from collections.abc import Iterable, Sequence

from pagecrawl.search.positions import Pattern
from pagecrawl.search.postings import Found, Postings
from pagecrawl.search.query import Term
from pagecrawl.search.ranking import Keyword
from pagecrawl.search.spelling import neighbours
from pagecrawl.words.languages import function_words, is_grammar
from pagecrawl.words.tokens import camel_parts, fold, is_ideograph, is_unspaced

# How much such a keyword counts, beside any other that is as rare.
GUESS, IDEOGRAPH, GRAMMAR = 0.7, 0.5, 0.3
MOST_GUESSES = 3
MINOR_LANGUAGE = 0.1  # of the pages in the site's main one; no query is taken to be in it


class Lookup:
    """Unless `all_words` are wanted, words such as "the" and "why" are no keywords."""

    def __init__(self, db: sqlite3.Connection, terms: Sequence[Term], all_words: bool) -> None:
        self._db = db
        self.postings = Postings(db)
        self.typed = [word for term in terms for word in term.words]
        self._function_words = set() if all_words else self._function_words_among(set(self.typed))
        self.corrections: dict[str, list[str]] = {}
        self.terms: dict[Term, list[Keyword]] = {}
        self.keywords: dict[Keyword, Found] = {}  # those that are scored
        place = 0
        for term in terms:
            if term not in self.terms:
                self.terms[term] = self._keywords(term, place)
            place += len(term.tokens)
        self.forms = {*self.typed, *(form for each in self.keywords for form in each.pattern[0])}

    def _function_words_among(self, words: set[str]) -> set[str]:
        """In the site's language that has most of them. None, if the query has no other words."""
        ranked = self.postings.languages.most_common()
        languages = [each for each, pages in ranked if pages >= MINOR_LANGUAGE * ranked[0][1]]
        found = max((words & function_words(each) for each in languages), key=len, default=words)
        return set() if found == words else found

    def _keywords(self, term: Term, start: int) -> list[Keyword]:
        keywords = []
        tokens = term.tokens
        for number, token in enumerate(tokens):
            place, word = start + number, fold(token)
            if is_unspaced(token):
                keywords += self._characters(term, number, place)
            elif term.prefix and number == len(tokens) - 1:
                query = "SELECT DISTINCT term FROM search_vocabulary WHERE term BETWEEN ? AND ?"
                words = frozenset(
                    w for (w,) in self._db.execute(query, (word, word + "\U0010ffff"))
                )
                keywords += self._keyword(self.postings.find(words), (words,), words, place)
            elif term.quoted:
                keywords += self._keyword(
                    self.postings.find([token]), (frozenset([word]),), [word], place
                )
            elif word not in self._function_words:
                keywords += self._word(token, place)
        return keywords

    def _characters(self, term: Term, number: int, place: int) -> list[Keyword]:
        """The pair that starts here, and an ideograph by itself too, since it has a meaning."""
        tokens = term.tokens
        before, token, after = ("", *tokens, "")[number : number + 3]
        runs: list[tuple[tuple[str, ...], float]] = []
        if not (is_unspaced(before) or is_unspaced(after)):
            runs.append(((token,), 1.0))
        elif is_ideograph(token) and len(tokens) > 2:
            runs.append(((token,), IDEOGRAPH))
        if is_unspaced(after):
            runs.append(((token, after), 1.0))
        keywords = []
        for run, weight in runs:
            words = list(map(fold, run))
            pattern = tuple(frozenset([word]) for word in words)
            if is_grammar("".join(run)):
                weight *= GRAMMAR
            keywords += self._keyword(
                self.postings.find(["".join(words)]), pattern, words[:1], place, weight
            )
        return keywords

    def _word(self, token: str, place: int) -> list[Keyword]:
        found = self.postings.find([token])
        if found.pages:
            return self._keyword(found, (found.forms,), [fold(token)], place)
        if guesses := self._guesses(fold(token)):
            self.corrections[token] = guesses
            found = self.postings.find(guesses)
            return self._keyword(found, (found.forms,), guesses, place, GUESS)
        return [each for part in camel_parts(token) for each in self._word(part, place)]

    def _guesses(self, word: str) -> list[str]:
        pages = {each: self.postings.find([each]).pages for each in neighbours(self._db, word)}
        return sorted(filter(pages.get, pages), key=lambda each: -pages[each])[:MOST_GUESSES]

    def _keyword(
        self, found: Found, pattern: Pattern, exact: Iterable[str], place: int, weight: float = 1
    ) -> list[Keyword]:
        """None if no page has it."""
        if not (pages := found.pages):
            return []
        # BM25's inverse document frequency, in the form that stays above 0.
        rarity = math.log(1 + (self.postings.languages.total() - pages + 0.5) / (pages + 0.5))
        keyword = Keyword(pattern, frozenset(exact), weight * rarity, place)
        self.keywords[keyword] = found
        return [keyword]
