"""How marks look, on screen and in print alike. Each is reduced to layers, the four kinds that a renderer draws."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.presentation.figures.figure import Band, HeatMap, Line, Mark, Points, Rule, Shade
from engine.presentation.figures.spans import colour_scale, positions

Layer = Line | Band | Points | HeatMap

_SHADE_OPACITY = 0.10
# Qt draws lines of one pixel several times faster than wider ones.
_RULE_WIDTH = 1.0
_ERROR_BAR_WIDTH = 1.4
_LARGEST_LEGEND_SYMBOL = 11
_ACROSS = np.array([-np.inf, np.inf])


def layers(marks: Iterable[Mark]) -> Iterator[Layer]:
    """From the bottom up. What is left of `Points` are their symbols."""
    for mark in marks:
        match mark:
            case Rule():
                ends = np.full(2, mark.value), _ACROSS
                x, y = ends if mark.vertical else ends[::-1]
                yield Line(mark.name, x, y, mark.style, _RULE_WIDTH)
            case Shade():
                low, high = np.repeat(_ACROSS[:, None], 2, axis=1)
                yield Band(mark.name, np.array([mark.start, mark.stop]), low, high, mark.style, _SHADE_OPACITY)
            case Points() if mark.x_interval or mark.y_interval:
                gap = np.full(len(mark.x), np.nan)
                bars = [[(*mark.x_interval, gap), (mark.y, mark.y, gap)]] if mark.x_interval else []
                bars += [[(mark.x, mark.x, gap), (*mark.y_interval, gap)]] if mark.y_interval else []
                x, y = np.transpose(bars, (1, 0, 3, 2)).reshape(2, -1)
                yield from (Line(mark.name, x, y, replace(mark.style, dashes=()), _ERROR_BAR_WIDTH, mark.opacity), mark)
            case _:
                yield mark


def legend_entries(marks: Iterable[Mark]) -> dict[str, list[Layer]]:
    """For each listed name, with the guides last, a sample of each kind of its layers that fills the unit square."""
    entries: dict[str, dict[type, Layer]] = {}
    ends, middle = np.array([0.0, 1.0]), np.array([0.5, 0.5])
    for mark in sorted(marks, key=lambda mark: isinstance(mark, Rule)):
        if not isinstance(mark, HeatMap) and mark.listed and mark.name:
            *_, layer = layers([mark])
            match layer:
                case Line():
                    layer = replace(layer, x=ends, y=middle)
                case Band():
                    layer = Band(layer.name, ends, np.zeros(2), np.ones(2), layer.style)
                case Points():
                    layer = replace(layer, x=middle[:1], y=middle[:1], size=min(layer.size, _LARGEST_LEGEND_SYMBOL))
            entries.setdefault(mark.name, {}).setdefault(type(layer), layer)
    return {name: list(kinds.values()) for name, kinds in entries.items()}


def colour_table(mark: HeatMap, dark: bool) -> NDArray[np.uint8]:
    """256 rows of red, green, blue and opacity. The ends are soft enough for ink to be read on top."""
    if mark.diverging:
        stops = "b5590fff 33373dff 1f7ab8ff" if dark else "e8893aff f7f7f5ff 4a9fd0ff"
    else:
        stops = "1b2430ff 1f5f8bff 2a8f86ff" if dark else "fbfbe3ff 8fd0c3ff 3f83bfff"
    channels = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(3, 4).T
    return np.column_stack([np.interp(range(256), (0, 127.5, 255), each) for each in channels]).astype(np.uint8)


def cell_colours(mark: HeatMap, dark: bool) -> NDArray[np.uint8]:
    """Indexed [y, x, channel]. A cell with no value is clear."""
    shares = colour_scale(mark).share(positions(mark.scale, mark.values)).clip(0, 1)
    return colour_table(mark, dark)[np.rint(255 * np.nan_to_num(shares)).astype(int)] * ~np.isnan(shares)[..., None]
