import re
from pathlib import Path
from textwrap import dedent

import pytest

from pagecrawl.cli import COMMANDS, parse_command_line
from tests.commands import pagecrawl

JOB = """
db = "site.crawl"
processes = 3

[crawl]
seeds = ["a.test", "b.test"]
max_pages = 5
exclude = ["-x", "y"]
delay = 0.5
sitemap = true
header = { X-Team = "docs" }

[export]
keep = "main"

[search]
query = ["old", "-words"]

[compare]
processes = [1, 2]
"""


def parsed(*argv, job=JOB, codec="utf-8"):
    Path("job.toml").write_bytes(job.encode(codec))
    return vars(parse_command_line([*argv, "--config", "job.toml"])[1])


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_means_what_the_command_line_would(codec):
    line = "a.test b.test --db site.crawl --processes 3 --max-pages 5 --exclude=-x --exclude y"
    argv = [*line.split(), "--delay", "0.5", "--sitemap", "--header", "X-Team: docs"]
    assert parsed(job=f"# café\r\n{JOB}", codec=codec) == vars(parse_command_line(argv)[1])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("c.test --exclude z", {"seed": ("c.test",), "exclude": ("z",), "max_pages": 5}),
        ("--sequential --no-store", {"processes": 0, "db": None}),
        ("export --full-text", {"db": "site.crawl", "keep": (), "full_text": True}),
        ("export other", {"db": "other", "keep": ("main",)}),
        ("search", {"db": "site.crawl", "query": ("old", "-words")}),
        ("search new words", {"db": "site.crawl", "query": ("new", "words")}),
        ("search b.crawl new", {"db": "b.crawl", "query": ("new",)}),
        ("top words", {"db": "site.crawl", "what": "words"}),
        ("compare a.test", {"processes": ("1", "2")}),
    ],
)
def test_the_command_line_wins_over_the_table_and_that_over_the_top(line, expected):
    assert parsed(*line.split()).items() >= expected.items()


def test_a_size_may_have_an_exponent():
    assert parsed(job="max-size = 1e6")["max_size"] == 1_000_000


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("[crawl]\nmax-page = 1", "unknown key 'max-page'; the nearest valid one is 'max-pages'"),
        ("[export]\nformt = 'csv'", "[export]: unknown key 'formt'; the nearest valid one is 'f"),
        ("dellay = 1", "'dellay'; the nearest valid one is 'delay'"),
        ("[exprot]", "unknown table [exprot]; the nearest valid one is 'export'"),
        ("[[export]]", "[export]: write this table once"),
        ("[crawl]\nmax-pages = '5'", "max-pages must be a whole number"),
        ("[crawl]\nmax-pages = true", "max-pages must be a whole number"),
        ("[crawl]\nsitemap = 'yes'", "sitemap must be true or false"),
        ("[crawl]\ninsecure = [false]", "insecure must be true or false"),
        ("[export]\ndedupe = 1", "dedupe must be true or false"),
        ("[crawl]\ndelay = true", "delay must be a duration"),
        ("[crawl]\nauth = ['secret']", "auth must be USER:PASSWORD"),
        ("[crawl]\nuser-agent = 5", "user-agent must be text"),
        ("[crawl]\nexclude = [1]", "exclude must be text"),
        ("[export]\nkeep = '['", "keep: '[' is not a CSS selector"),
        ("[crawl]\nscope = 'sight'", "scope must be one of site"),
        ("[crawl]\ndb = C:\\x", "line 2"),
        ("[crawl]\ndb = 'señor'", "line 2: this is not UTF-8"),
    ],
)
def test_a_fault_is_named(job, message):
    Path("job.toml").write_bytes(job.encode("cp1252"))
    status, _, error = pagecrawl("--config", "job.toml")
    assert status == 2
    assert message in error
    assert "secret" not in error


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_a_job_file(command):
    assert "cannot read the job file none.toml" in pagecrawl(command, "--config=none.toml").err


def test_a_crawl_and_its_export_run_from_one_file(site):
    seed = site.page("/", site.page("/a"))
    Path("job.toml").write_text(
        f"db = 'a.crawl'\n[crawl]\nseeds = '{seed}'\nsequential = true\n[export]\noutput = 'a.txt'"
    )
    assert pagecrawl("--config", "job.toml").status == 0
    assert pagecrawl("--config", "job.toml", "export").status == 0
    assert sorted(Path("a.txt").read_text().split()) == [seed, site.url("/a")]


def test_the_manuals_example_serves_its_commands():
    manual = (Path(__file__).parents[2] / "docs/jobs.rst").read_text()
    Path("job.toml").write_text(dedent(re.search(r"(?s):: toml\n(.*?)\n(?=\S)", manual)[1]))
    commands = re.findall(r"``pagecrawl (.*?job.toml)``", manual)
    assert [parse_command_line(each.split())[1].db for each in commands] == ["docs.crawl"] * 2
