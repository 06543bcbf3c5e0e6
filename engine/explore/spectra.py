"""A scenario's spectra: the named patterns, the table of bands, and long lists of eigenvalues."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from engine.base.arrays import Floats
from engine.theory.bands import MOST_BANDS, Column
from engine.theory.scenario import Scenario

Rows = Sequence[Sequence[float]]

# Band shares, the target's variances and the sources'.
PATTERNS: dict[str, tuple[Column, Column, Column | None]] = {
    "Uncorrelated": ((1.0,), (1.0,), None),
    "Correlated": ((1.0, 3.0, 10.0, 26.0, 60.0), (30.0, 8.0, 2.5, 0.6, 0.09), None),
    "Sources differ": ((1.0, 1.0), (1.0, 1.0), (4.0, 0.25)),
}
NEGLIGIBLE = 1e-14
"""Below this share of the largest, an eigenvalue is rounding error."""
_BAND_WIDTH = 0.2
"""A band is this wide in the log of the variance. Taking each band's mean moves a risk by about 0.1%."""
_END = 0.1


class Along(StrEnum):
    """Where a signal or a shift lies, among the target's eigenvectors."""

    EVENLY = "All directions evenly"
    STRONGEST = "The strongest tenth"
    WEAKEST = "The weakest tenth"


def pattern_name(scenario: Scenario) -> str | None:
    found = {(scenario.band_shares, scenario.target_variances, source.variances) for source in scenario.sources}
    return next((name for name, known in PATTERNS.items() if found == {known} and not scenario.test_variances), None)


def with_pattern(scenario: Scenario, name: str) -> Scenario:
    shares, target, of_sources = PATTERNS[name]
    return with_bands(scenario, shares, target, [of_sources] * len(scenario.sources))


def with_bands(scenario: Scenario, shares: Column, target: Column, of_sources: Sequence[Column | None]) -> Scenario:
    """Sets new bands. The test samples are like the target's again, and the signal and shifts are spread evenly."""
    sources = tuple(
        replace(source, variances=None if variances == target else variances)
        for source, variances in zip(scenario.sources, of_sources, strict=True)
    )
    return replace(
        scenario,
        band_shares=shares,
        target_variances=target,
        sources=sources,
        test_variances=None,
        signal_shares=None,
        shift_shares=None,
    )


def band_rows(scenario: Scenario) -> Rows:
    """Returns each band's share, its variance in each study and the test, and its shares of the signal and shift."""
    shares, target = scenario.band_shares, scenario.target_variances
    masses = (mass or shares for mass in (scenario.signal_shares, scenario.shift_shares))
    given = [*(source.variances for source in scenario.sources), scenario.test_variances]
    others = (variances or target for variances in given)
    return list(zip(shares, target, *others, *masses, strict=True))


def with_band_rows(scenario: Scenario, rows: Rows) -> Scenario:
    """Sets the bands from a table. A column that equalled the target's or the shares goes on following them."""
    shares, target, *others, signal, shift = zip(*rows, strict=True)

    def kept(column: Column, old: Column | None, leader: Column, old_leader: Column) -> Column | None:
        return None if column == leader or (old is None and column == old_leader) else column

    before = [*(source.variances for source in scenario.sources), scenario.test_variances]
    *of_sources, test = (kept(*pair, target, scenario.target_variances) for pair in zip(others, before, strict=True))
    return replace(
        with_bands(scenario, shares, target, of_sources),
        test_variances=test,
        signal_shares=kept(signal, scenario.signal_shares, shares, scenario.band_shares),
        shift_shares=kept(shift, scenario.shift_shares, shares, scenario.band_shares),
    )


def along(field: str, scenario: Scenario) -> Along | None:
    """Returns the end of the spectrum at which `field` lies, if any. It is `signal_shares` or `shift_shares`."""
    return next((end for end in Along if _shares_along(scenario, end) == getattr(scenario, field)), None)


def with_along(field: str, scenario: Scenario, end: Along) -> Scenario:
    """Puts `field` at one end of the spectrum. The band in which that tenth ends is split there."""
    rows = [list(row) for row in band_rows(scenario)]
    for band, inside in enumerate(_shares_along(scenario, end) or ()):
        share, *variances, signal, shift = rows[band]
        if 0 < inside < share * (1 - 1e-5) and len(rows) < MOST_BANDS:
            fractions = [inside / share, (share - inside) / share]
            if end is Along.WEAKEST:
                fractions.reverse()
            parts = ([share * fraction, *variances, signal * fraction, shift * fraction] for fraction in fractions)
            rows[band : band + 1] = [list(map(_tidy, part)) for part in parts]
            scenario = with_band_rows(scenario, rows)
            break
    return replace(scenario, **{field: _shares_along(scenario, end)})  # type: ignore[arg-type]


def _shares_along(scenario: Scenario, end: Along) -> Column | None:
    """Returns how much of each band lies in that tenth of the directions that vary."""
    if end is Along.EVENLY:
        return None
    variances = np.array(scenario.target_variances)
    shares = np.where(variances > 0, scenario.band_shares, 0)
    # Among equal variances, the first counts as the strongest.
    order = np.argsort(-variances, kind="stable")
    if end is Along.WEAKEST:
        order = order[::-1]
    inside = np.diff(np.minimum(np.cumsum(shares[order]), _END * shares.sum()), prepend=0)[np.argsort(order)]
    inside[inside <= 1e-5 * shares] = 0
    return tuple(map(_tidy, inside.tolist()))


def _tidy(value: float) -> float:
    return float(f"{value:.9g}")


def binned(counts: Floats, variances: Floats) -> tuple[Column, list[Column]]:
    """Returns band shares and each study's variances, from [direction, study]. The target's have a mean of 1.

    Directions share a band if their variances are near each other in every study.
    """
    variances = variances * (counts.sum() / (counts @ variances[:, 0]))
    varies = variances > NEGLIGIBLE * variances.max()
    # A direction that varies in one study must vary a little in all.
    least = np.where(varies.any(1, keepdims=True), NEGLIGIBLE * variances.max(), 0)
    variances = np.where(varies, variances, least)
    logs, width = -np.log(variances + 1e-300), _BAND_WIDTH
    while True:
        _, band = np.unique(np.floor((logs - logs.min(0)) / width), axis=0, return_inverse=True)
        if band.max() < MOST_BANDS:
            break
        width *= 1.2
    shares = np.bincount(band, counts)
    means = (np.bincount(band, counts * study) / shares for study in variances.T)
    return tuple(shares.tolist()), [tuple(float(f"{value:.4g}") for value in study) for study in means]
