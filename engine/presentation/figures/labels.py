"""Where names and notes are written on a plot, so that they cover no curve, no point and no other text.

Lengths are those of the screen or the page, from the plot's top left corner.
"""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.presentation.figures.figure import Figure, Line, Points, Rule
from engine.presentation.figures.layers import layers
from engine.presentation.figures.spans import Span
from engine.presentation.figures.style import INK, Style

_SAMPLES = 160
"""Of each line, along its length."""
_STOPS = 24
"""The places along a line that are tried for its name."""
_CROWDS_TEXT, _COVERS_A_LINE, _COVERS_A_POINT, _COVERS_TEXT = 3.0, 20.0, 200.0, 1000.0
"""What each fault of a place costs."""
_BETWEEN_CURVES = 2.0
_CLEAR_OF_OTHERS = 3.0
"""In lines of text. A name that is nearer than this to another curve could be taken for that one's."""


@dataclass(frozen=True)
class Label:
    lines: tuple[str, ...]
    style: Style
    x: float
    y: float
    """Of its centre."""
    width: float
    height: float

    def distances(self, points: Floats) -> Floats:
        """Returns how far each row of (x, y) lies outside it."""
        outside = np.abs(points - (self.x, self.y)) - (self.width / 2, self.height / 2)
        return np.hypot(*np.maximum(outside, 0).T)

    def overlaps(self, other: "Label") -> bool:
        across, down = (self.width + other.width) / 2, (self.height + other.height) / 2
        return abs(self.x - other.x) < across and abs(self.y - other.y) < down


@dataclass(frozen=True)
class Frame:
    x: Span
    y: Span
    width: float
    height: float
    text_width: Callable[[str], float]
    leading: float

    def points(self, x: Floats, y: Floats) -> Floats:
        across, up = self.x.share(self.x.place(x)), self.y.share(self.y.place(y))
        return np.column_stack([across * self.width, (up if self.y.axis.categories else 1 - up) * self.height])

    def along(self, line: Line) -> Floats:
        """Returns evenly spaced points of the part of a line that is in view."""
        corners = self.points(line.x, line.y)
        steps = np.nan_to_num(np.hypot(*np.diff(corners, axis=0).T))
        if not steps.sum():
            return np.empty((0, 2))
        lengths = np.r_[0, steps.cumsum()]
        stops = np.linspace(0, lengths[-1], max(_SAMPLES, int(2 * min(lengths[-1] / self.leading, 1000))))
        points = np.column_stack([np.interp(stops, lengths, column) for column in corners.T])
        return points[((points >= -1) & (points <= (self.width + 1, self.height + 1))).all(axis=1)]

    def label(self, text: str, style: Style, x: float, y: float) -> Label:
        """Returns the label that is centred as near to this place as the frame allows."""
        lines = tuple(text.splitlines())
        width, height = max(map(self.text_width, lines)) + self.leading / 2, len(lines) * self.leading
        x, y = min(max(x, width / 2), self.width - width / 2), min(max(y, height / 2), self.height - height / 2)
        return Label(lines, style, x, y, width, height)


def place_labels(figure: Figure, frame: Frame) -> list[Label]:
    """Returns the names of the labelled marks, and the figure's note. Points come first, having the fewest places."""
    marks = sorted((mark for mark in figure.marks if mark.labelled), key=lambda mark: not isinstance(mark, Points))
    if not (marks or figure.note):
        return []
    drawn, nothing = list(layers(figure.marks)), np.empty((0, 2))
    lines = [(layer, frame.along(layer)) for layer in drawn if isinstance(layer, Line)]
    symbols = np.vstack([nothing, *(frame.points(layer.x, layer.y) for layer in drawn if isinstance(layer, Points))])
    placed: list[Label] = []

    def cost(label: Label) -> float:
        crossed = sum(bool((label.distances(points) < frame.leading / 8).any()) for _, points in lines)
        hidden = int((label.distances(symbols) < frame.leading / 3).sum())
        roomy = replace(label, width=label.width + 2 * frame.leading, height=label.height + 2 * frame.leading)
        texts = _COVERS_TEXT * sum(map(label.overlaps, placed)) + _CROWDS_TEXT * sum(map(roomy.overlaps, placed))
        return _COVERS_A_LINE * crossed + _COVERS_A_POINT * hidden + texts

    def place(candidates: Iterator[tuple[Label, float]]) -> None:
        if best := min(candidates, key=lambda candidate: cost(candidate[0]) + candidate[1], default=None):
            placed.append(best[0])

    for mark in marks:
        if isinstance(mark, Points):
            place(_around(mark, frame))
        elif isinstance(mark, Line | Rule):
            course = np.vstack([nothing, *(points for line, points in lines if line.name == mark.name)])
            others = np.vstack([nothing, *(points for line, points in lines if line.name != mark.name)])
            place(_beside(mark, course, others, frame))
    if figure.note:
        place(_anywhere(figure.note, frame))
    return placed


def _around(mark: Points, frame: Frame) -> Iterator[tuple[Label, float]]:
    """Yields each place for a point's name with its cost, which grows with its distance."""
    ((x, y),) = frame.points(mark.x[:1], mark.y[:1])
    size = frame.label(mark.name, mark.style, x, y)
    for reach in (0.5, 1.0, 1.6):
        across, down = size.width / 2 + 0.3 * frame.leading, size.height / 2 + reach * frame.leading
        for order, (right, below) in enumerate(((0, -1), (0, 1), (-1, -1), (1, 1), (1, -1), (-1, 1))):
            yield frame.label(mark.name, mark.style, x + right * across, y + below * down), 4 * reach + order / 4


def _beside(mark: Line | Rule, course: Floats, others: Floats, frame: Frame) -> Iterator[tuple[Label, float]]:
    """Yields places just above and below a line. The cheapest is near the middle, on the side away from the others."""
    for x, y in course[:: max(len(course) // _STOPS, 1)]:
        size = frame.label(mark.name, mark.style, x, y)
        under = course[np.abs(course[:, 0] - size.x) <= size.width / 2 + 1, 1]
        if not len(under):
            continue
        gap = size.height / 2 + frame.leading / 5
        for height in (under.min() - gap, under.max() + gap):
            label = frame.label(mark.name, mark.style, size.x, height)
            clearance = label.distances(others).min(initial=np.inf) / frame.leading
            slope = min(np.ptp(under) / frame.leading, 4) / 2
            nearby = others[np.abs(others[:, 0] - label.x) <= label.width / 2, 1]
            between = _BETWEEN_CURVES if ((nearby < under.mean()) == (height < under.mean())).any() else 0
            off_centre = 3 * abs(label.x / frame.width - 0.5)
            yield label, max(_CLEAR_OF_OTHERS - clearance, 0) + slope + between + off_centre


def _anywhere(note: str, frame: Frame) -> Iterator[tuple[Label, float]]:
    note = _wrapped(note, frame)
    for down in np.linspace(0, 1, 7):
        for across in np.linspace(1, 0, 7):
            yield frame.label(note, INK, across * frame.width, down * frame.height), down


def _wrapped(text: str, frame: Frame) -> str:
    """Returns the text with its own line breaks or, on a plot that is too narrow for those, with more."""
    letters, wrapped = max(map(len, text.splitlines())), text
    while letters > 1 and frame.label(wrapped, INK, 0, 0).width > frame.width:
        letters -= 1
        wrapped = textwrap.fill(text, letters)
    return wrapped
