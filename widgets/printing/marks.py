"""A figure's layers as shapes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from engine.base.arrays import Floats
from engine.presentation.figures.figure import Axis, Band, HeatMap, Line, Points
from engine.presentation.figures.layers import Layer, cell_colours
from engine.presentation.figures.spans import Span
from engine.presentation.figures.thinning import thinned
from widgets.printing.shapes import Disc, Patch, Picture, Shape, Stroke

_POINTS_PER_PIXEL = 0.6
"""A figure gives its widths and sizes in the screen's pixels."""
_PIXELS_PER_CELL = 8
"""Viewers smooth a picture as they enlarge it, which would blur cells of one pixel."""
_UNSEEN = 0.06
"""In points: half a dot at 600 dpi."""
_UNIT = Span(Axis(""), 0, 1)


@dataclass(frozen=True)
class PlotArea:
    """A rectangle, and the values at its edges. By default it is the unit square of a legend's sample."""

    box: QRectF
    x: Span = _UNIT
    y: Span = _UNIT

    def across(self, places: ArrayLike) -> Floats:
        return self.box.left() + self.x.share(places) * self.box.width()

    def down(self, places: ArrayLike) -> Floats:
        share = self.y.share(places)
        return self.box.top() + (share if self.y.axis.categories else 1 - share) * self.box.height()

    def points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        return np.column_stack([self.across(self.x.place(x)), self.down(self.y.place(y))])


def segment(x1: float, y1: float, x2: float, y2: float) -> Floats:
    return np.array([(x1, y1), (x2, y2)])


def layer_shapes(layers: Iterable[Layer], area: PlotArea, *, dark: bool = False, paper: bool = True) -> Iterator[Shape]:
    """Lines and bands may reach beyond the area. Symbols are those whose centres are in it."""
    unit, rim = (_POINTS_PER_PIXEL, 0.35) if paper else (1, 0)
    for layer in layers:
        match layer:
            case Line():
                runs = _unbroken(area.points(layer.x, layer.y))
                yield Stroke(runs, layer.style.colour(dark), layer.width * unit, layer.opacity, layer.style.dashes)
            case Band():
                yield Patch(area.points(*layer.outline), layer.style.colour(dark), layer.opacity)
            case Points():
                size, filling = layer.size * unit, (layer.style.colour(dark), layer.opacity, rim)
                outline = size * np.array([(at.x(), at.y()) for at in Symbols[layer.style.symbol].toFillPolygon()])
                inside, round_ = area.box.adjusted(-0.01, -0.01, 0.01, 0.01), layer.style.symbol == "o"
                for x, y in area.points(layer.x, layer.y).tolist():
                    if inside.left() <= x <= inside.right() and inside.top() <= y <= inside.bottom():
                        yield Disc(x, y, size / 2, *filling) if round_ else Patch(np.add(outline, (x, y)), *filling)
            case HeatMap():
                pixels = cell_colours(layer, dark)[::-1].repeat(_PIXELS_PER_CELL, 0).repeat(_PIXELS_PER_CELL, 1)
                height, width = pixels.shape[:2]
                yield Picture(area.box, QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888).copy())


def _unbroken(points: Floats) -> list[Floats]:
    gaps = np.flatnonzero(~np.isfinite(points).all(axis=1))
    runs = (run[np.isfinite(run).all(axis=1)] for run in np.split(points, gaps))
    return [thinned(run, _UNSEEN) for run in runs if len(run) > 1]
