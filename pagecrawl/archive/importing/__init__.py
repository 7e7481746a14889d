"""Reading WARC files into a new run of a crawl file."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pagecrawl.archive.importing.answers import Answers
from pagecrawl.archive.importing.captures import Captures, captured_url
from pagecrawl.archive.importing.framing import Flaws, Record, is_warc, read_records
from pagecrawl.model.config import Config
from pagecrawl.model.errors import CrawlFileError, PagecrawlError, UsageError
from pagecrawl.model.summary import RunWarning, Summary
from pagecrawl.model.urls import path_of
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.writer import CrawlWriter

MAX_FILE_SIZE = 64 * 2**30  # without --max-size; a page then has the limit that it has in a crawl
COMMIT_SECONDS = 1.0
COMMIT_BYTES = 16 * 2**20

Path = str | os.PathLike[str]


class _Found(Exception):
    """Ends a search through the records."""


def import_warc(
    files: Path | Sequence[Path],
    db: Path,
    *,
    max_size: int | str | None = None,
    keep_runs: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Summary:
    """Read the files into one new run. `progress` hears how many more bytes have been read."""
    given: Sequence[Path] = [files] if isinstance(files, str | os.PathLike) else files
    paths = [os.fspath(path) for path in given]
    config = Config.from_options(
        db=db, max_size=max_size, keep_runs=keep_runs, files="all", assets=True, restart=True
    )
    seed = _first_url(paths)
    _check_no_crawl_waits(os.fspath(db))
    for_files = config if max_size else replace(config, max_size=MAX_FILE_SIZE)
    started, state = time.monotonic(), "interrupted"
    writer = CrawlWriter(os.fspath(db), [seed], config)
    try:
        for path in paths:
            writer.mark_imported(path)
        captures = Captures(writer, Answers(config, for_files))
        flaws = {path: _read(path, captures, writer, started, progress) for path in paths}
        captures.finish()
        writer.commit(time.monotonic() - started)
        writer.warn([*_warnings(flaws), *_reworded(writer.tally().summary("finished", 0))])
        state = "finished"
    finally:
        writer.close(time.monotonic() - started, state)
    with CrawlReader(db, "last") as reader:
        return reader.summary()


def _read(
    path: str,
    captures: Captures,
    writer: CrawlWriter,
    started: float,
    progress: Callable[[int], object] | None,
) -> Flaws:
    committed, position = time.monotonic(), 0

    def take(record: Record) -> None:
        nonlocal committed, position
        captures.take(record)
        if captures.held_bytes > COMMIT_BYTES or time.monotonic() - committed > COMMIT_SECONDS:
            committed, captures.held_bytes = time.monotonic(), 0
            writer.commit(committed - started, wait=False)
        if progress:
            progress(file.tell() - position)
            position = file.tell()

    with open(path, "rb") as file:
        return read_records(file, take)


def _first_url(paths: Sequence[str]) -> str:
    """It stands for the seed. Every file is checked before the crawl file is touched."""
    for path in paths:
        if not os.path.isfile(path):
            raise UsageError(f"{path} {'is no file' if os.path.exists(path) else 'does not exist'}")
        with open(path, "rb") as file:
            if not is_warc(file):
                raise UsageError(f"{path} is not a WARC file, plain or gzipped")
    is_damaged = False
    for path in paths:
        try:
            with open(path, "rb") as file:
                is_damaged |= any(read_records(file, _stop_at_a_capture))
        except _Found as found:
            return str(found)
    cause = "the records are damaged or cut short" if is_damaged else "WAT and WET files hold none"
    raise PagecrawlError(f"there is no whole HTTP response in {', '.join(paths)}: {cause}")


def _stop_at_a_capture(record: Record) -> None:
    url = captured_url(record)
    record.block.finish()
    if url and path_of(url) != "/robots.txt":
        raise _Found(url)


def _check_no_crawl_waits(db: str) -> None:
    """An import that was interrupted is dropped, but a crawl may yet be resumed."""
    with suppress(CrawlFileError), CrawlReader(db, "last") as reader:  # the writer names any fault
        if not (reader.run.ended or reader.imported_from()):
            raise UsageError(f"{db} holds an unfinished crawl: resume it, or choose another --db")


def _reworded(summary: Summary) -> Iterator[RunWarning]:
    """A crawl's warnings of failed URLs advise --resume, which is no help here."""
    for warning in summary["warnings"]:
        if warning["code"] in ("faults", "outage"):
            message = "Some of the archive's captures are cut short, or hold a server's error."
            yield RunWarning(code=warning["code"], message=message)


def _warnings(flaws: dict[str, Flaws]) -> Iterator[RunWarning]:
    if damaged := [f"{each.damaged:,} in {path}" for path, each in flaws.items() if each.damaged]:
        message = f"Damaged records were passed over: {', '.join(damaged)}."
        yield RunWarning(code="damaged", message=message)
    if cut := [path for path, each in flaws.items() if each.is_cut]:
        message = f"The last record is cut short in {', '.join(cut)}; all before it was read."
        yield RunWarning(code="cut", message=message)
