"""What the commands that read a whole crawl file cost: links, export, report and search."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import truediv
from pathlib import Path
from statistics import median

from bench import sites
from bench.contenders import CRAWL_FILE, RELEASE_COMMAND, install_release
from bench.harness import Bench, seeds_of
from bench.processes import PAGECRAWL, Group, Usage
from bench.report import print_note
from pagecrawl.demo import DemoSite, serve

ARGUMENTS = {"export": ("--fields=markdown", "-o", "pages.jsonl"), "search": ("list",)}
COMMANDS = ("links", "report", "search")  # these share the derived tables
MOST_OF_THE_RELEASES = {"links": 0.33, "export": 0.6, "search": 0.75}
_FOUND_BROKEN_LINKS = 3
_TIMEOUT = 3600


def first_commands(bench: Bench) -> None:
    """links, an export with Markdown, and search on python3.11-doc, each beside the release's."""
    print_note(
        """CPU seconds of all processes. The two versions take turns, and each command has a fresh
        copy of a file that the release crawled."""
    )
    with _crawled_by_the_release(bench) as file:
        for name, most in MOST_OF_THE_RELEASES.items():
            then: list[float] = []
            now: list[float] = []
            while bench.wants_run(then):
                for program, seconds in (RELEASE_COMMAND, then), (PAGECRAWL, now):
                    seconds.append(_on_a_copy(bench, program, file, [name])[0].cpu)
            share = median(map(truediv, now, then))
            bench.record(f"{name}: CPU seconds, the release", median(then))
            bench.record(f"{name}: CPU seconds", median(now))
            bench.record(f"{name}: share of the release's", share, "at most", most)


def documentation(bench: Bench) -> None:
    """links, report and a first search on python3.11-doc, beside the last release."""
    print_note(
        """CPU seconds of all processes. The two versions take turns, each on a fresh copy of a file
        that the release crawled. "First" is on a file that no command has read."""
    )
    with _crawled_by_the_release(bench) as file:
        rounds: list[dict[str, float]] = []
        while bench.wants_run([each["release"] for each in rounds]):
            rounds.append(_round(bench, file))

    def middle(name: str, over: str | None = None) -> float:
        return median(each[name] / (each[over] if over else 1) for each in rounds)

    bench.record("CPU seconds of all three, the release", middle("release"))
    bench.record("CPU seconds of all three", middle("all"))
    bench.record("share of the release's", middle("all", "release"), "at most", 1)
    for name in ("links", "report"):
        bench.record(f"CPU seconds of a first {name}", middle(f"first {name}"))
        share = middle(f"second {name}", f"first {name}")
        bench.record(f"a second {name}, as a share of that", share, "at most", 0.1)


def growth(bench: Bench) -> None:
    """links, report and a first search on 20,000, then 200,000 small pages."""
    print_note(
        """Growth is the larger crawl's cost a page over the smaller one's, so 1 is linear. The
        small one is measured before and after the large one, since a machine's pace drifts."""
    )
    few, many = bench.size(20_000), bench.size(200_000)
    seconds, peaks = [], []
    for pages in (few, many, few):
        file = bench.crawl_file(DemoSite(pages=pages, page_size=1500, links=10))
        usages = _on_a_copy(bench, PAGECRAWL, file, COMMANDS)
        seconds.append(sum(usage.cpu for usage in usages))
        peaks.append(max(usage.main_memory for usage in usages) / 1e6)
    for name, (before, large, after) in (("CPU seconds", seconds), ("main's peak MB", peaks)):
        small = (before + after) / 2
        bench.record(f"{name}, {few:,} pages", small)
        bench.record(f"{name}, {many:,} pages", large)
        bench.record(f"growth of {name} a page", large / many / (small / few), "at most", 1.2)


@contextmanager
def _crawled_by_the_release(bench: Bench) -> Iterator[Path]:
    install_release()
    site = sites.documentation("python3.11-doc")
    with bench.folder() as folder:
        with serve(site) as server:
            _run(RELEASE_COMMAND, folder, *seeds_of(site, server), f"--db={CRAWL_FILE}")
        yield folder / CRAWL_FILE


def _round(bench: Bench, file: Path) -> dict[str, float]:
    def cpu(program: Sequence[str], *commands: str) -> list[float]:
        return [usage.cpu for usage in _on_a_copy(bench, program, file, commands)]

    release = cpu(RELEASE_COMMAND, *COMMANDS)
    *three, second_links = cpu(PAGECRAWL, *COMMANDS, "links")
    first_report, second_report = cpu(PAGECRAWL, "report", "report")
    return {
        "release": sum(release),
        "all": sum(three),
        "first links": three[0],
        "second links": second_links,
        "first report": first_report,
        "second report": second_report,
    }


def _on_a_copy(
    bench: Bench, program: Sequence[str], file: Path, commands: Sequence[str]
) -> list[Usage]:
    with bench.folder() as folder:
        shutil.copyfile(file, folder / CRAWL_FILE)
        return [
            _run(program, folder, name, CRAWL_FILE, *ARGUMENTS.get(name, ())) for name in commands
        ]


def _run(program: Sequence[str], folder: Path, *arguments: str) -> Usage:
    with Group([*program, *arguments], folder, _TIMEOUT) as group:
        return group.wait((0, _FOUND_BROKEN_LINKS))
