"""What an exported page is made of. Lengths are in points, from the top left corner."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from engine.base.arrays import Floats
from engine.presentation.figures.style import INK

POINTS_PER_MM = 72 / 25.4
BLACK, WHITE = INK.on_light, "#ffffff"
Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True, eq=False)
class Stroke:
    runs: list[Floats]
    """Each is a line through its rows of (x, y)."""
    colour: str
    width: float
    opacity: float = 1.0
    dashes: tuple[float, ...] = ()
    """In line widths."""


@dataclass(frozen=True, eq=False)
class Patch:
    corners: Floats
    colour: str
    opacity: float = 1.0
    rim: float = 0.0
    """The width of a white outline."""


@dataclass(frozen=True)
class Disc:
    x: float
    y: float
    radius: float
    colour: str
    opacity: float = 1.0
    rim: float = 0.0


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    """Of the baseline."""
    text: str
    size: float
    anchor: Anchor = "start"
    upward: bool = False
    bold: bool = False
    colour: str = BLACK


@dataclass(frozen=True, eq=False)
class Picture:
    box: QRectF
    image: QImage


@dataclass(frozen=True, eq=False)
class Inset:
    shapes: list["Shape"]
    x: float = 0.0
    y: float = 0.0
    clip: QRectF | None = None


Shape = Stroke | Patch | Disc | Text | Picture | Inset


@dataclass(frozen=True, eq=False)
class Sheet:
    """Shapes on white."""

    width: float
    height: float
    shapes: list[Shape]
    title: str = ""
    description: str = ""
    zoom: float = 1.0
    """How many times larger than its own lengths it is printed."""
