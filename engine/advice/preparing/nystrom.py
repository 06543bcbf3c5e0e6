"""Nyström features of a kernel, on which every linear step can fit a curve.

With K the similarities of rows to landmarks and VΛVᵀ those of the landmarks to each other, Φ = KVΛ^(−1/2). Ridge on Φ
is kernel ridge regression, exactly so where every row is a landmark.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.principal_axes import Design
from engine.advice.preparing.feature_weights import kernel_scales
from engine.advice.preparing.standardise import Standardised
from engine.advice.results.kernel import GaussianKernel, WeightedKernel, laplace_similarities, squared_distances
from engine.base.arrays import Floats
from engine.data.cells.table import blocks

_MOST_CELLS, _LEAST_RANK = 4_000_000, 60
_RAMPS_OF_A_FEATURE, _MOST_RAMPED, _ROWS_FOR_KNOTS = 12, 10, 2000


@dataclass(frozen=True, eq=False)
class Nystrom:
    kernel: GaussianKernel | WeightedKernel
    whitening: Floats
    """Takes the kernel's columns to the features. For the similarities it is VΛ^(−1/2)."""
    scales: Floats | float
    """Takes standardised rows to the kernel's scaled ones."""

    @classmethod
    def gaussian(cls, rows: Standardised, design: Design) -> "Nystrom":
        """Returns a kernel that weighs all features alike, with its distances damped as the linear `design` is."""
        landmarks = _landmarks(rows.features)
        kernel = GaussianKernel(rows.means[0], rows.multipliers, landmarks, _reach(rows), *design.damped_axes())
        landmarks = kernel.damped(landmarks)
        scale = float(priors.BANDWIDTH * np.mean(landmarks**2) * landmarks.shape[1]) ** -0.5
        landmarks *= scale
        kernel = replace(kernel, multipliers=rows.multipliers * scale, landmarks=landmarks, reach=kernel.reach * scale)
        return cls(kernel, _whitening(np.exp(-squared_distances(landmarks, landmarks)), rows), scale)

    @classmethod
    def weighted(cls, rows: Standardised, weights: Floats) -> "Nystrom":
        """Returns a kernel with ramps. The `weights` say how much each feature matters, and add up to 1."""
        landmarks = _landmarks(_distinct(rows.features))
        scales = kernel_scales(landmarks, weights)
        landmarks *= scales
        ramp_features, ramp_ends = _ramps(rows, weights)
        # Ramps of variance w·(end − start) add up to a Brownian motion along each feature.
        heights = np.sqrt(priors.RAMP_VARIANCE * weights[ramp_features] * np.ptp(ramp_ends, axis=0))
        whitening = _whitening(laplace_similarities(landmarks, landmarks), rows)
        gap = np.zeros((len(landmarks), len(heights)))
        whitening = np.block([[whitening, gap], [np.zeros((len(heights), whitening.shape[1])), np.diag(heights)]])
        kernel = WeightedKernel(
            centre=rows.means[0],
            multipliers=rows.multipliers * scales,
            landmarks=landmarks,
            reach=_reach(rows) * scales,
            ramp_features=tuple(ramp_features),
            ramp_ends=ramp_ends * scales[ramp_features],
        )
        return cls(kernel, whitening, scales)

    def features(self, standardised: Floats) -> Floats:
        features = np.empty((len(standardised), self.whitening.shape[1]))
        for part in blocks(len(standardised), standardised.shape[1] + len(self.whitening)):
            features[part] = self.kernel.columns(standardised[part] * self.scales) @ self.whitening
        return features


def kernel_rank(rows: int) -> int:
    """Returns how many directions to keep. Many rows make do with few, so that the cost keeps step with the line's."""
    return min(max(_MOST_CELLS // max(rows, 1), _LEAST_RANK), priors.LANDMARKS)


def _reach(rows: Standardised) -> Floats:
    """Returns the least and the greatest value of each feature in any study."""
    least = np.min([study.min(axis=0) for study in rows.features], axis=0)
    greatest = np.max([study.max(axis=0) for study in rows.features], axis=0)
    return np.array([least, greatest])


def _whitening(similarities: Floats, rows: Standardised) -> Floats:
    values, vectors = np.linalg.eigh(similarities)
    rank = kernel_rank(sum(map(len, rows.features)))
    kept = (values > 1e-8 * values[-1]) & (np.arange(len(values))[::-1] < rank)
    return vectors[:, kept] / np.sqrt(values[kept])


def _landmarks(studies: Sequence[Floats]) -> Floats:
    """Returns evenly spaced rows, the target's first. In the outcome's order, they are a stratified sample."""
    target, *sources = studies
    source_rows = sum(map(len, sources))
    from_target = min(len(target), max(priors.LANDMARKS - source_rows, priors.LANDMARKS // 2))
    from_sources = [min((priors.LANDMARKS - from_target) * len(rows) // source_rows, len(rows)) for rows in sources]
    landmarks = []
    for rows, count in zip(studies, [from_target, *from_sources], strict=True):
        landmarks.append(rows[np.linspace(0, len(rows) - 1, count).round().astype(int)])
    return np.vstack(landmarks)


def _distinct(studies: Sequence[Floats]) -> list[Floats]:
    """Returns each row once. Studies of one design repeat each other's rows, which would waste landmarks."""
    direction = np.cos(np.arange(studies[0].shape[1]) + 1.0)
    keys = np.concatenate([rows @ direction for rows in studies]).round(9)
    is_first = np.zeros(len(keys), bool)
    is_first[np.unique(keys, return_index=True)[1]] = True
    parts = np.split(is_first, np.cumsum(list(map(len, studies)))[:-1])
    return [rows[firsts] for rows, firsts in zip(studies, parts, strict=True) if firsts.any()]


def _ramps(rows: Standardised, weights: Floats) -> tuple[list[int], Floats]:
    """Returns each ramp's feature and its two ends, which are neighbouring quantiles of the weightiest features."""
    count = sum(map(len, rows.features))
    some = np.vstack([study[:: 1 + count // _ROWS_FOR_KNOTS] for study in rows.features])
    ramped = np.argsort(-weights, kind="stable")[: min(kernel_rank(count) // _RAMPS_OF_A_FEATURE, _MOST_RAMPED)]
    quantiles = np.quantile(some[:, ramped], np.linspace(0, 1, _RAMPS_OF_A_FEATURE + 1), axis=0, method="nearest").T
    rising = np.diff(quantiles) > 1e-9
    features = np.repeat(ramped, rising.sum(axis=1))
    return features.tolist(), np.array([quantiles[:, :-1][rising], quantiles[:, 1:][rising]])
