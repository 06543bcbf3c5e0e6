"""The columns on which a curved model is linear: how like each of some training rows, the landmarks, a row is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats


def squared_distances(rows: Floats, others: Floats) -> Floats:
    squares = rows @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", others, others)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    return squares


def laplace_similarities(rows: Floats, others: Floats) -> Floats:
    """Returns exp(−‖u − l‖), by [row, other]."""
    # The root would turn the rounding error between equal rows into a visible distance.
    distances = np.sqrt(np.maximum(squared_distances(rows, others) - 1e-12, 0))
    return np.exp(-distances, out=distances)


@dataclass(frozen=True, eq=False)
class Kernel(ABC):
    centre: Floats
    multipliers: Floats
    """With the centre, they take prepared rows to scaled ones, whose distances are those of the kernel."""
    landmarks: Floats
    """[landmark, feature]"""
    reach: Floats
    """[2, feature]: the least and the greatest scaled value in the training rows."""

    @abstractmethod
    def columns(self, scaled: Floats) -> Floats:
        """Returns the similarity to each landmark, and then any further columns."""

    def apply(self, prepared: Floats) -> Floats:
        """Returns the columns, and then how far each feature passes its reach, where a line has to take over."""
        scaled = (prepared - self.centre) * self.multipliers
        within = scaled.clip(*self.reach)
        return np.hstack([self.columns(within), scaled - within])


@dataclass(frozen=True, eq=False)
class GaussianKernel(Kernel):
    """For many features, which it weighs alike. Its similarity is exp(−‖u − l‖²)."""

    axes: Floats
    """[axis, feature], of length 1: the leading principal axes, if they are damped."""
    cuts: Floats
    """The share of each that is taken off."""

    def damped(self, scaled: Floats) -> Floats:
        return scaled - (scaled @ self.axes.T * self.cuts) @ self.axes

    def columns(self, scaled: Floats) -> Floats:
        squares = squared_distances(self.damped(scaled), self.landmarks)
        return np.exp(-squares, out=squares)

    def mean_slopes(self, prepared: Floats, coefficients: Floats) -> Floats:
        """Returns the mean gradient over these rows of the fit with these coefficients."""
        scaled = (prepared - self.centre) * self.multipliers
        pulls = self.columns(scaled) * coefficients[: len(self.landmarks)]
        # ∇ Σ αₗ·exp(−‖u − l‖²) = 2·Σ αₗ·exp(−‖u − l‖²)·(l − u)
        gradient = 2 * (pulls.sum(axis=0) @ self.landmarks - pulls.sum(axis=1) @ self.damped(scaled)) / len(scaled)
        return self.damped(gradient) * self.multipliers


@dataclass(frozen=True, eq=False)
class WeightedKernel(Kernel):
    """For few features, whose learnt weights are in its multipliers. Ramps let each weighty one step or bend."""

    ramp_features: tuple[int, ...]
    ramp_ends: Floats
    """[2, ramp]: the scaled values between which each rises from 0 to 1."""

    def columns(self, scaled: Floats) -> Floats:
        starts, ends = self.ramp_ends
        ramps = (scaled[:, list(self.ramp_features)] - starts) / (ends - starts)
        return np.hstack([laplace_similarities(scaled, self.landmarks), ramps.clip(0, 1)])
