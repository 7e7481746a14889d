"""Which things in a page's JSON-LD are the page's own, and which it only lists or mentions."""

from collections.abc import Collection, Iterable, Iterator
from html import unescape
from typing import Any

from pagecrawl.model.urls import resolve

Node = dict[str, Any]

_MENTIONS = frozenset(
    {"isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor", "mentions"}
    | {"predecessorOf", "successorOf"}
)


def subjects_of(json_ld: list[Any], url: str, canonical: str | None, headings: str) -> list[Node]:
    """The outermost things. Of several of a type, those with the page's URL or else its name."""
    nodes, headings = outermost(json_ld), _plain(headings)

    def likeness(node: Node) -> tuple[bool, int]:
        name = _name_of(node)
        is_here = any(each in (url, canonical) for each in _addresses(node, url))
        return is_here, len(name) if name in headings else 0

    best: dict[frozenset[str], tuple[tuple[bool, int], str]] = {}
    for node in nodes:
        types, candidate = types_of(node), (likeness(node), _name_of(node))
        if candidate[1] and any(candidate[0]):
            best[types] = max(candidate, best.get(types, candidate))
    return [
        node
        for node in nodes
        if types_of(node) not in best or _name_of(node) in ("", best[types_of(node)][1])
    ]


def outermost(json_ld: list[Any]) -> list[Node]:
    nodes = list(nodes_in(json_ld))
    return [*nodes, *nodes_in(node.get("mainEntity") for node in nodes)]


def of_type(subjects: list[Node], name: str) -> list[Node]:
    """The nearest: the subjects, else their parts, else the items of their lists."""
    own_types = {each for node in subjects for each in types_of(node)}
    level, listed = subjects, list[Node]()
    while level:
        if found := [node for node in level if name in types_of(node)]:
            return found
        listed += nodes_in(node.get("itemListElement") for node in level)
        level = list(_parts(level, own_types))
        if not level:
            level, listed = [node for node in listed if own_types.isdisjoint(types_of(node))], []
    return []


def nodes_in(values: Iterable[Any]) -> Iterator[Node]:
    """The objects among the values, in their arrays, and in each @graph."""
    for value in flat(values):
        if isinstance(value, dict):
            yield value
            yield from nodes_in([value.get("@graph")])


def flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, list) else [value]


def types_of(node: Node) -> frozenset[str]:
    """Without "https://schema.org/" or "schema:"."""
    written = filter(None, flat([node.get("@type")]))
    return frozenset(str(each).rpartition("/")[2].rpartition(":")[2] for each in written)


def _parts(nodes: list[Node], own_types: Collection[str]) -> Iterator[Node]:
    """A product within a page that has its own product is another one, and so are its parts."""
    for node in nodes:
        keys = (key for key in node if key not in (*_MENTIONS, "itemListElement", "@graph"))
        parts = nodes_in(node[key] for key in keys)
        yield from (part for part in parts if types_of(part).isdisjoint(own_types))


def _name_of(node: Node) -> str:
    name = node.get("name") or node.get("headline")
    return _plain(unescape(name)) if isinstance(name, str) else ""


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _addresses(node: Node, base: str) -> Iterator[str]:
    """An @id such as "#p2" only tells things apart, so it counts for nothing."""
    holders = [node, *nodes_in([node.get("offers"), node.get("mainEntityOfPage")])]
    for holder in holders:
        for value in flat(map(holder.get, ("url", "@id", "mainEntityOfPage"))):
            if isinstance(value, str) and (address := value.partition("#")[0]):
                yield resolve(base, address) or ""
