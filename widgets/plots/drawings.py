"""The pyqtgraph item of each kind of layer. Items are kept and updated, so that a moving slider creates none."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QGraphicsPathItem

from engine.presentation.figures.figure import Band, HeatMap, Line, Points
from engine.presentation.figures.layers import Layer, cell_colours
from engine.presentation.figures.spans import Span
from widgets.plots.look import Look


class FramedCurve(pg.PlotCurveItem):
    """Takes the frame as its bounds. pyqtgraph would measure the data and the pen again at every change."""

    frame = QRectF()

    def boundingRect(self) -> QRectF:
        return self.frame


ITEMS = {Line: FramedCurve, Band: QGraphicsPathItem, Points: pg.ScatterPlotItem, HeatMap: pg.ImageItem}


def draw(item: Any, layer: Layer, x: Span, y: Span, look: Look) -> None:
    frame = QRectF(x.low, y.low, x.high - x.low, y.high - y.low)
    match layer:
        case Line():
            item.prepareGeometryChange()
            item.frame = frame
            item.setSegmentedLineMode("off")  # Separate segments would restart the dashes at each point.
            pen = look.pen(layer.style, layer.width, layer.opacity)
            item.setData(x.place(layer.x), y.place(layer.y), pen=pen, connect="finite", antialias=True)
        case Band():
            item.setPath(pg.arrayToQPath(x.place(layer.outline[0]), y.place(layer.outline[1])))
            item.setPen(QPen(Qt.PenStyle.NoPen))
            item.setBrush(look.colour(layer.style, layer.opacity))
        case Points():
            places = np.array([x.place(layer.x), y.place(layer.y)])
            brush, rim = look.colour(layer.style, layer.opacity), pg.mkPen(look.background, width=0.6)
            known = places[:, np.isfinite(places).all(0)]
            item.setData(*known, symbol=layer.style.symbol, size=layer.size, brush=brush, pen=rim, antialias=True)
        case HeatMap():
            item.setImage(cell_colours(layer, look.dark).swapaxes(0, 1), levels=(0, 255), rect=frame)
