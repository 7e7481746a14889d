"""A path into JSON, such as `Product.offers.price` or `items[0].name`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pagecrawl.content.subjects import Node, flat, nodes_in, of_type, types_of
from pagecrawl.model.errors import UsageError

_STEP = re.compile(r"""\[(-?\d{1,9})\]|\[\*?\]|\[["']([^"']+)["']\]|(?:^|\.)([^.\[\]]+)""")


class JsonPath(NamedTuple):
    steps: tuple[str | int, ...]

    def find(self, documents: list[Any], own: list[Node] | None = None) -> list[Any]:
        """A name is looked up in each item of an array, and in each node of a @graph.

        With `own`, the things that a page is about, a path that starts with a name keeps to those.
        """
        values = documents
        for number, step in enumerate(self.steps):
            if isinstance(step, int):
                values = [each for value in values for each in _item(value, step)]
            else:
                nodes = own if number == 0 and own is not None else nodes_in(values)
                values = [node[step] for node in nodes if step in node]
                if number == 0 and not values:
                    values = list(_of_type(documents, step) if own is None else of_type(own, step))
        return [value for value in flat(values) if value is not None]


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


def _of_type(values: Iterable[Any], name: str) -> Iterator[Node]:
    """At any depth."""
    for value in flat(values):
        if isinstance(value, dict):
            if name in types_of(value):
                yield value
            yield from _of_type(value.values(), name)
