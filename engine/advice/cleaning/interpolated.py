"""Sets aside the rows that were made by interpolating two others, as SMOTE (Chawla et al., 2002) makes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.cleaning.copies import KEEP_REPEATS, samples_of, select
from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.phrases import counted, quoted
from engine.data.studies import Study

_FEATURES_LOOKED_AT, _MOST_FEATURES, _MOST_AXES, _NEIGHBOURS = 500, 30, 12, 120
_ROWS_TRIED, _LEAST_TRIED, _ROWS_FOR_VALUES = 80, 12, 200


def without_interpolated(studies: Sequence[Study]) -> tuple[list[Study], list[Finding]]:
    """Returns the studies without the rows that lie between two parents, which may stand in any study."""
    measured, outcome = _measurements(studies), np.concatenate([study.outcome for study in studies])
    owners = np.repeat(np.arange(len(studies)), [study.size for study in studies])
    made, tried = np.zeros(len(owners), bool), max(_LEAST_TRIED, _ROWS_TRIED // len(studies))
    for number in range(len(studies)):
        in_study = owners == number
        if (cloud := _Cloud.of(measured, outcome, in_study)) and cloud.has_made_rows(in_study, tried):
            # Once most are gone, the parents of the rest are among their neighbours.
            for _ in range(2):
                rows = np.flatnonzero(in_study & ~made)
                made[rows] = cloud.bends(rows, np.flatnonzero(cloud.near & ~made)) < cloud.angle
    made_rows = [(study, made[owners == place]) for place, study in enumerate(studies)]
    kept = [select(study, ~rows) for study, rows in made_rows]
    return kept, [_decision(study, rows) for study, rows in made_rows if rows.any()]


def _decision(study: Study, made: Flags) -> Decision:
    count = int(made.sum())
    text = (
        f"Set aside {counted(count, 'row')} of {quoted(study.name)}. Each lies exactly between two other rows, as the "
        "interpolated rows of SMOTE do. They are no samples, and would make any model look good."
    )
    samples = samples_of(study, made)
    return Decision(DecisionKind.INTERPOLATED, text, (), count, KEEP_REPEATS, weighty=True, samples=samples)


def _measurements(studies: Sequence[Study]) -> Floats:
    """Returns the features with most different values. Rounding moves a row off its line, and set levels line up."""
    width = studies[0].features.shape[1]
    columns = np.arange(0, width, 1 + width // _FEATURES_LOOKED_AT)
    step = 1 + sum(study.size for study in studies) // _ROWS_FOR_VALUES
    some = np.sort(np.vstack([study.features[::step, columns] for study in studies]), axis=0)
    distinct = np.count_nonzero(np.diff(some, axis=0), axis=0)
    least = max(priors.MEASURED * len(some), priors.AS_FINE * distinct.max(), priors.MOST_GRADES)
    finest = np.argsort(-distinct, kind="stable")[:_MOST_FEATURES]
    return np.vstack([study.features[:, columns[finest[distinct[finest] >= least]]] for study in studies])


@dataclass(frozen=True, eq=False)
class _Cloud:
    measured: Floats
    points: Floats
    """All the rows on one study's whitened principal axes, and last their outcome."""
    near: Flags
    """The rows that could be parents. Any row lies nearly between two that are far off in opposite directions."""

    @classmethod
    def of(cls, measured: Floats, outcome: Floats, study: Flags) -> "_Cloud | None":
        """Returns the rows on this study's axes, since another may be in other units, or None if it has too few."""
        own = measured[study]
        varying = np.flatnonzero((own != own[:1]).any(axis=0))
        if len(varying) < priors.LEAST_AXES_OF_A_LINE:
            return None
        measured, own = measured.take(varying, axis=1), own.take(varying, axis=1)
        centre = own.mean(axis=0)
        own -= centre
        covariance = own.T @ own / len(own)
        spreads = np.sqrt(covariance.diagonal())
        variances, axes = np.linalg.eigh(covariance / np.outer(spreads, spreads))
        strong = np.flatnonzero(variances > priors.FAINTEST_AXIS**2 * variances[-1])[-_MOST_AXES:]
        if len(strong) < priors.LEAST_AXES_OF_A_LINE:
            return None
        whitened = (measured - centre) @ (axes[:, strong] / np.outer(spreads, np.sqrt(variances[strong])))
        distances = np.linalg.norm(whitened, axis=1)
        near = distances <= 2 * distances[study].max()
        # The outcome weighs as much as all the axes, so that a row's neighbours are of its own class.
        return cls(measured, np.c_[whitened, outcome * np.sqrt(len(strong)) / (outcome[study].std() or 1)], near)

    @property
    def angle(self) -> float:
        # Of k neighbours' k²/2 pairs, each is opposite within an angle θ with a chance below θ^(axes − 1).
        axes = self.points.shape[1] - 1
        return min(priors.WIDEST_BEND, (2 * priors.CHANCE_BEND / _NEIGHBOURS**2) ** (1 / (axes - 1)))

    def has_made_rows(self, study: Flags, tried: int) -> bool:
        """Returns whether the study has interpolated rows. A few rows of each outcome clear an honest one."""
        rows, everyone, exact = np.flatnonzero(study), np.flatnonzero(self.near), priors.EXACT_BEND * self.angle
        rows = rows[np.argsort(self.points[rows, -1], kind="stable")]
        if np.mean(self.bends(rows[:: 1 + len(rows) // tried], everyone) < exact) < priors.LEAST_MADE / 2:
            return False
        bends = self.bends(rows, everyone)
        made = bends < self.angle
        if np.sum(bends < exact) < max(priors.LEAST_MADE * len(rows), priors.MOSTLY_EXACT * (made.sum() + 1)):
            return False
        # Rows along a smooth curve lie between their neighbours, but not between any rows that would be left.
        parents = np.setdiff1d(everyone, rows[made])
        if not len(parents) or np.median(self.bends(rows[made][:: 1 + made.sum() // tried], parents)) > exact:
            return False
        # Dilution series line up too, but at every outcome, and with the noise of a measurement.
        stretch = max(1, int(priors.LEFT_ALONE * len(rows)))
        fewest = np.convolve(made, np.ones(stretch), "valid").min()
        return bool(fewest <= priors.CHANCE_BEND * stretch or np.median(bends[made]) < priors.NOISELESS_BEND)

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
            # Beside a few huge values the other rows differ mostly in the outcome, so the features must line up too.
            cosines[place] = -np.maximum(_cosines(steps), _cosines(steps[:, :-1])).min(initial=0)
        return np.arccos(np.minimum(cosines, 1))


def _cosines(steps: Floats) -> Floats:
    directions = steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-300)
    return directions @ directions.T
