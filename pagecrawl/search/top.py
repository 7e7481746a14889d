"""The most frequent words."""

from pagecrawl.search.index import current_index
from pagecrawl.store.reader import CrawlReader


def most_frequent_words(
    reader: CrawlReader, limit: int, progress: bool = False
) -> list[tuple[str, int, int]]:
    """Each word with how often the pages' texts hold it, and how many of them do."""
    query = (
        "SELECT term, cnt, doc FROM search_vocabulary"
        " WHERE col = 'text' AND term NOT GLOB '[_+$£¥\u20a0-\u20c0]*'"
        " ORDER BY cnt DESC, term LIMIT ?"
    )
    with current_index(reader, progress) as db:
        return db.execute(query, (limit,)).fetchall()
