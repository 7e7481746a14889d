"""What a reader should be told of its run, so that a thin result does not pass for a whole one."""

from collections.abc import Iterator

from pagecrawl.store.reader import CrawlReader

_PARTIAL = {
    "running": "is still running",
    "interrupted": "was interrupted",
    "limit": "stopped at a limit",
    "finished": "is incomplete: some URLs met a transient fault",
}
_THIN_WARNINGS = ("needs-javascript",)


def notices(reader: CrawlReader, chosen: bool = False) -> Iterator[str]:
    """One line each. `chosen` is whether the user named the run."""
    run, last = reader.run, reader.runs()[-1]
    if run.id != last.id and not chosen:
        lacks = "has no pages yet" if reader.state_of(last) == "running" else "loaded no pages"
        yield f"Run {last.id} {lacks}, so this reads run {run.id}, the last run that has pages."
    pages, complete = reader.history.ending(run)
    if not complete:
        yield (
            f"Run {run.id} is partial, with {pages:,} page{'' if pages == 1 else 's'}:"
            f" it {_PARTIAL[reader.state_of(run)]}. {_where_to_turn(reader)}"
        )
    query = "SELECT count(*) FROM urls WHERE run = ? AND state = 'skipped' AND reason = 'trap'"
    [(cut,)] = reader.rows(query, run.id)
    if cut:
        yield (
            f"Run {run.id} left out {cut:,} URL{'' if cut == 1 else 's'} as a trap;"
            " a crawl with --resume --ignore-traps loads what was left out."
        )
    for warning in reader.noted_warnings():
        if warning["code"] in _THIN_WARNINGS:
            yield f"Run {run.id} has pages that are mostly empty. {warning['message']}"


def _where_to_turn(reader: CrawlReader) -> str:
    if whole := reader.history.last_whole():
        return f"The last whole run is run {whole.id}: --run {whole.id} reads it."
    return "The file holds no whole run."
