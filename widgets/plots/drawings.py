"""The pyqtgraph items of each kind of mark. They are kept and updated, so that a moving slider creates none."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsRectItem

from engine.base.arrays import Floats
from engine.presentation.figures.figure import Band, HeatMap, Line, Points, Rule, Shade
from engine.presentation.figures.frame import Span, cell_edges, fit_span, positions
from widgets.plots.look import Look

BAND_OPACITY = 0.18
SHADE_OPACITY = 0.10
# Qt draws lines of one pixel several times faster than wider ones.
RULE_WIDTH = 1.0


def colour_scale(mark: HeatMap) -> Span:
    return fit_span(mark.scale, [mark.values], margin=0)


def colour_table(mark: HeatMap, look: Look) -> Any:
    """256 rows of red, green, blue. The ends are soft enough for ink to be read on top."""
    if mark.diverging:
        stops = ["#b5590f", "#33373d", "#1f7ab8"] if look.dark else ["#e8893a", "#f7f7f5", "#4a9fd0"]
    else:
        stops = ["#1b2430", "#1f5f8b", "#2a8f86"] if look.dark else ["#fbfbe3", "#8fd0c3", "#3f83bf"]
    return pg.ColorMap(None, [QColor(stop) for stop in stops]).getLookupTable(nPts=256, alpha=False)


class FramedCurve(pg.PlotCurveItem):
    """Takes the frame as its bounds. pyqtgraph would measure the data and the pen again at every change."""

    def __init__(self) -> None:
        self._frame = QRectF()
        super().__init__(antialias=True)

    def set_frame(self, x: Span, y: Span) -> None:
        self.prepareGeometryChange()
        self._frame = QRectF(x.low, y.low, x.high - x.low, y.high - y.low)

    def boundingRect(self) -> QRectF:
        return self._frame


class Drawing:
    items: tuple[Any, ...]

    def update(self, mark: Any, x: Span, y: Span, look: Look) -> None:
        raise NotImplementedError


class LineDrawing(Drawing):
    def __init__(self) -> None:
        self.items = (FramedCurve(),)

    def update(self, mark: Line, x: Span, y: Span, look: Look) -> None:
        pen = look.pen(mark.style, mark.width, mark.opacity)
        self.items[0].set_frame(x, y)
        self.items[0].setSegmentedLineMode("off")  # Separate segments would restart the dashes at each point.
        self.items[0].setData(x.place(mark.x), y.place(mark.y), pen=pen, connect="finite", antialias=True)


class BandDrawing(Drawing):
    def __init__(self) -> None:
        self.items = (QGraphicsPathItem(),)
        self.items[0].setPen(QPen(Qt.PenStyle.NoPen))

    def update(self, mark: Band, x: Span, y: Span, look: Look) -> None:
        along, low, high = x.place(mark.x), y.place(mark.low), y.place(mark.high)
        known = np.isfinite(along + low + high)
        outline = np.r_[along[known], along[known][::-1]], np.r_[low[known], high[known][::-1]]
        self.items[0].setPath(pg.arrayToQPath(*outline))
        self.items[0].setBrush(look.colour(mark.style, BAND_OPACITY))


class PointsDrawing(Drawing):
    def __init__(self) -> None:
        self.items = (FramedCurve(), pg.ScatterPlotItem(antialias=True))

    def update(self, mark: Points, x: Span, y: Span, look: Look) -> None:
        bars, dots = self.items
        across, up = x.place(mark.x), y.place(mark.y)
        ends: list[tuple[Floats, Floats]] = [(np.empty(0), np.empty(0))]
        if mark.x_interval:
            ends.append((x.place(mark.x_interval).T.ravel(), np.repeat(up, 2)))
        if mark.y_interval:
            ends.append((np.repeat(across, 2), y.place(mark.y_interval).T.ravel()))
        segments = np.concatenate(ends, axis=1).reshape(2, -1, 2)
        whole = segments[:, np.isfinite(segments).all(axis=(0, 2))].reshape(2, -1)
        bars.set_frame(x, y)
        bars.setData(*whole, connect="pairs", pen=look.pen(mark.style, 1.5, mark.opacity, solid=True))
        known = np.isfinite(across + up)
        dots.setData(
            across[known],
            up[known],
            symbol=mark.style.symbol,
            size=mark.size,
            brush=look.colour(mark.style, mark.opacity),
            pen=pg.mkPen(look.background, width=0.6),
        )


class RuleDrawing(Drawing):
    def __init__(self) -> None:
        self.items = (FramedCurve(),)

    def update(self, mark: Rule, x: Span, y: Span, look: Look) -> None:
        twice = [mark.value] * 2
        ends = (x.place(twice), [y.low, y.high]) if mark.vertical else ([x.low, x.high], y.place(twice))
        self.items[0].set_frame(x, y)
        self.items[0].setData(*map(np.asarray, ends), pen=look.pen(mark.style, RULE_WIDTH), connect="finite")


class ShadeDrawing(Drawing):
    def __init__(self) -> None:
        self.items = (QGraphicsRectItem(),)
        self.items[0].setPen(QPen(Qt.PenStyle.NoPen))

    def update(self, mark: Shade, x: Span, y: Span, look: Look) -> None:
        start, stop = np.clip(x.place([mark.start, mark.stop]), x.low, x.high)
        self.items[0].setRect(QRectF(start, y.low, stop - start, y.high - y.low))
        self.items[0].setBrush(look.colour(mark.style, SHADE_OPACITY))


class HeatMapDrawing(Drawing):
    def __init__(self) -> None:
        self.items = (pg.ImageItem(axisOrder="row-major"),)

    def update(self, mark: HeatMap, x: Span, y: Span, look: Look) -> None:
        scale = colour_scale(mark)
        cells = np.clip(positions(mark.scale, mark.values), scale.low, scale.high)
        self.items[0].setImage(cells, levels=(scale.low, scale.high), lut=colour_table(mark, look))
        (left, right), (bottom, top) = cell_edges(positions(x.axis, mark.x)), cell_edges(positions(y.axis, mark.y))
        self.items[0].setRect(QRectF(left, bottom, right - left, top - bottom))


DRAWINGS: dict[type, type[Drawing]] = {
    Line: LineDrawing,
    Band: BandDrawing,
    Points: PointsDrawing,
    Rule: RuleDrawing,
    Shade: ShadeDrawing,
    HeatMap: HeatMapDrawing,
}
