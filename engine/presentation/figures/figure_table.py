"""The numbers behind a figure, as one long table."""

import math
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from engine.base.arrays import Floats
from engine.base.csv_output import Cell
from engine.presentation.figures.figure import (
    Axis,
    Band,
    Bars,
    Curves,
    Figure,
    HeatMap,
    Line,
    Mark,
    Points,
    Rule,
    Shade,
)

_KINDS = {Line: "line", Curves: "line", Band: "band", Points: "point", Bars: "bar"}
_KINDS |= {Rule: "guide", Shade: "shading", HeatMap: "cell"}


def figure_table(figure: Figure) -> list[list[Cell]]:
    """Returns a row for each point of each mark, with only the columns that some mark fills."""
    x, y = figure.x.label, figure.y.label or "Category"
    titles = {"label": "Label", "x": x, "x_low": f"{x}: low", "x_high": f"{x}: high"}
    titles |= {"y": y, "y_low": f"{y}: low", "y_high": f"{y}: high"}
    titles |= {"colour": figure.heat_map.scale.label if figure.heat_map else ""}
    axes = {"x": figure.x, "y": figure.y}
    marks = [(mark, _columns(mark)) for mark in figure.marks]
    keys = [key for key in titles if any(len(columns.get(key, ())) for _, columns in marks)]
    table: list[list[Cell]] = [["Series", "Drawn as", *(titles[key] for key in keys)]]
    for mark, columns in marks:
        count = max(map(len, columns.values()))
        cells = [_cells(columns.get(key, ()), axes.get(key)) or [math.nan] * count for key in keys]
        table += map(list, zip(repeat(mark.name, count), repeat(_KINDS[type(mark)], count), *cells, strict=True))
    return table


def _cells(values: Floats | Sequence[str], axis: Axis | None) -> Sequence[Cell]:
    if not isinstance(values, np.ndarray):
        return values
    numbers = values.astype(float).tolist()
    return [axis.categories[round(value)] for value in numbers] if axis and axis.categories else numbers


def _columns(mark: Mark) -> dict[str, Floats | Sequence[str]]:
    match mark:
        case Line():
            return {"x": mark.x, "y": mark.y}
        case Curves():
            labels = mark.labels or [str(line + 1) for line in range(len(mark.y))]
            repeated = [label for label in labels for _ in mark.x]
            return {"label": repeated, "x": np.tile(mark.x, len(mark.y)), "y": mark.y.ravel()}
        case Band():
            return {"x": mark.x, "y_low": mark.low, "y_high": mark.high}
        case Points():
            (x_low, x_high), (y_low, y_high) = mark.x_interval or ((), ()), mark.y_interval or ((), ())
            intervals = {"x_low": x_low, "x_high": x_high, "y_low": y_low, "y_high": y_high}
            return {"label": mark.labels, "x": mark.x, "y": mark.y, **intervals}
        case Rule():
            return {"x" if mark.vertical else "y": np.array([mark.value])}
        case Shade():
            return {"x_low": np.array([mark.start]), "x_high": np.array([mark.stop])}
        case HeatMap():
            x, y = np.meshgrid(mark.x, mark.y)
            return {"x": x.ravel(), "y": y.ravel(), "colour": mark.values.ravel()}
