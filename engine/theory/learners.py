"""One ridge fit with its penalty and weights chosen as the scenario asks."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.theory import closed_forms
from engine.theory.cases import Cases
from engine.theory.scenario import Tuning
from engine.theory.search import minimise
from engine.theory.solver import Fit, solve

# The grid of Ramchandran and Mukherjee's simulations.
LEAVE_ONE_OUT_PENALTIES = np.logspace(-6, 6, 20)

# Natural logarithms of the factors tried on a first guess, and then around a good value.
_WIDE = (-12, -6, -3, -1.2, 0, 1.2, 3, 6, 14)
_NEAR = (-1.5, -0.3, 0, 0.3, 1.5)
_FAINTEST_SIGNAL = 1e-12


@dataclass(frozen=True)
class Learner:
    """What is fitted in each case, and the error that theory expects of it."""

    sizes: Floats
    weights: Floats
    penalty: Floats
    fit: Fit


def learn(cases: Cases, sizes: Floats, progress: Progress, source_weight: float | None = 1, aim: int = 0) -> Learner:
    """Fit `sizes` rows of each study. The best penalty is the one that best predicts study `aim`."""
    progress.check()
    tuner = _Tuner(cases, sizes, aim, progress)
    weights = tuner.weights(np.full(len(cases), np.log(source_weight or 1)))
    if not isinstance(cases.penalty, Tuning):
        penalty = cases.penalty
        if source_weight is None:
            weights = tuner.best_weights(penalty)
    else:
        if source_weight is None:
            weights, penalty = tuner.best_weights_and_penalty()
        if cases.penalty is Tuning.LEAVE_ONE_OUT:
            penalty = tuner.leave_one_out_penalty(weights)
        elif source_weight is not None:
            penalty = tuner.best_penalty(weights)

    # An interpolator fits every row exactly, whatever its weight.
    interpolates = (penalty == 0) & (sizes.sum(1) < cases.features) & bool(cases.geometry.variances.all())
    weights = np.where(interpolates[:, None], 1.0, weights)
    return Learner(sizes, weights, penalty, _fit(cases, sizes, penalty, weights))


def _fit(cases: Cases, sizes: Floats, penalty: Floats, weights: Floats) -> Fit:
    """The exact form in each case that has one, and the general solver in the others."""
    has_form = (penalty == 0) & (weights == 1).all(1) & closed_forms.apply_to(cases)
    if has_form.all():
        return closed_forms.exact_fit(cases, sizes)
    fit = solve(cases, sizes, penalty, weights)
    if not has_form.any():
        return fit
    exact = closed_forms.exact_fit(cases, sizes)
    scatter, variance = np.where(has_form, [exact.scatter, exact.variance], [fit.scatter, fit.variance])
    return replace(fit, scatter=scatter, variance=variance)


@dataclass(frozen=True)
class _Tuner:
    cases: Cases
    sizes: Floats
    aim: int
    progress: Progress

    def weights(self, log_weight: Floats) -> Floats:
        return np.exp(np.outer(log_weight, np.arange(self.sizes.shape[1]) > 0))

    def best_penalty(self, weights: Floats) -> Floats:
        guess = self._guess(weights)
        if self._guess_is_best(weights):
            return guess
        return np.exp(minimise(lambda x: self._risk(np.exp(x), weights), np.log(guess), _WIDE, 5))

    def best_weights(self, penalty: Floats) -> Floats:
        return self.weights(minimise(lambda x: self._risk(penalty, self.weights(x)), np.zeros(len(penalty)), _WIDE, 5))

    def best_weights_and_penalty(self) -> tuple[Floats, Floats]:
        """Search for each in turn. As a factor on its guess, the penalty hardly depends on the weight."""

        def risk(log_weight: Floats, log_factor: Floats) -> Floats:
            weights = self.weights(log_weight)
            return self._risk(self._guess(weights) * np.exp(log_factor), weights)

        log_weight = log_factor = np.zeros(len(self.cases))
        for offsets in (_WIDE, _NEAR):
            log_weight = minimise(lambda x: risk(x, log_factor), log_weight, offsets, 2)  # noqa: B023
            log_factor = minimise(lambda x: risk(log_weight, x), log_factor, offsets, 2)  # noqa: B023
        weights = self.weights(log_weight)
        return weights, self._guess(weights) * np.exp(log_factor)

    def leave_one_out_penalty(self, weights: Floats) -> Floats:
        """The value on the grid that leave-one-out settles on in large samples. It serves the training rows."""
        errors = [self._solve(np.full(len(weights), value), weights).held_out for value in LEAVE_ONE_OUT_PENALTIES]
        return LEAVE_ONE_OUT_PENALTIES[np.array(errors).argmin(0)]

    def _solve(self, penalty: Floats, weights: Floats) -> Fit:
        self.progress.check()
        return solve(self.cases, self.sizes, penalty, weights)

    def _risk(self, penalty: Floats, weights: Floats) -> Floats:
        fit, geometry = self._solve(penalty, weights), self.cases.geometry
        if self.aim:
            aim = np.sqrt(geometry.shares * geometry.test_variances)[:, None] * self.cases.shifts[:, None, self.aim]
            fit = replace(fit, offset=fit.offset - aim)
        return fit.bias + fit.variance

    def _guess(self, weights: Floats) -> Floats:
        """p σ²/‖β‖², with each row's distance from the aim counted as noise."""
        cases, aim = self.cases, self.cases.coefficients[:, self.aim]
        level = (cases.geometry.variances @ cases.geometry.shares)[cases.geometry.group]
        noise = cases.geometry.noise + level * ((cases.coefficients - aim[:, None]) ** 2).sum(-1)
        rows = self.sizes * weights
        rows[:, self.aim] += rows.sum(1) == 0
        signal = np.maximum((aim**2).sum(1), _FAINTEST_SIGNAL / level[self.aim])
        return cases.features * np.vecdot(rows, weights * noise) / rows.sum(1) / signal

    def _guess_is_best(self, weights: Floats) -> bool:
        """With one set of coefficients and one noise level, that ridge is the Bayes rule for any covariance."""
        cases, used = self.cases, self.sizes.any(0)
        return bool(
            not cases.geometry.signal_follows_means
            and (cases.geometry.noise[used] == cases.geometry.noise[self.aim]).all()
            and (weights[:, used] == weights[:, [self.aim]]).all()
            and (cases.shifts[:, used] == cases.shifts[:, [self.aim]]).all()
        )
