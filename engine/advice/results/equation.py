"""One plain regression on few features, beside the model in use."""

from dataclasses import dataclass

from engine.advice.results.estimate import Estimate
from engine.advice.results.predictor import Link


@dataclass(frozen=True)
class Slope:
    name: str
    estimate: Estimate
    """The change for one unit of the feature, on the equation's scale."""
    against: str = ""
    """For one level of several, the level that it is compared with."""


@dataclass(frozen=True)
class Equation:
    link: Link
    intercept: float
    """The intercept for the target."""
    slopes: tuple[Slope, ...]
    sources: tuple[str, ...]
    """The sources whose rows it has used."""
    rmse: Estimate
    ranking: Estimate | None
    """Its AUC or C."""
