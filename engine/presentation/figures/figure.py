"""A figure as data, with no Qt: the same description is drawn on screen, exported, and written as a table.

Values are in the data's own units, also on log axes. NaN leaves a gap, and an infinite value leaves the frame.
All text is plain text. Marks that share a name share one legend entry; `listed=False` keeps a mark out of it.
"""

from dataclasses import dataclass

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
class Line:
    name: str
    x: Floats
    y: Floats
    style: Style
    width: float = 2.0
    opacity: float = 1.0
    listed: bool = True


@dataclass(frozen=True, eq=False)
class Band:
    name: str
    x: Floats
    low: Floats
    high: Floats
    style: Style
    listed: bool = True


@dataclass(frozen=True, eq=False)
class Points:
    name: str
    x: Floats
    y: Floats
    style: Style
    x_interval: tuple[Floats, Floats] | None = None
    y_interval: tuple[Floats, Floats] | None = None
    size: float = 7.0
    opacity: float = 1.0
    listed: bool = True


@dataclass(frozen=True)
class Rule:
    """A line across the whole plot."""

    name: str
    value: float
    vertical: bool
    style: Style = GUIDE
    listed: bool = True


@dataclass(frozen=True)
class Shade:
    """A tinted stretch of the horizontal axis."""

    name: str
    start: float
    stop: float
    style: Style = GUIDE
    listed: bool = True


@dataclass(frozen=True, eq=False)
class HeatMap:
    name: str
    x: Floats
    """Cell centres, evenly spaced on the axis as it is drawn; likewise `y`."""
    y: Floats
    values: Floats
    """Indexed [y, x]."""
    scale: Axis
    """The colour bar."""
    diverging: bool = False
    """Orange below the middle of the scale and blue above it, instead of one ramp."""


Mark = Line | Band | Points | Rule | Shade | HeatMap


@dataclass(frozen=True, eq=False)
class Figure:
    key: str
    """A stable name, safe as a file name, that never holds the user's text."""
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    caption: str = ""
