"""A Gaussian kernel: how like each of some training rows, the landmarks, a prepared row is."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Kernel:
    centre: Floats
    multipliers: Floats
    axes: Floats
    """[axis, feature], of length 1: the leading principal axes, if they are damped."""
    cuts: Floats
    """The share of each that is taken off."""
    landmarks: Floats
    """[landmark, feature], as `placed` gives them."""
    reach: Floats
    """[2, feature]: the least and the greatest standardised value in the training rows."""

    def placed(self, standardised: Floats) -> Floats:
        return standardised - (standardised @ self.axes.T * self.cuts) @ self.axes

    def similarities(self, placed: Floats) -> Floats:
        """exp(−‖u − l‖²), by [row, landmark]."""
        exponents = 2 * placed @ self.landmarks.T - np.einsum("ij,ij->i", self.landmarks, self.landmarks)
        exponents -= np.einsum("ij,ij->i", placed, placed)[:, None]
        return np.exp(exponents, out=exponents)

    def apply(self, prepared: Floats) -> Floats:
        """The similarities, and then how far each feature passes its reach, where a straight line has to take over."""
        within = (standardised := (prepared - self.centre) * self.multipliers).clip(*self.reach)
        return np.hstack([self.similarities(self.placed(within)), standardised - within])
