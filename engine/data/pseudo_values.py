"""Censored times as numbers: the jackknife pseudo-values of Andersen and Perme, for the restricted mean.

With θ the area under the Kaplan-Meier curve up to the horizon, row i gets nθ − (n − 1)θ₋ᵢ.
"""

import numpy as np

from engine.base.arrays import Flags, Floats


def pseudo_values(times: Floats, events: Flags, horizon: float) -> Floats:
    """Returns the pseudo-values, in n·log n steps. A curve that ends before the horizon stays level."""
    if len(times) < 2:
        return np.minimum(times, horizon)
    # At the k-th distinct time, r are at risk and d have the event. The curve then holds for a width w.
    grid, places, leaving = np.unique(np.minimum(times, horizon), return_inverse=True, return_counts=True)
    at_risk, ended = np.cumsum(leaving[::-1])[::-1], np.bincount(places, events)
    widths, factors = np.diff(grid, append=horizon), 1 - ended / at_risk
    # The area from the k-th time on, for a curve that is 1 just after it: Aₖ = wₖ + (1 − dₖ₊₁/rₖ₊₁)·Aₖ₊₁
    curve = np.cumprod(factors)
    tails = np.cumsum((curve * widths)[::-1])[::-1]
    onwards = np.divide(tails, curve, out=widths.copy(), where=curve > 0)
    # Without a row, one fewer is at risk up to its time, and its own event is gone. Later factors stay.
    others = np.maximum(at_risk - 1, 1)
    before = np.r_[1, np.cumprod(1 - ended / others)[:-1]]
    areas = grid[0] + np.r_[0, np.cumsum(before[1:] * widths[:-1])]
    without = areas[places] + (before * onwards)[places] * (1 - (ended[places] - events) / others[places])
    values = len(times) * (grid[0] + tails[0]) - (len(times) - 1) * without
    # Rounding error would tell apart the rows that outlive the horizon. Adding 0 turns −0 into 0.
    return horizon * (values / horizon).round(9) + 0.0
