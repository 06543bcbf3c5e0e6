"""Explore's curves in the outcome's units, beside the errors that were measured on the user's data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.presentation.figures.figure import Line, Mark, Points
from engine.presentation.figures.style import STRATEGY_STYLES
from engine.theory.origin import ESTIMATED, Origin
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario

MEASURED_NOTE = "Large symbols were measured on your held-out samples, with 90% intervals."


def in_rmse(mark: Mark, origin: Origin) -> Mark:
    if isinstance(mark, Points) and mark.y_interval:
        mark = replace(mark, y_interval=(origin.rmse(mark.y_interval[0]), origin.rmse(mark.y_interval[1])))
    return replace(mark, y=origin.rmse(mark.y)) if isinstance(mark, Line | Points) else mark


def measured_points(scenario: Scenario, swept: Parameter) -> Iterator[Points]:
    """For each strategy that has a curve, and last for the recommended one, which may have none."""
    if not (origin := scenario.origin) or swept not in ESTIMATED:
        return
    for each in sorted(origin.measured, key=lambda each: each.strategy is origin.recommended):
        if (chosen := each.strategy is origin.recommended) or each.strategy in scenario.strategies:
            x, y, low, high = np.array([[origin.value(swept)], [each.rmse], [each.low], [each.high]], float)
            name = f"{each.strategy.label}, measured{' (recommended)' * chosen}"
            # The intervals lie on one line, so those underneath are wider.
            size, width = (15, 1.8) if chosen else (12, 5)
            yield Points(name, x, y, STRATEGY_STYLES[each.strategy], None, (low, high), size, interval_width=width)


def rmse_limits(marks: Sequence[Mark], measured: Sequence[Points]) -> tuple[float, float] | None:
    """Around the theory and the measured intervals, so that arriving points do not move them. Peaks are cut off."""
    theory = np.concatenate([mark.y[np.isfinite(mark.y)] for mark in marks if isinstance(mark, Line)])
    if not theory.size:
        return None
    values = np.hstack(
        [theory.clip(max=4 * np.median(theory)), *(np.ravel(each.y_interval or ()) for each in measured)]
    )
    margin = 0.05 * max(np.ptp(values), 0.1 * values.max())
    return float(max(values.min() - margin, values.min() / 2)), float(values.max() + margin)
