"""The sites that are served, and what the server's log says about a crawl of one."""

import mimetypes
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

from pagecrawl.demo import Answer, DemoSite, Hit
from pagecrawl.model.errors import PagecrawlError

Page = tuple[int, str]  # a host's index and a path

DOCUMENTATION = ("python3.11-doc", "postgresql-doc-15")
_FOLDERS = ("/usr/share/doc/python3.11/html", "/usr/share/doc/postgresql-doc-15/html")


@dataclass(frozen=True)
class FolderSite:
    """A folder's files, served from memory."""

    files: dict[str, tuple[str, bytes]]  # by path: the content type and the body
    latency: float = 0.0
    hosts = 1

    @classmethod
    def read(cls, folder: Path, latency: float = 0.0) -> Self:
        files = {
            f"/{file.relative_to(folder).as_posix()}": (_content_type(file), file.read_bytes())
            for file in folder.rglob("*")
            if file.is_file()
        }
        return cls(files, latency)

    def answer(self, origins: Sequence[str], host: int, path: str) -> Answer:
        path = unquote(path.partition("?")[0])
        found = self.files.get(path + "index.html" if path.endswith("/") else path)
        if found is None:
            return Answer(404, "text/plain", b"Not found\n", self.latency)
        return Answer(200, *found, self.latency)


class Coverage(NamedTuple):
    """How the HTML pages that a crawl fetched differ from those of the site."""

    missing: int
    extra: int
    repeated: int

    @classmethod
    def of(cls, log: Iterable[Hit], pages: set[Page]) -> Self:
        counts = Counter((hit.host, hit.path) for hit in page_hits(log))
        missing, extra = pages - counts.keys(), counts.keys() - pages
        return cls(len(missing), len(extra), counts.total() - len(counts))

    def __str__(self) -> str:
        faults = [f"{count} {name}" for name, count in self._asdict().items() if count]
        return ", ".join(faults) or "each once"


def documentation(package: str, latency: float = 0.0) -> FolderSite:
    folder = Path(_FOLDERS[DOCUMENTATION.index(package)])
    if not (folder / "index.html").is_file():
        raise PagecrawlError(f"{folder} is missing (on Debian: apt-get install {package})")
    return FolderSite.read(folder, latency)


def generated_pages(site: DemoSite) -> set[Page]:
    return {(number % site.hosts, site.path_of(number)) for number in range(site.pages)}


def page_hits(log: Iterable[Hit]) -> list[Hit]:
    """The requests that were answered with an HTML page."""
    return [
        hit
        for hit in log
        if hit.status == 200 and hit.path.partition("?")[0].endswith((".html", "/"))
    ]


def make_certificate(folder: Path) -> tuple[str, str]:
    """The paths of a new certificate with its key, and of the authority that signed it."""
    import trustme  # the stress script runs without it

    authority, paths = trustme.CA(), (str(folder / "site.pem"), str(folder / "authority.pem"))
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(paths[0])
    authority.cert_pem.write_to_path(paths[1])
    return paths


def _content_type(file: Path) -> str:
    content_type, compression = mimetypes.guess_type(file)
    return content_type if content_type and not compression else "application/octet-stream"
