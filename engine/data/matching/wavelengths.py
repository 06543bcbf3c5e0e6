"""Brings one file's columns to another's: names that differ only in spelling, and spectra on another grid."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.data.columns.profile import Profile
from engine.data.names import wavelength

_SHARE_OF_A_STEP = 0.02
_SHARE_OF_THE_VALUE = 1e-4
_LEAST_GRID = 5
_UNEVENNESS = 1.8
"""How many times its neighbour a step of a grid may be. A step over a missing wavelength is 2."""
_LONGEST_NEAR_INFRARED = 2800
_NM_TIMES_WAVENUMBER = 1e7


def aligned(found: Profile, reference: Collection[str]) -> Profile:
    """Returns the profile, with the reference's key for each column that differs from it only in spelling."""
    if not (renamed := rounded_alike(found.columns, reference)):
        return found
    columns = (replace(column, key=renamed[key]) if key in renamed else column for key, column in found.columns.items())
    return Profile(found.table, {column.key: column for column in columns})


def rounded_alike(keys: Collection[str], reference: Iterable[str]) -> dict[str, str]:
    """Maps each key that is one of the reference's but for rounding, or for R's changes to a name, to that one."""
    known = set(reference)
    unmatched, spare = [key for key in keys if key not in known], known.difference(keys)
    if not (unmatched and spare):
        return {}
    as_in_r = {_as_in_r(key): key for key in sorted(spare)}
    renamed = {key: match for key in unmatched if (match := as_in_r.pop(_as_in_r(key), None))}
    spare -= set(renamed.values())
    grid_keys, grid = _grid(known)
    if len(grid_keys) < 2:
        return renamed
    steps = np.diff(grid)
    tolerance = _SHARE_OF_A_STEP * np.minimum(np.append(steps, np.inf), np.insert(steps, 0, np.inf))
    tolerance, midpoints = np.minimum(tolerance, _SHARE_OF_THE_VALUE * np.abs(grid)), grid[:-1] + steps / 2
    for key, value in zip(*_grid(key for key in unmatched if key not in renamed), strict=True):
        place = np.searchsorted(midpoints, value)
        match = grid_keys[place]
        # Two whole numbers that differ are two names, as gene ids are.
        allowed = tolerance[place] if "." in key + match else 0
        if abs(grid[place] - value) <= allowed and match in spare:
            spare.remove(renamed.setdefault(key, match))
    return renamed


def _as_in_r(key: str) -> str:
    return re.sub(r"^x(?=[\d._])|^(?=\W)", "", re.sub(r"[^\w]", ".", key))


def _grid(keys: Iterable[str]) -> tuple[list[str], Floats]:
    """Returns the keys that are wavelengths, and their values, in rising order."""
    found = dict(sorted((value, key) for key in keys if (value := wavelength(key)) is not None))
    return list(found.values()), np.array(list(found))


@dataclass(frozen=True, eq=False)
class Resampling:
    """Straight-line interpolation from one grid to those wavelengths of another that it spans."""

    known: list[str]
    places: Ints
    """Which of the wanted keys it reaches."""
    below: Ints
    share: Floats
    """How far each lies from the known wavelength below it to the next."""

    @classmethod
    def between(cls, known: Iterable[str], wanted: Sequence[str]) -> "Resampling | None":
        """Returns None unless the known keys are an instrument's grid, as numbered genes and lists of peaks are not."""
        keys, grid = _grid(known)
        numbered = len(keys) and grid[0] < 100 and not np.any(grid % 1)
        if not wanted or len(keys) < _LEAST_GRID or numbered or _even(np.diff(grid)).mean() < 0.7:
            return None
        values = np.array([np.nan if (value := wavelength(key)) is None else value for key in wanted])
        lower, upper = sorted((grid, values), key=np.fmin.reduce)
        if np.fmax.reduce(lower) <= _LONGEST_NEAR_INFRARED < np.fmin.reduce(upper):
            # One instrument counts in nanometres and the other in wavenumbers.
            values = _NM_TIMES_WAVENUMBER / np.where(values > 0, values, np.nan)
        steps = np.diff(grid)
        below = np.searchsorted(grid, values, side="right").clip(1, len(steps)) - 1
        neighbours = np.maximum(np.append(steps[1:], 0), np.insert(steps[:-1], 0, 0))
        share = (values - grid[below]) / steps[below]
        places = np.flatnonzero((share >= 0) & (share <= 1) & (steps <= _UNEVENNESS * neighbours)[below])
        return cls(keys, places, below[places], share[places]) if len(places) else None

    def apply(self, spectra: Floats) -> Floats:
        return spectra[:, self.below] * (1 - self.share) + spectra[:, self.below + 1] * self.share

    def spread(self, coefficients: Floats) -> Floats:
        """Returns coefficients on the known wavelengths that predict as these do on the resampled ones."""
        places, shares = np.r_[self.below, self.below + 1], np.r_[1 - self.share, self.share]
        return np.bincount(places, np.tile(coefficients, 2) * shares, len(self.known)).astype(float)


def _even(steps: Floats) -> Flags:
    return np.abs(np.diff(np.log(steps))) <= np.log(_UNEVENNESS)
