"""A scenario from the numbers estimated on real data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.theory.geometry import band_averages
from engine.theory.parameters import SIZE, Parameter
from engine.theory.scenario import NOISE, Scenario, Source, Sweep, Tuning

# Below this share of the largest, an estimated eigenvalue is rounding error.
_NEGLIGIBLE = 1e-14


def scenario_from_estimates(
    features: int,
    target_size: int,
    snr: float,
    sources: Sequence[tuple[int, float, float]],
    eigenvalues: ArrayLike = (1.0,),
    multiplicities: ArrayLike = (1.0,),
) -> Scenario:
    """Tuned fits against the target's size. Each source is (size, SSR, noise variance over the target's).

    The eigenvalues may have any scale. Estimates beyond a scenario's limits are moved to the nearest limit.
    """
    features = max(int(features), int(Parameter.FEATURES.limits.low))
    shares, variances = _whole_bands(features, np.asarray(eigenvalues, float), np.asarray(multiplicities, float))
    studies = tuple(Source(int(n), Parameter.SSR.limits.clip(ssr), NOISE.clip(noise)) for n, ssr, noise in sources)
    with_sources = (Strategy.POOLED, Strategy.POOLED_WITH_SHIFT) if studies else ()
    largest = SIZE.clip(20 * np.ceil(max(target_size, 10) / 5))
    return Scenario(
        features,
        int(target_size),
        Parameter.SNR.limits.clip(snr),
        studies or (Source(0, 0.0),),
        penalty=Tuning.BEST,
        band_shares=tuple(shares.tolist()),
        target_variances=tuple(variances.tolist()),
        strategies=(Strategy.TARGET_ONLY, *with_sources),
        sweep=Sweep.between(Parameter.TARGET_SIZE, target_size // 2, largest, 15),
        replicates=100,
    )


def _whole_bands(features: int, eigenvalues: Floats, multiplicities: Floats) -> tuple[Floats, Floats]:
    """Bands of whole features with mean variance 1, so that theory and simulation see the same spectrum."""
    present = multiplicities > 0
    if not (np.isfinite(eigenvalues @ multiplicities) and (eigenvalues[present] > 0).any()):
        raise InputError("The features do not vary, so there is no scenario to explore.")
    order = np.argsort(-eigenvalues[present])
    values, shares = np.maximum(eigenvalues[present][order], 0), multiplicities[present][order]
    ends = np.round(np.cumsum(shares) / shares.sum() * features, 6)
    edges = np.unique([0, *np.floor(ends), *np.ceil(ends)])
    variances = band_averages(shares, values, edges)
    variances[variances < _NEGLIGIBLE * variances[0]] = 0
    return np.diff(edges), variances * features / (np.diff(edges) @ variances)
