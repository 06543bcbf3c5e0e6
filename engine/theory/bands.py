"""Spectra as bands: runs of eigenvectors that have one variance."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.theory.parameters import Limits

MOST_BANDS = 200
SHARE, VARIANCE = Limits(1e-12, 10**12), Limits(0, 10**12)
SMALLEST_VARIANCE = 1e-18

Column = tuple[float, ...]
"""A number for each band."""


def check_bands(shares: Column, studies: Iterable[Column], test: Column, masses: Iterable[Column]) -> None:
    """Refuses bad spectra. `studies` and `test` hold variances, and `masses` place the signal and the shifts."""
    if not 1 <= len(shares) <= MOST_BANDS:
        raise InputError(f"A spectrum needs from 1 to {MOST_BANDS} bands. A longer one can be loaded from a table.")
    _check_column(shares, len(shares), SHARE, "share")
    studies = set(studies)
    for variances in studies | {test}:
        _check_column(variances, len(shares), VARIANCE, "variance")
        if min(filter(None, variances), default=0) < SMALLEST_VARIANCE:
            raise InputError(f"A spectrum needs a variance above 0, and none between 0 and {SMALLEST_VARIANCE}.")
    # Otherwise a fit with no penalty has further peaks, which the solver does not locate.
    if len({tuple(map(bool, variances)) for variances in studies}) > 1:
        raise InputError("A band's variance must be 0 in every study or in none. Use a small number instead.")
    for mass in masses:
        _check_column(mass, len(shares), VARIANCE, "share of the signal or the shift")
        if np.dot(mass, test) <= SMALLEST_VARIANCE * sum(mass):
            raise InputError("The signal and the shift must each lie in some band that varies in the test samples.")


def _check_column(column: Sequence[float], count: int, limits: Limits, noun: str) -> None:
    if len(column) != count:
        raise InputError(f"Give one {noun} for each of the {count} bands, not {len(column)}.")
    for value in column:
        limits.check(value, f"A band's {noun}")


def band_averages(shares: Floats, variances: Floats, edges: Floats) -> Floats:
    """Returns the mean variance between each two `edges`, with the bands laid end to end up to the last edge."""
    ends = np.cumsum(shares) / shares.sum() * edges[-1]
    # Rounding error must not leak a large variance into a band of tiny ones.
    ends = np.where(np.abs(ends - np.rint(ends)) < 1e-6, np.rint(ends), ends)
    cuts = np.union1d(edges, ends)
    band = np.searchsorted(ends, cuts[:-1], side="right")
    return np.add.reduceat(variances[band] * np.diff(cuts), np.searchsorted(cuts, edges[:-1])) / np.diff(edges)
