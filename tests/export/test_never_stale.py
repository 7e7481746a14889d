"""Random days of edits, deletions, outages, kills, budgets and skipped exports: none is stale."""

import json
import math
import re
import shutil
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from random import Random

import pytest

from tests.commands import pagecrawl
from tests.coordinator.simulation import REFUSED, A, Simulation, status, text

DB, DAYS = "test.crawl", 12
SECTIONS = [f"{A}/section{number}" for number in range(3)]
TREES = ["ash", "birch", "cedar", "elm"]


class Site:
    """A front page, sections and articles. An article may outlive its link, and the reverse."""

    def __init__(self, random):
        self.random = random
        self.words = {}
        self.links = {url: [] for url in SECTIONS}
        self.count = 0
        for _ in range(8):
            self.publish(f"{A}/article{self.count}")

    def publish(self, url):
        self.count += 1
        self.words[url] = self.random.choice(TREES)
        self.links[self.random.choice(SECTIONS)].append(url)

    def live_a_day(self):
        for _ in range(self.random.randrange(4)):
            url = f"{A}/article{self.random.randrange(self.count)}"
            event = self.random.choice(["edit", "edit", "new", "delete", "unlink", "remove"])
            if event == "new" or (event == "edit" and url not in self.words):
                self.publish(f"{A}/article{self.count}" if event == "new" else url)
            elif event == "edit":
                self.words[url] = self.random.choice(TREES)
            if event in ("delete", "remove"):
                self.words.pop(url, None)
            if event in ("unlink", "remove"):
                self.links = {
                    key: [u for u in urls if u != url] for key, urls in self.links.items()
                }

    def web(self):
        bodies = {url: f"<p>{url[-2:]} is about the {word}." for url, word in self.words.items()}
        for url, links in {A + "/": SECTIONS, **self.links}.items():
            bodies[url] = "".join(f"<p>See <a href={link}>{link[-8:]}</a>" for link in links)
        return {url: text(f"<title>{url}</title>{bodies[url]}", "text/html") for url in bodies}


def crawl(site, trouble):
    random, web = site.random, site.web()
    if trouble == "outage":
        down = web if random.random() < 0.3 else random.sample(sorted(web), 3)
        web |= dict.fromkeys(down, random.choice([REFUSED, status(503), status(403)]))
    steps = random.randrange(1, 12) if trouble == "kill" else math.inf
    budget = {"budget": 6} if trouble == "budget" else {}
    return Simulation(web, steps=steps, db=DB, refresh=True, retries=0, processes=0, **budget)


def export(*options):
    output = pagecrawl("export", DB, "--processes", 0, *options)
    assert output.status == 0, output.err
    return output.out


def rows_by_url(format, *options):
    rows = [json.loads(line) for line in export("--format", format, *options).splitlines()]
    for row in rows:
        for name in ("fetched_at", "depth", "referrer"):
            row.pop(name, None)
    return {url: list(group) for url, group in groupby(rows, itemgetter("url"))}


def files(format, folder, *options):
    export("--format", format, "-o", folder, *options)
    paths = [path for path in Path(folder).rglob("[!.]*") if path.is_file()]
    return {p.relative_to(folder): re.sub("fetched_at.*", "", p.read_text()) for p in paths}


def sync(format, table):
    """The copy that is kept, and a fresh export."""
    if format in ("markdown", "mirror"):
        shutil.rmtree("fresh", ignore_errors=True)
        return files(format, format, "--changed", "--prune"), files(format, "fresh")
    delta = rows_by_url(format, "--changed", "--prune")
    assert rows_by_url(format, "--changed", "--prune") == delta
    for url, rows in delta.items():
        if "deleted" in rows[0]:
            table.pop(url, None)
        else:
            table[url] = rows
    return table, rows_by_url(format, "--include", ".")  # an option of its own leaves the log alone


@pytest.mark.parametrize("seed", range(6))
def test_after_each_sync_a_copy_equals_a_fresh_export(seed):
    random = Random(seed)
    site, was_killed, synced, seen = Site(random), False, set(), set()
    tables = {format: {} for format in ("jsonl", "chunks", "markdown", "mirror")}
    for day in range(DAYS):
        is_last = day >= DAYS - 2
        trouble = None if is_last else random.choice([None, None, "outage", "kill", "budget"])
        site.live_a_day()
        run = crawl(site, trouble)
        seen = (seen | run.pages()) & site.web().keys()
        # The day after a kill resumes that run, with some answers of the day before.
        is_whole, was_killed = not (trouble or was_killed), trouble == "kill"
        for format, table in tables.items():
            if day < DAYS - 1 and random.random() < 0.5:
                if format == "jsonl" and random.random() < 0.5:
                    whole = rows_by_url(format)  # only a look, once the table is kept by syncs
                    tables[format] = table if format in synced else whole
                continue
            had = set(table)
            kept, fresh = sync(format, table)
            synced.add(format)
            assert {key: kept.get(key) for key in fresh} == fresh
            assert kept == fresh or not is_whole
            if format == "jsonl":
                assert kept.keys() >= (seen if is_whole else had & seen)
            if format == "jsonl" and is_whole:
                assert kept.keys() <= site.web().keys()
                articles = kept.keys() & site.words.keys()
                assert all(site.words[url] in kept[url][0]["text"] for url in articles)
