"""What a killed export leaves behind goes with the next one."""

from pathlib import Path

import pytest

from tests.commands import pagecrawl, started, summary_of

WRITER = """
import sys, time
from pagecrawl.model.output import replacing
with replacing(sys.argv[1], "it"):
    print(flush=True)
    time.sleep(600)
"""


@pytest.mark.parametrize(
    ("options", "place"),
    [
        (["-o", "out/site.warc.gz"], "out"),
        (["--format", "markdown", "-o", "out"], "out"),
        (["--format", "mirror", "-o", "out"], "out/a.test/deep"),
    ],
)
def test_a_draft_goes_once_its_writer_is_dead(site, options, place):
    def drafts_after_an_export():
        assert pagecrawl("export", "test.crawl", *options).status == 0
        return len(list(Path().rglob("*.part")))

    summary_of(site.page("/", body="Words"))
    Path(place).mkdir(parents=True)
    Path(place, "video.part").touch()
    with started(f"{place}/other", program=("-c", WRITER)) as writer:
        writer.stdout.readline()
        assert drafts_after_an_export() == 2
    assert drafts_after_an_export() == 1
