"""Lays a figure out for print. The width is given; long text wraps, and the sheet grows as tall as it must."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from engine.presentation.figures.figure import Figure, HeatMap, Mark, Points
from engine.presentation.figures.labels import Frame, place_labels
from engine.presentation.figures.layers import colour_table, layers, legend_entries
from engine.presentation.figures.spans import Span, colour_scale, fit_spans
from engine.presentation.figures.ticks import MOST_TICKS, ticks
from widgets.printing.lettering import Type
from widgets.printing.marks import PlotArea, layer_shapes, segment
from widgets.printing.shapes import BLACK, POINTS_PER_MM, Inset, Patch, Shape, Sheet, Stroke, Text

_MARGIN = 4.0
_TICK, _GAP = 2.5, 2.5
_AXIS_WIDTH = 0.6
_ROW = 19.0
_BAR_GAP, _BAR_WIDTH, _BAR_STEPS = 8.0, 7.0, 128
_SAMPLE_WIDTH, _ENTRY_GAP = 17.0, 9.0


def figure_sheet(figure: Figure, width_mm: float, *, titled: bool = True) -> Sheet:
    width = width_mm * POINTS_PER_MM
    letters = Type(8 if width_mm <= 120 else 9)
    shapes: list[Shape] = []
    top = _MARGIN
    if titled:
        heading = Type(letters.size + 1, bold=True)
        for line in heading.wrap(figure.title, width - 2 * _MARGIN):
            shapes.append(Text(_MARGIN, top + heading.size, line, heading.size, bold=True))
            top += heading.leading
        top += 3
    top = _add_legend(shapes, figure.marks, letters, top, width) + 0.8 * letters.size

    (x, y), heat, drawn = fit_spans(figure), figure.heat_map, list(layers(figure.marks))
    # A few rows of names need only a strip.
    height = min(0.3 * width + 62, _ROW * len(figure.y.categories) or np.inf)
    left = _Upright.fit(y, letters, height, width)
    height = max(height, left.least_height)
    bar = _Upright.fit(colour_scale(heat), letters, height, width) if heat else None
    start, stop = _MARGIN + left.width, width - _MARGIN - (_BAR_GAP + _BAR_WIDTH + bar.width if bar else 4)
    area = PlotArea(QRectF(start, top, stop - start, height), x, y)

    shapes.append(
        Inset([*layer_shapes((layer for layer in drawn if not isinstance(layer, Points)), area)], clip=area.box)
    )
    shapes += left.shapes(area, start, -1)
    bottom = _add_bottom_axis(shapes, area, letters, width)
    # Symbols are not clipped, so one on the edge stays whole.
    shapes += layer_shapes((layer for layer in drawn if isinstance(layer, Points)), area)
    shapes += _labels(figure, area, Type(letters.size, bold=True))
    if heat and bar:
        bar_area = PlotArea(QRectF(stop + _BAR_GAP, top, _BAR_WIDTH, height), x, bar.span)
        shapes += [*_colour_bar(heat, bar_area.box), *bar.shapes(bar_area, bar_area.box.right(), 1)]
    return Sheet(width, round(bottom + _MARGIN), shapes, figure.title, figure.caption)


def _labels(figure: Figure, area: PlotArea, letters: Type) -> Iterator[Text]:
    box = area.box
    for label in place_labels(figure, Frame(area.x, area.y, box.width(), box.height(), letters.width, letters.leading)):
        x, colour = box.left() + label.x, label.style.on_light
        for row, line in enumerate(label.lines):
            y = box.top() + label.y + letters.middle + (row - (len(label.lines) - 1) / 2) * letters.leading
            yield Text(x, y, line, letters.size, "middle", bold=True, colour=colour)


def _add_legend(shapes: list[Shape], marks: tuple[Mark, ...], letters: Type, top: float, width: float) -> float:
    """Sets the legend above the plot, where it cannot cover the data, and returns where it ends."""
    entries = legend_entries(marks)
    indent, room = _SAMPLE_WIDTH + _GAP, width - 2 * _MARGIN
    lines = {name: letters.wrap(name, room - indent) for name in entries}
    widths = {
        name: indent + max(map(letters.width, wrapped), default=0) + _ENTRY_GAP for name, wrapped in lines.items()
    }
    left, bottom = _MARGIN, top
    for column in _columns(widths, room + _ENTRY_GAP):
        y = top
        for name in column:
            sample = QRectF(left, y + letters.size - letters.middle - 3, _SAMPLE_WIDTH, 6)
            shapes += layer_shapes(entries[name], PlotArea(sample))
            for line in lines[name]:
                shapes.append(Text(left + indent, y + letters.size, line, letters.size))
                y += letters.leading + 0.5
        left, bottom = left + max(map(widths.__getitem__, column)), max(bottom, y)
    return bottom


def _columns(widths: dict[str, float], room: float) -> list[list[str]]:
    """Returns the names in order down each column, in as few rows as fit."""
    names = list(widths)
    for rows in range(1, len(names)):
        columns = [names[start : start + rows] for start in range(0, len(names), rows)]
        if sum(max(map(widths.__getitem__, column)) for column in columns) <= room:
            return columns
    return [names] if names else []


@dataclass(frozen=True)
class _Upright:
    """A vertical axis, measured before the plot is placed."""

    span: Span
    letters: Type
    ticks: list[tuple[float, list[str]]]
    label: list[str]

    @classmethod
    def fit(cls, span: Span, letters: Type, height: float, sheet_width: float) -> "_Upright":
        found = ticks(span, min(MOST_TICKS, int(height / (2.2 * letters.size))))
        room = 0.42 * sheet_width if span.axis.categories else sheet_width
        wrapped = [(place, letters.wrap(text, room)) for place, text in found]
        return cls(span, letters, wrapped, letters.wrap(span.axis.label, height + 1.5 * letters.size))

    @property
    def width(self) -> float:
        return self._numbers_width + (_GAP + len(self.label) * self.letters.leading if self.label else 0)

    @property
    def least_height(self) -> float:
        return len(self.ticks) * (max((len(lines) for _, lines in self.ticks), default=0) * self.letters.leading + 2)

    @property
    def _numbers_width(self) -> float:
        return _TICK + _GAP + max((self.letters.width(line) for _, lines in self.ticks for line in lines), default=0)

    def shapes(self, area: PlotArea, x: float, side: int) -> Iterator[Shape]:
        """Yields the axis. `side` is -1 for an axis on the left of its plot, and 1 for one on the right."""
        letters, box = self.letters, area.box
        heights = area.down([place for place, _ in self.ticks]).tolist()
        runs = [segment(x, box.top(), x, box.bottom()), *(segment(x, y, x + side * _TICK, y) for y in heights)]
        yield Stroke(runs, BLACK, _AXIS_WIDTH)
        for y, (_, lines) in zip(heights, self.ticks, strict=True):
            for row, line in enumerate(lines):
                baseline = y + letters.middle + (row - (len(lines) - 1) / 2) * letters.leading
                yield Text(x + side * (_TICK + _GAP), baseline, line, letters.size, "end" if side < 0 else "start")
        first = x - self.width + 0.8 * letters.size if side < 0 else x + self._numbers_width + _GAP + letters.size
        for row, line in enumerate(self.label):
            yield Text(first + row * letters.leading, box.center().y(), line, letters.size, "middle", upward=True)


def _add_bottom_axis(shapes: list[Shape], area: PlotArea, letters: Type, width: float) -> float:
    """Returns where its label ends."""
    box = area.box
    for most in range(MOST_TICKS, 1, -1):
        found = ticks(area.x, most)
        places, halves = area.across([at for at, _ in found]), np.array([letters.width(text) / 2 for _, text in found])
        centres = np.clip(places, _MARGIN + halves, width - _MARGIN - halves)
        if np.all(np.diff(centres) > halves[:-1] + halves[1:] + 0.7 * letters.size):
            break
    y = box.bottom()
    runs = [segment(box.left(), y, box.right(), y), *(segment(x, y, x, y + _TICK) for x in places)]
    shapes.append(Stroke(runs, BLACK, _AXIS_WIDTH))
    y += _TICK + letters.size + 1
    shapes += [Text(x, y, text, letters.size, "middle") for x, (_, text) in zip(centres.tolist(), found, strict=True)]
    y += _GAP
    middle = box.center().x()
    for line in letters.wrap(area.x.axis.label, 2 * (min(middle, width - middle) - _MARGIN)):
        y += letters.leading
        shapes.append(Text(middle, y, line, letters.size, "middle"))
    return y + 0.25 * letters.size


def _colour_bar(heat: HeatMap, box: QRectF) -> Iterator[Shape]:
    """Yields the steps of a colour bar.

    Each step reaches under the next, or a renderer would leave a hairline between them.
    """
    colours, step = colour_table(heat, dark=False)[:, :3], box.height() / _BAR_STEPS
    for level in range(_BAR_STEPS):
        bottom, colour = box.bottom() - level * step, colours[round(255 * level / (_BAR_STEPS - 1))]
        left, right, top = box.left(), box.right(), max(bottom - 3 * step, box.top())
        yield Patch(
            np.array([(left, top), (right, top), (right, bottom), (left, bottom)]), f"#{colour.tobytes().hex()}"
        )
