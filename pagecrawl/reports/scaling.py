"""The plot of `compare --plot`: how the speed-up grows with the Pool."""

from collections.abc import Sequence

from pagecrawl.model.output import open_output
from pagecrawl.reports.charts import Line, line_chart, standalone


def write_scaling_plot(path: str, curve: Sequence[tuple[int, float]]) -> None:
    """`curve` holds (processes, speed-up). Ideally, N processes are N times as fast."""
    most = max(processes for processes, _ in curve)
    lines = [Line([(0, 0), (most, most)], "ideal", "guide"), Line(sorted(curve), "measured")]
    chart = line_chart(lines, "processes", "speed-up over sequential", whole_x=True)
    with open_output(path) as file:
        file.write(standalone(chart).encode())
