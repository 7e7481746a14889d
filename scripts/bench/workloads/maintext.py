"""The main text of single public pages, beside trafilatura. docs/text.rst gives the method."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bench import wcxb
from bench.harness import Bench
from bench.report import print_note
from pagecrawl.content.page import Page
from pagecrawl.model.bodies import pack
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Response, Visit

TRAFILATURA = "trafilatura~=2.4.0"

_PEER = Path(__file__).parents[1] / "peers" / "trafilatura_text.py"
_VENV = Path(__file__).parents[3] / ".tools" / "trafilatura"


class Result(NamedTuple):
    page_type: str
    score: wcxb.Score
    seconds: float


def public_pages(bench: Bench) -> None:
    if bench.wcxb is None:
        print_note("Public pages are not scored: name a folder with WCXB in --wcxb.")
        return
    examples = [each for each in wcxb.read_examples(bench.wcxb) if each.is_held_out]
    ours, theirs = _extract(examples)
    print_note(f"WCXB: {len(examples)} pages of domains that were not trained or tuned on.")
    print(f"  {'F1 (precision, recall)':<24}{'pagecrawl':<24}trafilatura")
    for page_type in (*sorted({each.page_type for each in examples}), None):
        own, other = (_mean(results, page_type) for results in (ours, theirs))
        count = sum(page_type in (None, each.page_type) for each in examples)
        cells = (f"{s.f1:.3f} ({s.precision:.2f}, {s.recall:.2f})" for s in (own, other))
        print(f"  {page_type or 'all':<16}{count:>4}    " + "".join(f"{c:<24}" for c in cells))
        if page_type:
            lead = 100 * (own.f1 - other.f1)
            bench.record(f"{page_type}, points of F1 over trafilatura", lead, "at least", 0)
    bench.record("word F1, %", 100 * _mean(ours, None).f1, "at least", 86)
    bench.record("word F1 on articles, %", 100 * _mean(ours, "article").f1, "at least", 93)
    for name, results in (("pagecrawl", ours), ("trafilatura", theirs)):
        halved = sum(each.score.recall < 0.5 for each in results)
        bench.record(f"{name}, pages that lose over half of their text", halved)
        bench.record(f"{name}, ms of CPU a page", 1000 * fmean(each.seconds for each in results))
    cost = sum(each.seconds for each in ours) / sum(each.seconds for each in theirs)
    bench.record("CPU a page, trafilatura = 1", cost, "at most", 0.4)


def _extract(examples: Sequence[wcxb.Example]) -> tuple[list[Result], list[Result]]:
    """The two take turns, page by page. Each reads the first page twice, to load its code."""
    ours, theirs = [], []
    command = [python_with_trafilatura(), "-P", str(_PEER)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:
        assert peer.stdin and peer.stdout
        for example in (examples[0], *examples):
            html = example.html()
            response = Response(200, (), "text/html", "utf-8", pack(html))
            start = time.process_time()
            text = Page(Visit(example.url, "page", response=response)).text
            seconds = time.process_time() - start
            ours.append(Result(example.page_type, wcxb.score(text, example.text), seconds))
            peer.stdin.write(json.dumps(html.decode(errors="replace")).encode() + b"\n")
            peer.stdin.flush()
            if not (answer := peer.stdout.readline()):
                raise PagecrawlError(f"trafilatura failed on {example.path}")
            text, seconds = json.loads(answer)
            theirs.append(Result(example.page_type, wcxb.score(text, example.text), seconds))
    return ours[1:], theirs[1:]


def python_with_trafilatura() -> str:
    """This one if it has it, and otherwise that of an environment made for it."""
    try:
        print_note(f"trafilatura {metadata.version('trafilatura')}, with its defaults")
    except metadata.PackageNotFoundError:
        python = str(_VENV / "bin" / "python")
        print_note(f"{TRAFILATURA}, with its defaults, in {_VENV}")
        for command in (
            [sys.executable, "-m", "venv", str(_VENV)],
            [python, "-m", "pip", "install", TRAFILATURA],
        ):
            if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
                raise PagecrawlError(f"cannot install trafilatura:\n{done.stderr}") from None
        return python
    return sys.executable


def _mean(results: Sequence[Result], page_type: str | None) -> wcxb.Score:
    scores = [each.score for each in results if page_type in (None, each.page_type)]
    return wcxb.Score(*map(fmean, zip(*scores, strict=True)))
