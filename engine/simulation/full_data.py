"""One replicate on a fully drawn data set. This way serves every scenario."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Floats, Ints
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.simulation import ridge
from engine.simulation.sample import Sample, can_share_columns
from engine.theory.cases import Cases
from engine.theory.learners import LEAVE_ONE_OUT_PENALTIES, Learner
from engine.theory.risks import Risk
from engine.theory.scenario import Tuning


def replicate(cases: Cases, plans: dict[Strategy, Risk], rng: Generator, progress: Progress) -> Floats:
    """(cases, strategies) the risk of each fitted model. `plans` gives the penalties and weights to use."""
    risks = np.empty((len(cases), len(plans)))
    sample = Sample(cases, rng, progress) if can_share_columns(cases) else None
    for features in np.unique(cases.features):
        chosen = np.flatnonzero(cases.features == features)
        drawn = sample or Sample(cases.part(slice(chosen[0], chosen[-1] + 1)), rng, progress)
        drawn.use_features(int(features))
        truth = drawn.frame @ cases.signal[chosen].T
        fitter = Fitter(cases, chosen, drawn, progress)
        for column, fitted in enumerate(fitter.fit_all(plans, rng)):
            risks[chosen, column] = drawn.test_variances[: len(truth)] @ (fitted - truth) ** 2
    return risks


def bytes_needed(cases: Cases) -> float:
    """An upper estimate of one replicate's memory."""
    rows, features = cases.sizes.sum(1).max(), cases.features.max()
    studies, axes = cases.geometry.shift_directions.shape
    side = min(rows, 2 * features)
    kernel = min(rows, studies * features) if Strategy.POOLED_WITH_SHIFT in cases.scenario.strategies else 0
    squares = 2 * side**2 + 5 * min(rows, features) ** 2 + 4 * kernel**2
    data = rows * (5 * features + 4 * len(LEAVE_ONE_OUT_PENALTIES)) + squares
    return 8 * (data + len(cases) * (rows * (axes + 3) + 8 * features) + features * (4 * axes + 3 * studies))


@dataclass(frozen=True)
class Fitter:
    """Fits the `chosen` cases, which have one number of features. Coefficients are columns, one for each."""

    cases: Cases
    chosen: Ints
    sample: Sample
    progress: Progress

    def fit_all(self, plans: dict[Strategy, Risk], rng: Generator) -> list[Floats]:
        everyone = [np.arange(int(total)) for total in self.cases.sizes[self.chosen].sum(1)]
        labels = [self.sample.study[: len(rows)] for rows in everyone]
        fits: dict[Strategy, Floats] = {}
        for strategy, plan in plans.items():
            if strategy is Strategy.POOLED:
                fits[strategy] = self._ridge(plan.learners[0], everyone)
            elif strategy is Strategy.TARGET_ONLY:
                fits[strategy] = self._ridge(plan.learners[0], [np.flatnonzero(label == 0) for label in labels])
            elif strategy is Strategy.ENSEMBLE:
                fits[strategy] = self._ensemble(plan, labels, rng, fits.get(Strategy.TARGET_ONLY))
            else:
                fits[strategy] = np.column_stack(list(map(self._with_shift, self.chosen, everyone)))
        return list(fits.values())

    def _ensemble(self, plan: Risk, labels: list[Ints], rng: Generator, target_only: Floats | None) -> Floats:
        assert plan.mixture is not None
        if self.cases.scenario.random_partition:
            shuffled = {len(label): rng.permutation(label) for label in labels}
            labels, target_only = [shuffled[len(label)] for label in labels], None
        total = np.zeros((self.sample.x.shape[1], len(self.chosen)))
        for k, (learner, shares) in enumerate(zip(plan.learners, plan.mixture[self.chosen].T, strict=True)):
            if k == 0 and target_only is not None:
                total += shares * target_only
            elif shares.any():
                total += shares * self._ridge(learner, [np.flatnonzero(label == k) for label in labels])
        return total

    def _ridge(self, learner: Learner, rows: list[Ints]) -> Floats:
        """A fit to each case's `rows`, sharing what work the cases allow."""
        penalties, weights = learner.penalty[self.chosen], learner.weights[self.chosen]
        coefficients = self.cases.coefficients[self.chosen]
        if self._only_adds_rows(rows, penalties, weights):
            self.progress.check()
            x, outcome, _ = self._weighted(rows[-1], weights[0], coefficients[:1])
            with suppress(np.linalg.LinAlgError):
                return ridge.fit_prefixes(x, outcome[:, 0], np.array([len(r) for r in rows]), penalties[0])
        runs = [list(run) for _, run in groupby(range(len(rows)), lambda i: (len(rows[i]), *weights[i]))]
        return np.hstack([self._fit_rows(rows[i[0]], weights[i[0]], coefficients[i], penalties[i]) for i in runs])

    def _only_adds_rows(self, rows: list[Ints], penalties: Floats, weights: Floats) -> bool:
        return (
            self.cases.penalty is not Tuning.LEAVE_ONE_OUT
            and len(rows[0]) < len(rows[-1])
            and np.ptp(penalties) <= 1e-12 * penalties[0]
            and not np.ptp(weights, axis=0).any()
            and all(np.array_equal(some, rows[-1][: len(some)]) for some in rows)
        )

    def _weighted(self, rows: Ints, weights: Floats, coefficients: Floats) -> tuple[Floats, Floats, Floats | None]:
        """The features and outcomes times the roots of their weights, and those roots unless all are 1."""
        x, outcomes = self.sample.features(rows), self.sample.outcomes(rows, coefficients)
        if (weights == 1).all():
            return x, outcomes, None
        roots = np.sqrt(weights)[self.sample.study[rows], None]
        return x * roots, outcomes * roots, roots

    def _fit_rows(self, rows: Ints, weights: Floats, coefficients: Floats, penalties: Floats) -> Floats:
        self.progress.check()
        if not len(rows):
            return np.zeros((self.sample.x.shape[1], len(penalties)))
        repeats = len(penalties)
        if not (np.ptp(penalties) or np.ptp(coefficients, axis=0).any()):
            coefficients, penalties = coefficients[:1], penalties[:1]
        x, outcomes, roots = self._weighted(rows, weights, coefficients)
        if ridge.is_wide(x):
            gram = self.sample.row_gram(rows) if roots is None else self.sample.row_gram(rows) * roots * roots.T
        else:
            gram = self.sample.column_gram(rows) if roots is None else x.T @ x
        if self.cases.penalty is Tuning.LEAVE_ONE_OUT:
            fitted = ridge.fit_by_leave_one_out(x, gram, outcomes, LEAVE_ONE_OUT_PENALTIES)
        else:
            fitted = ridge.fit(x, gram, outcomes, penalties)
        return np.broadcast_to(fitted, (len(fitted), repeats))

    def _with_shift(self, case: int, rows: Ints) -> Floats:
        self.progress.check()
        coefficients, study = self.cases.coefficients[case], self.sample.study[rows]
        x, outcome = self.sample.features(rows), self.sample.outcomes(rows, coefficients[None])[:, 0]
        features = x.shape[1]
        if not len(rows):
            return np.zeros(features)
        if self.cases.sizes[case].max() > 1.5 * features:
            # Rotating a study's rows changes nothing, and leaves only as many of them as there are features.
            both = np.column_stack([x, outcome])
            parts = [np.linalg.qr(both[study == k], mode="r")[:features] for k in range(len(coefficients))]
            study, both = np.repeat(np.arange(len(parts)), [len(part) for part in parts]), np.vstack(parts)
            x, outcome = both[:, :-1], both[:, -1]
            gram = x @ x.T
        else:
            gram = self.sample.row_gram(rows)
        return ridge.fit_with_shift(x, gram, outcome, study, coefficients @ coefficients.T, self.cases.geometry.noise)
