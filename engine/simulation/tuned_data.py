"""Replicates for uncorrelated Gaussian features and ridge tuned by leave-one-out, with no matrix to decompose.

As in `reduced_data`, the outcome y depends on only d features A, and the other q = p − d are pure noise N. A fit sees
N only through NNᵀ = U diag(s) Uᵀ, and `wishart` draws U and s directly. With R = (NNᵀ + λI)⁻¹, Woodbury gives

    b = (I + AᵀRA)⁻¹ AᵀRy                the fit's coefficients of A
    α = R (y − Ab)                       the rest of the fit is Nᵀα, of squared length αᵀNNᵀα
    P = R − RA (I + AᵀRA)⁻¹ AᵀR          row j's left-out residual is α_j / P_jj
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.simulation import wishart
from engine.simulation.reduced_data import Truth, has_noise_features
from engine.theory.cases import Cases
from engine.theory.learners import LEAVE_ONE_OUT_PENALTIES
from engine.theory.risks import Risk

# With fewer, the full data are quicker to draw and decompose.
_FEWEST_FEATURES = 400


def applies(cases: Cases, plans: dict[Strategy, Risk]) -> bool:
    large = cases.features.max() >= _FEWEST_FEATURES and cases.sizes.any()
    tuned = all(learner.leave_one_out for plan in plans.values() for learner in plan.learners)
    return bool(large) and tuned and has_noise_features(cases, plans)


def bytes_needed(cases: Cases) -> float:
    """Returns an upper estimate: U and its square for each fit, and a few arrays by penalty and axis."""
    rows, axes = cases.sizes.sum(1).max(), len(cases.geometry.signal_direction)
    return 8 * rows * (6 * min(rows, cases.features.max()) + 6 * len(LEAVE_ONE_OUT_PENALTIES) * (axes + 2))


def replicate(cases: Cases, plans: dict[Strategy, Risk], rng: Generator, progress: Progress) -> Floats:
    """Returns the risk of each fitted model, by [case, strategy]. Cases with the same rows share eigenvectors."""
    truth, studies = Truth(cases, 1, rng), cases.sizes.shape[1]
    axes, grid = truth.coefficients.shape[-1], LEAVE_ONE_OUT_PENALTIES / cases.geometry.test_variances[0]
    names = {(strategy, member) for strategy, plan in plans.items() for member in range(len(plan.learners))}
    fits = {name: (np.zeros((len(cases), axes)), np.zeros(len(cases))) for name in sorted(names)}
    noises = {name: _Noise(int(cases.features.max()) - axes, rng, progress) for name in fits}
    for case, sizes in enumerate(cases.sizes.astype(int)):
        study = np.repeat(np.arange(studies), sizes)
        x = rng.standard_normal((len(study), axes)) + truth.means[study]
        y = np.vecdot(x, truth.coefficients[case, study]) + rng.normal(0, np.sqrt(cases.geometry.noise[study]))
        part = rng.permutation(study) if cases.scenario.random_partition else study
        for (strategy, member), (along, across) in fits.items():
            if strategy is Strategy.POOLED:
                used = np.ones(len(study), bool)
            elif strategy is Strategy.TARGET_ONLY:
                used = study == 0
            else:
                used = part == member
            if used.any():
                spectrum = noises[strategy, member].draw(int(used.sum()), int(cases.features[case]) - axes)
                along[case], across[case] = fit(x[used], y[used], spectrum, grid)
    risks = []
    for strategy, plan in plans.items():
        mixture = np.ones((len(cases), 1)) if plan.mixture is None else plan.mixture
        members = [fits[strategy, member] for member in range(mixture.shape[1])]
        risks.append(truth.risk(*truth.mix(members, mixture)))
    return np.column_stack(risks)


@dataclass(frozen=True)
class NoiseSpectrum:
    """The eigenvalues s of NNᵀ that are not 0, with their eigenvectors U."""

    values: Floats
    vectors: Floats
    squares: Floats
    """U's entries, squared."""


def fit(x: Floats, y: Floats, noise: NoiseSpectrum, grid: Floats) -> tuple[Floats, float]:
    """Returns b and the length of the rest of the fit, for the penalty on `grid` with the least leave-one-out error."""
    rows, axes = x.shape
    u, count, both = noise.vectors, len(noise.values), np.column_stack([x, y])
    coordinates = u.T @ both
    # What lies outside U's span has the eigenvalue 0. A few more directions hold all that A and y have there.
    outside, leftover = np.linalg.qr(both - u @ coordinates) if count < rows else (u[:, :0], both[:0])
    roots = (np.append(noise.values, np.zeros(len(leftover))) + grid[:, None])[..., None] ** -0.5

    # For each penalty, b is the least-squares fit of [R^½ y; 0] on [R^½ A; I], whose QR factor Q also gives
    # P = R − R^½ QQᵀ R^½.
    whitened = roots * np.vstack([coordinates, leftover])
    q, r = np.linalg.qr(np.concatenate([whitened[..., :-1], np.tile(np.eye(axes), (len(grid), 1, 1))], axis=1))
    q, outcome = q[:, :-axes], whitened[..., -1:]
    projected = q.mT @ outcome
    rotated = np.moveaxis(roots * np.concatenate([q, outcome - q @ projected], axis=-1), 1, 0)
    flat = rotated.reshape(len(rotated), -1)
    by_row = (u @ flat[:count] + outside @ flat[count:]).reshape(rows, len(grid), -1)

    diagonal = noise.squares @ roots[:, :count, 0].T ** 2 - np.vecdot(by_row[..., :-1], by_row[..., :-1])
    if count < rows:
        diagonal += (1 - noise.squares.sum(1, keepdims=True)) / grid
    # Rounding can leave nothing of P_jj at a penalty near 0, which then must not win.
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.where(diagonal > 0, (by_row[..., -1] / diagonal) ** 2, np.inf).sum(0)
    best = errors.argmin()
    length = float(np.sqrt(noise.values @ rotated[:count, best, -1] ** 2))
    return np.linalg.solve(r[best], projected[best, :, 0]), length


class _Noise:
    """One fit's noise features, case after case. The first columns of a random U are a random U too."""

    def __init__(self, most_features: int, rng: Generator, progress: Progress) -> None:
        self._most_features, self._rng, self._progress = most_features, rng, progress
        self._shape, self._values = (0, 0), np.empty(0)

    def draw(self, rows: int, features: int) -> NoiseSpectrum:
        self._progress.check()
        if rows != self._shape[0]:
            self._vectors = wishart.eigenvectors(self._rng, rows, min(rows, self._most_features), self._progress)
            self._squares = self._vectors**2
        if (rows, features) != self._shape:
            self._shape, self._values = (rows, features), wishart.eigenvalues(self._rng, rows, features)
        self._progress.check()
        return NoiseSpectrum(self._values, self._vectors[:, :features], self._squares[:, :features])
