"""One ridge fit with its penalty and weights chosen as the scenario asks."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.theory import closed_forms
from engine.theory.cases import Cases
from engine.theory.scenario import Tuning
from engine.theory.search import descend, minimise, refine_pair
from engine.theory.solver import FitError, solve

# The grid of Ramchandran and Mukherjee's simulations.
LEAVE_ONE_OUT_PENALTIES = np.logspace(-6, 6, 20)

# Natural logarithms of the factors tried on a first guess.
_OFFSETS = (-12, -6, -3, -1.2, 0, 1.2, 3, 6, 14)
_FAINTEST_SIGNAL = 1e-12


@dataclass(frozen=True)
class Learner:
    """What is fitted in each case, and the error that theory expects of it."""

    sizes: Floats
    weights: Floats
    penalty: Floats
    fit: FitError
    leave_one_out: bool
    """Whether each data set chooses its own penalty, which is then near theory's."""


def learn(cases: Cases, sizes: Floats, progress: Progress, source_weight: float | None = 1, aim: int = 0) -> Learner:
    """Fits `sizes` rows of each study. The best penalty is the one that best predicts the study `aim`."""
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
    return Learner(sizes, weights, penalty, _fit(tuner, penalty, weights), cases.penalty is Tuning.LEAVE_ONE_OUT)


def _fit(tuner: "_Tuner", penalty: Floats, weights: Floats) -> FitError:
    """Returns the error by the exact form in each case that has one, and by the general solver in the others."""
    cases, sizes = tuner.cases, tuner.sizes
    has_form = (penalty == 0) & (weights == 1).all(1) & closed_forms.apply_to(cases)
    if has_form.all():
        return closed_forms.exact_fit(cases, sizes)
    fit = tuner.solve(penalty, weights)
    if not has_form.any():
        return fit
    exact = closed_forms.exact_fit(cases, sizes)
    scatter, variance = np.where(has_form, [exact.scatter, exact.variance], [fit.scatter, fit.variance])
    return replace(fit, scatter=scatter, variance=variance)


class _Tuner:
    def __init__(self, cases: Cases, sizes: Floats, aim: int, progress: Progress) -> None:
        self.cases, self.sizes, self.aim, self.progress = cases, sizes, aim, progress
        self._last: tuple[Floats, Floats, Floats] | None = None

    def weights(self, log_weight: Floats) -> Floats:
        """Returns the weight of a row of each study, which is 1 for the target."""
        weights = np.ones(self.sizes.shape)
        weights[:, 1:] = np.exp(log_weight)[:, None]
        return weights

    def best_penalty(self, weights: Floats) -> Floats:
        guess = self._guess(weights)
        if self._guess_is_best(weights):
            return guess
        return np.exp(minimise(lambda x: self._risk(np.exp(x), weights), np.log(guess), _OFFSETS, 7))

    def best_weights(self, penalty: Floats) -> Floats:
        def risk(log_weight: Floats) -> Floats:
            return self._risk(penalty, self.weights(log_weight))

        return self.weights(minimise(risk, np.zeros(len(penalty)), _OFFSETS, 5))

    def best_weights_and_penalty(self) -> tuple[Floats, Floats]:
        """Searches for each in turn, and then for both. The penalty is sought as a factor on its guess."""

        def risk(log_weight: Floats, log_factor: Floats) -> Floats:
            weights = self.weights(log_weight)
            return self._risk(self._guess(weights) * np.exp(log_factor), weights)

        zero = np.zeros(len(self.cases))
        first_weight = minimise(lambda x: risk(x, zero), zero, _OFFSETS, 1)
        first_factor = minimise(lambda x: risk(first_weight, x), zero, _OFFSETS, 1)
        log_weight, log_factor = refine_pair(risk, first_weight, first_factor, 4)
        weights = self.weights(log_weight)
        return weights, self._guess(weights) * np.exp(log_factor)

    def leave_one_out_penalty(self, weights: Floats) -> Floats:
        """Returns the value on the grid that leave-one-out settles on in large samples."""
        grid = LEAVE_ONE_OUT_PENALTIES
        start = np.searchsorted(grid, self._guess(weights)).clip(1, len(grid) - 1)
        return grid[descend(lambda index: np.asarray(self.solve(grid[index], weights).held_out), start, len(grid))]

    def solve(self, penalty: Floats, weights: Floats) -> FitError:
        self.progress.check()
        bound = None
        if self._last and penalty.all():
            # λt depends only on each λ/w_k, and rises with them, but never faster than in proportion.
            last_penalty, last_weights, traces = self._last
            growth = np.maximum(last_penalty / penalty, (last_weights / weights).max(1))
            bound = growth[:, None] * traces
        fit = solve(self.cases, self.sizes, penalty, weights, bound)
        self._last = (penalty, weights, fit.traces) if penalty.all() and fit.traces is not None else None
        return fit

    def _risk(self, penalty: Floats, weights: Floats) -> Floats:
        fit, geometry = self.solve(penalty, weights), self.cases.geometry
        if self.aim:
            aim = geometry.test_scales * self.cases.shifts[:, None, self.aim]
            fit = replace(fit, offset=fit.offset - aim)
        return fit.bias + fit.variance

    def _guess(self, weights: Floats) -> Floats:
        """Returns the penalty pσ²/‖β‖², where each row's distance from the aim counts as noise."""
        cases, aim = self.cases, self.cases.coefficients[:, self.aim]
        level = (cases.geometry.variances @ cases.geometry.shares)[cases.geometry.group]
        noise = cases.geometry.noise + level * ((cases.coefficients - aim[:, None]) ** 2).sum(-1)
        rows = self.sizes * weights
        rows[rows.sum(1) == 0, self.aim] = 1
        signal = np.maximum((aim**2).sum(1), _FAINTEST_SIGNAL / level[self.aim])
        return cases.features * np.vecdot(rows, weights * noise) / rows.sum(1) / signal

    def _guess_is_best(self, weights: Floats) -> bool:
        """Returns whether the guess is the Bayes rule, as it is for like studies and no favoured bands."""
        cases, used = self.cases, self.sizes.any(0)
        return bool(
            not (cases.geometry.signal_follows_means or cases.geometry.uneven.any())
            and (cases.geometry.noise[used] == cases.geometry.noise[self.aim]).all()
            and (weights[:, used] == weights[:, [self.aim]]).all()
            and (cases.shifts[:, used] == cases.shifts[:, [self.aim]]).all()
        )
