"""Keeping a site: an offline mirror beside wget's, and one very large file."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from bench import sites
from bench.contenders import CONTENDERS, CRAWL_FILE
from bench.harness import Bench
from bench.processes import Group
from bench.report import print_note, print_table
from pagecrawl.demo import serve

_CONFINED = ("--no-config", "--no-proxy", "--no-hsts", "--domains=127.0.0.1", "-q")
_PEERS = {
    "wget": ("wget", *_CONFINED, "-mpk"),
    "wget2": ("wget2", *_CONFINED, "--no-ocsp", "--no-hpkp", "--max-threads=10", "-mpk"),
}
# As wget -mpk does, this keeps the downloads too, and nothing from another host.
_CRAWL = ("--assets", "--files=all", r"--exclude=^(?!http://127\.0\.0\.1:)")


def mirror(bench: Bench) -> None:
    """An offline copy of python3.11-doc at 50 ms: crawl and export, against wget -mpk."""
    peers = [name for name in _PEERS if name in bench.peers]
    for name in peers:
        bench.versions[name] = CONTENDERS[name].install()
    times: dict[str, list[float]] = {name: [] for name in ("pagecrawl", *peers)}
    served: dict[str, set[str]] = {}
    with serve(sites.documentation("python3.11-doc", 0.05)) as server:
        while due := [name for name in times if bench.wants_run(times[name])]:
            for name in due:
                server.clear_log()
                times[name].append(_seconds_to_mirror(bench, name, server.url + "index.html"))
                served[name] = {hit.path for hit in server.log() if hit.status == 200}
    seconds = {name: median(each) for name, each in times.items()}
    rows = [
        (name, str(len(times[name])), f"{seconds[name]:.2f}", f"{len(served[name]):,}")
        for name in times
    ]
    print_table(("", "runs", "seconds", "URLs fetched"), rows, "<>>>")
    speed_up = {name: seconds[name] / seconds["pagecrawl"] for name in peers}
    bench.record("times wget -mpk", speed_up.get("wget"), "at least", 5)
    bench.record("times wget2 -mpk", speed_up.get("wget2"))
    missed = len(served["wget"] - served["pagecrawl"]) if "wget" in served else None
    bench.record("URLs that only wget fetched", missed, "at most", 0, any_size=True)


def large_file(bench: Bench) -> None:
    """A download of 1 GiB: the peak memory of each command, with all its processes."""
    with bench.folder() as folder:
        (folder / "index.html").write_text('<a href="large.bin">A download</a>')
        with open(folder / "large.bin", "wb") as file:
            file.writelines(os.urandom(2**20) for _ in range(bench.size(1024)))
        db, warc = folder / CRAWL_FILE, folder / "site.warc"
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            seed = f"http://127.0.0.1:{server.server_port}/"
            allowing = "--files=all", "--max-size=2g", "--timeout=10m", "--strict"
            _record_memory(bench, "crawl", seed, *allowing, "--processes=1", "--db", db)
            server.shutdown()
        _record_memory(bench, "mirror", "export", db, "--format=mirror", "-o", folder / "copy")
        copied = sum(path.stat().st_size for path in (folder / "copy").rglob("large.bin"))
        lacking = (folder / "large.bin").stat().st_size - copied
        bench.record("bytes that the mirror's copy lacks", lacking, "at most", 0, any_size=True)
        shutil.rmtree(folder / "copy")
        _record_memory(bench, "WARC", "export", db, "-o", warc)
        _record_memory(bench, "import", "import", warc, "--db", folder / "imported.crawl")


def _seconds_to_mirror(bench: Bench, name: str, seed: str) -> float:
    with bench.folder() as folder:
        if name in _PEERS:
            with Group([*_PEERS[name], seed], folder) as group:
                return group.wait(CONTENDERS[name].statuses).seconds
        db = folder / CRAWL_FILE
        crawl, _ = bench.pagecrawl(seed, *_CRAWL, "--db", db)
        export, _ = bench.pagecrawl("export", db, "--format=mirror", "-o", folder / "copy")
        print_note(f"pagecrawl: {crawl.seconds:.2f} s to crawl, {export.seconds:.2f} s to export.")
        return crawl.seconds + export.seconds


def _record_memory(bench: Bench, name: str, *arguments: str | Path) -> None:
    usage, _ = bench.pagecrawl(*arguments)
    bench.record(f"{name}: MB", max(usage.memory, usage.main_memory) / 1e6, "at most", 200)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass
