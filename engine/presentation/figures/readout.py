"""What lies under the pointer."""

import numpy as np

from engine.explore.wording import number
from engine.presentation.figures.figure import Bars, Curves, Figure, HeatMap, Line, Points
from engine.presentation.figures.spans import Span

_NEAR = 0.04
"""How close the pointer must be to a point, as a share of the plot."""


def _coordinate(span: Span, value: float) -> str:
    return span.axis.categories[round(value)] if span.axis.categories else f"{span.axis.label}: {number(value)}"


def readout(figure: Figure, x: Span, y: Span, across: float, up: float) -> list[str]:
    """Returns what stands at (`across`, `up`): a map's cell, or else what is near, or else the lines' values."""
    if cells := figure.heat_map:
        column, row = _column(cells, x, across), np.abs(y.place(cells.y) - up).argmin()
        value = f"{cells.scale.label}: {number(cells.values[row, column])}"
        return [_coordinate(x, cells.x[column]), _coordinate(y, cells.y[row]), value]
    if not (found := nearest(figure, x, y, across, up)):
        return _lines(figure, x, across)
    mark, index = found
    lines = [*mark.labels[index : index + 1], mark.name]
    if isinstance(mark, Curves):
        column = _column(mark, x, across)
        lines += [_coordinate(x, mark.x[column]), _coordinate(y, mark.y[index, column])]
    else:
        for span, values, interval in ((x, mark.x, mark.x_interval), (y, mark.y, mark.y_interval)):
            limits = f" ({number(interval[0][index])} to {number(interval[1][index])})" if interval else ""
            lines.append(_coordinate(span, values[index]) + limits)
    return list(dict.fromkeys(filter(None, lines)))


def nearest(figure: Figure, x: Span, y: Span, across: float, up: float) -> tuple[Points | Curves, int] | None:
    """Returns the mark that the pointer is on, and the index of the point, bar or curve within it."""
    least, found = _NEAR, None
    for mark in figure.marks:
        if isinstance(mark, Points | Curves) and mark.y.size:
            if isinstance(mark, Curves):
                column = _column(mark, x, across)
                sideways, heights = x.place(mark.x[column]) - across, mark.y[:, column]
            else:
                sideways, heights = x.place(mark.x) - across, mark.y
            if isinstance(mark, Bars):
                # The whole length of a bar counts, not its tip alone.
                is_beyond = sideways * (x.place(mark.start) - across) > 0
                sideways = np.where(is_beyond, sideways, 0)
            offsets = sideways / (x.high - x.low), (y.place(heights) - up) / (y.high - y.low)
            distances = np.nan_to_num(np.hypot(*offsets), nan=np.inf)
            if distances.min() <= least:
                least, found = distances.min(), (mark, int(distances.argmin()))
    return found


def _column(mark: Line | Curves | HeatMap, x: Span, across: float) -> int:
    return int(np.nan_to_num(np.abs(x.place(mark.x) - across), nan=np.inf).argmin())


def _lines(figure: Figure, x: Span, across: float) -> list[str]:
    lines: list[str] = []
    for mark in figure.marks:
        if isinstance(mark, Line) and mark.name and len(mark.x) > 2:
            index = _column(mark, x, across)
            lines = [*(lines or [_coordinate(x, mark.x[index])]), f"{mark.name}: {number(mark.y[index])}"]
    return lines
