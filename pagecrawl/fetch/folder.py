"""A build folder, answering as a static host would at the address where it will be published."""

import errno
import mimetypes
import time
from pathlib import Path
from urllib.parse import unquote

from pagecrawl.config import Config
from pagecrawl.fetch.failures import FetchError
from pagecrawl.fetch.incoming import PIECE_SIZE
from pagecrawl.fetch.reading import Body, response_with_body
from pagecrawl.fetch.sniffing import SNIFF_SIZE, sniffed_type
from pagecrawl.fetch.transport import Transport
from pagecrawl.kinds import KINDS
from pagecrawl.records import Failure, Request, Response, Result
from pagecrawl.urls import path_of, site_of

INDEX_FILES = ("index.html", "index.htm")
_TYPES = mimetypes.MimeTypes().types_map[True] | {".md": "text/markdown", ".gz": "application/gzip"}


class FolderTransport:
    """URLs that are not below the folder's address go to the network."""

    def __init__(self, config: Config) -> None:
        assert config.folder and config.base_url
        self._config = config
        self._root = Path(config.folder).resolve()
        self._site = site_of(config.base_url)
        self._prefix = path_of(config.base_url)
        self._network = Transport(config)

    def fetch(self, request: Request) -> Result:
        if site_of(request.url) != self._site:
            return self._network.fetch(request)
        path = path_of(request.url)
        if not (path + "/").startswith(self._prefix):
            is_elsewhere = KINDS[request.kind].loads_as and request.kind != "sitemap"
            return self._network.fetch(request) if is_elsewhere else _status(404)
        try:
            return self._serve(request, path)
        except FetchError as error:
            return error.failure
        except ValueError:  # a NUL in the name
            return _status(404)
        except OSError as error:
            if error.errno in (errno.ENAMETOOLONG, errno.ELOOP):
                return _status(404)
            return Failure("protocol", f"the file cannot be read: {error.strerror}")

    def close(self) -> None:
        self._network.close()

    def _serve(self, request: Request, path: str) -> Response:
        name = unquote(path[len(self._prefix) :], errors="surrogateescape").lstrip("/")
        indexes = [f"{name}/{index}".lstrip("/") for index in INDEX_FILES]
        if path.endswith("/"):
            file = self._first_file(indexes)
        elif not (file := self._first_file([name, name + ".html"])) and self._first_file(indexes):
            _, question_mark, query = request.url.partition("?")
            return _status(301, ("Location", f"{path}/{question_mark}{query}"))
        return self._read(file, request) if file else _status(404)

    def _first_file(self, names: list[str]) -> Path | None:
        """Neither ".." nor a symbolic link leads out of the folder."""
        files = (self._root / name for name in names)
        inside = (file for file in files if file.is_file())
        return next((file for file in inside if file.resolve().is_relative_to(self._root)), None)

    def _read(self, path: Path, request: Request) -> Response:
        with path.open("rb") as file:
            media_type = _TYPES.get(path.suffix.lower()) or sniffed_type(file.read(SNIFF_SIZE))
            file.seek(0)
            head = _status(200, ("Content-Type", media_type))._replace(content_type=media_type)
            body = Body(iter(lambda: file.read(PIECE_SIZE), b""), path.stat().st_size)
            return response_with_body(head, body, request, self._config)


def _status(status: int, *headers: tuple[str, str]) -> Response:
    return Response(status, headers, fetched_at=time.time())
