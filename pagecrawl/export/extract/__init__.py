"""Fields pulled out of pages with CSS, XPath or a path into JSON; and tables as rows."""

import logging
import pickle
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.document import Metadata
from pagecrawl.content.jsonld import parse_json
from pagecrawl.content.page import Page
from pagecrawl.content.readers import format_of
from pagecrawl.content.subjects import Node, subjects_of
from pagecrawl.content.tree import base_url
from pagecrawl.export.extract.elements import Query, evaluate, parse_query, table_rows
from pagecrawl.export.extract.jsonpath import JsonPath, parse_path
from pagecrawl.export.extract.things import THING_COLUMNS, Reading, one_of_each, thing_of
from pagecrawl.export.extract.watching import Watch
from pagecrawl.export.rows import ROW_EXTENSIONS, Row, write_rows
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Use, option
from pagecrawl.model.output import Formats, open_output
from pagecrawl.model.records import Visit
from pagecrawl.model.values import RUN, SWITCH, as_list, text, texts
from pagecrawl.selection.options import Filters
from pagecrawl.selection.selection import Selection
from pagecrawl.store.reader import CrawlReader

FORMATS = Formats(("csv", "jsonl", "json", "parquet"), ROW_EXTENSIONS)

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


def _field_texts(fields: object) -> tuple[str, ...]:
    """From texts and from dicts, in which a name may have several selectors."""
    if isinstance(fields, Mapping):
        return tuple(f"{name}={each}" for name in fields for each in as_list(fields[name]))
    if isinstance(fields, Iterable) and not isinstance(fields, str):
        return tuple(each for field in fields for each in _field_texts(field))
    return (str(fields),)


@dataclass(frozen=True, kw_only=True)
class ExtractOptions(Filters):
    fields: tuple[str, ...] = option(
        Use.POSITIONAL,
        texts("NAME=SELECTOR")._replace(convert=_field_texts),
        "CSS, CSS@ATTRIBUTE, xpath:EXPR or json:PATH; the first match, or with NAME[] all",
    )
    each: str | None = option(
        Use.OUTPUT,
        text("CSS"),
        "a row for each such element; selectors then look inside it",
        excludes=("table", "products", "articles"),
    )
    table: str | None = option(
        Use.OUTPUT,
        text("CSS"),
        "a row for each row of such a table, named by its header",
        excludes=("products", "articles"),
    )
    products: bool = option(
        Use.OUTPUT, SWITCH, "a row for each product, with price and stock", excludes=("articles",)
    )
    articles: bool = option(Use.OUTPUT, SWITCH, "a row for each article, with author and dates")
    changed: bool = option(
        Use.OUTPUT, SWITCH, "a row for each value that has changed", excludes=("history",)
    )
    since: int | None = option(Use.OUTPUT, RUN, "compare with this run", needs="changed")
    history: bool = option(
        Use.OUTPUT, SWITCH, "a row for each page and kept run in which a value differs"
    )


class Extraction:
    """A row for each page, match of `each`, row of a `table`, product or article.

    Of the fields with one name, the first that matches gives the value.
    """

    def __init__(self, options: ExtractOptions) -> None:
        self._options = options
        fields, each, table = options.fields, options.each, options.table
        changed, history = options.changed, options.history
        self._kind = "product" if options.products else "article" if options.articles else None
        if not fields and table is None and not self._kind:
            raise UsageError(
                "name a field, such as title=h1, or ask for --products, --articles or a --table"
            )
        self._fields = [parse_field(text) for text in fields]
        self._is_table = table is not None
        items = each if table is None else table
        self._items_option = items and f"{'--table' if self._is_table else '--each'} {items}"
        if self._kind:
            self._items_option = f"--{self._kind}s"
        self._items = None if items is None else _parse_selector(items)
        if isinstance(self._items, Query) and self._items.attribute:
            raise UsageError(f"{items!r} is not a CSS selector of elements")
        facts = THING_COLUMNS[self._kind] if self._kind else ()
        names = dict.fromkeys([*facts, *(field.name for field in self._fields)])
        self._url_column = "page_url" if "url" in names else "url"
        item = ["item"] if items and (changed or history) else []
        own = [self._url_column, *(["run", "fetched_at", *item] if history else [])]
        for name in names.keys() & own:
            raise UsageError(f"two columns are called {name}")
        self.columns = ["url", *item, "field", "old", "new"] if changed else [*own, *names]
        self._matched: set[str] = set()

    def rows(self, reader: CrawlReader) -> Iterator[Row]:
        """With a table, all pages are read before this returns, so that `columns` is whole."""
        rows = self._rows(Selection(reader, self._options))
        return (
            self._with_columns_found(rows) if self._is_table and not self._options.changed else rows
        )

    def write(self, reader: CrawlReader, output: str | None, format: str | None) -> None:
        format = FORMATS.choose(output, format)
        with open_output(output) as file:
            found = self.rows(reader)
            write_rows(file, format, self.columns, found)

    def read(self, page: Page) -> Reading:
        """One page by itself. This runs on the Pool."""
        own: dict[str, object] = {self._url_column: page.url}
        thing = None
        if self._kind:
            if page.metadata["kind"] != self._kind:
                return Reading([])
            thing, facts = thing_of(page)
            own |= facts
        source = _Source(page)
        items = source.items(None if self._is_table else self._items)
        rows: list[Row] = [source.row(own, self._fields, item) for item in items]
        if self._is_table:
            [first] = rows
            tables = (each for each in source.items(self._items) if isinstance(each, HtmlElement))
            rows = [{**first, **cells} for table in tables for cells in table_rows(table, first)]
        return Reading(rows, thing, source.problem)

    def _rows(self, selection: Selection) -> Iterator[Row]:
        watch = Watch(self._reads, self._readings, self._url_column, self._items is not None)
        if self._options.changed:
            yield from watch.changes(selection, self._options.since)
        elif self._options.history:
            yield from watch.history(selection)
        else:
            readings = self._readings(selection, filter(self._reads, selection.visits()))
            if self._kind:
                yield from one_of_each(
                    (each.thing, each.rows[0]) for each in readings if each.thing
                )
            else:
                yield from (row for reading in readings for row in reading.rows)
        self._warn_of_unmatched()

    def _readings(self, selection: Selection, visits: Iterable[Visit]) -> Iterator[Reading]:
        for reading in selection.map(self.read, "extract", visits):
            if reading.problem:
                log.warning("%s", reading.problem)
            for row in reading.rows:
                self._matched |= {name for name in row if row[name] not in (None, [])}
            yield reading

    def _warn_of_unmatched(self) -> None:
        unmatched = [f"{f.name}={f.selector}" for f in self._fields if f.name not in self._matched]
        if self._items_option and not self._matched:
            unmatched = [self._items_option]
        for selector in unmatched:
            log.warning("%s matched nothing on any page", selector)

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
    def _declared(self) -> Metadata:
        return self._page.document.declared()

    @cached_property
    def json(self) -> list[Any]:
        """The page's JSON-LD, or the document itself."""
        if self._page.is_html:
            return self._declared["json_ld"]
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
        return subjects_of(self.json, page.url, self._declared["canonical"], headings)

    def items(self, query: Query | JsonPath | None) -> list[Any]:
        if isinstance(query, JsonPath):
            return query.find(self.json)
        tree = self._page.tree
        found = [tree] if query is None else evaluate(query.xpath, tree)
        return [each for each in found if isinstance(each, HtmlElement)]

    def row(self, own: Row, fields: Sequence[Field], item: Any) -> Row:
        row = dict(own)
        for field in fields:
            if row.get(field.name) in (None, "", []):
                value = self.read(field, item)
                row[field.name] = row.get(field.name) if value is None else value
        return row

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
