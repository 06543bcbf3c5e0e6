"""A scenario from the numbers estimated on real data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.explore.spectra import NEGLIGIBLE
from engine.theory.bands import VARIANCE, Column, band_averages
from engine.theory.cases import Cases
from engine.theory.origin import Origin
from engine.theory.parameters import SIZE, Limits, Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import NOISE, Scenario, Source, Sweep, Tuning


@dataclass(frozen=True, eq=False)
class EstimatedSource:
    size: int
    ssr: float
    noise: float = 1.0
    name: str = ""
    likeness: float = math.nan
    """The correlation of its coefficients with the target's."""
    ratios: Floats | None = None
    """Its variance over the target's along each axis, from the strongest down."""


def scenario_from_estimates(
    features: int,
    target_size: int,
    snr: float,
    sources: Sequence[EstimatedSource],
    eigenvalues: ArrayLike = (1.0,),
    multiplicities: ArrayLike = (1.0,),
) -> Scenario:
    """Returns a scenario of tuned fits against the target's size.

    The eigenvalues are those of all studies together, at any scale.

    Estimates are rounded, and moved within a scenario's limits.
    """
    features = max(int(features), int(Parameter.FEATURES.limits.low))
    shares, target_variances, *source_variances = _bands(
        features, target_size, sources, *np.array([eigenvalues, multiplicities], float)
    )
    studies = tuple(
        Source(
            int(source.size),
            _rounded(source.ssr, Parameter.SSR.limits),
            _rounded(source.noise, NOISE),
            variances=None if variances == target_variances else variances,
            name=source.name,
        )
        for source, variances in zip(sources, source_variances, strict=True)
    )
    largest = SIZE.clip(20 * np.ceil(max(target_size, 10) / 5))
    return Scenario(
        features,
        int(target_size),
        _rounded(snr, Parameter.SNR.limits),
        studies or (Source(0, 0.0),),
        penalty=Tuning.BEST,
        shift_signal_angle=_shift_signal_angle(sources),
        band_shares=shares,
        target_variances=target_variances,
        strategies=(Strategy.TARGET_ONLY, Strategy.POOLED_WITH_SHIFT) if studies else (Strategy.TARGET_ONLY,),
        sweep=Sweep.between(Parameter.TARGET_SIZE, target_size // 2, largest, 15),
        replicates=100,
    )


def tied(scenario: Scenario, origin: Origin, sizes: Floats, errors: Floats, alone: Floats) -> Scenario:
    """Returns the scenario in the outcome's units, on a scale along which its curves are the answer's own forecast.

    `errors` are forecast at `sizes`, which include today's, and `alone` is the same without the sources. The scale
    follows the second up to today and the first from there, to the origin's noise. Simulated points would be taken for
    more measurements, so they wait until they are asked for.
    """
    risks = expected_risks(Cases.of(scenario, {Parameter.TARGET_SIZE: sizes}))
    target_only, pooled = (risks[strategy].total for strategy in (scenario.strategies[0], scenario.strategies[-1]))
    later, earlier = sizes >= scenario.target_size, sizes <= scenario.target_size
    pairs = np.array([[*target_only[earlier], *pooled[later], 0], [*alone[earlier], *errors[later], origin.noise_sd]])
    if scenario.snr:
        pairs = np.minimum.accumulate(pairs, axis=1)[:, ::-1]
    else:
        # With no signal every risk is 0, and only today's error has a place.
        todays_error = pairs[1, earlier.sum()]
        pairs = np.array([[0], [todays_error]])
    scale = tuple(dict.fromkeys((float(f"{risk:.6g}"), float(f"{error:.6g}")) for risk, error in pairs.T))
    return replace(scenario, origin=replace(origin, scale=scale), replicates=0)


def _shift_signal_angle(sources: Sequence[EstimatedSource]) -> float:
    """Returns the sources' average angle. With t the ratio of the coefficients' lengths, SSR = 1 + t² − 2ρt."""
    known = [
        (source.size, source.ssr, source.likeness)
        for source in sources
        if source.size and source.ssr and math.isfinite(source.likeness)
    ]
    if not known:
        return 90.0
    sizes, ssr, rho = np.transpose(known)
    length = np.maximum(rho + np.sqrt(np.maximum(rho**2 - 1 + ssr, 0)), 0)
    cosine = np.average(np.clip((rho * length - 1) / np.sqrt(ssr), -1, 1), weights=sizes)
    return float(round(math.degrees(math.acos(np.clip(cosine, -1, 1)))))


def _rounded(value: float, limits: Limits, digits: int = 2) -> float:
    """Rounds an estimate to the digits that are known of it, and keeps it within the limits."""
    return limits.clip(float(f"{value:.{digits}g}"))


def _bands(
    features: int, target_size: int, sources: Sequence[EstimatedSource], eigenvalues: Floats, multiplicities: Floats
) -> list[Column]:
    """Returns the shares and each study's variances.

    Bands hold whole features, so that a simulation has the same spectrum.
    """
    present = multiplicities > 0
    if not (np.isfinite(eigenvalues @ multiplicities) and (eigenvalues[present] > 0).any()):
        raise InputError("The features do not vary, so there is no scenario to explore.")
    order = np.argsort(-eigenvalues[present])
    values, shares = np.maximum(eigenvalues[present][order], 0), multiplicities[present][order]
    ends = np.round(np.cumsum(shares) / shares.sum() * features, 6)
    ratios = [np.ones(1), *(np.ones(1) if source.ratios is None else source.ratios for source in sources)]
    # Studies differ most along the first few axes, so those get finer bands.
    doublings = 2 ** np.arange(int(np.log2(min(max(map(len, ratios)), features))))
    edges = np.unique([0, *np.floor(ends), *np.ceil(ends), *doublings])
    together = band_averages(shares, values, edges)
    together[together < NEGLIGIBLE * together[0]] = 0
    relative = np.exp([band_averages(np.ones(len(ratio)), np.log(ratio), edges) for ratio in ratios]).clip(1e-2, 1e2)
    sizes = [max(target_size, 1), *(source.size for source in sources)]
    variances = together * relative / np.average(relative, axis=0, weights=sizes)
    variances *= features / (np.diff(edges) @ variances[0])
    rounded = [tuple(_rounded(variance, VARIANCE, 3) for variance in study) for study in variances]
    return [tuple(np.diff(edges).tolist()), *rounded]
