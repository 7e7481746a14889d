"""Fields pulled out of pages with CSS, XPath or a path into JSON; and tables as rows."""

import logging
import pickle
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.jsonld import parse_json
from pagecrawl.content.page import Page
from pagecrawl.content.readers import format_of
from pagecrawl.content.subjects import Node, subjects_of
from pagecrawl.content.tree import base_url
from pagecrawl.export.extract.elements import Query, evaluate, parse_query, table_rows
from pagecrawl.export.extract.jsonpath import JsonPath, parse_path
from pagecrawl.export.rows import Row
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Visit
from pagecrawl.selection.selection import Selection

_FIELD = re.compile(r"(?P<name>\w[\w .-]*)(?P<is_list>\[\])?=\s*(?P<selector>\S.*)", re.S)
_JSON_PREFIX = re.compile(r"json(?:-?ld)?:")

log = logging.getLogger(__name__)


class Field(NamedTuple):
    name: str
    selector: str  # as the user wrote it
    query: Query | JsonPath
    is_list: bool


def parse_field(text: str) -> Field:
    """NAME=SELECTOR; NAME[] asks for every match."""
    match = _FIELD.fullmatch(text)
    if match is None:
        raise UsageError(f"{text!r} is not a field: write NAME=SELECTOR, such as title=h1")
    name, selector = match["name"].strip(), match["selector"]
    try:
        return Field(name, selector, _parse_selector(selector), bool(match["is_list"]))
    except UsageError as error:
        raise UsageError(f"field {name}: {error}") from None


def _parse_selector(selector: str) -> Query | JsonPath:
    prefix = _JSON_PREFIX.match(selector)
    return parse_path(selector[prefix.end() :]) if prefix else parse_query(selector)


class Extraction:
    """A row for each page, for each match of `each`, or for each row of a `table`."""

    def __init__(
        self, fields: Sequence[str], each: str | None = None, table: str | None = None
    ) -> None:
        if not fields and table is None:
            raise UsageError("name a field, such as title=h1, or a table with --table")
        self._fields = [parse_field(text) for text in fields]
        self._is_table = table is not None
        items = each if table is None else table
        self._items_option = items and f"{'--table' if self._is_table else '--each'} {items}"
        self._items = None if items is None else _parse_selector(items)
        if isinstance(self._items, Query) and self._items.attribute:
            raise UsageError(f"{items!r} is not a CSS selector of elements")
        names = [field.name for field in self._fields]
        self.columns = ["page_url" if "url" in names else "url", *names]
        for name in names:
            if self.columns.count(name) > 1:
                raise UsageError(f"two columns are called {name}")
        self._matched: set[str] = set()

    def rows(self, selection: Selection) -> Iterator[Row]:
        """With a table, all pages are read before this returns, so that `columns` is whole."""
        rows = self._rows(selection)
        return self._with_columns_found(rows) if self._is_table else rows

    def unmatched(self) -> list[str]:
        """The selectors that have found nothing on any page so far."""
        if self._items_option and not self._matched:
            return [self._items_option]
        return [f"{f.name}={f.selector}" for f in self._fields if f.name not in self._matched]

    def _rows(self, selection: Selection) -> Iterator[Row]:
        read = partial(_read_page, self.columns[0], self._fields, self._items, self._is_table)
        for rows, problem in selection.map(
            read, "extract", filter(self._reads, selection.visits())
        ):
            if problem:
                log.warning("%s", problem)
            for row in rows:
                self._matched.update(name for name in row if row[name] not in (None, []))
                yield row

    def _reads(self, visit: Visit) -> bool:
        format = visit.response and format_of(visit.url, visit.response.content_type)
        queries = self._items, *(field.query for field in self._fields)
        return format == "html" or (format == "json" and JsonPath in map(type, queries))

    def _with_columns_found(self, rows: Iterable[Row]) -> Iterator[Row]:
        spool = TemporaryFile()  # noqa: SIM115 - the iterator closes it
        columns = dict.fromkeys(self.columns)
        for row in rows:
            columns.update(dict.fromkeys(row))
            pickle.dump(row, spool)
        self.columns = list(columns)

        def replay() -> Iterator[Row]:
            with spool, suppress(EOFError):
                spool.seek(0)
                while True:
                    yield pickle.load(spool)

        return replay()


class _Source:
    """One page, as the fields see it."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._base = base_url(page.tree, page.url)
        self.problem: str | None = None

    @cached_property
    def json(self) -> list[Any]:
        """The page's JSON-LD, or the document itself."""
        if self._page.is_html:
            return self._page.metadata["json_ld"]
        try:
            return [parse_json(self._page.html)]
        except ValueError as error:
            self.problem = f"{self._page.url} is not JSON: {error}"
            return []

    @cached_property
    def subjects(self) -> list[Node] | None:
        if not (page := self._page).is_html:
            return None
        headings = " | ".join([page.title, *(h1.text_content() for h1 in page.tree.iter("h1"))])
        return subjects_of(self.json, page.url, page.metadata["canonical"], headings)

    def items(self, query: Query | JsonPath | None) -> list[Any]:
        if isinstance(query, JsonPath):
            return query.find(self.json)
        tree = self._page.tree
        found = [tree] if query is None else evaluate(query.xpath, tree)
        return [each for each in found if isinstance(each, HtmlElement)]

    def read(self, field: Field, item: Any) -> object:
        """A field of the other kind than `item` looks at the whole page."""
        is_element = isinstance(item, HtmlElement)
        if isinstance(field.query, JsonPath):
            own = self.subjects if is_element and not field.is_list else None
            found: Iterable[object] = field.query.find(self.json if is_element else [item], own)
        else:
            element = item if is_element else self._page.tree
            found = field.query.values(element, self._base, self._page.document.encoding)
        return list(found) if field.is_list else next(iter(found), None)


def _read_page(
    url_column: str,
    fields: Sequence[Field],
    items: Query | JsonPath | None,
    is_table: bool,
    page: Page,
) -> tuple[list[Row], str | None]:
    source = _Source(page)
    rows: list[Row] = []
    for item in source.items(None if is_table else items):
        rows.append({url_column: page.url, **{f.name: source.read(f, item) for f in fields}})
    if is_table:
        [own] = rows
        tables = (each for each in source.items(items) if isinstance(each, HtmlElement))
        rows = [{**own, **cells} for table in tables for cells in table_rows(table, taken=own)]
    return rows, source.problem
