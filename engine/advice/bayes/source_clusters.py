"""What the target can borrow from: each source alone, and clusters of sources that resemble each other.

Clusters are formed from the sources alone. The target only weighs them, so its held-out errors stay honest, and
20 sources give a few clusters to weigh instead of a million subsets.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, left_basis, merge
from engine.advice.bayes.penalty_posterior import (
    LOG_GRID,
    even_quantiles,
    log_likelihoods,
    normalised,
    penalty_posterior,
    pick,
    reference_prior,
)
from engine.base.arrays import Floats
from engine.base.parallel import in_parallel
from engine.base.progress import Progress


def prior_correlation(quantiles: Floats) -> Floats:
    """Returns the prior's quantiles for two studies' correlation: mostly alike, sometimes unrelated or opposed."""
    return np.interp(quantiles, *priors.CORRELATION_KNOTS)


@dataclass(frozen=True, eq=False)
class RemeasuredRows:
    """The source's rows for target samples whose outcome it measured again, in the target's basis."""

    rows: Floats
    responses: Floats
    unmatched: Floats
    """The covariance of repeated noise that the source cannot show: in rows that it lacks, and in its own intercept."""


@dataclass(frozen=True, eq=False)
class SourceCluster:
    """One source, or several as one study."""

    members: tuple[int, ...]
    """Indices of the sources."""
    study: Eigenbasis
    remeasured: RemeasuredRows | None = None


@dataclass(frozen=True)
class _Scales:
    signal: float
    noise: float


def form_clusters(sources: Sequence[SourceCluster], most: int, progress: Progress) -> list[SourceCluster]:
    """Returns the most distinct clusters of an average-linkage tree of the sources. The last is all of them."""
    if len(sources) < 2:
        return []
    scales = _source_scales([source.study for source in sources])
    size, pairs = max(len(source.study.eigenvalues) for source in sources), list(combinations(range(len(sources)), 2))

    def correlation(pair: tuple[int, int]) -> float:
        progress.check()
        return _correlation(sources[pair[0]].study, scales[pair[0]], sources[pair[1]].study, scales[pair[1]])

    correlations = np.eye(len(sources))
    for (first, second), value in zip(pairs, in_parallel(correlation, pairs, size), strict=True):
        correlations[first, second] = correlations[second, first] = value

    def cluster(members: tuple[int, ...]) -> SourceCluster:
        progress.check()
        within = correlations[np.ix_(members, members)]
        return _as_one_study([sources[member] for member in members], [scales[member] for member in members], within)

    return in_parallel(cluster, _linkage(np.abs(correlations), most), size)


def _source_scales(studies: Sequence[Eigenbasis]) -> list[_Scales]:
    """Returns each source's signal and noise. A small one cannot tell them apart, and leans on the others' ratio."""
    likelihoods = np.array([log_likelihoods(study) for study in studies])
    scales = []
    for study, likelihood in zip(studies, likelihoods, strict=True):
        reference = reference_prior(study)
        others = normalised(reference + likelihoods.sum(axis=0) - likelihood) / (LOG_GRID[1] - LOG_GRID[0])
        prior = priors.PENALTY_FROM_OTHERS * others + (1 - priors.PENALTY_FROM_OTHERS) * np.exp(reference)
        penalty, scale = penalty_posterior(study, np.log(prior)).at(np.array([0.5]))
        scales.append(_Scales(float(scale[0]), float(scale[0] * np.sqrt(penalty[0]))))
    return scales


def _correlation(first: Eigenbasis, first_scales: _Scales, second: Eigenbasis, second_scales: _Scales) -> float:
    """Returns the posterior median correlation of two sources' coefficients.

    One decomposition serves every value of it.
    """
    # Whitened, the outcomes have cross-covariance ρ·LSRᵀ: so u = Lᵀy₁ and v = Rᵀy₂ pair up with correlations ρS.
    whitened = []
    for study, scales in ((first, first_scales), (second, second_scales)):
        spread = np.sqrt(scales.signal**2 * study.eigenvalues + scales.noise**2)
        whitened.append((study.rows * (scales.signal / spread)[:, None], study.outcome / spread))
    # Less what is free of ρ, log p = −Σ(log(1 − ρ²S²) + (ρ²(S²u² + w²) − 2ρuw)/(1 − ρ²S²))/2, with w = Sv.
    cross = whitened[0][0] @ whitened[1][0].T
    squares, left = left_basis(cross)
    u, w = whitened[0][1] @ left, cross @ whitened[1][1] @ left
    rho = (candidates := prior_correlation(even_quantiles(200)))[:, None]
    slack = 1 - rho**2 * np.minimum(squares, 1 - 1e-12)
    logs = -(np.log(slack) + (rho**2 * (squares * u**2 + w**2) - 2 * rho * u * w) / slack).sum(axis=1) / 2
    return float(candidates[pick(normalised(logs), np.array([0.5]))[0]])


def _linkage(likeness: Floats, most: int) -> list[tuple[int, ...]]:
    def closeness(pair: tuple[tuple[int, ...], ...]) -> float:
        return round(float(likeness[np.ix_(*pair)].mean()), 9)

    open_clusters: list[tuple[int, ...]] = [(source,) for source in range(len(likeness))]
    formed_at: dict[tuple[int, ...], float] = {}
    lifetimes: dict[tuple[int, ...], float] = {}
    while len(open_clusters) > 1:
        pair = max(combinations(open_clusters, 2), key=closeness)
        joined = tuple(sorted(pair[0] + pair[1]))
        formed_at[joined] = closeness(pair)
        lifetimes |= {part: (formed_at[part] - formed_at[joined]) * len(part) for part in pair if len(part) > 1}
        open_clusters = [cluster for cluster in open_clusters if cluster not in pair] + [joined]
    (whole,) = open_clusters
    distinct = [cluster for cluster in lifetimes if formed_at[cluster] - formed_at[whole] > priors.DISTINCT_CLUSTER]
    return [*sorted(distinct, key=lambda cluster: -lifetimes[cluster])[: most - 1], whole]


def _as_one_study(sources: Sequence[SourceCluster], scales: Sequence[_Scales], correlations: Floats) -> SourceCluster:
    """Stacks the sources with one noise level and one signal size, each with the sign that most of them share."""
    common = np.linalg.eigh(correlations)[1][:, -1]
    # On a tie, the first source gives the sign.
    signs = np.copysign(1, common * (np.sign(round(common.sum(), 6)) or common[0]))
    signal, noise = np.exp(np.mean(np.log([(scale.signal, scale.noise) for scale in scales]), axis=0))
    parts = [
        source.study.rescaled(scale.signal / signal * noise / scale.noise, sign * noise / scale.noise)
        for source, scale, sign in zip(sources, scales, signs, strict=True)
    ]
    return SourceCluster(tuple(member for source in sources for member in source.members), merge(parts))
