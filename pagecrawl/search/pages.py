"""The first step of an update: split new and changed pages into words, and drop those gone."""

import sqlite3
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

from pagecrawl.content.boilerplate import Sample, sample_of
from pagecrawl.content.lines import digest_of, unpack_lines
from pagecrawl.content.text import Cleaner
from pagecrawl.derived.documents import packed_lines
from pagecrawl.derived.templates import sampled_urls, with_templates
from pagecrawl.derived.workspace import Workspace
from pagecrawl.model.urls import origin_of
from pagecrawl.pools.passes import size_of
from pagecrawl.search.entries import remove_entries
from pagecrawl.search.positions import Text
from pagecrawl.search.tables import BYTES_A_WORD, Shown, Words, packed
from pagecrawl.words.languages import language_of
from pagecrawl.words.tokens import camel_parts, fold, tokens_of, words_of

MAX_HEADING_LENGTH = 200
# Among fewer pages, as early in a crawl, a site's repeating blocks are not yet known well.
PAGES_TO_KNOW_A_SITE = 200


class Unindexed(NamedTuple):
    """A page, as the derived tables have it."""

    page: int
    document: int
    url: str
    title: str
    lang: str | None
    fingerprint: str
    lines: bytes  # packed


def update_pages(workspace: Workspace) -> None:
    db = workspace.db
    [(pages,)] = db.execute("SELECT count(*) FROM derived_pages")
    outdated = db.execute(
        """SELECT id, length FROM search_documents AS indexed
        WHERE (read_among < ? AND 2 * read_among <= ?) OR NOT EXISTS (
            SELECT 1 FROM derived_pages
            WHERE id = indexed.id AND document = indexed.document AND NOT noindex
        )""",
        (PAGES_TO_KNOW_A_SITE, pages),
    ).fetchall()
    workspace.write(partial(_remove, db), outdated, lambda page: BYTES_A_WORD * page[1])
    missing = db.execute(
        "SELECT id FROM derived_pages WHERE NOT noindex EXCEPT SELECT id FROM search_documents"
    ).fetchall()
    if missing:
        analyse = partial(_analyse, with_templates(Cleaner(), _samples(workspace)))
        loaded = (_load(db, page) for (page,) in missing)
        analyses = workspace.map("Finding words", analyse, loaded, len(missing))
        workspace.write(partial(_add, db, pages), analyses, size_of)


def _analyse(cleaner: Cleaner, page: Unindexed) -> tuple[Any, ...]:
    """Its rows of search_documents and search_texts, in one. This part runs on the Pool."""
    texts: list[str] = []
    tokens: list[str] = []
    # By its first word's place, so that a section without words gives way.
    sections, offset = {0: (0, (0, "", ""))}, 0
    for line in cleaner.kept_lines(page.url, unpack_lines(page.lines)):
        texts.append(text := line.on_one_line())
        start = len(tokens)
        tokens += tokens_of(text)
        if line.heading or line.anchor:
            sections[start] = len(tokens), (offset, text[:MAX_HEADING_LENGTH], line.anchor)
        offset += len(text) + 1
    words = Words(
        title=page.title,
        text=Text.of(tokens, fold),
        starts=[*sections, len(tokens)],
        heading_ends=[end for end, _ in sections.values()],
        spellings=" ".join(sorted(filter(_is_irregular, {*tokens_of(page.title), *tokens}))),
    )
    shown = Shown(" ".join(texts), [each for _, each in sections.values()])
    language = language_of(page.lang, words_of(page.title) + words.text.vocabulary.split())
    # Pages with no text, such as those of a gallery, are equal only if their bodies are.
    digest = digest_of(shown.text.strip())
    digest = digest + page.title.encode() if digest else page.fingerprint.encode()
    columns = digest, language, len(tokens), len(sections)
    return page.page, page.document, *columns, packed(words), packed(shown)


@lru_cache(maxsize=2**16)
def _is_irregular(token: str) -> bool:
    return fold(token) != token.lower() or bool(camel_parts(token))


def _samples(workspace: Workspace) -> Iterator[tuple[str, Sample]]:
    """Of the pages that an export learns from, so that both have the same text."""
    db, reader = workspace.db, workspace.reader
    ids = dict(db.execute("SELECT url, id FROM derived_pages JOIN derived_urls USING (id)"))
    [(stand_ins,)] = db.execute("SELECT total(stands_in) FROM derived_pages")
    earlier = reader.history.baseline(reader.run) if 2 * stand_ins > len(ids) else None
    for url in sampled_urls(reader, (earlier or reader.run).id):
        if url in ids:
            page = _load(db, ids[url])
            yield origin_of(url), sample_of(page.title, unpack_lines(page.lines))


def _load(db: sqlite3.Connection, page: int) -> Unindexed:
    [(document, url, title, lang, fingerprint)] = db.execute(
        "SELECT document, address.url, title, lang, fingerprint"
        " FROM derived_pages AS page JOIN derived_urls AS address USING (id)"
        " JOIN derived_documents ON derived_documents.id = document"
        " JOIN derived_texts USING (document) WHERE page.id = ?",
        (page,),
    )
    return Unindexed(page, document, url, title, lang, fingerprint, packed_lines(db, document))


def _remove(db: sqlite3.Connection, pages: list[tuple[int, int]]) -> None:
    remove_entries(db, [page for page, _ in pages])
    for table in ("search_documents", "search_texts"):
        db.executemany(f"DELETE FROM {table} WHERE id = ?", [(page,) for page, _ in pages])


def _add(db: sqlite3.Connection, read_among: int, analyses: list[tuple[Any, ...]]) -> None:
    for page, document, *facts, words, shown in analyses:
        row = page, document, read_among, *facts
        db.execute("INSERT INTO search_documents VALUES (?,?,?,?,?,?,?)", row)
        db.execute("INSERT INTO search_texts VALUES (?,?,?)", (page, words, shown))
