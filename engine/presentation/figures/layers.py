"""How marks look, on screen and in print alike. Each is reduced to layers, the four kinds that a renderer draws."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.presentation.figures.figure import Band, Bars, Curves, HeatMap, Line, Mark, Points, Rule, Shade
from engine.presentation.figures.spans import colour_scale, positions
from engine.presentation.figures.style import INK

Layer = Line | Band | Points | HeatMap

_SHADE_OPACITY = 0.10
# Qt draws lines of one pixel several times faster than wider ones.
_THIN = 1.0
_BAR_HEIGHT, _BAR_OPACITY = 0.64, 0.85
_LARGEST_LEGEND_SYMBOL = 11
_ACROSS = np.array([-np.inf, np.inf])


def layers(marks: Sequence[Mark]) -> Iterator[Layer]:
    """Yields the layers from the bottom up. All that is left of `Points` is their symbols."""
    bundles = [mark for mark in marks if isinstance(mark, Curves)]
    for mark in marks:
        match mark:
            case Rule():
                ends = np.full(2, mark.value), _ACROSS
                x, y = ends if mark.vertical else ends[::-1]
                yield Line(mark.name, x, y, mark.style, _THIN)
            case Shade():
                low, high = np.repeat(_ACROSS[:, None], 2, axis=1)
                yield Band(mark.name, np.array([mark.start, mark.stop]), low, high, mark.style, _SHADE_OPACITY)
            case Curves():
                yield from _interleaved(bundles if mark is bundles[0] else [])
            case Bars() if not mark.lollipop:
                for x, y in zip(mark.x, mark.y, strict=True):
                    low, high = np.full(2, y - _BAR_HEIGHT / 2), np.full(2, y + _BAR_HEIGHT / 2)
                    yield Band(mark.name, np.array([mark.start, x]), low, high, mark.style, _BAR_OPACITY * mark.opacity)
                yield from _error_bars(replace(mark, style=INK))
            case Bars():
                stems = replace(mark, x_interval=(np.full(len(mark.x), mark.start), mark.x), y_interval=None)
                # A stem fades where an interval is drawn over it.
                yield from _error_bars(replace(stems, opacity=0.35) if mark.x_interval else stems)
                yield from _error_bars(mark)
                yield Points(mark.name, mark.x, mark.y, mark.style, size=mark.size)
            case Points():
                yield from _error_bars(mark)
                yield mark
            case _:
                yield mark


def _interleaved(bundles: Sequence[Curves]) -> list[Line]:
    """Returns the lines in drawing order.

    Each bundle's lines are spread evenly through the pile, so that no study hides the others.
    """
    pile = [((place + 0.5) / len(bundle.y), bundle, y) for bundle in bundles for place, y in enumerate(bundle.y)]
    pile.sort(key=lambda entry: entry[0])
    return [Line(bundle.name, bundle.x, y, bundle.style, _THIN, bundle.opacity) for _, bundle, y in pile]


def _error_bars(mark: Points) -> Iterator[Line]:
    gap = np.full(len(mark.x), np.nan)
    bars = [[(*mark.x_interval, gap), (mark.y, mark.y, gap)]] if mark.x_interval else []
    bars += [[(mark.x, mark.x, gap), (*mark.y_interval, gap)]] if mark.y_interval else []
    if bars:
        x, y = np.transpose(bars, (1, 0, 3, 2)).reshape(2, -1)
        yield Line(mark.name, x, y, replace(mark.style, dashes=()), mark.interval_width, mark.opacity)


def legend_entries(marks: Iterable[Mark]) -> dict[str, list[Layer]]:
    """Returns the listed names, with the guides last.

    Each has a sample of every kind of its layers, which fills the unit square.
    """
    entries: dict[str, dict[type, Layer]] = {}
    for mark in sorted(marks, key=lambda mark: isinstance(mark, Rule)):
        if not isinstance(mark, HeatMap) and mark.listed and mark.name and not mark.labelled:
            sample = _sample(mark)
            entries.setdefault(mark.name, {}).setdefault(type(sample), sample)
    return {name: list(kinds.values()) for name, kinds in entries.items()}


def _sample(mark: Line | Curves | Band | Points | Rule | Shade) -> Layer:
    ends, middle = np.array([0.0, 1.0]), np.array([0.5, 0.5])
    match mark:
        case Line():
            return replace(mark, x=ends, y=middle)
        case Curves() | Rule():
            return Line(mark.name, ends, middle, mark.style, _THIN if isinstance(mark, Rule) else 2.0)
        case Bars() if not mark.lollipop:
            return Band(mark.name, ends, np.zeros(2), np.ones(2), mark.style, _BAR_OPACITY * mark.opacity)
        case Points():
            size = min(mark.size, _LARGEST_LEGEND_SYMBOL)
            return Points(mark.name, middle[:1], middle[:1], mark.style, size=size, opacity=mark.opacity)
    return Band(mark.name, ends, np.zeros(2), np.ones(2), mark.style)


def colour_table(mark: HeatMap, dark: bool) -> NDArray[np.uint8]:
    """Returns 256 rows of red, green, blue and opacity. The ends are soft enough for ink to be read on top."""
    if mark.diverging:
        stops = "b5590fff 33373dff 1f7ab8ff" if dark else "e8893aff f7f7f5ff 4a9fd0ff"
    else:
        # Blue and orange stand for pooling and for one's own data, so a plain amount gets neither.
        stops = "1b2430ff 474359ff 7d7396ff" if dark else "fcfbf7ff cfc9dcff 8f86abff"
    channels = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(3, 4).T
    return np.column_stack([np.interp(range(256), (0, 127.5, 255), channel) for channel in channels]).astype(np.uint8)


def cell_colours(mark: HeatMap, dark: bool) -> NDArray[np.uint8]:
    """Returns the colours, indexed [y, x, channel]. A cell with no value is clear."""
    shares = colour_scale(mark).share(positions(mark.scale, mark.values)).clip(0, 1)
    return colour_table(mark, dark)[np.rint(255 * np.nan_to_num(shares)).astype(int)] * ~np.isnan(shares)[..., None]
