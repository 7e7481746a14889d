"""The site behind the archives of each released format, and how they were made.

An archive holds what that release wrote, and must never be made again with a later version.
Format 1 is from commit 47d4bd4, and format 2 from d8e1a13:

    python -m tests.store.samples FOLDER_WITH_THAT_VERSION FORMAT
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import threading
from pathlib import Path

from werkzeug import Response

from tests.commands import wait_until
from tests.sites import Site, html

SEED = "http://sample.test/"
FRUIT = ("apple", "pear", "plum", "fig")


def archive_of(format):
    return Path(__file__).with_name(f"format-{format}.tar.xz")


def serve_sample(site):
    """The site acts as a proxy, so that its URLs need no port. Gives the crawl's arguments."""
    site.handle(
        SEED, _page(html(*FRUIT, "old", "missing", title="Orchard", body="<img src=a.png>"))
    )
    for name in FRUIT:
        site.handle(SEED + name, _page(html("/", title=name, body=f"<p>A ripe {name}.</p>")))
    site.redirect(SEED + "old", "/plum", 301)
    return SEED, "--proxy", site.origin, "--allow-private", "--sequential", "--order", "bfs"


def _page(body):
    return lambda request: Response(body, content_type="text/html")


def _write_samples(source, folder, site):
    def start(*arguments):
        command = [sys.executable, "-P", "-m", "pagecrawl", *arguments]
        return subprocess.Popen(command, cwd=folder, env={**os.environ, "PYTHONPATH": source})

    crawl = serve_sample(site)
    start(*crawl, "--db", "finished.crawl", "--cache", "cache").wait()
    start("search", "finished.crawl", "plum").wait()
    for name, stop in (("interrupted", "terminate"), ("killed", "kill")):
        reached = threading.Event()
        site.handle(SEED + "plum", _stall(reached))
        process = start(*crawl, "--db", f"{name}.crawl", "--delay", "0.3")
        wait_until(reached.is_set)
        getattr(process, stop)()
        process.wait()


def _stall(reached):
    def stall(request):
        reached.set()
        threading.Event().wait(5)
        return Response(status=500)

    return stall


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    sample_site = Site()
    with (
        tempfile.TemporaryDirectory() as scratch,
        tarfile.open(archive_of(sys.argv[2]), "w:xz") as archive,
    ):
        _write_samples(sys.argv[1], scratch, sample_site)
        for path in sorted(Path(scratch).iterdir()):
            archive.add(path, path.name, filter=_anonymous)
    sample_site.stop()
