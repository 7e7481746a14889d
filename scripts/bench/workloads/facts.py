"""Facts with no selector, beside trafilatura. docs/facts.rst gives the method."""

import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bench import wcxb
from bench.harness import Bench
from bench.report import print_note
from bench.workloads.maintext import python_with_trafilatura
from pagecrawl.content.document import Metadata
from pagecrawl.content.readers.html import HtmlDocument
from pagecrawl.model.errors import PagecrawlError

FIELDS = ("published", "author", "headline")

_PEER = Path(__file__).parents[1] / "peers" / "trafilatura_facts.py"
_JSON_LD = re.compile(rb"ld\+json[^>]*>(.*?)</script", re.S)
_JSON_PRICE = re.compile(rb'"(?:price|lowPrice)"\s*:\s*"?(\d[\d,]*\.?\d*)')
_PRICE_TAG = re.compile(rb"""<[^<>]*(?:price:amount|itemprop=["']price)["'][^<>]*>""")
_CONTENT = re.compile(rb"""content=["'](\d[\d,]*\.?\d*)""")
_STRUCTURED = re.compile(rb"ld\+json|item(?:prop|type|scope)|typeof=|property=|(?:og|product):")


def quality(bench: Bench) -> None:
    """Dates, authors, headlines and prices of public pages, and none in a manual."""
    if bench.wcxb is None:
        print_note("Public pages are not scored: name a folder with WCXB in --wcxb.")
    else:
        examples = [each for each in wcxb.read_examples(bench.wcxb) if each.is_held_out]
        _articles(bench, examples)
        _prices(bench, [each for each in examples if each.page_type == "product"])
    options = "--fields", "metadata", "--include", r"/(?:sql|app|spi|catalog|view|functions)-"
    _, output = bench.pagecrawl("export", bench.crawl_file("postgresql-doc-15"), *options)
    pages = [json.loads(line)["metadata"] for line in output.split("\n")[:-1]]
    bare = sum(not (each["published"] or each["modified"] or each["product"]) for each in pages)
    name = f"% of {len(pages)} PostgreSQL reference pages with no date or product"
    bench.record(name, 100 * bare / len(pages), "at least", 98, any_size=True)


def _articles(bench: Bench, examples: Sequence[wcxb.Example]) -> None:
    """The two take turns, page by page. Each reads the first page once before, to load its code."""
    ours, theirs, labelled = Counter[str](), Counter[str](), Counter[str]()
    command = [python_with_trafilatura(), "-P", str(_PEER)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:
        assert peer.stdin and peer.stdout
        for number, example in enumerate((examples[0], *examples)):
            html = example.html()
            start = time.process_time()
            found = _facts(example, html)
            seconds = time.process_time() - start
            question = json.dumps([example.url, html.decode(errors="replace")])
            peer.stdin.write(question.encode() + b"\n")
            peer.stdin.flush()
            if not (answer := peer.stdout.readline()):
                raise PagecrawlError(f"trafilatura failed on {example.path}")
            if number:
                labelled.update(field for field in FIELDS if getattr(example, field))
                ours.update(_marks(example, found, seconds))
                theirs.update(_marks(example, *json.loads(answer)))
                either = {"published": found["published"] or found["modified"]}
                ours["either"] += _marks(example, either, 0)["published"]
    for field in FIELDS:
        own, other = (100 * each[field] / labelled[field] for each in (ours, theirs))
        bench.record(f"{field}, % right of {labelled[field]}", own, "at least", round(other, 1))
        bench.record(f"{field}, % right, trafilatura", other)
        for name, marks in (("pagecrawl", ours), ("trafilatura", theirs)):
            bench.record(
                f"{field}, % wrong, {name}", 100 * marks[f"{field} wrong"] / labelled[field]
            )
    bench.record(
        "published or else modified, % right", 100 * ours["either"] / labelled["published"]
    )
    bench.record("CPU a page, trafilatura = 1", ours["seconds"] / theirs["seconds"], "at most", 1)


def _prices(bench: Bench, examples: Sequence[wcxb.Example]) -> None:
    right = Counter[str]()
    labelled = [(each, prices) for each in examples if (prices := _stated_prices(each.html()))]
    for example, prices in labelled:
        html = example.html()
        for name, source in (("whole", html), ("hidden", _STRUCTURED.sub(b"x", html))):
            product = _facts(example, source)["product"]
            right[name] += product is not None and product["price"] in prices
    print_note(f"{len(labelled)} of {len(examples)} product pages state a price in their markup.")
    share = 100 / len(labelled)
    bench.record("prices, % right", share * right["whole"], "at least", 80)
    bench.record("prices, % right, structured data hidden", share * right["hidden"], "at least", 60)


def _facts(example: wcxb.Example, html: bytes) -> Metadata:
    return HtmlDocument(example.url, html, "utf-8").metadata()


def _marks(example: wcxb.Example, found: Mapping[str, Any], seconds: float) -> dict[str, float]:
    marks = {"seconds": seconds}
    for field in FIELDS:
        label, value = getattr(example, field), found.get(field) or ""
        value = value[:10] if field == "published" else value
        marks[field] = is_right = bool(label) and _words(value) == _words(label)
        marks[f"{field} wrong"] = bool(label and value) and not is_right
    return marks


def _words(text: str) -> list[str]:
    return [word for word in wcxb.words_of(text) if word != "and"]


def _stated_prices(html: bytes) -> set[float]:
    """Those in the meta tags and microdata, and in the first JSON-LD block that has any."""
    blocks = (_JSON_PRICE.findall(block) for block in _JSON_LD.findall(html))
    written = next(filter(None, blocks), [])
    written += _CONTENT.findall(b"".join(_PRICE_TAG.findall(html)[:2]))
    return {float(each.replace(b",", b"")) for each in written} - {0}
