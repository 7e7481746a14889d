"""Which file an <img> shows, when a script or the browser is left to choose it."""

import re

from lxml.html import HtmlElement

# A candidate's URL may hold commas, but does not end in one; its descriptors run to the next.
SRCSET_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(,+|(?:[^,(]+|\([^)]*\)?|)++)", re.A)

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-orig-src")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_SIZE = re.compile(r"\d{1,6}(?:\.\d+)?")


def image_source(image: HtmlElement) -> str | None:
    """As written. None for a tracking pixel, and for an image that is only a placeholder."""
    picture = next(image.iterancestors("picture"), None)
    sources = [] if picture is None else list(picture.iter("source"))
    candidates = [
        *(image.get(name, "") for name in _LAZY_SOURCES),
        *(_largest(image.get(name, "")) for name in _LAZY_SETS),
        "" if {image.get("width"), image.get("height")} <= {"0", "1"} else image.get("src", ""),
        _largest(image.get("srcset", "")),
        *(_largest(each.get("data-srcset") or each.get("srcset", "")) for each in sources[:3]),
    ]
    return next((url for url in map(str.strip, candidates) if url and url[:5] != "data:"), None)


def _largest(srcset: str) -> str:
    def size(candidate: tuple[str, str]) -> float:
        return float(match[0]) if (match := _SIZE.search(candidate[1])) else 1

    return str(max(SRCSET_CANDIDATE.findall(srcset), key=size, default=("", ""))[0])
