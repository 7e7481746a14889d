"""What a name or a media type says of a file; and which files --files asks for."""

import re
from collections.abc import Sequence
from functools import cache

from pagecrawl.model.urls import canonical, path_of

# Python's own table lacks these, or only its later versions have them.
_MORE_TYPES = {
    "md": ("text/markdown", "text/x-markdown"),
    "xml": ("application/xml", "text/xml"),
    "webp": ("image/webp",),
    "epub": ("application/epub+zip",),
    "docx": ("application/vnd.openxmlformats-officedocument.wordprocessingml.document",),
    "xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",),
    "pptx": ("application/vnd.openxmlformats-officedocument.presentationml.presentation",),
}
_ASSET_TYPES = ("image/", "font/", "audio/", "video/", "text/css", "application/font-")


def looks_like_sitemap(url: str) -> bool:
    ending = r"(?:\.(?:xml|rss|atom)|/sitemap[^/]*\.txt)(?:\.gz)?$|sitemap\.gz$"
    return re.search(ending, path_of(canonical(url)).lower()) is not None


def is_asset_type(media_type: str) -> bool:
    """Whether pages are usually shown with such a thing, rather than link to it."""
    return media_type.startswith(_ASSET_TYPES) or media_type.endswith("javascript")


class FileTypes:
    def __init__(self, entries: Sequence[str]) -> None:
        self._all = "all" in entries
        extensions = [entry for entry in entries if "/" not in entry]
        self._endings = tuple("." + extension for extension in extensions)
        self._types = {entry for entry in entries if "/" in entry}
        self._types.update(each for extension in extensions for each in _types_of(extension))

    def wants(self, url: str, media_type: str) -> bool:
        if self._all or path_of(url).lower().endswith(self._endings):
            return True
        return media_type in self._types or media_type.partition("/")[0] + "/*" in self._types

    def may_want(self, url: str) -> bool:
        """Before any request, going by the extension."""
        usual_types = _types_of(path_of(url).rpartition(".")[2].lower())
        return any(self.wants(url, media_type) for media_type in usual_types or ("",))


@cache
def wanted_files(entries: tuple[str, ...]) -> FileTypes:
    return FileTypes(entries)


def _types_of(extension: str) -> tuple[str, ...]:
    import mimetypes

    known = mimetypes.types_map.get("." + extension)
    if extension in _MORE_TYPES or known in (None, "application/octet-stream"):
        return _MORE_TYPES.get(extension, ())
    return (str(known),)
