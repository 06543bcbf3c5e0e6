"""Explore's curves in the outcome's units, beside the errors that were measured on the user's data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.base.strategies import Strategy
from engine.presentation.figures.figure import Line, Mark, Points
from engine.presentation.figures.style import STRATEGY_STYLES, Style
from engine.theory.origin import ESTIMATED, Origin
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario


def measured_note(origin: Origin) -> str:
    tied = "The scale is set so that the curves start out as your answer's forecast. " if origin.scale else ""
    return f"{tied}The large symbol was measured on your held-out samples, with its interval."


def style_of(scenario: Scenario, strategy: Strategy) -> Style:
    """Returns a strategy's style.

    The curve that stands for the answer's forecast keeps its colour, unless plain pooling is drawn beside it.
    """
    if scenario.origin and strategy is scenario.pooling and Strategy.POOLED not in scenario.strategies:
        return STRATEGY_STYLES[Strategy.POOLED]
    return STRATEGY_STYLES[strategy]


def in_rmse(mark: Mark, origin: Origin) -> Mark:
    if isinstance(mark, Points) and mark.y_interval:
        mark = replace(mark, y_interval=(origin.rmse(mark.y_interval[0]), origin.rmse(mark.y_interval[1])))
    return replace(mark, y=origin.rmse(mark.y)) if isinstance(mark, Line | Points) else mark


def measured_points(scenario: Scenario, swept: Parameter) -> Iterator[Points]:
    """Yields the recommended strategy's error, in the colour of the curve that stands for it."""
    if (origin := scenario.origin) and swept in ESTIMATED:
        error = origin.error_of(origin.recommended)
        x, y, low, high = np.array([[origin.value(swept)], [error.rmse], [error.low], [error.high]], float)
        style = style_of(scenario, scenario.pooling if origin.recommended_sources else Strategy.TARGET_ONLY)
        yield Points("Measured", x, y, style, None, (low, high), 15, interval_width=1.8)


def rmse_limits(marks: Sequence[Mark], measured: Sequence[Points]) -> tuple[float, float] | None:
    """Returns limits around the theory and the measured intervals, so that arriving points do not move them.

    Peaks are cut off.
    """
    theory = np.concatenate([mark.y[np.isfinite(mark.y)] for mark in marks if isinstance(mark, Line)])
    if not theory.size:
        return None
    values = np.hstack(
        [theory.clip(max=4 * np.median(theory)), *(np.ravel(point.y_interval or ()) for point in measured)]
    )
    margin = 0.05 * max(np.ptp(values), 0.1 * values.max())
    return float(max(values.min() - margin, values.min() / 2)), float(values.max() + margin)
