"""The pages of a build folder to which no link leads.

They enter when the links have run out. Before that, nobody knows whether a file will be read as
/a/, /a/index.html, /a or /a.html, nor at what depth.
"""

from collections.abc import Container, Iterable

from pagecrawl.config import Config
from pagecrawl.fetch.folder import Folder
from pagecrawl.recorder import Recorder
from pagecrawl.records import Target, Visit


class UnlinkedPages:
    def __init__(self, config: Config, recorder: Recorder) -> None:
        self._folder = Folder(config)
        self._loaded = [url for url, state, *_ in recorder.known_urls() if state == "page"]

    def note(self, visits: Iterable[Visit]) -> None:
        self._loaded += [visit.url for visit in visits if visit.state == "page"]

    def targets(self, known: Container[str]) -> list[Target]:
        """A page that the crawl knows of, as from a nofollow link, keeps that URL."""
        return [
            Target(next((url for url in urls if url in known), urls[0]), depth=1)
            for urls in self._folder.pages_besides(self._loaded)
        ]
