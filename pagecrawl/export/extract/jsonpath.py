"""A path into JSON, such as `Product.offers.price` or `items[0].name`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pagecrawl.errors import UsageError

_STEP = re.compile(r"""\[(-?\d{1,9})\]|\[\*?\]|\[["']([^"']+)["']\]|(?:^|\.)([^.\[\]]+)""")


class JsonPath(NamedTuple):
    steps: tuple[str | int, ...]

    def find(self, documents: list[Any]) -> list[Any]:
        """A name is looked up in each item of an array, and in each node of a @graph."""
        values = documents
        for number, step in enumerate(self.steps):
            if isinstance(step, int):
                values = [each for value in values for each in _item(value, step)]
            else:
                nodes = list(_nodes(values))
                values = [node[step] for node in nodes if step in node]
                if number == 0 and not values:
                    values = list(_of_type(documents, step))
        return [value for value in _flat(values) if value is not None]


def parse_path(text: str) -> JsonPath:
    path = text.strip().removeprefix("$")
    if _STEP.sub("", path) not in ("", "."):
        raise UsageError(f"{text!r} is not a path into JSON, such as offers.price or items[0].name")
    found = _STEP.findall(path)
    return JsonPath(tuple(int(n) if n else a or b for n, a, b in found if n or a or b not in "*"))


def _item(value: Any, index: int) -> list[Any]:
    """JSON-LD writes an array of one as the value alone."""
    items = value if isinstance(value, list) else [value]
    return [items[index]] if -len(items) <= index < len(items) else []


def _flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, list) else [value]


def _nodes(values: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for value in _flat(values):
        if isinstance(value, dict):
            yield value
            yield from _nodes([value.get("@graph")])


def _of_type(values: Iterable[Any], name: str) -> Iterator[dict[str, Any]]:
    """At any depth."""
    for value in _flat(values):
        if isinstance(value, dict):
            if name in (str(each).rpartition("/")[2] for each in _flat([value.get("@type")])):
                yield value
            yield from _of_type(value.values(), name)
