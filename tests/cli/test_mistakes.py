from pathlib import Path

import pytest

from pagecrawl.cli.mistakes import catch_file_as_seed
from tests.commands import pagecrawl


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("old.warc.gz", b"", "pagecrawl import old.warc.gz --db"),
        ("archive", b"WARC/1.1", "pagecrawl import archive"),
        ("site.test.crawl", b"", "pagecrawl status site.test.crawl"),
        ("./my job.toml", b"", "pagecrawl --config './my job.toml'"),
        ("urls.txt", b"", "pagecrawl --seeds urls.txt"),
        ("links.md", b"", "pagecrawl --seeds links.md"),
        ("index.html", b"", "./FOLDER"),
    ],
)
def test_a_file_given_as_a_seed_names_the_command_that_was_meant(name, content, advice):
    Path(name).write_bytes(content)
    output = pagecrawl(name, "--offline", "--cache", "cache")
    assert output.status == 2
    assert advice in output.err


@pytest.mark.parametrize(
    "seed",
    ["example.org", "site.test", "example.org/a.html", "localhost", "wiki:8000", "127.0.0.1"],
)
def test_a_host_stays_a_host_beside_a_file_of_its_name(seed):
    Path(seed).parent.mkdir(exist_ok=True)
    Path(seed).touch()
    Path("public").mkdir()
    assert catch_file_as_seed([seed, "./public"]) is None
