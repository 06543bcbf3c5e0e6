"""One replicate on a fully drawn data set. This way serves every scenario."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Flags, Floats, Ints
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.simulation import ridge, song_rule
from engine.simulation.lasso import Lassos, unit_scales
from engine.simulation.sample import Sample, can_share_columns
from engine.theory.cases import Cases
from engine.theory.learners import LEAVE_ONE_OUT_PENALTIES, Learner
from engine.theory.risks import Risk
from engine.theory.scenario import STRATEGIES

_TALL = 2


def replicate(cases: Cases, plans: dict[Strategy, Risk], rng: Generator, progress: Progress) -> Floats:
    """Returns the risk of each fitted model, by [case, strategy]. `plans` gives the penalties and weights to use."""
    risks, least = np.empty((len(cases), len(plans))), _least_penalty(cases, plans)
    sample = Sample(cases, rng, progress, least) if can_share_columns(cases) else None
    for features in np.unique(cases.features):
        chosen = np.flatnonzero(cases.features == features)
        drawn = sample or Sample(cases.part(slice(chosen[0], chosen[-1] + 1)), rng, progress, least)
        drawn.use_features(int(features))
        truth = drawn.frame @ cases.signal[chosen].T
        fitter = Fitter(cases, chosen, drawn, progress)
        for column, fitted in enumerate(fitter.fit_all(plans, rng)):
            risks[chosen, column] = drawn.test_variances[: len(truth)] @ (fitted - truth) ** 2
    return risks


def _least_penalty(cases: Cases, plans: dict[Strategy, Risk]) -> float:
    """Returns the least penalty of any fit, for a row of weight 1."""
    learners = [learner for plan in plans.values() for learner in plan.learners]
    penalties = [
        0 if learner.leave_one_out else np.min(learner.penalty / learner.weights.max(1)) for learner in learners
    ]
    if Strategy.POOLED_WITH_SHIFT in plans:
        # The shift correction's is that of ridge with the true signal, pσ²/‖β‖².
        signals = (cases.coefficients**2).sum(-1) / cases.geometry.noise
        penalties.append(np.min(cases.features / np.maximum(signals.max(1), 1e-12)))
    return float(min(penalties, default=0))


def bytes_needed(cases: Cases) -> float:
    """Returns an upper estimate of one replicate's memory."""
    rows, features = cases.sizes.sum(1).max(), cases.features.max()
    studies, axes = cases.geometry.shift_directions.shape
    side = min(rows, 2 * features)
    kernel = min(rows, _TALL * studies * features) if Strategy.POOLED_WITH_SHIFT in cases.scenario.strategies else 0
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
        for strategy in sorted(plans, key=STRATEGIES.index):
            plan = plans[strategy]
            if strategy is Strategy.POOLED:
                fits[strategy] = self._ridge(plan.learners[0], everyone)
            elif strategy is Strategy.TARGET_ONLY:
                fits[strategy] = self._ridge(plan.learners[0], [np.flatnonzero(label == 0) for label in labels])
            elif strategy is Strategy.ENSEMBLE:
                shared = Strategy.TARGET_ONLY in plans and plans[Strategy.TARGET_ONLY].learners[0] is plan.learners[0]
                fits[strategy] = self._ensemble(plan, labels, rng, fits[Strategy.TARGET_ONLY] if shared else None)
            elif strategy is Strategy.SPARSE:
                x, outcomes, used = self._side_by_side(everyone)
                fits[strategy] = Lassos(x, outcomes, used, unit_scales(x, used), self.progress).tuned().T
            elif strategy is Strategy.SONG_RULE:
                pools = song_rule.pools(*self._side_by_side(everyone), labels[-1], self.progress)
                fits[strategy] = np.where(pools, fits[Strategy.POOLED], fits[Strategy.TARGET_ONLY])
            else:
                fits[strategy] = self._with_shift()
        return [fits[strategy] for strategy in plans]

    def _side_by_side(self, rows: list[Ints]) -> tuple[Floats, Floats, Flags]:
        """Returns the features of the largest case, and by [case, row] the outcomes and whether a row is used."""
        all_rows, counts = rows[-1], np.array([len(case_rows) for case_rows in rows])
        outcomes = self.sample.outcomes(all_rows, self.cases.coefficients[self.chosen]).T
        return self.sample.features(all_rows), outcomes, all_rows < counts[:, None]

    def _ensemble(self, plan: Risk, labels: list[Ints], rng: Generator, target_only: Floats | None) -> Floats:
        assert plan.mixture is not None
        if self.cases.scenario.random_partition:
            shuffled = {len(label): rng.permutation(label) for label in labels}
            labels = [shuffled[len(label)] for label in labels]
        total = np.zeros((self.sample.x.shape[1], len(self.chosen)))
        for study, (learner, shares) in enumerate(zip(plan.learners, plan.mixture[self.chosen].T, strict=True)):
            if study == 0 and target_only is not None:
                total += shares * target_only
            elif shares.any():
                total += shares * self._ridge(learner, [np.flatnonzero(label == study) for label in labels])
        return total

    def _ridge(self, learner: Learner, rows: list[Ints]) -> Floats:
        """Returns a fit to each case's `rows`, sharing what work the cases allow."""
        penalties, weights = learner.penalty[self.chosen], learner.weights[self.chosen]
        coefficients = self.cases.coefficients[self.chosen]
        if not learner.leave_one_out and _only_adds_rows(rows, penalties, weights):
            self.progress.check()
            x, outcome, _ = self._weighted(rows[-1], weights[0], coefficients[:1])
            with suppress(np.linalg.LinAlgError):
                return ridge.fit_prefixes(x, outcome[:, 0], np.array(list(map(len, rows))), penalties[0])
        fits, tuned = [], learner.leave_one_out
        for _, alike in groupby(range(len(rows)), lambda case: (len(rows[case]), *weights[case])):
            run = list(alike)
            fits.append(self._fit_rows(rows[run[0]], weights[run[0]], coefficients[run], penalties[run], tuned))
        return np.hstack(fits)

    def _weighted(self, rows: Ints, weights: Floats, coefficients: Floats) -> tuple[Floats, Floats, Floats | None]:
        """Returns the features and outcomes times the roots of their weights, and those roots unless all are 1."""
        x, outcomes = self.sample.features(rows), self.sample.outcomes(rows, coefficients)
        if (weights == 1).all():
            return x, outcomes, None
        roots = np.sqrt(weights)[self.sample.study[rows], None]
        return x * roots, outcomes * roots, roots

    def _fit_rows(self, rows: Ints, weights: Floats, coefficients: Floats, penalties: Floats, tuned: bool) -> Floats:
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
        if tuned:
            fitted = ridge.fit_by_leave_one_out(x, gram, outcomes, LEAVE_ONE_OUT_PENALTIES, penalties[0])
        else:
            fitted = ridge.fit(x, gram, outcomes, penalties)
        return np.broadcast_to(fitted, (len(fitted), repeats))

    def _with_shift(self) -> Floats:
        """Returns the shift-corrected fits. Cases that only add rows share a factorisation, unless a study is tall."""
        sizes, coefficients = self.cases.sizes[self.chosen].astype(int), self.cases.coefficients[self.chosen]
        if sizes.max() <= _TALL * self.sample.x.shape[1] and not np.ptp(coefficients, axis=0).any():
            return self._shift_corrected(coefficients[0], sizes.sum(1))
        return np.hstack(list(map(self._shift_corrected, coefficients, sizes.sum(1, keepdims=True))))

    def _shift_corrected(self, coefficients: Floats, totals: Ints) -> Floats:
        self.progress.check()
        rows, features = np.arange(totals[-1]), self.sample.x.shape[1]
        if not len(rows):
            return np.zeros((features, len(totals)))
        x, study = self.sample.features(rows), self.sample.study[rows]
        outcome = self.sample.outcomes(rows, coefficients[None])[:, 0]
        if np.bincount(study).max() > _TALL * features:
            # Rotating a study's rows changes nothing, and leaves only as many of them as there are features.
            augmented = np.column_stack([x, outcome])
            parts = [
                np.linalg.qr(augmented[study == number], mode="r")[:features] for number in range(len(coefficients))
            ]
            study, augmented = np.repeat(np.arange(len(parts)), [len(part) for part in parts]), np.vstack(parts)
            x, outcome, totals = augmented[:, :-1], augmented[:, -1], np.array([len(augmented)])
            gram = x @ x.T
        else:
            gram = self.sample.row_gram(rows)
        noise = self.cases.geometry.noise
        return ridge.fit_with_shift(x, gram, outcome, study, coefficients @ coefficients.T, noise, totals)


def _only_adds_rows(rows: list[Ints], penalties: Floats, weights: Floats) -> bool:
    return (
        len(rows[0]) < len(rows[-1])
        and np.ptp(penalties) <= 1e-12 * penalties[0]
        and not np.ptp(weights, axis=0).any()
        and all(np.array_equal(case_rows, rows[-1][: len(case_rows)]) for case_rows in rows)
    )
