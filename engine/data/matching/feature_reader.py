"""Reads any table's rows as the target's features."""

from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.phrases import listed
from engine.data.cells.identity import UNKNOWN
from engine.data.cells.marks import LOW
from engine.data.columns.coding import Coder, Feature, floor_of
from engine.data.columns.column import Column
from engine.data.matching.wavelengths import Resampling
from engine.data.names import wavelength


class FeatureReader:
    """Gives any rows of one table as the target's features, with NaN for gaps and for features that it lacks."""

    def __init__(self, features: list[Feature], offered: dict[str, Column], below_limit: str | None) -> None:
        columns = [offered.get(feature.key) for feature in features]
        self._coder = Coder(features, columns, below_limit)
        absent = [place for place, column in enumerate(columns) if not column]
        # Peaks may be numbered as evenly as wavelengths are.
        are_plain = features and replace(features[0].identity, unit="") == UNKNOWN
        wanted = [features[place].key for place in absent] if are_plain else []
        self.resampling = Resampling.between(offered, wanted) if wanted else None
        self.shared = len(features) - len(absent)
        if self.resampling:
            keys = self.resampling.known
            floors = {key: floor_of([offered[key]]) if below_limit == LOW else 0.0 for key in keys}
            wavelengths = [Feature(key, key, key, floor=floors[key]) for key in keys]
            self._spectra = Coder(wavelengths, [offered[key] for key in keys], below_limit)
            self._places = np.array(absent)[self.resampling.places]
            self.shared += len(self._places)

    def rows(self, rows: Ints) -> Floats:
        values = self._coder.rows(rows)
        if self.resampling:
            values[:, self._places] = self.resampling.apply(self._spectra.rows(rows))
        return values


def described(file: str, names: list[str]) -> str:
    """Says what features a file has, to show why they do not match another's."""
    axis = sorted((name for name in names if wavelength(name) is not None), key=lambda name: wavelength(name) or 0)
    detail = f"from {axis[0]} to {axis[-1]}" if 2 * len(axis) > len(names) else f"such as {listed(names[:2])}"
    return f"{file} has {len(names):,}, {detail}"
