"""The ways to prepare features. Each acts on one row at a time, so new samples are prepared as the old ones were."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import factorial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.base.arrays import Flags, Floats

RANK_LEVELS = np.linspace(0.01, 0.99, 17)
_WINDOW_SHARES = {1: 1 / 45, 2: 1 / 20}
"""Of the wavelengths, by the order of the derivative: a higher one needs more smoothing."""
_STRETCH = 64


class FeatureKind(StrEnum):
    SPECTRA = "spectra"
    COUNTS = "counts"
    SHARES = "shares"
    INTENSITIES = "intensities"
    GENOTYPES = "genotypes"
    MEASUREMENTS = "measurements"


class Step(StrEnum):
    SHARES = "shares"
    LOG = "log"
    CENTRE = "centre"
    SNV = "snv"
    SLOPE = "slope"
    CURVATURE = "curvature"
    RANKS = "ranks"


DERIVATIVES = {Step.SLOPE: 1, Step.CURVATURE: 2}


@dataclass(frozen=True)
class Recipe:
    words: str
    steps: tuple[Step, ...] = ()
    scaled: bool = True
    """Whether each feature is then divided by its standard deviation."""

    @property
    def linear(self) -> bool:
        return set(self.steps) <= set(DERIVATIVES)


RECIPES = {
    "none": Recipe("standardised"),
    "unscaled": Recipe("centred but not scaled", scaled=False),
    "log": Recipe("logarithms", (Step.LOG,)),
    "ranks": Recipe("ranks", (Step.RANKS,)),
    "log-shares": Recipe("logged shares", (Step.SHARES, Step.LOG)),
    "log-shares-unscaled": Recipe("unscaled logged shares", (Step.SHARES, Step.LOG), scaled=False),
    "log-ratios": Recipe("log-ratios", (Step.SHARES, Step.LOG, Step.CENTRE)),
    "log-ratios-unscaled": Recipe("unscaled log-ratios", (Step.SHARES, Step.LOG, Step.CENTRE), scaled=False),
    "share-ranks": Recipe("ranks of shares", (Step.SHARES, Step.RANKS), scaled=False),
    "snv": Recipe("SNV", (Step.SNV,)),
    "derivative1": Recipe("first derivative", (Step.SLOPE,)),
    "derivative2": Recipe("second derivative", (Step.CURVATURE,)),
    "snv-derivative1": Recipe("SNV then first derivative", (Step.SNV, Step.SLOPE)),
    "snv-derivative2": Recipe("SNV then second derivative", (Step.SNV, Step.CURVATURE)),
    "derivative2-snv": Recipe("second derivative then SNV", (Step.CURVATURE, Step.SNV)),
}


@dataclass(frozen=True, eq=False)
class Preparation:
    name: str = "none"
    """A key of `RECIPES`."""
    family: tuple[int, ...] = ()
    """The columns that the steps act on, in their order along a spectrum. The others stand as they are."""
    offsets: Floats | None = None
    """Added to each of those before a logarithm."""
    knots: Floats | None = None
    """[level, column]: their quantiles at `RANK_LEVELS`."""
    unshared: tuple[int, ...] = ()
    """The wavelengths that it does without, since a source lacks them."""

    @property
    def recipe(self) -> Recipe:
        return RECIPES[self.name]

    def window(self, order: int) -> int:
        return min(max(int(len(self.family) * _WINDOW_SHARES[order]) | 1, 5), 101)

    def apply(self, rows: Floats, lacks: Flags | None = None) -> Floats:
        """Returns the prepared rows. A study that `lacks` some features is prepared on the rest."""
        if not self.recipe.steps:
            return rows
        family = np.array(self.family, np.intp)
        known = np.ones(len(family), bool) if lacks is None else ~lacks[family]
        whole = np.array_equal(family[known], np.arange(rows.shape[1]))
        values = rows if whole else rows.take(family[known], axis=1)
        if known.any():
            for step in self.recipe.steps:
                values = self.take_step(step, values, known)
        if whole:
            return values
        prepared = rows.copy()
        prepared[:, family[known]] = values
        return prepared

    @cached_property
    def _levels(self) -> Floats:
        """Returns the level of each knot. Equal knots share the mean of their levels."""
        assert self.knots is not None
        tied = self.knots[:, None] == self.knots
        return np.einsum("abj,b->aj", tied, RANK_LEVELS) / tied.sum(axis=1)

    def take_step(self, step: Step, values: Floats, known: Flags) -> Floats:
        if step is Step.SHARES:
            values = np.maximum(values, 0)
            return _divided(values, values.sum(axis=1, keepdims=True))
        if step is Step.LOG:
            assert self.offsets is not None
            return np.log(np.maximum(values, 0) + self.offsets[known])
        if step is Step.RANKS:
            assert self.knots is not None
            return _ranks(values, self.knots[:, known], self._levels[:, known])
        if step in DERIVATIVES:
            return _savitzky_golay(values, self.window(DERIVATIVES[step]), DERIVATIVES[step])
        centred = values - values.mean(axis=1, keepdims=True)
        return _divided(centred, centred.std(axis=1, keepdims=True)) if step is Step.SNV else centred


def _divided(values: Floats, by: Floats) -> Floats:
    """Divides each row by its own number, but leaves a blank row blank."""
    return values / np.where(by > 0, by, 1)


def _savitzky_golay(values: Floats, window: int, order: int) -> Floats:
    """Returns the derivative at the middle of a parabola fitted to each window.

    The end values continue beyond the ends.
    """
    weights = factorial(order) * np.linalg.pinv(np.vander(np.arange(window) - window // 2, 3, increasing=True))[order]
    # A stretch at a time as a matrix product, which is several times quicker than SciPy's filter.
    width, half = values.shape[1], window // 2
    padded = np.pad(values, ((0, 0), (half, half + -width % _STRETCH)), "edge")
    band = sliding_window_view(np.pad(weights, _STRETCH - 1), _STRETCH)[:, ::-1].copy()
    stretches = (padded[:, start : start + len(band)] @ band for start in range(0, width, _STRETCH))
    return np.hstack(list(stretches))[:, :width]


def _ranks(values: Floats, knots: Floats, levels: Floats) -> Floats:
    """Returns the level at each value, on straight lines between knots."""
    below, steps = np.zeros(values.shape, np.uint8), np.diff(knots, axis=0, append=np.inf)
    for knot in knots[1:]:
        below += values >= knot
    slopes = np.diff(levels, axis=0, append=1) / np.where(steps > 0, steps, np.inf)
    places = below.astype(np.intp) * values.shape[1] + np.arange(values.shape[1])
    return levels.take(places) + np.maximum(values - knots.take(places), 0) * slopes.take(places)
