import pytest
from lxml import etree

from pagecrawl.reports.charts import Axis, Bar, Line, bar_chart, line_chart, write_scaling_plot

SVG = {"svg": "http://www.w3.org/2000/svg"}


@pytest.mark.parametrize(
    ("most", "labels"),
    [
        (10, "0 2 4 6 8 10"),
        (11, "0 5 10 15"),
        (0.3, "0 0.1 0.2 0.3"),
        (4321, "0 1000 2000 3000 4000 5000"),
        (0, "0 0.2"),
    ],
)
def test_an_axis_has_round_ticks_that_cover_its_values(most, labels):
    assert " ".join(f"{tick:g}" for tick in Axis(most, 0, 100).ticks) == labels


def test_bars_are_as_long_as_their_values_and_labels_stay_text():
    chart = etree.fromstring(bar_chart([Bar("<b>&", 40), Bar("b", 10), Bar("c", 0)], "t"))
    widths = [float(width) for width in chart.xpath("rect/@width")]
    assert widths == [widths[0], widths[0] / 4, 0]
    assert chart.xpath("text/text()") == ["<b>&", "40", "b", "10", "c", "0"]


def test_a_line_with_no_points_still_has_its_axes():
    assert "seconds" in etree.fromstring(line_chart([Line([])], "seconds", "y")).xpath(
        "text/text()"
    )


def test_the_scaling_plot_puts_a_perfect_speed_up_on_the_ideal_line():
    write_scaling_plot("plot.svg", [(4, 4.0), (2, 1.0)])
    plot = etree.parse("plot.svg")
    ideal, measured = (
        [tuple(map(float, point.split(","))) for point in points.split()]
        for points in plot.xpath("//svg:g/svg:polyline/@points", namespaces=SVG)
    )
    (left, bottom), (right, top) = ideal
    assert measured == [((left + right) / 2, bottom - (bottom - top) / 4), (right, top)]
    assert {"ideal", "measured"} <= set(plot.xpath("//svg:text/text()", namespaces=SVG))
