"""Drops the points of a line that make no visible difference, so that files with many spectra stay small."""

import numpy as np

from engine.base.arrays import Floats


def thinned(points: Floats, tolerance: float) -> Floats:
    """Applies Douglas and Peucker's method to rows of (x, y), splitting all stretches at once."""
    places = points[:, 0] + 1j * points[:, 1]
    kept = np.zeros(len(points), bool)
    kept[[0, -1]] = True
    while len(ends := np.flatnonzero(kept)) < len(points):
        stretch = np.minimum(kept.cumsum(), len(ends) - 1) - 1
        offset, chord = places - places[ends][stretch], np.diff(places[ends])[stretch]
        along = ((offset * chord.conj()).real / np.maximum(np.abs(chord) ** 2, 1e-300)).clip(0, 1)
        distance = np.abs(offset - along * chord)
        farthest = (distance > tolerance) & (distance == np.maximum.reduceat(distance, ends[:-1])[stretch])
        if not farthest.any():
            break
        kept |= farthest
    return points[kept]
