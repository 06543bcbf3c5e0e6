"""The standardised studies on their principal axes, so that nothing later depends on the number of features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from engine.advice import priors
from engine.advice.bayes.baseline import Baseline
from engine.advice.bayes.eigenbasis import diagonalise, leading_eigenpairs
from engine.advice.bayes.penalty_posterior import normalised, rough_log_evidence
from engine.base.arrays import Floats
from engine.base.parallel import in_parallel
from engine.base.progress import Progress

_TRIAL_SIZE, _LEADING, _UNDAMPED = 100, 31, 0.99


@dataclass(frozen=True, eq=False)
class Design:
    features: tuple[Floats, ...]
    """Each study's features less its baseline, target first. Their variance over all studies is 1 on average."""
    outcomes: tuple[Floats, ...]
    baselines: tuple[Baseline, ...]
    coordinates: tuple[Floats, ...]
    """The same rows on their principal axes, with an average squared length of about 1."""
    eigenvalues: Floats
    """The sum of squares along each axis, ascending."""
    axes: Floats
    """It takes coefficients on the coordinates to the features or, for wide data, to weights on the stacked rows."""
    wide: bool

    def feature_coefficients(self, coefficients: Floats) -> Floats:
        mapped = self.axes @ coefficients
        if not self.wide:
            return mapped
        parts = np.split(mapped, np.cumsum([len(rows) for rows in self.features])[:-1])
        return np.sum([part.T @ rows for part, rows in zip(parts, self.features, strict=True)], axis=0).T

    def damped_axes(self) -> tuple[Floats, Floats]:
        """Returns the damped axes, by [axis, feature] and of length 1, and the share that is taken off each."""
        size = len(self.eigenvalues)
        directions = self.feature_coefficients(np.eye(size, min(_LEADING, size), min(_LEADING - size, 0))).T
        factors = np.linalg.norm(directions, axis=1)
        damped = factors < _UNDAMPED * factors[0]
        return directions[damped] / factors[damped, None], 1 - factors[damped] / factors[0]


def damping(eigenvalues: Floats, axes: int) -> Floats:
    """Returns factors that bring about this many leading axes down to the size of the next, and keep the total."""
    # An eigenvalue D becomes D/(1 + D/level), up to a common factor.
    level = eigenvalues[::-1][min(axes, len(eigenvalues) // 2)]
    factors = 1 / np.sqrt(1 + eigenvalues / level)
    return factors * np.sqrt(eigenvalues.sum() / (eigenvalues @ factors**2))


def compress(
    features: Sequence[Floats],
    outcomes: Sequence[Floats],
    baselines: Sequence[Baseline],
    count: int,
    progress: Progress,
) -> Design:
    """Puts the studies on their principal axes.

    `count` is the number of features in use, and the other columns are 0.
    """
    edges = np.cumsum([0, *map(len, features)])
    wide = bool(features[0].shape[1] > edges[-1])
    # The coordinates are U√D = XV/√p, from whichever of XXᵀ/p = UDUᵀ and XᵀX/p = VDVᵀ is smaller.
    if wide:
        gram = np.zeros((edges[-1], edges[-1]))
        # Only the lower triangle is read.
        for earlier, later in combinations_with_replacement(range(len(features)), 2):
            progress.check()
            block = slice(edges[later], edges[later + 1]), slice(edges[earlier], edges[earlier + 1])
            gram[block] = features[later] @ features[earlier].T
        progress.check()
        eigenvalues, vectors = leading_eigenpairs(gram / count)
        stacked, axes = vectors * np.sqrt(eigenvalues), vectors / (count * np.sqrt(eigenvalues))
    else:
        eigenvalues, vectors = leading_eigenpairs(np.sum([rows.T @ rows for rows in features], axis=0) / count)
        axes = vectors / np.sqrt(count)
        stacked = np.vstack([rows @ axes for rows in features])
    # A fixed sign makes seeded draws on these axes the same for any order of the features.
    signs = np.where(np.concatenate(outcomes) @ stacked < 0, -1.0, 1.0)
    stacked *= signs
    return Design(
        tuple(features),
        tuple(outcomes),
        tuple(baselines),
        tuple(np.split(stacked, edges[1:-1])),
        eigenvalues,
        axes * signs,
        wide,
    )


def damp_dominant_axes(design: Design) -> Design:
    """Shrinks the few largest axes as far as the studies' own likelihoods prefer it.

    Ridge expects signal in proportion to an axis's variance. In spectra the baseline holds nearly all the variance
    and little of the signal, and an undamped fit then smooths the real signal away.
    """
    values = design.eigenvalues
    if values[-1] < priors.DOMINANT * values[::-1][min(priors.DAMPED_AXES[-1], len(values) // 2)]:
        return design
    options = [np.ones(len(values)), *(damping(values, count) for count in priors.DAMPED_AXES)]

    def log_evidence(study: int) -> list[float]:
        rows, outcome, baseline = design.coordinates[study], design.outcomes[study], design.baselines[study]
        # A large study is judged on the leading axes alone, which bounds the cost.
        axes = slice(None) if len(rows) <= _TRIAL_SIZE else slice(-_TRIAL_SIZE, None)
        none_held_out = np.zeros((1, 0), int)
        damped = (rows[:, axes] * factors[axes] for factors in options)
        trials = (diagonalise(trial, outcome, none_held_out, baseline, errors_only=True)[0] for trial in damped)
        return list(map(rough_log_evidence, trials))

    size = min(max(map(len, design.outcomes)), len(values), _TRIAL_SIZE)
    evidence = np.sum(in_parallel(log_evidence, range(len(design.outcomes)), size), axis=0)
    evidence[0] += priors.UNDAMPED_PREFERENCE
    # The prior variances are averaged, since a choice between near ties would let a useless source tip the fit.
    best = np.sqrt(normalised(evidence) @ np.square(options))
    coordinates = tuple(rows * best for rows in design.coordinates)
    return replace(design, coordinates=coordinates, eigenvalues=design.eigenvalues * best**2, axes=design.axes * best)
