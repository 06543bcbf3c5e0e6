"""A figure as data, with no Qt: the same description is drawn on screen, exported, and written as a table.

Values are in the data's own units, also on log axes. NaN leaves a gap, and an infinite value leaves the frame.
All text is plain text. Marks that share a name share one legend entry; `listed=False` keeps a mark out of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.base.arrays import Floats
from engine.presentation.figures.style import GUIDE, Style


@dataclass(frozen=True)
class Axis:
    label: str
    log: bool = False
    limits: tuple[float, float] | None = None
    """None fits the marks."""
    categories: tuple[str, ...] = ()
    """Names for the positions 0, 1, 2 and so on. On the vertical axis they run from the top down."""


@dataclass(frozen=True, eq=False)
class _Named:
    name: str
    listed: bool = field(default=True, kw_only=True)
    labelled: bool = field(default=False, kw_only=True)
    """Whether the name of a line, a rule or a point is written beside it, in place of an entry in the legend."""


@dataclass(frozen=True, eq=False)
class Line(_Named):
    x: Floats
    y: Floats
    style: Style
    width: float = 2.0
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Curves(_Named):
    """Many thin lines along one `x`, such as spectra."""

    x: Floats
    y: Floats
    """Indexed [line, x]."""
    style: Style
    opacity: float = 0.45
    labels: Sequence[str] = ()
    """A text for each line."""


@dataclass(frozen=True, eq=False)
class Band(_Named):
    x: Floats
    low: Floats
    high: Floats
    style: Style
    opacity: float = 0.18

    @property
    def outline(self) -> Floats:
        """Gives the x and y of its corners."""
        corners = np.array([np.r_[self.x, self.x[::-1]], np.r_[self.low, self.high[::-1]]])
        return corners[:, ~np.isnan([corners, corners[:, ::-1]]).any((0, 1))]


@dataclass(frozen=True, eq=False)
class Points(_Named):
    x: Floats
    y: Floats
    style: Style
    x_interval: tuple[Floats, Floats] | None = None
    y_interval: tuple[Floats, Floats] | None = None
    size: float = 7.0
    opacity: float = 1.0
    interval_width: float = 1.4
    labels: Sequence[str] = ()
    """A text for each point, such as a sample's id. It is shown under the pointer, and written in the table."""


@dataclass(frozen=True, eq=False)
class Bars(Points):
    """Horizontal bars that end at the points. `y` holds positions on an axis of categories."""

    start: float = 0.0
    lollipop: bool = False
    """A stem with a symbol at its end, instead of a filled bar."""


@dataclass(frozen=True)
class Rule(_Named):
    """A line across the whole plot."""

    value: float
    vertical: bool
    style: Style = GUIDE


@dataclass(frozen=True)
class Shade(_Named):
    """A tinted stretch of the horizontal axis."""

    start: float
    stop: float
    style: Style = GUIDE


@dataclass(frozen=True, eq=False)
class HeatMap(_Named):
    x: Floats
    """Cell centres, evenly spaced on the axis as it is drawn; likewise `y`."""
    y: Floats
    values: Floats
    """Indexed [y, x]."""
    scale: Axis
    """The colour bar."""
    diverging: bool = False
    """Orange below the middle of the scale and blue above it, instead of one ramp."""


Mark = Line | Curves | Band | Points | Rule | Shade | HeatMap


@dataclass(frozen=True, eq=False)
class Figure:
    key: str
    """A stable name, safe as a file name, that never holds the user's text."""
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    caption: str = ""
    note: str = ""
    """A short line or two, which are written where the plot is emptiest."""

    @property
    def heat_map(self) -> HeatMap | None:
        return next((mark for mark in self.marks if isinstance(mark, HeatMap)), None)
