"""Figures, their verdicts, and how they are printed."""

import operator
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

_RELATIONS = {
    "at least": operator.ge,
    "at most": operator.le,
    "over": operator.gt,
    "under": operator.lt,
}


class Figure(NamedTuple):
    """A measurement, and the bound that it must reach if it has one."""

    name: str
    measured: float | None  # None if a contender was left out or failed
    relation: str | None = None
    bound: float = 0
    goal: str = ""  # what to push toward
    any_size: bool = False  # the bound holds for a --quick run too

    @property
    def verdict(self) -> str:
        if self.measured is None:
            return "not measured"
        if self.relation is None:
            return ""
        return "met" if _RELATIONS[self.relation](self.measured, self.bound) else "MISSED"


def print_figures(figures: Sequence[Figure]) -> None:
    rows = [
        (
            figure.name,
            number(figure.measured),
            f"{figure.relation} {figure.bound:g}" if figure.relation else "",
            figure.verdict,
            figure.goal,
        )
        for figure in figures
    ]
    last = "push toward" if any(figure.goal for figure in figures) else ""
    print_table(("", "measured", "must reach", "verdict", last), rows, "<><<<")


def print_table(heads: Sequence[str], rows: Sequence[Sequence[str]], alignments: str) -> None:
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    for row in (heads, *rows):
        cells = map("{:{}{}}".format, row, alignments, widths)
        print(("  " + "  ".join(cells)).rstrip(), flush=True)


def print_note(text: str) -> None:
    lines = textwrap.wrap(" ".join(text.split()), 96)
    print(textwrap.indent("\n".join(lines), "  "), flush=True)


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:.2f}"
