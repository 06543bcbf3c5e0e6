"""The recommended model, with every fitted step between a table of new samples and its predictions."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.data.columns.coding import Feature


@dataclass(frozen=True, eq=False)
class Predictor:
    features: tuple[Feature, ...]
    """How each is read from its column."""
    fill: Floats
    """The target's means, which stand in for gaps."""
    lowest: Floats
    highest: Floats
    """With `lowest`, each feature's range in the studies."""
    intercept: float
    coefficients: Floats
    margin: float
    """Half the width of a 90% prediction interval."""

    def predict(self, features: Floats) -> Floats:
        return self.intercept + np.where(np.isnan(features), self.fill, features) @ self.coefficients

    def unusual(self, features: Floats) -> Flags:
        """The rows with a feature that lies beyond the studies' range by several times that range."""
        slack = np.where(self.highest > self.lowest, 3 * (self.highest - self.lowest), np.inf)
        return np.asarray(((features < self.lowest - slack) | (features > self.highest + slack)).any(axis=1))
