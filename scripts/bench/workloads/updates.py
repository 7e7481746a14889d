"""A month of daily updates on a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median

from bench.harness import Bench
from pagecrawl.demo import DemoSite, serve
from pagecrawl.demo.server import Answer

DAYS = 30
# The share of the pages, and the chance that one of them changes on a day. Each comes to 1%.
EVEN_RATES = ((1.0, 0.01),)
UNEVEN_RATES = ((0.01, 0.8), (0.09, 0.015), (0.9, 0.0007))


@dataclass
class ChangingSite:
    """A crawl begins with robots.txt, and the site then looks up in `calendar` what day it is."""

    site: DemoSite
    edits: list[list[int]]  # for each day, the pages that change
    calendar: Path
    hosts: int = 1
    versions: dict[int, int] = field(default_factory=dict)

    def answer(self, origins: Sequence[str], host: int, path: str) -> Answer:
        if path == "/robots.txt":
            self.versions = versions_on(self.edits, int(self.calendar.read_text()))
        if path == "/sitemap.xml":
            entries = "".join(
                f"<url><loc>{origins[0]}{self.site.path_of(number)}</loc>"
                f"<lastmod>2025-01-{self.versions.get(number, 0) + 1:02}</lastmod></url>"
                for number in range(self.site.pages)
            )
            return Answer(200, "application/xml", f"<urlset>{entries}</urlset>".encode())
        answer, number = self.site.answer(origins, host, path), self.site.number_at(host, path)
        if number in self.versions:
            return answer._replace(body=answer.body + b"<p>Revision %d" % self.versions[number])
        return answer


def versions_on(edits: list[list[int]], day: int) -> dict[int, int]:
    return {number: each for each in range(day + 1) for number in edits[each]}


def month(bench: Bench) -> None:
    """10,000 pages over 30 days, 1% changing a day: a budget of 3% with a sitemap, 10% without."""
    pages = bench.size(10_000)
    edits = _edits(pages, EVEN_RATES)
    found, share = _follow(bench, edits, pages, pages * 3 // 100, "--sitemap")
    on_their_day = sum(len(found[day] & set(edits[day])) for day in range(DAYS + 1))
    missed = sum(map(len, edits)) - on_their_day
    bench.record("with a sitemap: changes not found on their day", missed, "at most", 0)
    bench.record("with a sitemap: share of a full crawl's CPU", share, "at most", 0.2)

    edits, budget = _edits(pages, UNEVEN_RATES), pages // 10
    found, share = _follow(bench, edits, pages, budget)
    in_turn = [{(day * budget + n) % pages for n in range(budget)} for day in range(DAYS + 1)]
    ours, theirs = _changes_found(edits, found), _changes_found(edits, in_turn)
    bench.record("with none: changes found", ours)
    bench.record("with none: times going round in turn", ours / theirs, "at least", 2)
    bench.record("with none: share of a full crawl's CPU", share, "at most", 0.2)


def _edits(pages: int, classes: Sequence[tuple[float, float]]) -> list[list[int]]:
    random = Random(0)
    rates = [rate for share, rate in classes for _ in range(round(share * pages))]
    random.shuffle(rates)
    days = ([n for n, rate in enumerate(rates) if random.random() < rate] for _ in range(DAYS))
    return [[], *days]


def _follow(
    bench: Bench, edits: list[list[int]], pages: int, budget: int, *options: str
) -> tuple[list[set[int]], float]:
    """The pages that the server was asked for on each day, and an update's share of the CPU."""
    asked, cpu, site = [], [], DemoSite(pages=pages)
    with bench.folder() as folder:
        calendar, db = folder / "day", folder / "site.crawl"
        with serve(ChangingSite(site, edits, calendar)) as server:
            for day in range(DAYS + 1):
                calendar.write_text(str(day))
                server.clear_log()
                crawl = server.origins[0], "--db", db, *options
                command = ("update", db, "--budget", str(budget)) if day else crawl
                cpu.append(bench.pagecrawl(*command)[0].cpu)
                numbers = (site.number_at(0, hit.path) for hit in server.log())
                asked.append({number for number in numbers if number is not None})
    return asked, median(cpu[1:]) / cpu[0]


def _changes_found(edits: list[list[int]], asked: list[set[int]]) -> int:
    """How often a request met another version than the one before."""
    seen, found = dict[int, int](), 0
    for day in range(1, DAYS + 1):
        versions = versions_on(edits, day)
        fresh = {n: versions[n] for n in asked[day] if versions.get(n) != seen.get(n)}
        seen, found = seen | fresh, found + len(fresh)
    return found
