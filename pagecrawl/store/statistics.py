"""The figures of a run that the report shows."""

from collections.abc import Iterator

from pagecrawl.store.reader import CrawlReader


def reasons(reader: CrawlReader, state: str) -> list[tuple[str, str, int]]:
    """Each reason for a state, the commonest first, with an example URL and a count."""
    query = (
        "SELECT reason, min(url), count(*) FROM urls WHERE run = ? AND state = ?"
        " GROUP BY 1 ORDER BY 3 DESC, 1"
    )
    return list(reader.rows(query, reader.run.id, state))


def slowest_pages(reader: CrawlReader, limit: int) -> list[tuple[str, float]]:
    query = (
        "SELECT url, seconds FROM visits WHERE run = ? AND state = 'page' AND source != 'cache'"
        " ORDER BY 2 DESC, 1 LIMIT ?"
    )
    return list(reader.rows(query, reader.run.id, limit))


def largest_pages(reader: CrawlReader, limit: int) -> list[tuple[str, int]]:
    query = (
        "SELECT url, size FROM visits WHERE run = ? AND state = 'page' AND size > 0"
        " ORDER BY 2 DESC, 1 LIMIT ?"
    )
    return list(reader.rows(query, reader.run.id, limit))


def page_arrivals(reader: CrawlReader) -> Iterator[float]:
    """When each page came from the network, in order."""
    query = (
        "SELECT fetched_at FROM visits WHERE run = ? AND state = 'page'"
        " AND source != 'cache' AND fetched_at >= ? ORDER BY 1"
    )
    return (time for (time,) in reader.rows(query, reader.run.id, reader.run.started_at))


def response_times(reader: CrawlReader) -> Iterator[float]:
    query = "SELECT seconds FROM visits WHERE run = ? AND source != 'cache'"
    return (seconds for (seconds,) in reader.rows(query, reader.run.id))


def statuses(reader: CrawlReader) -> list[tuple[int | None, int]]:
    """Each status with its count, the commonest first. None stands for no answer."""
    query = (
        "SELECT status, count(*) FROM visits"
        " WHERE run = ? AND (status IS NOT NULL OR state = 'failed') GROUP BY 1 ORDER BY 2 DESC"
    )
    return list(reader.rows(query, reader.run.id))


def pages_by_depth(reader: CrawlReader) -> list[tuple[int, int]]:
    query = (
        "SELECT depth, count(*) FROM urls WHERE run = ? AND state = 'page' GROUP BY 1 ORDER BY 1"
    )
    return list(reader.rows(query, reader.run.id))
