"""Learns which of a few features matter, by one round of the recursive feature machine (Radhakrishnan and others).

A kernel fit that weighs all features alike changes most along those that matter. Each feature's weight is its share of
that fit's mean squared gradient.
"""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.preparing.standardise import Standardised
from engine.advice.results.kernel import laplace_similarities
from engine.base.arrays import Flags, Floats, Ints

_MOST_ROWS, _FOLDS = 400, 5
_PENALTIES = np.geomspace(1e-3, 30, 10)


@dataclass(frozen=True, eq=False)
class FeatureWeights:
    weights: Floats
    """One for each feature. They add up to 1."""
    optimism: tuple[Floats, ...]
    """For each row of each study, what its held-out residual lacks because its outcome has had a say in the weights."""


def learn_weights(rows: Standardised, outcomes: list[Floats]) -> FeatureWeights:
    """Returns how much each feature matters.

    The sources alone teach that if they are as large as the target, whose held-out errors then stay exact.
    """
    sizes = np.array([len(outcome) for outcome in outcomes])
    taught = sizes.copy()
    if sizes[1:].sum() >= min(sizes[0], _MOST_ROWS):
        taught[0] = 0
    # Rows are in the outcome's order, so an even thinning is a stratified sample. Its step is total/_MOST_ROWS, taken
    # in whole numbers since rounding could carry it past the last row.
    total = max(int(taught.sum()), _MOST_ROWS)
    chosen = [np.arange(0, count * _MOST_ROWS, total) // _MOST_ROWS for count in taught]
    features = np.vstack([study[places] for study, places in zip(rows.features, chosen, strict=True)])
    outcome = np.concatenate([study[places] / study.std() for study, places in zip(outcomes, chosen, strict=True)])
    labels = np.concatenate([study.labels[places] for study, places in zip(rows.selections, chosen, strict=True)])
    used = rows.multipliers > 0
    even = _similarities(features, used / used.sum())
    weights = _gradient_weights(features, outcome, even, used)
    lacking = np.split(_optimism(features, outcome, labels, even, weights), np.cumsum(list(map(len, chosen)))[:-1])
    optimism = tuple(np.zeros(size) for size in sizes)
    for whole, places, part, study in zip(optimism, chosen, lacking, outcomes, strict=True):
        whole[places] = part * study.std()
    return FeatureWeights(weights, optimism)


def kernel_scales(rows: Floats, weights: Floats) -> Floats:
    """Returns the factors that give two of these rows a typical distance of 1/`KERNEL_LENGTH`."""
    typical = np.sqrt(2 * rows.var(axis=0) @ weights) or 1.0
    return np.sqrt(weights) / (priors.KERNEL_LENGTH * typical)


def _similarities(features: Floats, weights: Floats) -> Floats:
    scaled = features * kernel_scales(features, weights)
    return laplace_similarities(scaled, scaled)


def _gradient_weights(features: Floats, outcome: Floats, similarities: Floats, used: Flags) -> Floats:
    duals = np.linalg.solve(similarities + priors.LEARNING_PENALTY * np.eye(len(outcome)), outcome)
    # For f = Σ αⱼ·exp(−dⱼ), the gradient at x is proportional to Σ αⱼ·exp(−dⱼ)·(xⱼ − x)/dⱼ.
    distances = -np.log(similarities + 1e-300)
    pulls = np.divide(similarities * duals, distances, out=np.zeros_like(distances), where=distances > 0)
    squares = np.square(pulls @ features - pulls.sum(axis=1)[:, None] * features).sum(axis=0) + 1e-100 * used
    return (1 - priors.EVEN_WEIGHT) * squares / squares.sum() + priors.EVEN_WEIGHT * used / used.sum()


def _optimism(features: Floats, outcome: Floats, labels: Ints, even: Floats, weights: Floats) -> Floats:
    """Returns how far each row's outcome has moved its own prediction through the weights.

    Each fold is predicted from the others twice: with the weights of all rows, and with those of the others.
    """
    folds = np.unique(labels, return_inverse=True)[1] % _FOLDS
    whole, optimism = _similarities(features, weights), np.zeros(len(outcome))
    penalty = _likeliest_penalty(whole, outcome)
    if not folds.any():
        return optimism
    for fold in range(folds.max() + 1):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        blind = _gradient_weights(features[rest], outcome[rest], even[rest][:, rest], weights > 0)
        for sign, similarities in ((1, whole), (-1, _similarities(features, blind))):
            duals = np.linalg.solve(similarities[rest][:, rest] + penalty * np.eye(len(rest)), outcome[rest])
            optimism[held] += sign * similarities[held][:, rest] @ duals
    return optimism


def _likeliest_penalty(similarities: Floats, outcome: Floats) -> float:
    # log p(y) = −(n/2)·log Σ z²/(D + λ) − Σ log(D + λ)/2, for z = Uᵀy
    values, vectors = np.linalg.eigh(similarities)
    variances = np.maximum(values, 0) + _PENALTIES[:, None]
    misfits = len(outcome) * np.log((1 / variances) @ np.square(outcome @ vectors) + 1e-300)
    return float(_PENALTIES[np.argmin(misfits + np.log(variances).sum(axis=1))])
