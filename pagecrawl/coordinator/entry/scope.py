"""Which URLs belong to a crawl, and the reason for each that does not."""

import re
from collections.abc import Collection, Sequence

from pagecrawl.model.config import Config
from pagecrawl.model.filetypes import FileTypes
from pagecrawl.model.urls import (
    canonical,
    hostname_of,
    is_web,
    path_of,
    registrable_domain,
    site_of,
)

MAX_URL_LENGTH = 2048
MAX_SCHEME_LENGTH = 32

# Not here: endings that pages about such a file often have (.js, .py, .sh) or that end host names.
BINARY_EXTENSIONS = frozenset(
    """
    avif bmp eps gif heic ico jpeg jpg png psd svg svgz tif tiff webp
    aac aiff flac m4a mid midi mp3 oga ogg opus wav wma
    3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv
    7z bz2 cab gz lz lzma rar tar tbz2 tgz txz xz zip zst
    apk bin deb dll dmg egg exe img iso jar msi pkg pyc rpm wasm whl
    djvu doc docx epub mobi odg odp ods odt pdf pps ppt pptx rtf xls xlsx
    eot otf ttf woff woff2 npy npz parquet sqlite
    """.split()  # noqa: SIM905
)
_LOGOUT = re.compile(r"[^/]//[^/]+.*[/=](?:log|sign)[-_]?(?:out|off)(?:\.\w+)?(?:[/?&;]|$)", re.I)
# Wikis and code browsers name the page about a file after it: /wiki/File:Map.jpg, /blob/main/a.png
_ABOUT_A_FILE = re.compile(r"/[^/.\d][^/.]*(?::|%3[Aa])[^/]+$|/(?:blob|blame|tree|commits)/")
_FILE_NAME = re.compile(r"(?<=/)[^/]*\.[A-Za-z][A-Za-z0-9]{1,4}$")


class Scope:
    def __init__(self, config: Config, seeds: Sequence[str]) -> None:
        seeds = [canonical(seed) for seed in seeds]
        self._any_host = config.scope == "any"
        self._site_of = _domain_of if config.scope == "domain" else site_of
        self._sites = {self._site_of(seed) for seed in seeds}
        self._prefixes = set(map(_prefix_of, seeds)) if config.scope == "prefix" else None
        self._include = [re.compile(pattern) for pattern in config.include]
        self._exclude = [re.compile(pattern) for pattern in config.exclude]
        self._no_query = config.no_query
        self._is_narrowed = bool(self._prefixes or self._include or self._no_query)
        self._logged_in = bool(config.login or config.cookies)
        self._files = FileTypes(config.files) if config.files else None

    def refusal(self, url: str, waived: Collection[str] = ()) -> str | None:
        """Why a canonical URL is not to be loaded, but for the reasons `waived`; None if it is."""
        if not is_web(url):
            return url.partition(":")[0][:MAX_SCHEME_LENGTH] + ":"
        if not (self._any_host or self._site_of(url) in self._sites or "off-site" in waived):
            return "off-site"
        if len(url) > MAX_URL_LENGTH:
            return "url-too-long"
        if self._exclude and any(pattern.search(url) for pattern in self._exclude):
            return "excluded"
        if self._logged_in and _LOGOUT.search(url):
            return "logout"
        if self._is_narrowed and (reason := self._narrowing(url)) and reason not in waived:
            return reason
        if is_binary(url) and not (self._files and self._files.may_want(url)):
            return None if "binary-extension" in waived else "binary-extension"
        return None

    def covers_host(self, url: str) -> bool:
        return is_web(url) and (self._any_host or self._site_of(url) in self._sites)

    def _narrowing(self, url: str) -> str | None:
        if self._prefixes is not None and not _is_below(url, self._prefixes):
            return "outside-prefix"
        if self._include and not any(pattern.search(url) for pattern in self._include):
            return "not-included"
        return "query" if self._no_query and "?" in url else None


def is_binary(url: str) -> bool:
    """Whether the path is like that of a file that is no page."""
    path = path_of(url)
    return path.rpartition(".")[2].lower() in BINARY_EXTENSIONS and not _ABOUT_A_FILE.search(path)


def _domain_of(url: str) -> str:
    return registrable_domain(hostname_of(url).removeprefix("www."))


def _prefix_of(seed: str) -> str:
    """The seeds /docs, /docs/ and /docs/index.html all stand for the folder /docs."""
    return site_of(seed) + _FILE_NAME.sub("", path_of(seed)).rstrip("/")


def _is_below(url: str, prefixes: set[str]) -> bool:
    place = site_of(url) + path_of(url)
    while place and place not in prefixes:
        place = place.rpartition("/")[0]
    return bool(place)
