"""The quality of the clean text, and the cost of exporting it. docs/text.rst gives the method."""

import json
import statistics
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import lxml.html
from lxml.html import HtmlElement

from bench import sites
from bench.harness import Bench, seeds_of
from bench.report import print_note
from bench.workloads.maintext import public_pages
from pagecrawl.demo import serve
from pagecrawl.store.reader import CrawlReader

LATENCY = 0.01
BOUND = 98

_PARSER = lxml.html.HTMLParser(encoding="utf-8")


class Markup(NamedTuple):
    """A site's own names for its parts, which pagecrawl knows nothing of."""

    content: str
    navigation: str


MARKUP = {
    "python3.11-doc": Markup(
        "div.body", "div.related, div.sphinxsidebar, div.mobile-nav, div.footer"
    ),
    "postgresql-doc-15": Markup("body", "div.navheader, div.navfooter"),
}
KINDS = {"paragraphs": "p", "headings": "h1, h2, h3, h4, h5, h6"}


def quality(bench: Bench) -> None:
    """The main text of public pages beside trafilatura's, and of both documentation sites."""
    public_pages(bench)
    for package in MARKUP:
        counts = _judge_export(bench, package, KINDS)
        print_note(f"{package}: " + ", ".join(f"{n:,} {name}" for name, n in counts.items()))
        _record_share(bench, f"{package}, % of pages free of navigation", counts, "pages")
        for kind in KINDS:
            _record_share(bench, f"{package}, % of {kind} kept", counts, kind)
        # The check must be able to fail: with --full-text, the navigation is all there.
        control = _judge_export(bench, package, {}, "--full-text")
        share = 100 * control["pages right"] / control["pages"]
        bench.record(f"{package}, % free with --full-text", share, "under", 2, any_size=True)


def export_time(bench: Bench) -> None:
    """The JSONL export of python3.11-doc, beside a sequential crawl of it at 10 ms."""
    site = sites.documentation("python3.11-doc", LATENCY)
    crawls: list[float] = []
    exports: list[float] = []
    alone: list[float] = []
    with serve(site) as server, bench.folder() as folder:
        db, output = folder / "site.crawl", folder / "pages.jsonl"
        while bench.wants_run(crawls):
            db.unlink(missing_ok=True)
            crawl = (*seeds_of(site, server), "--sequential", "--db", db)
            crawls.append(bench.pagecrawl(*crawl)[0].seconds)
            export = ("export", db, "--format", "jsonl", "-o", output)
            exports.append(bench.pagecrawl(*export)[0].seconds)
            alone.append(bench.pagecrawl(*export, "--processes", "0")[0].seconds)
    crawl_seconds, export_seconds = statistics.median(crawls), statistics.median(exports)
    bench.record("seconds to crawl", crawl_seconds)
    bench.record("seconds to export", export_seconds)
    bench.record("seconds to export with no Pool", statistics.median(alone))
    bench.record("export's share of the crawl's time", export_seconds / crawl_seconds, "under", 1)


def _record_share(bench: Bench, name: str, counts: Counter[str], kind: str) -> None:
    share = 100 * counts[f"{kind} right"] / counts[kind]
    bench.record(name, share, "at least", BOUND, any_size=True)


def _judge_export(bench: Bench, package: str, kinds: dict[str, str], *options: str) -> Counter[str]:
    db = bench.crawl_file(package)
    _, output = bench.pagecrawl("export", db, "--format", "jsonl", *options)
    texts = {row["url"]: row["text"] for row in map(json.loads, output.split("\n")[:-1])}
    counts: Counter[str] = Counter()
    with CrawlReader(db) as reader:
        for page in reader.pages():
            if page.is_html:
                tree = lxml.html.document_fromstring(page.html.encode(), _PARSER)
                counts.update(_judge_page(tree, MARKUP[package], kinds, texts.get(page.url, "")))
    return counts


def _judge_page(
    tree: HtmlElement, markup: Markup, kinds: dict[str, str], exported: str
) -> Counter[str]:
    for element in tree.cssselect("script, style, a.headerlink"):
        element.drop_tree()
    navigation = tree.cssselect(markup.navigation)
    labels = {_squeeze(text) for element in navigation for text in element.itertext()} - {""}
    for element in navigation:
        element.drop_tree()
    (content,) = tree.cssselect(markup.content)
    text = _squeeze(exported)
    counts: Counter[str] = Counter()
    if labels:
        allowed = _squeeze(content.text_content())
        counts["pages"] = 1
        counts["pages right"] = all(text.count(each) <= allowed.count(each) for each in labels)
    for kind, selector in kinds.items():
        wanted = _texts(content.cssselect(selector))
        counts[kind] = wanted.total()
        counts[f"{kind} right"] = sum(_found(each, n, text) for each, n in wanted.items())
    return counts


def _texts(elements: Iterable[HtmlElement]) -> Counter[str]:
    return Counter(filter(None, (_squeeze(element.text_content()) for element in elements)))


def _found(wanted: str, times: int, text: str) -> int:
    return int(wanted in text) if times == 1 else min(times, text.count(wanted))


def _squeeze(text: str) -> str:
    return "".join(text.split())
