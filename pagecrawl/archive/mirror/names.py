"""A file's name in a mirror: its host and path, as far as every file system allows that."""

import mimetypes
import re
import unicodedata
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import unquote

from pagecrawl.model.urls import host_of, path_of

FRONT_PAGE = "index.html"
# In bytes. With the digests they leave room for the folder within Windows' 260 characters.
MAX_PART_SIZE = 80
MAX_FOLDERS_SIZE = 110
MAX_QUERY_SIZE = 40
DIGEST_LENGTH = 8

# A name that starts with a dot is hidden, and may be an order to a server or to git.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\ufffd]|^[. ]|[. ]$|~(?=\d)')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.I)
_EXTENSION = re.compile(r"(.+?)(\.[A-Za-z0-9]{1,11}|)", re.S)
# From a folder, a browser knows these types by their extension alone. The first is the usual one.
_REQUIRED_EXTENSIONS = {
    "text/html": (".html", ".htm"),
    "application/xhtml+xml": (".xhtml",),
    "text/css": (".css",),
    "image/svg+xml": (".svg",),
    "application/pdf": (".pdf",),
    **dict.fromkeys(
        ("text/javascript", "application/javascript", "application/x-javascript"), (".js", ".mjs")
    ),
}
# Extensions that say how a file was made, or that would make a page of what is none.
_MISLEADING = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cgi|cfm|[psx]?html?|svg)", re.I)
_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine


class Entry(NamedTuple):
    url: str
    content_type: str


class _Candidate(NamedTuple):
    folders: tuple[str, ...]
    stem: str
    extension: str
    needs_digest: bool  # the name has lost something of the URL
    is_literal: bool  # the URL spells this very name


def assign_names(entries: Iterable[Entry], earlier: Mapping[str, str]) -> dict[str, str]:
    """By URL: a relative path with slashes. The URLs in `earlier` keep theirs where they can."""
    tree = _Tree()
    candidates = {entry.url: _candidate_for(entry) for entry in entries}
    names = {}
    for url, name in earlier.items():
        # The name of a page that is gone stays taken, since its file may still be there.
        if tree.keep(name) and url in candidates and name.endswith(candidates[url].extension):
            names[url] = name
    for url in sorted(
        candidates.keys() - names.keys(), key=lambda url: _rank(url, candidates[url])
    ):
        names[url] = tree.claim(url, candidates[url])
    return names


def is_safe(name: str) -> bool:
    """Whether this could be a name from `assign_names`."""
    parts = name.split("/")
    return len(parts) > 1 and all(
        part and not (_UNSAFE.search(part) or _DEVICE.match(part)) for part in parts
    )


class _Tree:
    """The names that are taken, compared as a file system that ignores case would."""

    def __init__(self) -> None:
        self._files = {FRONT_PAGE}
        self._folders: dict[str, str] = {}  # the spelling of each

    def keep(self, name: str) -> bool:
        if not self._is_free(name) or self._folder(name.split("/")[:-1]) != name.rpartition("/")[0]:
            return False
        self._files.add(_folded(name))
        return True

    def claim(self, url: str, candidate: _Candidate) -> str:
        stem = f"{self._folder(candidate.folders)}/{candidate.stem}"
        if candidate.needs_digest:
            stem += _digest(url)
        while not self._is_free(stem + candidate.extension):
            stem += _digest(url)
        self._files.add(_folded(stem + candidate.extension))
        return stem + candidate.extension

    def _is_free(self, name: str) -> bool:
        return (key := _folded(name)) not in self._files and key not in self._folders

    def _folder(self, parts: Iterable[str]) -> str:
        path = ""
        for part in parts:
            path = f"{path}/{part}" if path else part
            while _folded(path) in self._files:
                path += _digest(_folded(path))
            path = self._folders.setdefault(_folded(path), path)
        return path


def _candidate_for(entry: Entry) -> _Candidate:
    address = entry.url.partition("#")[0]
    *written_folders, last = map(unquote, path_of(address)[1:].split("/"))
    folders = [_safe(re.sub(r"[\[\]]", "", host_of(address)).replace(":", "_"))]
    for folder in map(_safe, written_folders):
        if len("/".join([*folders, folder]).encode()) > MAX_FOLDERS_SIZE:
            break
        folders.append(folder)
    found = _EXTENSION.fullmatch(last or "index")
    assert found is not None
    stem, extension = _with_true_extension(found[1], found[2], entry.content_type)
    rest = entry.url[entry.url.index("/", 8) + len(path_of(address)) :]  # the query and the route
    words = _cut("-".join(re.findall(r"[^\W_]+", unquote(rest))), MAX_QUERY_SIZE)
    safe_stem = _safe(f"{stem}-{words}" if words else stem)
    needs_digest = bool(rest) or safe_stem != stem or folders[1:] != written_folders
    return _Candidate(tuple(folders), safe_stem, extension, needs_digest, stem + extension == last)


def _with_true_extension(stem: str, extension: str, content_type: str) -> tuple[str, str]:
    if required := _REQUIRED_EXTENSIONS.get(content_type):
        if extension.lower() in required:
            return stem, extension
        true_one = required[0]
    elif extension and not _MISLEADING.fullmatch(extension):
        return stem, extension
    else:
        is_vague = content_type == "application/octet-stream"
        true_one = (not is_vague and _TYPES.guess_extension(content_type)) or ""
        if _MISLEADING.fullmatch(true_one):
            true_one = ""
    # Some servers run "page.php.html" as a program.
    kept = extension.replace(".", "_") if _MISLEADING.fullmatch(extension) else extension
    return stem + kept, true_one


def _rank(url: str, candidate: _Candidate) -> tuple[bool, str]:
    """Of two URLs that want one name, the one that spells it comes first; then lower case."""
    return not candidate.is_literal, url.swapcase()


def _safe(part: str) -> str:
    part = _UNSAFE.sub("_", _cut(part, MAX_PART_SIZE)) or "_"
    return "_" + part if _DEVICE.match(part) else part


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKD", name.upper().casefold())


def _digest(text: str) -> str:
    return "-" + sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]
