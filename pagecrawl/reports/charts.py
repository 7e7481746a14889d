"""Charts as SVG, which stand alone or inside a page that includes STYLE."""

import cmath
import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from pagecrawl.model.output import open_output

WIDTH, HEIGHT = 400, 230
LEFT, RIGHT, TOP, BOTTOM = 46, 382, 28, 190  # the edges of a line chart's plot
BAR_LEFT, BAR_RIGHT, BAR_PITCH = 104, 344, 24
MOST_DOTS = 16

STYLE = """
:root { --paper: #fff; --ink: #1c2430; --faint: #5a6676; --rule: #dfe4ea;
        --main: #1f63d6; --good: #1a7f4b; --warn: #a86200; --bad: #c62f3b; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #1a2029; --ink: #e4e9f0; --faint: #9ba7b7; --rule: #323c4a;
          --main: #74aaff; --good: #56c78d; --warn: #eab050; --bad: #ff858c; }
}
.chart { font: 12px system-ui, sans-serif; background: var(--paper); }
.chart text { fill: var(--faint); }
.chart .value { fill: var(--ink); }
.chart .grid { stroke: var(--rule); }
.chart polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
.chart rect, .chart circle { fill: currentColor; }
.chart .guide { color: var(--faint); stroke-dasharray: 5 4; }
.arrow path { fill: none; stroke: var(--faint); } .arrow polygon { fill: var(--faint); }
.main { color: var(--main); } .good { color: var(--good); }
.warn { color: var(--warn); } .bad { color: var(--bad); }
"""
RING_HEIGHT = 310
RING_RADIUS = 104
LEAST_RADIUS, MOST_RADIUS = 4, 22
LABEL_CHARACTERS = 16
BEND = 0.14  # keeps an arrow apart from the one that comes back

_CENTRE = complex(WIDTH / 2, RING_HEIGHT / 2)  # points are complex numbers: x + yj


class Line(NamedTuple):
    points: Sequence[tuple[float, float]]
    name: str = ""  # for the legend
    tone: str = "main"  # a class in STYLE


class Bar(NamedTuple):
    label: str
    value: int
    tone: str = "main"


class Axis:
    """Round numbers from 0 to `most` or just past it, laid out between two coordinates."""

    def __init__(self, most: float, start: float, end: float, least_step: float = 0) -> None:
        rough = max((most or 1) / 5, least_step)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        steps = max(1, math.ceil(round(most / step, 6)))
        self.ticks = [step * number for number in range(steps + 1)]
        self._start, self._end = start, end

    def place(self, value: float) -> float:
        return round(self._start + (self._end - self._start) * value / self.ticks[-1], 1)


def line_chart(lines: Sequence[Line], x_label: str, y_label: str, whole_x: bool = False) -> str:
    points = [point for line in lines for point in line.points]
    across = Axis(max((x for x, _ in points), default=0), LEFT, RIGHT, 1 if whole_x else 0)
    up = Axis(max((y for _, y in points), default=0), BOTTOM, TOP)
    shapes = [_text(4, 14, y_label), _text((LEFT + RIGHT) / 2, HEIGHT - 6, x_label, "middle")]
    for tick in up.ticks:
        y = up.place(tick)
        shapes.append(f'<path class="grid" d="M{LEFT} {y}H{RIGHT}"/>')
        shapes.append(_text(LEFT - 6, y + 4, f"{tick:,g}", "end"))
    shapes += [_text(across.place(x), BOTTOM + 16, f"{x:,g}", "middle") for x in across.ticks]
    shapes += [_curve(line, across, up) for line in lines]
    return _svg(f"{y_label}, by {x_label}", HEIGHT, [*shapes, *_legend(lines)])


def bar_chart(bars: Sequence[Bar], title: str) -> str:
    most = max((bar.value for bar in bars), default=0)
    shapes = []
    for number, (label, value, tone) in enumerate(bars):
        y = number * BAR_PITCH + 4
        width = round(max(1, (BAR_RIGHT - BAR_LEFT) * value / most), 1) if value else 0
        shapes += [
            _text(BAR_LEFT - 8, y + 12, label, "end"),
            f'<rect class="{tone}" x="{BAR_LEFT}" y="{y}" width="{width}" height="16" rx="2"/>',
            _text(BAR_LEFT + width + 6, y + 12, f"{value:,}", style="value"),
        ]
    return _svg(title, len(bars) * BAR_PITCH, shapes)


def standalone(chart: str) -> str:
    """A chart as a file of its own."""
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * WIDTH}"'
    inside = chart.removeprefix("<svg").removesuffix("</svg>")
    return f"{opening}{inside}<style>{STYLE}</style></svg>\n"


def _curve(line: Line, across: Axis, up: Axis) -> str:
    places = [(across.place(x), up.place(y)) for x, y in line.points]
    path = " ".join(f"{x},{y}" for x, y in places)
    dots = [
        f'<circle cx="{cx}" cy="{cy}" r="3"><title>{x:,.4g}: {y:,.1f}</title></circle>'
        for (cx, cy), (x, y) in zip(places, line.points, strict=True)
        if line.tone != "guide" and len(places) <= MOST_DOTS
    ]
    return f'<g class="{line.tone}"><polyline points="{path}"/>{"".join(dots)}</g>'


def _legend(lines: Sequence[Line]) -> list[str]:
    named = [line for line in lines if line.name]
    shapes = []
    for number, line in enumerate(named):
        x = RIGHT - 84 * (len(named) - number)
        shapes.append(f'<polyline class="{line.tone}" points="{x},10 {x + 16},10"/>')
        shapes.append(_text(x + 21, 14, line.name))
    return shapes


def _text(x: float, y: float, words: str, anchor: str = "start", style: str = "label") -> str:
    place = f'x="{x:g}" y="{y:g}" text-anchor="{anchor}"'
    return f'<text class="{style}" {place}>{escape(words)}</text>'


def _svg(title: str, height: int, shapes: Sequence[str]) -> str:
    return (
        f'<svg class="chart" viewBox="0 0 {WIDTH} {height}" role="img">'
        f"<title>{escape(title)}</title>{''.join(shapes)}</svg>"
    )


def write_scaling_plot(path: str, curve: Sequence[tuple[int, float]]) -> None:
    """`curve` holds (processes, speed-up). Ideally, N processes are N times as fast."""
    most = max(processes for processes, _ in curve)
    lines = [Line([(0, 0), (most, most)], "ideal", "guide"), Line(sorted(curve), "measured")]
    chart = line_chart(lines, "processes", "speed-up over sequential", whole_x=True)
    with open_output(path) as file:
        file.write(standalone(chart).encode())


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
    """Circles on a ring, clockwise from the top, with arrows between them."""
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
    return _svg(title, RING_HEIGHT, [*shapes, *map(_node, nodes, circles)])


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
    ) + _text(round(centre.real, 1), round(y, 1), label, anchor, "value")


def _unit(vector: complex) -> complex:
    return vector / abs(vector)


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
