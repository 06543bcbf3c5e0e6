"""Sets aside the rows that were made by interpolating two others, as SMOTE (Chawla et al., 2002) makes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.cleaning.copies import KEEP_REPEATS, select
from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.phrases import counted, quoted
from engine.data.studies import Study

_FEATURES_LOOKED_AT, _MOST_FEATURES, _MOST_AXES, _NEIGHBOURS = 500, 30, 12, 120
_ROWS_TRIED, _LEAST_TRIED, _ROWS_FOR_VALUES = 80, 12, 200


def without_interpolated(studies: Sequence[Study]) -> tuple[list[Study], list[Finding]]:
    """A row's two parents may stand in any study."""
    if not (cloud := _Cloud.of(studies)):
        return list(studies), []
    owners = np.repeat(np.arange(len(studies)), [study.size for study in studies])
    tried = max(_LEAST_TRIED, _ROWS_TRIED // len(studies))
    suspects = np.isin(owners, [k for k in range(len(studies)) if cloud.has_made_rows(owners == k, tried)])
    made = np.zeros(len(owners), bool)
    # Once most are gone, the parents of the rest are among their neighbours.
    for _ in range(2):
        rows = np.flatnonzero(suspects & ~made)
        made[rows] = cloud.bends(rows, np.flatnonzero(~made)) < cloud.angle
    kept = [select(study, ~made[owners == k]) for k, study in enumerate(studies)]
    return kept, [_decision(old, new) for old, new in zip(studies, kept, strict=True) if new is not old]


def _decision(study: Study, kept: Study) -> Decision:
    count = study.size - kept.size
    text = (
        f"Set aside {counted(count, 'row')} of {quoted(study.name)}. Each lies exactly between two other rows, as the "
        "interpolated rows of SMOTE do. They are no samples, and would make any model look good."
    )
    return Decision(DecisionKind.INTERPOLATED, text, (), count, KEEP_REPEATS, weighty=True)


@dataclass(frozen=True, eq=False)
class _Cloud:
    measured: Floats
    """The features with most different values. Rounding moves a row off its line, and a design's levels line up."""
    points: Floats
    """The rows on whitened principal axes of those, and last their outcome."""

    @classmethod
    def of(cls, studies: Sequence[Study]) -> "_Cloud | None":
        columns = np.arange(0, width := studies[0].features.shape[1], 1 + width // _FEATURES_LOOKED_AT)
        step = 1 + sum(study.size for study in studies) // _ROWS_FOR_VALUES
        some = np.sort(np.vstack([study.features[::step, columns] for study in studies]), axis=0)
        distinct = np.count_nonzero(np.diff(some, axis=0), axis=0)
        least = max(priors.MEASURED * len(some), priors.AS_FINE * distinct.max(), priors.MOST_GRADES)
        finest = np.argsort(-distinct, kind="stable")[:_MOST_FEATURES]
        measured = np.vstack([study.features[:, columns[finest[distinct[finest] >= least]]] for study in studies])
        if measured.shape[1] < priors.LEAST_AXES_OF_A_LINE:
            return None
        centred = (measured - measured.mean(axis=0)) / measured.std(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        strong = np.flatnonzero(variances > priors.FAINTEST_AXIS**2 * variances[-1])[-_MOST_AXES:]
        if len(strong) < priors.LEAST_AXES_OF_A_LINE:
            return None
        outcome = np.concatenate([study.outcome for study in studies])
        whitened = centred @ axes[:, strong] / np.sqrt(variances[strong])
        return cls(measured, np.c_[whitened, outcome / (outcome.std() or 1)])

    @property
    def angle(self) -> float:
        # Of k neighbours' k²/2 pairs, each is opposite within an angle θ with a chance below θ^(axes − 1).
        axes = self.points.shape[1] - 1
        return min(priors.WIDEST_BEND, (2 * priors.CHANCE_BEND / _NEIGHBOURS**2) ** (1 / (axes - 1)))

    def has_made_rows(self, study: Flags, tried: int) -> bool:
        """A few rows of each outcome are enough to clear an honest study."""
        rows, everyone, exact = np.flatnonzero(study), np.arange(len(study)), priors.EXACT_BEND * self.angle
        some = rows[np.argsort(self.points[rows, -1], kind="stable")[:: 1 + len(rows) // tried]]
        if np.mean(self.bends(some, everyone) < exact) < priors.LEAST_MADE / 2:
            return False
        bends = self.bends(rows, everyone)
        least = max(priors.LEAST_MADE * len(rows), priors.MOSTLY_EXACT * (np.sum(bends < self.angle) + 1))
        return bool(np.sum(bends < exact) >= least)

    def bends(self, rows: Ints, among: Ints) -> Floats:
        """Returns for each row the least angle by which a path from one neighbour through it to another bends."""
        others, count = self.points[among], min(_NEIGHBOURS, len(among))
        cosines, squares = np.zeros(len(rows)), np.square(others).sum(axis=1)
        for place, row in enumerate(rows.tolist()):
            nearest = among[np.argpartition(squares - 2 * (others @ self.points[row]), count - 1)[:count]]
            # Rows line up by themselves if they differ in only one or two features, or repeat a value across them.
            changed = np.count_nonzero(self.measured[nearest] != self.measured[row], axis=1)
            differences = np.minimum(changed, len(set(self.measured[row].tolist())))
            steps = self.points[nearest[differences >= priors.LEAST_AXES_OF_A_LINE]] - self.points[row]
            directions = steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-300)
            cosines[place] = -(directions @ directions.T).min(initial=0)
        return np.arccos(np.minimum(cosines, 1))
