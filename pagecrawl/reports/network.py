"""Circles on a ring with arrows between them, as SVG in the style of the charts."""

import cmath
import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from pagecrawl.reports.charts import WIDTH, svg, text

HEIGHT = 310
RING_RADIUS = 104
LEAST_RADIUS, MOST_RADIUS = 4, 22
LABEL_CHARACTERS = 16
BEND = 0.14  # keeps an arrow apart from the one that comes back

_CENTRE = complex(WIDTH / 2, HEIGHT / 2)  # points are complex numbers: x + yj


class Node(NamedTuple):
    label: str
    size: int


class Arrow(NamedTuple):
    source: int  # a node's place in the list
    target: int
    weight: int


class _Circle(NamedTuple):
    centre: complex
    radius: float


def network_chart(nodes: Sequence[Node], arrows: Sequence[Arrow], title: str) -> str:
    """The first node is at the top, and the others follow clockwise."""
    largest = max(node.size for node in nodes)
    heaviest = max((arrow.weight for arrow in arrows), default=1)
    circles = [
        _Circle(
            _CENTRE + cmath.rect(RING_RADIUS, math.tau * (place / len(nodes) - 0.25)),
            max(LEAST_RADIUS, MOST_RADIUS * math.sqrt(node.size / largest)),
        )
        for place, node in enumerate(nodes)
    ]
    shapes = [
        _arrow(
            circles[source],
            circles[target],
            math.sqrt(weight / heaviest),
            f"{nodes[source].label} → {nodes[target].label}: {weight:,}",
        )
        for source, target, weight in arrows
    ]
    return svg(title, HEIGHT, [*shapes, *map(_node, nodes, circles)])


def _arrow(source: _Circle, target: _Circle, strength: float, hint: str) -> str:
    control = (source.centre + target.centre) / 2 + (target.centre - source.centre) * BEND * 1j
    heading, size = _unit(target.centre - control), 5 + 4 * strength
    tip = target.centre - heading * (target.radius + 2)
    base = tip - heading * size
    head = (tip, base + heading * size * 0.5j, base - heading * size * 0.5j)
    return (
        f'<g class="arrow" opacity="{0.3 + 0.55 * strength:.2f}"><title>{escape(hint)}</title>'
        f'<path d="M{_xy(source.centre)}Q{_xy(control)} {_xy(base)}"'
        f' stroke-width="{0.6 + 3.4 * strength:.1f}"/>'
        f'<polygon points="{" ".join(map(_xy, head))}"/></g>'
    )


def _node(node: Node, circle: _Circle) -> str:
    centre, outward = circle.centre, _unit(circle.centre - _CENTRE)
    label = node.label
    if len(label) > LABEL_CHARACTERS:
        label = "…" + label[1 - LABEL_CHARACTERS :]
    # Above or below its circle, a label has more room than beside it.
    above = outward.imag < 0.01
    y = centre.imag + (-circle.radius - 6 if above else circle.radius + 15)
    anchor = "middle" if abs(outward.real) < 0.1 else "start" if outward.real > 0 else "end"
    return (
        f'<circle class="main" cx="{centre.real:.1f}" cy="{centre.imag:.1f}"'
        f' r="{circle.radius:.1f}"><title>{escape(node.label)}: {node.size:,}</title></circle>'
    ) + text(round(centre.real, 1), round(y, 1), label, anchor, "value")


def _unit(vector: complex) -> complex:
    return vector / abs(vector)


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
