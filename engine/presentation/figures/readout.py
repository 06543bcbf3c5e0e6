"""The numbers under the pointer."""

import numpy as np

from engine.explore.wording import number
from engine.presentation.figures.figure import Figure, Line, Points
from engine.presentation.figures.spans import Span

_NEAR = 0.04
"""How close the pointer must be to a point, as a share of the plot."""


def _coordinate(span: Span, value: float) -> str:
    return span.axis.categories[round(value)] if span.axis.categories else f"{span.axis.label}: {number(value)}"


def readout(figure: Figure, x: Span, y: Span, across: float, up: float) -> list[str]:
    """Lines of text for the position (`across`, `up`): a map's cell, else a near point, else the curves."""
    if mark := figure.heat_map:
        column, row = np.abs(x.place(mark.x) - across).argmin(), np.abs(y.place(mark.y) - up).argmin()
        value = f"{mark.scale.label}: {number(mark.values[row, column])}"
        return [_coordinate(x, mark.x[column]), _coordinate(y, mark.y[row]), value]
    return _near_point(figure, x, y, across, up) or _curves(figure, x, across)


def _near_point(figure: Figure, x: Span, y: Span, across: float, up: float) -> list[str]:
    nearest, lines = _NEAR, []
    for mark in figure.marks:
        if isinstance(mark, Points) and len(mark.x):
            offsets = (x.place(mark.x) - across) / (x.high - x.low), (y.place(mark.y) - up) / (y.high - y.low)
            distances = np.nan_to_num(np.hypot(*offsets), nan=np.inf)
            i = distances.argmin()
            if distances[i] < nearest:
                nearest, lines = distances[i], [mark.name]
                for span, values, interval in ((x, mark.x, mark.x_interval), (y, mark.y, mark.y_interval)):
                    limits = f" ({number(interval[0][i])} to {number(interval[1][i])})" if interval else ""
                    lines.append(_coordinate(span, values[i]) + limits)
    return list(dict.fromkeys(filter(None, lines)))


def _curves(figure: Figure, x: Span, across: float) -> list[str]:
    lines: list[str] = []
    for mark in figure.marks:
        if isinstance(mark, Line) and mark.name and len(mark.x) > 2:
            i = np.nan_to_num(np.abs(x.place(mark.x) - across), nan=np.inf).argmin()
            lines = [*(lines or [_coordinate(x, mark.x[i])]), f"{mark.name}: {number(mark.y[i])}"]
    return lines
