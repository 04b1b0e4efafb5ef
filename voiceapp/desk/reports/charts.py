"""The geometry of the reports' charts. Templates draw them as SVG, in per cent of the plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

GRID_LINES = 4
MOST_DATES = 5

Days = Mapping[date, Sequence[tuple[str, str, int]]]  # each series' name, label and value


@dataclass(frozen=True)
class Mark:
    series: str
    label: str
    value: int
    y: float
    height: float


@dataclass(frozen=True)
class Column:
    day: date
    x: float
    left: float
    marks: list[Mark]
    labelled: bool


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    ticks: list[tuple[int, float]]  # value and y
    bar_width: float


def bar_chart(days: Days, *, stack: bool) -> Chart:
    """A bar a date. Each series is stacked on the one before, or else drawn in front of it."""
    values = ([value for *_, value in each] for each in days.values())
    step = _round_step(max(map(sum if stack else max, values)) / GRID_LINES)
    scale = 100 / (step * GRID_LINES)
    slot = 100 / len(days)
    width = round(min(0.7 * slot, 8), 2)
    label_every = math.ceil(len(days) / MOST_DATES)

    columns = []
    for index, (day, series) in enumerate(days.items()):
        marks, top = [], 0.0
        for name, label, value in series:
            top = top + value if stack else value
            if value:
                y, height = round(100 - top * scale, 2), round(value * scale, 2)
                marks.append(Mark(name, label, value, y, height))
        labelled = index % label_every == label_every // 2
        x = (index + 0.5) * slot
        columns.append(Column(day, round(x, 2), round(x - width / 2, 2), marks, labelled))
    ticks = [(step * line, 100 - 100 * line / GRID_LINES) for line in range(GRID_LINES + 1)]
    return Chart(columns, ticks, width)


def _round_step(least: float) -> int:
    """The smallest round, whole number that is not below `least`."""
    power = 10 ** math.floor(math.log10(max(least, 1)))
    steps = (int(step * power) for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10))
    return next(step for step in steps if step >= least)
