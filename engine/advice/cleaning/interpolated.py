"""Sets aside the rows that were made by interpolating two others, as SMOTE (Chawla et al., 2002) makes them."""

from collections.abc import Sequence

import numpy as np

from engine.advice import priors
from engine.advice.cleaning.copies import KEEP_REPEATS, select
from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.phrases import counted, quoted
from engine.data.studies import Study

_MOST_FEATURES, _MOST_AXES, _LEAST_AXES = 40, 12, 3
_FAINTEST_AXIS = 1e-3
"""Of the strongest. A fainter axis may hold nothing but rounding."""
_NEIGHBOURS, _ROWS_TRIED, _LEAST_FOUND = 120, 40, 3
_CHANCE, _WIDEST_ANGLE = 1e-3, 0.05
"""An honest row passes with this chance. With many axes the angle, in radians, need only allow for rounding."""


def without_interpolated(studies: Sequence[Study]) -> tuple[list[Study], list[Finding]]:
    kept, decisions = [], list[Finding]()
    for study in studies:
        made = _interpolated(study)
        kept.append(select(study, ~made))
        if count := int(made.sum()):
            text = (
                f"Set aside {counted(count, 'row')} of {quoted(study.name)}. Each lies exactly between two other "
                "rows, as the interpolated rows of SMOTE do. They are no samples, and would make any model look good."
            )
            decisions.append(Decision(DecisionKind.INTERPOLATED, text, (), count, KEEP_REPEATS, weighty=True))
    return kept, decisions


def _interpolated(study: Study) -> Flags:
    none, points = np.zeros(study.size, bool), _points(study)
    if (axes := points.shape[1] - 1) < _LEAST_AXES:
        return none
    # Of k neighbours' k²/2 pairs, each is opposite within an angle θ with a chance below θ^(axes − 1).
    angle = min(_WIDEST_ANGLE, (2 * _CHANCE / _NEIGHBOURS**2) ** (1 / (axes - 1)))
    # A few rows of each outcome are enough to clear an honest study.
    tried = np.argsort(study.outcome, kind="stable")[:: 1 + study.size // _ROWS_TRIED]
    if _lie_between(points, tried, angle).sum() < _LEAST_FOUND:
        return none
    return _lie_between(points, np.arange(study.size), angle)


def _points(study: Study) -> Floats:
    """Returns the rows on whitened principal axes, and the outcome. A design's levels line up, and do not count."""
    features = study.features[:, :: 1 + study.features.shape[1] // _MOST_FEATURES]
    some = np.sort(features[:: 1 + study.size // 500], axis=0)
    measured = (np.count_nonzero(np.diff(some, axis=0), axis=0) >= len(some) / 2) & np.any(some % 1, axis=0)
    if not measured.any() or study.size <= priors.MOST_GRADES:
        return np.empty((study.size, 0))
    centred = features[:, measured] - features[:, measured].mean(axis=0)
    centred /= centred.std(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / study.size)
    strong = np.flatnonzero(variances > _FAINTEST_AXIS**2 * variances[-1])[-_MOST_AXES:]
    return np.c_[centred @ axes[:, strong] / np.sqrt(variances[strong]), study.outcome / (study.outcome.std() or 1)]


def _lie_between(points: Floats, rows: Ints, angle: float) -> Flags:
    found = np.zeros(len(rows), bool)
    squares = np.square(points).sum(axis=1)
    for place, row in enumerate(rows.tolist()):
        nearest = np.argpartition(squares - 2 * points @ points[row], min(_NEIGHBOURS, len(points) - 1))[:_NEIGHBOURS]
        steps = points[nearest] - points[row]
        lengths = np.linalg.norm(steps, axis=1)
        directions = steps[lengths > 1e-9] / lengths[lengths > 1e-9, None]
        found[place] = (directions @ directions.T).min(initial=0) < -np.cos(angle)
    return found
