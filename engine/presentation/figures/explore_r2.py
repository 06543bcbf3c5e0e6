"""Explore's curves as R², for those who do not think in excess errors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.explore.curves import RiskCurves
from engine.explore.wording import r2_of
from engine.presentation.figures.figure import Line, Mark, Points
from engine.theory.parameters import Parameter

R2_AXIS = "R² on new samples"
_LOWEST_TOP = 0.05


def in_r2(mark: Mark, curves: RiskCurves) -> Mark:
    """Returns a mark of those curves with R² in place of the excess error."""
    if not isinstance(mark, Line | Points) or not mark.x.size:
        return mark
    snr: Floats | float = mark.x if curves.sweep.parameter is Parameter.SNR else curves.scenario.snr
    if isinstance(mark, Points) and mark.y_interval:
        low, high = mark.y_interval
        mark = replace(mark, y_interval=(r2_of(high, snr), r2_of(low, snr)))
    return replace(mark, y=r2_of(mark.y, snr))


def r2_limits(marks: Sequence[Mark]) -> tuple[float, float]:
    """Returns limits from 0 to just above the theory, so that arriving points do not move the frame."""
    lines = [mark for mark in marks if isinstance(mark, Line)]
    highest = max((np.max(line.y, initial=0, where=np.isfinite(line.y)) for line in lines), default=0)
    only_simulated = {mark.name for mark in marks if isinstance(mark, Points)} - {line.name for line in lines}
    return 0.0, 1.0 if only_simulated else float(np.clip(1.2 * highest, _LOWEST_TOP, 1))
