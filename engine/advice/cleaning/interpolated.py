"""Sets aside the rows that were made by interpolating two others, as SMOTE (Chawla et al., 2002) makes them."""

from collections.abc import Sequence

import numpy as np

from engine.advice import priors
from engine.advice.cleaning.copies import KEEP_REPEATS, select
from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.phrases import counted, quoted
from engine.data.studies import Study

_MOST_FEATURES, _MOST_AXES, _NEIGHBOURS, _ROWS_TRIED = 40, 12, 120, 40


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
    none, measured = np.zeros(study.size, bool), _measurements(study)
    if (
        measured.shape[1] < priors.LEAST_AXES_OF_A_LINE
        or (whitened := _whitened(measured)).shape[1] < priors.LEAST_AXES_OF_A_LINE
    ):
        return none
    points = np.c_[whitened, study.outcome / (study.outcome.std() or 1)]
    # Of k neighbours' k²/2 pairs, each is opposite within an angle θ with a chance below θ^(axes − 1).
    angle = min(priors.WIDEST_BEND, (2 * priors.CHANCE_BEND / _NEIGHBOURS**2) ** (1 / (whitened.shape[1] - 1)))
    # A few rows of each outcome are enough to clear an honest study.
    tried = np.argsort(study.outcome, kind="stable")[:: 1 + study.size // _ROWS_TRIED]
    if np.mean(_bends(points, measured, tried) < priors.EXACT_BEND * angle) < priors.LEAST_MADE / 2:
        return none
    bends = _bends(points, measured, np.arange(study.size))
    made, exact = bends < angle, np.count_nonzero(bends < priors.EXACT_BEND * angle)
    return made if exact >= max(priors.LEAST_MADE * study.size, priors.MOSTLY_EXACT * (made.sum() + 1)) else none


def _measurements(study: Study) -> Floats:
    """The levels of a design line up, and so do not count. Nor do whole numbers, which no interpolation gives."""
    features = study.features[:, :: 1 + study.features.shape[1] // _MOST_FEATURES]
    some = np.sort(features[:: 1 + study.size // 500], axis=0)
    varied = np.count_nonzero(np.diff(some, axis=0), axis=0) >= max(priors.MEASURED * len(some), priors.MOST_GRADES)
    return features[:, varied & np.any(some % 1, axis=0)]


def _whitened(features: Floats) -> Floats:
    centred = features - features.mean(axis=0)
    centred /= centred.std(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    strong = np.flatnonzero(variances > priors.FAINTEST_AXIS**2 * variances[-1])[-_MOST_AXES:]
    return centred @ axes[:, strong] / np.sqrt(variances[strong])


def _bends(points: Floats, measured: Floats, rows: Ints) -> Floats:
    """Returns for each row the least angle by which a path from one neighbour, through it, to another one bends."""
    cosines, squares = np.zeros(len(rows)), np.square(points).sum(axis=1)
    count = min(_NEIGHBOURS, len(points))
    for place, row in enumerate(rows.tolist()):
        nearest = np.argpartition(squares - 2 * (points @ points[row]), count - 1)[:count]
        # Rows that differ in only one or two features line up by themselves.
        nearest = nearest[np.count_nonzero(measured[nearest] != measured[row], axis=1) >= priors.LEAST_AXES_OF_A_LINE]
        steps = points[nearest] - points[row]
        directions = steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-300)
        cosines[place] = -(directions @ directions.T).min(initial=0)
    return np.arccos(np.minimum(cosines, 1))
