"""What a URL's shape says: its family, and whether it counts through a list's pages."""

import re
from typing import NamedTuple

from pagecrawl.patterns import late_pattern
from pagecrawl.urls import parameters_of, path_of

# Hard bounds, far above what sites use.
MAX_SEGMENTS = 100
MAX_PARAMETERS = 200

NAMED_SEGMENTS = 2  # the first ones of a path, which tell a site's sections apart
COUNTED_SEGMENTS = 4
MAX_PATH_SHAPES = 48  # on one host; further ones share a shape with no names
MAX_NAME_SETS = 16  # at one shape; further ones share a family

_PAGED = late_pattern(r"(?<![a-z])(?:paged?|pg|p|offset|ofs|start|skip|from)[=/_-]?\d")


class Shape(NamedTuple):
    segments: tuple[str, ...]  # "*" stands for any one, and a last "**" for any number more
    names: tuple[str, ...] | None  # of the parameters; None stands for any that have no family

    def __str__(self) -> str:
        query = "?…" if self.names is None else "?" * bool(self.names) + "&".join(self.names)
        return "/" + "/".join(self.segments) + query

    def pattern(self) -> str:
        """A regular expression for --exclude."""
        wildcards = {"*": "[^/?]*", "**": "[^?]*"}
        path = "/".join(wildcards.get(each) or _escaped(each) for each in self.segments)
        if self.names is None:
            return rf"//[^/]+/{path}\?.*[&;]"
        names = "".join(f"(?=.*[?&;]{_whole(name)})" for name in self.names)
        return f"//[^/]+/{path}{names or '[?&;]*$'}"


class Shapes:
    """Those of one host. The first that are seen are told apart finely, and the rest are merged."""

    def __init__(self) -> None:
        self._name_sets: dict[tuple[str, ...], set[tuple[str, ...]]] = {}

    def of(self, url: str, claim: bool = True) -> Shape:
        """Without `claim`, a new shape does not take one of the places."""
        written = path_of(url).split("/")[1:]
        names = tuple(sorted({name for name, _ in parameters_of(url)}))
        # A last segment names a page, unless it has a query: then it names a script.
        named = min(NAMED_SEGMENTS, len(written) - (not names))
        segments = _segments(written, named)
        if segments not in self._name_sets and len(self._name_sets) >= MAX_PATH_SHAPES:
            segments = _segments(written, 0)
        name_sets = self._name_sets.get(segments) or {()}
        if names not in name_sets and len(name_sets) > MAX_NAME_SETS:
            return Shape(segments, None)
        if claim:
            self._name_sets.setdefault(segments, name_sets).add(names)
        return Shape(segments, names)


def _escaped(text: str) -> str:
    return re.escape(text).replace(r"\-", "-")


def _whole(name: str) -> str:
    """No word boundary follows a name such as `tag[]`."""
    return _escaped(name) + r"\b" * name[-1:].isalnum()


def _segments(written: list[str], named: int) -> tuple[str, ...]:
    start = ["*" if any(map(str.isdigit, each)) else each for each in written[:named]]
    rest = ["*"] * (min(len(written), COUNTED_SEGMENTS) - named)
    return (*start, *rest, *["**"] * (len(written) > COUNTED_SEGMENTS))


def is_overgrown(url: str) -> bool:
    if len(url) < 2 * MAX_SEGMENTS:
        return False
    return path_of(url).count("/") > MAX_SEGMENTS or len(parameters_of(url)) > MAX_PARAMETERS


def is_paged(url: str) -> bool:
    return _PAGED.search(url.split("/", 3)[3].lower()) is not None
