"""Where values land on an axis. Log axes are applied here, since several pyqtgraph items ignore them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.presentation.figures.figure import Axis, Band, Bars, Curves, Figure, HeatMap, Line, Mark, Points, Rule

_MARGIN = 0.04


def positions(axis: Axis, values: ArrayLike) -> Floats:
    values = np.asarray(values, float)
    if not axis.log:
        return values
    with np.errstate(divide="ignore"):
        return np.log10(np.maximum(values, 0))


def _cell_edges(centres: Floats) -> tuple[float, float]:
    half = (centres[-1] - centres[0]) / (len(centres) - 1) / 2 if len(centres) > 1 else 0.5
    return float(centres[0] - half), float(centres[-1] + half)


@dataclass(frozen=True)
class Span:
    """An axis and the positions of its two ends."""

    axis: Axis
    low: float
    high: float

    def place(self, values: ArrayLike) -> Floats:
        """Returns positions, with far-off ones brought near the frame: Qt paints every dash of an unseen line."""
        reach = 3 * (self.high - self.low)
        return np.clip(positions(self.axis, values), self.low - reach, self.high + reach)

    def share(self, places: ArrayLike) -> Floats:
        """Returns positions, from 0 at the low end to 1 at the high end."""
        return (np.asarray(places, float) - self.low) / (self.high - self.low)

    def value(self, position: float) -> float:
        return 10**position if self.axis.log else position


def fit_span(axis: Axis, values: list[ArrayLike], margin: float = _MARGIN) -> Span:
    if axis.categories:
        return Span(axis, -0.6, len(axis.categories) - 0.4)
    shown = positions(axis, axis.limits or np.concatenate([np.empty(0), *map(np.ravel, values)]))
    shown = shown[np.isfinite(shown)]
    low, high = (float(shown.min()), float(shown.max())) if shown.size else (0.0, 1.0)
    padding = 0 if axis.limits else margin * (high - low)
    if high <= low:
        padding = max(abs(low) * 0.1, 0.5)
    return Span(axis, low - padding, high + padding)


def colour_scale(mark: HeatMap) -> Span:
    return fit_span(mark.scale, [mark.values], margin=0)


def fit_spans(figure: Figure) -> tuple[Span, Span]:
    if mark := figure.heat_map:
        x, y = _cell_edges(positions(figure.x, mark.x)), _cell_edges(positions(figure.y, mark.y))
        return Span(figure.x, *x), Span(figure.y, *y)
    extents = [extent for mark in figure.marks for extent in _extents(mark)]
    return fit_span(figure.x, [x for x, _ in extents]), fit_span(figure.y, [y for _, y in extents])


def _extents(mark: Mark) -> Iterator[tuple[ArrayLike, ArrayLike]]:
    if isinstance(mark, Line | Curves | Points):
        yield mark.x, mark.y
    if isinstance(mark, Points):
        yield mark.x_interval or (), mark.y_interval or ()
    if isinstance(mark, Bars):
        yield mark.start, ()
    if isinstance(mark, Band):
        yield mark.x, (mark.low, mark.high)
    if isinstance(mark, Rule):
        yield (mark.value, ()) if mark.vertical else ((), mark.value)
