"""The numbers behind a figure, as one long table."""

import math
from collections.abc import Iterator

import numpy as np

from engine.base.csv_output import Cell
from engine.presentation.figures.figure import Axis, Band, Figure, HeatMap, Line, Mark, Points, Rule, Shade

_Row = dict[str, float]
_KINDS = {Line: "line", Band: "band", Points: "point", Rule: "guide", Shade: "shading", HeatMap: "cell"}


def figure_table(figure: Figure) -> list[list[Cell]]:
    """A row for each point of each mark, and only the columns that some mark fills."""
    rows = [(mark, row) for mark in figure.marks for row in _rows(mark)]
    x, y = figure.x.label, figure.y.label or "Category"
    colour = figure.heat_map.scale.label if figure.heat_map else ""
    titles = {"x": x, "x_low": f"{x}: low", "x_high": f"{x}: high"}
    titles |= {"y": y, "y_low": f"{y}: low", "y_high": f"{y}: high", "colour": colour}
    keys = [key for key in titles if any(key in row for _, row in rows)]
    axes = {"x": figure.x, "y": figure.y}
    table: list[list[Cell]] = [["Series", "Drawn as", *(titles[key] for key in keys)]]
    for mark, row in rows:
        table.append([mark.name, _KINDS[type(mark)], *(_cell(row.get(key), axes.get(key)) for key in keys)])
    return table


def _cell(value: float | None, axis: Axis | None) -> Cell:
    if value is None:
        return math.nan
    return axis.categories[round(value)] if axis and axis.categories else value


def _rows(mark: Mark) -> Iterator[_Row]:
    match mark:
        case Line():
            columns = {"x": mark.x, "y": mark.y}
        case Band():
            columns = {"x": mark.x, "y_low": mark.low, "y_high": mark.high}
        case Points():
            columns = {"x": mark.x, "y": mark.y}
            columns |= zip(("x_low", "x_high"), mark.x_interval or (), strict=False)
            columns |= zip(("y_low", "y_high"), mark.y_interval or (), strict=False)
        case Rule():
            columns = {"x" if mark.vertical else "y": np.array([mark.value])}
        case Shade():
            columns = {"x_low": np.array([mark.start]), "x_high": np.array([mark.stop])}
        case HeatMap():
            x, y = np.meshgrid(mark.x, mark.y)
            columns = {"x": x.ravel(), "y": y.ravel(), "colour": mark.values.ravel()}
    for values in zip(*columns.values(), strict=True):
        yield dict(zip(columns, map(float, values), strict=True))
