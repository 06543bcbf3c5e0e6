"""Draws a `Figure` with pyqtgraph."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QToolTip

from engine.presentation.figures.figure import Figure, HeatMap
from engine.presentation.figures.layers import Layer, colour_table, layers
from engine.presentation.figures.readout import nearest, readout
from engine.presentation.figures.spans import Span, colour_scale, fit_spans
from widgets.plots.axes import PlainAxis
from widgets.plots.drawings import ITEMS, draw
from widgets.plots.labels import Labels
from widgets.plots.legend import Legend
from widgets.plots.look import Look
from widgets.text import plain_tip


class Canvas(pg.GraphicsLayoutWidget):
    """The legend, the plot and, for a heat map, its colour bar. The frame always fits the figure."""

    clicked = Signal(QPoint)
    """Carries the place on the screen."""

    def __init__(self, look: Look, legend_rows: int) -> None:
        super().__init__()
        self.setAntialiasing(True)
        # A right click goes to the card's menu, and never to pyqtgraph's own export menu.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.scene().contextMenu.clear()
        self._shown: tuple[Figure, Span, Span] | None = None
        self._items: list[QGraphicsItem] = []
        self._legend = Legend(look, legend_rows)
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.labels = Labels(self._box)
        self._bar_box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._bar = pg.ImageItem()
        self._bar_box.addItem(self._bar)
        self._left, self._bottom, self._bar_axis = PlainAxis("left"), PlainAxis("bottom"), PlainAxis("right")
        for axis, box in ((self._left, self._box), (self._bottom, self._box), (self._bar_axis, self._bar_box)):
            axis.linkToView(box)
        self.ci.setSpacing(0)
        self.ci.setContentsMargins(4, 2, 8, 2)
        self.addItem(self._legend, 0, 0, colspan=5)
        self.addItem(self._left, 2, 0)
        self.addItem(self._box, 2, 1)
        self.addItem(self._bar_box, 2, 3)
        self.addItem(self._bar_axis, 2, 4)
        self.addItem(self._bottom, 3, 1)
        self.ci.layout.setRowFixedHeight(1, 8)
        self.ci.layout.setColumnFixedWidth(2, 10)
        self.ci.layout.setRowStretchFactor(2, 100)
        self.ci.layout.setColumnStretchFactor(1, 100)
        self.look = look
        self.set_look(look)

    @property
    def figure(self) -> Figure | None:
        return self._shown[0] if self._shown else None

    def set_look(self, look: Look) -> None:
        self.look = look
        self.setBackground(look.background)
        if self.figure:
            self.show_figure(self.figure)

    def show_figure(self, figure: Figure) -> None:
        x, y = fit_spans(figure)
        self._shown = figure, x, y
        self._match_items(drawn := list(layers(figure.marks)))
        for item, layer in zip(self._items, drawn, strict=True):
            draw(item, layer, x, y, self.look)
        self._box.invertY(bool(figure.y.categories))
        self._box.setRange(xRange=(x.low, x.high), yRange=(y.low, y.high), padding=0)
        self._bottom.show_span(x, self.look)
        self._left.show_span(y, self.look)
        self._legend.show_marks(figure.marks, self.look)
        self.labels.show_figure(figure, x, y, self.look)
        self._show_colour_bar(figure.heat_map)

    def _match_items(self, drawn: list[Layer]) -> None:
        kinds = [ITEMS[type(layer)] for layer in drawn]
        if kinds == list(map(type, self._items)):
            return
        self._box.clear()
        self._items = [kind() for kind in kinds]
        for depth, item in enumerate(self._items):
            self._box.addItem(item, ignoreBounds=True)
            item.setZValue(depth)

    def _show_colour_bar(self, mark: HeatMap | None) -> None:
        self._bar_box.setFixedWidth(12 if mark else 0)
        self._bar_box.setVisible(mark is not None)
        self._bar_axis.setVisible(mark is not None)
        if mark is None:
            self._bar_axis.setWidth(0)
            return
        scale = colour_scale(mark)
        self._bar.setImage(colour_table(mark, self.look.dark)[None], levels=(0, 255))
        self._bar.setRect(QRectF(0, scale.low, 1, scale.high - scale.low))
        self._bar_box.setRange(xRange=(0, 1), yRange=(scale.low, scale.high), padding=0)
        self._bar_axis.show_span(scale, self.look)

    def label_at(self, place: QPoint) -> tuple[str, str] | None:
        """Returns the label of the point or curve at this place on the screen, and the name of its mark."""
        if self._shown and (position := self._position(place)) and (found := nearest(*self._shown, *position)):
            mark, index = found
            return (mark.labels[index], mark.name) if mark.labels else None
        return None

    def row_at(self, place: QPoint) -> int | None:
        """Returns the category that is level with this place on the screen, be it on its bar or on its name."""
        point = self.mapToScene(self.viewport().mapFromGlobal(place))
        row = round(self._box.mapSceneToView(point).y())
        return row if self.figure and 0 <= row < len(self.figure.y.categories) else None

    def _position(self, place: QPoint) -> tuple[float, float] | None:
        point = self.mapToScene(self.viewport().mapFromGlobal(place))
        inside = self._box.mapSceneToView(point)
        return (inside.x(), inside.y()) if self._box.sceneBoundingRect().contains(point) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.globalPosition().toPoint()
        lines = readout(*self._shown, *position) if self._shown and (position := self._position(place)) else []
        QToolTip.showText(place, plain_tip("\n".join(lines), wrap=False), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.globalPosition().toPoint())

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:  # pyqtgraph calls this with none while it is being set up.
            self._left.fit_canvas(self.width())

    def viewportEvent(self, event: QEvent) -> bool:
        # When the pointer rests, the scene would replace the read-out with its own, empty, tooltip.
        return event.type() == QEvent.Type.ToolTip or super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the page.
