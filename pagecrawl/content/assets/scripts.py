"""The URLs in a script: the modules that it imports, and the files that it names whole."""

import re
from collections.abc import Iterator

from pagecrawl.content.assets.places import Place
from pagecrawl.model.urls import is_web

_GAP = r"(?:\s++|/\*[^*]{0,200}+\*/|)++"
_SPECIFIER = r"(?:\.{0,2}/|https?://)[^\s\"'`\\]++"  # any other is a name for the import map
# Comments, strings and regular expressions are matched so that what they quote is passed over.
_IMPORT = re.compile(
    rf"""(?<![\w$.])(?:
        (?:from|import){_GAP}["'](?P<static>{_SPECIFIER})["']
        | import{_GAP}\({_GAP}["'`](?P<dynamic>{_SPECIFIER})["'`](?={_GAP}[,)])
        | new\ URL\(\s*+["'](?P<file>[^\s"'\\]++)["'](?=\s*+,\s*+import\.meta\.url)
    )
    | //.*+ | /\*(?s:.*?)(?:\*/|\Z)
    | "(?:[^"\\\n]++|\\(?s:.)|)++"? | '(?:[^'\\\n]++|\\(?s:.)|)++'? | `(?:[^`\\]++|\\(?s:.)|)++`?
    | (?:[(,=:\[!&|?;]|=>|return)\s*+/(?![/*])(?:[^/\[\\\n]++|\\.|\[(?:[^\]\\\n]++|\\.|)++|)++/?
    """,
    re.VERBOSE,
)
_IS_IMPORT_MAP = re.compile(r'\s*+\{\s*+"(?:imports|scopes|integrity)"')
_MAPPED = re.compile(rf':\s*+"({_SPECIFIER})(?<!/)"')
_WHOLE_URL = re.compile(
    r"""(["'])(https?:(?:[\w.:~%@+-]|\\?/){1,500}\.(?:js|css)(?:\?[\w.=&%-]{0,200})?)\1""", re.A
)
_MATERIAL_SETTINGS = re.compile(rb'<script id="?__config\b[^>]*>([^<]*)')
_MATERIAL_SEARCH_BOX = re.compile(rb'data-md-component="?search\b')
_MATERIAL_PATH = re.compile(rb'"(base|search)": ?"([\w./-]+)"')


def import_places(script: str) -> Iterator[Place]:
    """Only those that are written out: a name that the script puts together is unknown."""
    for found in _IMPORT.finditer(script) if "import" in script or "export" in script else ():
        if (group := found.lastgroup) and "${" not in (href := found[group]):
            is_folder = href.rpartition("/")[2] in ("", ".", "..")
            if not is_folder:
                yield Place(*found.span(group), href, "asset", _as_specifier)


def inline_script_places(script: str) -> list[Place]:
    """A page's own script may also name, by their whole URL, scripts and styles to load later."""
    if _IS_IMPORT_MAP.match(script):
        mapped = _MAPPED.finditer(script)
        return [Place(*found.span(1), found[1], "asset", _as_specifier) for found in mapped]
    places = {
        found.start(2): Place(*found.span(2), found[2].replace("\\/", "/"), "mention")
        for found in _WHOLE_URL.finditer(script)
    }
    places.update((place.start, place) for place in import_places(script))
    return [places[start] for start in sorted(places)]


def _as_specifier(url: str) -> str:
    url = url.replace("'", "%27").replace("`", "%60").replace("\\", "%5C").replace("${", "$%7B")
    return url if is_web(url) or url.startswith("../") else "./" + url


def theme_places(html: bytes) -> Iterator[Place]:
    """The search worker and index of Material for MkDocs, which names them in no whole URL."""
    if (settings := _MATERIAL_SETTINGS.search(html)) and _MATERIAL_SEARCH_BOX.search(html):
        for name, path in _MATERIAL_PATH.findall(settings[1]):
            href = path.decode()
            yield Place(
                0, 0, f"{href.rstrip('/')}/search/search_index.json" if name == b"base" else href
            )
