"""A scenario from the numbers estimated on real data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.theory.geometry import band_averages
from engine.theory.origin import ESTIMATED, MeasuredError, Origin
from engine.theory.parameters import SIZE, Limits, Parameter
from engine.theory.scenario import NOISE, VARIANCE, Scenario, Source, Sweep, Tuning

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

    The eigenvalues may have any scale. Estimates are rounded, and moved within a scenario's limits.
    """
    features = max(int(features), int(Parameter.FEATURES.limits.low))
    shares, variances = _whole_bands(features, np.asarray(eigenvalues, float), np.asarray(multiplicities, float))
    studies = tuple(
        Source(int(size), _rounded(ssr, Parameter.SSR.limits), _rounded(noise, NOISE)) for size, ssr, noise in sources
    )
    largest = SIZE.clip(20 * np.ceil(max(target_size, 10) / 5))
    return Scenario(
        features,
        int(target_size),
        _rounded(snr, Parameter.SNR.limits),
        studies or (Source(0, 0.0),),
        penalty=Tuning.BEST,
        band_shares=tuple(shares.tolist()),
        target_variances=tuple(_rounded(variance, VARIANCE, 3) for variance in variances),
        strategies=(Strategy.TARGET_ONLY, Strategy.POOLED_WITH_SHIFT)[: 2 if studies else 1],
        sweep=Sweep.between(Parameter.TARGET_SIZE, target_size // 2, largest, 15),
        replicates=100,
    )


def with_origin(
    scenario: Scenario,
    *,
    outcome: str,
    outcome_sd: float,
    source_names: Sequence[str],
    recommended: Strategy,
    recommended_sources: Sequence[str],
    measured: Mapping[Strategy, Sequence[float]],
) -> Scenario:
    """An estimated scenario that tells the analysis's story, in the outcome's units.

    `measured` holds each strategy's RMSE with the low and high ends of its interval. `outcome_sd` is the target's.
    """
    origin = Origin(
        outcome,
        # The outcome's variance is the noise's times 1 + SNR.
        float(outcome_sd / np.sqrt(1 + scenario.snr)),
        tuple(map(scenario.value, ESTIMATED)),
        recommended,
        tuple(recommended_sources),
        tuple(MeasuredError(strategy, *map(float, errors)) for strategy, errors in measured.items()),
    )
    if not source_names:
        return replace(scenario, origin=origin, replicates=0)
    sources = tuple(replace(source, name=name) for source, name in zip(scenario.sources, source_names, strict=True))
    # Simulated points would be taken for more measurements, so they wait until they are asked for.
    strategies = Strategy.TARGET_ONLY, origin.pooling
    return replace(scenario, origin=origin, sources=sources, strategies=strategies, replicates=0)


def _rounded(value: float, limits: Limits, digits: int = 2) -> float:
    """No estimate is known to more digits than this."""
    return limits.clip(float(f"{value:.{digits}g}"))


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
