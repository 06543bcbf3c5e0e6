"""A figure's marks as shapes, in the plot and in the legend."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from engine.base.arrays import Floats
from engine.presentation.figures.figure import Band, HeatMap, Line, Mark, Points, Rule, Shade
from engine.presentation.figures.frame import Span, positions
from widgets.plots.drawings import BAND_OPACITY, RULE_WIDTH, SHADE_OPACITY, colour_scale, colour_table
from widgets.plots.look import Look
from widgets.printing.shapes import WHITE, Disc, Patch, Picture, Shape, Stroke

PAPER = Look(dark=False, background=WHITE)
_POINTS_PER_PIXEL = 0.6
"""A figure gives its widths and sizes in the screen's pixels."""
_PIXELS_PER_CELL = 8
"""Viewers smooth a picture as they enlarge it, which would blur cells of one pixel."""


@dataclass(frozen=True)
class Frame:
    """The plot's rectangle on the sheet, and the values at its edges."""

    box: QRectF
    x: Span
    y: Span

    def across(self, places: ArrayLike) -> Floats:
        return self.box.left() + _share(self.x, places) * self.box.width()

    def down(self, places: ArrayLike) -> Floats:
        share = _share(self.y, places)
        return self.box.top() + (share if self.y.axis.categories else 1 - share) * self.box.height()

    def points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        return np.column_stack([self.across(self.x.place(x)), self.down(self.y.place(y))])


def _share(span: Span, places: ArrayLike) -> Floats:
    return (np.asarray(places, float) - span.low) / (span.high - span.low)


def rectangle(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def segment(x1: float, y1: float, x2: float, y2: float) -> Floats:
    return np.array([(x1, y1), (x2, y2)])


def mark_shapes(mark: Mark, frame: Frame) -> Iterator[Shape]:
    """A heat map apart, they may reach beyond the frame, and are to be clipped to it."""
    box = frame.box
    match mark:
        case Line():
            yield _stroke(mark, _unbroken(frame.points(mark.x, mark.y)))
        case Band():
            low, high = frame.points(mark.x, mark.low), frame.points(mark.x, mark.high)
            known = np.isfinite(low + high).all(axis=1)
            yield Patch(np.vstack([low[known], high[known][::-1]]), mark.style.on_light, BAND_OPACITY)
        case Rule():
            x, y = frame.points([mark.value], [mark.value])[0]
            ends = (x, box.top(), x, box.bottom()) if mark.vertical else (box.left(), y, box.right(), y)
            yield _stroke(mark, _unbroken(segment(*ends)))
        case Shade():
            left, right = np.clip(frame.across(frame.x.place([mark.start, mark.stop])), box.left(), box.right())
            yield Patch(rectangle(left, box.top(), right, box.bottom()), mark.style.on_light, SHADE_OPACITY)
        case Points():
            yield Stroke(_error_bars(mark, frame), mark.style.on_light, 1.3 * _POINTS_PER_PIXEL, mark.opacity)
        case HeatMap():
            yield Picture(box, _cells(mark))


def symbols(mark: Points, frame: Frame) -> Iterator[Shape]:
    """Those whose centres are in the frame. They are not clipped, so one on the edge stays whole."""
    inside = frame.box.adjusted(-0.01, -0.01, 0.01, 0.01)
    for x, y in frame.points(mark.x, mark.y).tolist():
        if inside.left() <= x <= inside.right() and inside.top() <= y <= inside.bottom():
            yield _symbol(mark, x, y, mark.size)


def legend_sample(mark: Mark, left: float, right: float, y: float) -> Iterator[Shape]:
    match mark:
        case Line() | Rule():
            yield _stroke(mark, [segment(left, y, right, y)])
        case Band() | Shade():
            opacity = BAND_OPACITY if isinstance(mark, Band) else 2 * SHADE_OPACITY
            yield Patch(rectangle(left, y - 3, right, y + 3), mark.style.on_light, opacity)
        case Points():
            yield _symbol(mark, (left + right) / 2, y, min(mark.size, 12))


def _stroke(mark: Line | Rule, runs: list[Floats]) -> Stroke:
    width, opacity = (mark.width, mark.opacity) if isinstance(mark, Line) else (RULE_WIDTH, 1.0)
    return Stroke(runs, mark.style.on_light, width * _POINTS_PER_PIXEL, opacity, mark.style.dashes)


def _unbroken(points: Floats) -> list[Floats]:
    gaps = np.flatnonzero(~np.isfinite(points).all(axis=1))
    runs = (run[np.isfinite(run).all(axis=1)] for run in np.split(points, gaps))
    return [run for run in runs if len(run) > 1]


def _error_bars(mark: Points, frame: Frame) -> list[Floats]:
    ends = [[frame.points(x, mark.y) for x in mark.x_interval]] if mark.x_interval else []
    ends += [[frame.points(mark.x, y) for y in mark.y_interval]] if mark.y_interval else []
    return [bar for pair in ends for bar in np.stack(pair, axis=1) if np.isfinite(bar).all()]


def _symbol(mark: Points, x: float, y: float, pixels: float) -> Shape:
    size, colour, rim = pixels * _POINTS_PER_PIXEL, mark.style.on_light, 0.35
    if mark.style.symbol == "o":
        return Disc(x, y, size / 2, colour, mark.opacity, rim)
    outline = np.array([(corner.x(), corner.y()) for corner in Symbols[mark.style.symbol].toFillPolygon()])
    return Patch(outline * size + (x, y), colour, mark.opacity, rim)


def _cells(mark: HeatMap) -> QImage:
    shares = np.clip(_share(colour_scale(mark), positions(mark.scale, mark.values[::-1])), 0, 1)
    colours = colour_table(mark, PAPER)[np.rint(255 * np.nan_to_num(shares)).astype(int)]
    colours[np.isnan(shares)] = 255
    pixels = colours.repeat(_PIXELS_PER_CELL, axis=0).repeat(_PIXELS_PER_CELL, axis=1)
    height, width = pixels.shape[:2]
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
