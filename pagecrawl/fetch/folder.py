"""A build folder, answering as a static host would at the address where it will be published."""

import mimetypes
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from pagecrawl.fetch.codings import PIECE_SIZE
from pagecrawl.fetch.failures import FetchError
from pagecrawl.fetch.reading import Body, response_with_body
from pagecrawl.fetch.sniffing import SNIFF_SIZE, sniffed_type
from pagecrawl.fetch.transport import Transport
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.records import HTML_TYPES, Failure, Request, Response, Result
from pagecrawl.model.urls import path_of, site_of

INDEX_FILES = ("index.html", "index.htm")
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".gz": "application/gzip",
    ".md": "text/markdown",
    ".xhtml": "application/xhtml+xml",
}


class Folder:
    """Which file a URL names, and which URLs name a file."""

    def __init__(self, folder: str, base_url: str) -> None:
        self._root = Path(folder).resolve()
        self._base_url = base_url
        self._prefix = path_of(base_url)

    def covers(self, url: str) -> bool:
        is_own = site_of(url) == site_of(self._base_url)
        return is_own and (path_of(url) + "/").startswith(self._prefix)

    def file_at(self, path: str) -> Path | None:
        """Neither ".." nor a symbolic link leads out of the folder."""
        name = unquote(path[len(self._prefix) :], errors="surrogateescape").lstrip("/")
        names = [name, name + ".html"] if name else []
        if path.endswith("/"):
            names = [name + index for index in INDEX_FILES]
        return next((self._root / name for name in names if self._holds(name)), None)

    def pages_besides(self, loaded: Iterable[str]) -> Iterator[list[str]]:
        """The URLs of each HTML file that none of `loaded` names, the usual spelling first."""
        files = (self.file_at(path_of(url)) for url in loaded if self.covers(url))
        read = {file.resolve() for file in files if file}
        for folder, folders, names in os.walk(self._root):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for file in (Path(folder, name) for name in sorted(names)):
                # What a symbolic link may lead to is met under its own name.
                if file not in read and not file.is_symlink() and _is_html(file):
                    yield self._urls_of(file)

    def _holds(self, name: str) -> bool:
        file = self._root / name
        if not os.path.isfile(file):
            return False
        real = file.resolve()
        # Windows opens "A.HTML." for a.html, and takes "\" for "/". The site's host will not.
        is_misspelt = os.name == "nt" and not (real.as_posix().endswith(name) or file.is_symlink())
        return real.is_relative_to(self._root) and not is_misspelt

    def _urls_of(self, file: Path) -> list[str]:
        name = os.fsencode(file.relative_to(self._root).as_posix())
        url = self._base_url + quote(name, safe="/!$&'()*+,:;=@[]")
        spellings = [url, url.removesuffix(".html")]
        if file.name in INDEX_FILES:
            spellings.insert(0, url.removesuffix(file.name))
        return [each for each in spellings if self.file_at(path_of(each)) == file]


class FolderTransport(Transport):
    """URLs that are not below the folder's address go to the network."""

    def __init__(self, config: Config) -> None:
        assert config.folder and config.base_url
        super().__init__(config)
        self._folder = Folder(config.folder, config.base_url)
        self._site = site_of(config.base_url)

    def fetch(self, request: Request) -> Result:
        if site_of(request.url) != self._site:
            return super().fetch(request)
        if not self._folder.covers(request.url):
            is_elsewhere = KINDS[request.kind].loads_as and request.kind != "sitemap"
            return super().fetch(request) if is_elsewhere else _status(404)
        try:
            return self._serve(request)
        except FetchError as error:
            return error.failure
        except OSError as error:
            return Failure("protocol", f"the file cannot be read: {error.strerror}")

    def _serve(self, request: Request) -> Response:
        path = path_of(request.url)
        if file := self._folder.file_at(path):
            return self._read(file, request)
        if not path.endswith("/") and self._folder.file_at(path + "/"):
            _, question_mark, query = request.url.partition("?")
            return _status(301, ("Location", f"{path}/{question_mark}{query}"))
        return _status(404)

    def _read(self, path: Path, request: Request) -> Response:
        media_type = _type_of(path)
        with path.open("rb") as file:
            head = _status(200, ("Content-Type", media_type))._replace(content_type=media_type)
            body = Body(iter(lambda: file.read(PIECE_SIZE), b""), path.stat().st_size)
            return response_with_body(head, body, request, self._config)


def _type_of(path: Path) -> str:
    if media_type := _TYPES.get(path.suffix.lower()):
        return media_type
    with path.open("rb") as file:
        return sniffed_type(file.read(SNIFF_SIZE))


def _is_html(path: Path) -> bool:
    """A template, such as a.php, may start like a page too: only a bare name is sniffed."""
    if path.suffix:
        return _TYPES.get(path.suffix.lower()) in HTML_TYPES
    return path.is_file() and os.access(path, os.R_OK) and _type_of(path) in HTML_TYPES


def _status(status: int, *headers: tuple[str, str]) -> Response:
    return Response(status, headers, fetched_at=time.time())
