"""The strategy for a signal in a few features: a pooled Lasso, then a Lasso correction on the target.

This is the two-step estimator of Tian and Feng (2023). Everything that looks at the outcome, the screening
included, is repeated inside each fold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from engine.advice.bayes.baseline import Baseline
from engine.advice.bayes.penalty_posterior import normalised
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.bayes.problem import Problem
from engine.advice.strategies.lasso import lasso_path
from engine.base.arrays import Floats, Ints
from engine.base.parallel import in_parallel
from engine.base.progress import Progress

_FOLDS = 8
_SCREENED = 400
_STEPS = 12
_TOLERANCE = 0.02
"""A fit may miss by this share of its penalty. The next penalty on the path lies at least 27% away."""


@dataclass(frozen=True, eq=False)
class _Path:
    columns: Ints
    coefficients: Floats
    """[screened column, penalty]"""

    def averaged(self, weights: Floats, count: int) -> Floats:
        full = np.zeros(count)
        full[self.columns] = self.coefficients @ weights
        return full


@dataclass(frozen=True, eq=False)
class _Screening:
    """The columns that go best with the outcome without one fold."""

    columns: Ints
    moment: Floats
    removed: Floats
    """The weighted rows whose products the Gram matrix loses with that fold."""


class _Rows:
    """A study's rows less its baseline, from which any fold's moments follow by subtraction."""

    def __init__(self, features: Floats, outcome: Floats, baseline: Baseline, slots: Ints, weight: float = 1.0) -> None:
        self.features, self.outcome, self.slots, self.weight = features, outcome, slots, weight
        self.baseline, self._moment = baseline, outcome @ features

    def removed(self, fold: Ints) -> tuple[Floats, Floats]:
        """Returns the fold's rows, and a few more that stand for fitting the baseline again to what is left."""
        held = self.slots[fold][self.slots[fold] >= 0]
        refit, rows, outcome = self.baseline.refit(held), self.features[held], self.outcome[held]
        return np.vstack([rows, refit @ rows]), np.r_[outcome, refit @ outcome]

    def moment(self, removed: tuple[Floats, Floats], start: Floats | None) -> Floats:
        """Returns the features' products with what `start` leaves of the outcome."""
        rows, outcome = removed
        if start is None:
            return self._moment - outcome @ rows
        return self._moment - (self.features @ start) @ self.features - (outcome - rows @ start) @ rows


def fit_sparse(problem: Problem, signs: Mapping[int, float], progress: Progress) -> tuple[Floats, Floats]:
    """Returns coefficients and held-out residuals. `signs` has the sign of each source to pool, if there is any."""
    design = problem.design
    target = _Rows(design.features[0], design.outcomes[0], design.baselines[0], problem.slots[0])
    samples = np.random.default_rng(SEED).permutation(len(problem.present))
    folds = [samples[first::_FOLDS] for first in range(min(_FOLDS, len(samples)))] + [samples[:0]]
    studies = [target]
    for source, sign in signs.items():
        number = source + 1
        features, outcome, baseline = design.features[number], design.outcomes[number], design.baselines[number]
        weight = min(1.0, target.outcome.var() / outcome.var())
        studies.append(_Rows(features, sign * outcome, baseline, problem.slots[number], weight))
    stages = [studies, [target]] if signs else [[target]]
    starts: list[Floats | None] = [None] * len(folds)
    for stage in stages:
        paths = _paths(stage, folds, starts, progress)
        residuals = np.zeros((*problem.present.shape, _STEPS))
        for fold, start, path in zip(folds[:-1], starts, paths, strict=False):
            residuals[fold] = _fold_residuals(target, fold, start, path)
        weights = _step_weights(residuals, folds, is_correction=starts[0] is not None)
        count = target.features.shape[1]
        fitted = [path.averaged(fold_weights, count) for path, fold_weights in zip(paths, weights, strict=True)]
        starts = [fit if start is None else fit + start for fit, start in zip(fitted, starts, strict=True)]
    held_out = np.zeros(problem.present.shape)
    for fold, fold_weights in zip(folds, weights, strict=True):
        held_out[fold] = residuals[fold] @ fold_weights
    return np.asarray(starts[-1]), held_out


def _paths(
    studies: Sequence[_Rows], folds: Sequence[Ints], starts: Sequence[Floats | None], progress: Progress
) -> list[_Path]:
    """Returns the path without each fold. The folds keep much the same columns, so one Gram matrix serves them all."""
    size, count = sum(len(study.outcome) for study in studies), studies[0].features.shape[1]
    shares = np.geomspace(1, 0.03 if size < count else 0.003, _STEPS)

    def screen(place: int) -> _Screening:
        progress.check()
        return _screen(studies, folds[place], starts[place])

    screenings = in_parallel(screen, range(len(folds)), min(count, _SCREENED))
    columns = np.unique([screening.columns for screening in screenings])
    whole = _gram(studies, columns)

    def path(screening: _Screening) -> _Path:
        progress.check()
        places = np.searchsorted(columns, screening.columns)
        gram = whole.take(places, axis=0).take(places, axis=1) - screening.removed.T @ screening.removed
        penalties = max(np.abs(screening.moment).max(), 1e-12) * shares
        return _Path(screening.columns, lasso_path(gram, screening.moment, penalties, _TOLERANCE, progress))

    return in_parallel(path, screenings, min(count, _SCREENED))


def _screen(studies: Sequence[_Rows], fold: Ints, start: Floats | None) -> _Screening:
    removals = [(study, study.removed(fold)) for study in studies]
    moment = np.sum([study.weight * study.moment(removed, start) for study, removed in removals], axis=0)
    columns = np.arange(len(moment))
    if len(moment) > _SCREENED:
        columns = np.argsort(-np.abs(moment), kind="stable")[:_SCREENED]
    removed = np.vstack([np.sqrt(study.weight) * rows[:, columns] for study, (rows, _) in removals])
    return _Screening(columns, moment[columns], removed)


def _gram(studies: Sequence[_Rows], columns: Ints) -> Floats:
    """Returns the weighted sum of the studies' Gram matrices for these columns."""
    weighted = (np.sqrt(study.weight) * study.features.take(columns, axis=1) for study in studies)
    return reduce(iadd, (rows.T @ rows for rows in weighted))


def _fold_residuals(target: _Rows, fold: Ints, start: Floats | None, path: _Path) -> Floats:
    slots = target.slots[fold]
    rows, present = target.features[slots], (slots >= 0)[..., None]
    residuals = target.outcome[slots] - (0 if start is None else rows @ start)
    residuals = np.where(present, residuals[..., None] - rows[..., path.columns] @ path.coefficients, 0)
    return target.baseline.held_out(residuals.reshape(slots.size, -1).T, slots.ravel()).T.reshape(residuals.shape)


def _step_weights(residuals: Floats, folds: Sequence[Ints], *, is_correction: bool) -> Floats:
    """Returns each fold's weights on the penalties, from the other folds' errors. To pick one would be far noisier."""
    losses = (residuals**2).sum(axis=1) + 1e-30
    others = np.array([np.delete(losses, fold, axis=0).sum(axis=0) for fold in folds])
    logs = -len(losses) / 4 * np.log(others)
    if is_correction:
        logs[:, 0] += np.log(_STEPS)  # Half the prior is on needing no correction.
    return normalised(logs, axis=1)
