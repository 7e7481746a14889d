"""What a reader should be told of its run, so that a thin result does not pass for a whole one."""

from collections.abc import Iterator

from pagecrawl.model.terminal import counted
from pagecrawl.store.reader import CrawlReader

_PARTIAL = {
    "running": "is still running",
    "interrupted": "was interrupted",
    "limit": "stopped at a limit",
    "finished": "is incomplete: some URLs met a transient fault",
}


def notices(reader: CrawlReader, chosen: bool = False, reads_text: bool = True) -> Iterator[str]:
    """One line each. `chosen` is whether the user named the run."""
    run, last = reader.run, reader.runs()[-1]
    if run.id != last.id and not chosen:
        lacks = "has no pages yet" if reader.state_of(last) == "running" else "loaded no pages"
        yield f"Run {last.id} {lacks}, so this reads run {run.id}, the last run that has pages."
    pages, complete = reader.history.ending(run)
    if not complete:
        yield (
            f"Run {run.id} is partial, with {counted(pages, 'page')}:"
            f" it {_PARTIAL[reader.state_of(run)]}. {_where_to_turn(reader)}"
        )
    query = "SELECT count(*) FROM urls WHERE run = ? AND state = 'skipped' AND reason = 'trap'"
    [(cut,)] = reader.rows(query, run.id)
    if cut:
        yield (
            f"Run {run.id} left out {counted(cut, 'URL')} as a trap;"
            " a crawl with --resume --ignore-traps loads what was left out."
        )
    for warning in reader.noted_warnings():
        if reads_text and warning["code"] == "needs-javascript":
            yield f"Run {run.id} has pages that are mostly empty. {warning['message']}"


def _where_to_turn(reader: CrawlReader) -> str:
    if whole := reader.history.last_whole():
        return f"The last whole run is run {whole.id}: --run {whole.id} reads it."
    return "The file holds no whole run."
