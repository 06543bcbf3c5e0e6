"""Ramchandran and Mukherjee's Corollary 2.6: ensemble against pooled, for uncorrelated features and no shift.

γ is features over rows. The ratios are of excess risk, in the limit of many rows and features.
"""

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.theory.cases import Cases
from engine.theory.scenario import Tuning
from engine.theory.search import best_convex_weights


def tuned_risk(gamma: Floats, snr: Floats) -> Floats:
    """Returns κ(γ), the risk of the best-tuned ridge fit as a share of the signal."""
    b = 1 / snr - 1 + 1 / gamma
    root = np.sqrt(b**2 + 4 / snr)
    # Two forms of one root, each free of cancellation on its own side.
    return np.where(b > 0, 2 / snr / (np.abs(b) + root), (root - b) / 2)


def tuned_ratio(gammas: Floats, snr: Floats) -> Floats:
    """Returns min wᵀBw / κ₀ of parts 1 and 2. `gammas` has a row for each case and a column for each cluster."""
    kappa = tuned_risk(gammas, snr[:, None])
    form = kappa[:, None] * kappa[..., None] + np.eye(kappa.shape[1]) * (kappa * (1 - kappa))[:, None]
    weights = best_convex_weights(form, np.ones(kappa.shape, bool))
    return np.vecdot(weights, np.matvec(form, weights)) / tuned_risk(1 / (1 / gammas).sum(1), snr)


def ridgeless_ratio(gamma: Floats) -> Floats:
    """Returns the ratio of part 3(a) for two equal clusters, or NaN unless each has more rows than features."""
    return np.divide(1 - gamma, 1 - 2 * gamma, out=np.full_like(gamma, np.nan), where=gamma < 0.5)


def most_noise(gamma: Floats) -> Floats:
    """Returns the 1/SNR below which pooling wins, by part 3(b), for two equal clusters and γ > 1."""
    return (2 * gamma + 1) * (2 * gamma - 1) * (gamma - 1) / (4 * gamma**2 * (3 * gamma - 1))


def pooling_margin(cases: Cases) -> Floats:
    """Returns by how much 1/SNR is below part 3(b)'s threshold, in each case that it covers, and NaN in the others."""
    margin, rows = np.full(len(cases), np.nan), cases.sizes.sum(1)
    if not (cases.unpenalised and cases.sizes.shape[1] == 2):
        return margin
    covered = _covered(cases) & (cases.features >= rows)
    margin[covered] = most_noise(cases.features[covered] / rows[covered]) - 1 / cases.snr[covered]
    return margin


def _covered(cases: Cases) -> Flags:
    """Returns the cases that meet the corollary's assumptions."""
    geometry, scenario, sizes = cases.geometry, cases.scenario, cases.sizes
    alike = geometry.uncorrelated and (geometry.noise == 1).all() and scenario.source_weight == 1
    by_hand = scenario.ensemble_weights or scenario.ensemble_penalties
    if not alike or geometry.signal_follows_means or by_hand:
        return np.zeros(len(cases), bool)
    covered = (sizes > 0).all(1) & (cases.snr > 0) & ~cases.ssr.any(1)
    if scenario.equal_ensemble_weights or cases.unpenalised:
        covered &= np.ptp(sizes, axis=1) == 0
    return covered


def limiting_ratio(cases: Cases) -> Floats:
    """Returns the corollary's ratio in each case that it covers, and NaN in the others."""
    sizes, ratio, covered = cases.sizes, np.full(len(cases), np.nan), _covered(cases)
    gammas = cases.features[covered, None] / sizes[covered]
    if isinstance(cases.penalty, Tuning):
        ratio[covered] = tuned_ratio(gammas, cases.snr[covered])
    elif cases.unpenalised and sizes.shape[1] == 2:
        ratio[covered] = ridgeless_ratio(gammas[:, 0] / 2)
    return ratio
