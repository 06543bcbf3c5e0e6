"""What the answer's figures share."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.advice.results.analysis import Analysis, Estimate
from engine.base.arrays import Floats
from engine.presentation.figures.style import Style, study_style


def one(value: float) -> Floats:
    return np.array([value], float)


def interval(estimate: Estimate) -> tuple[Floats, Floats]:
    return one(estimate.low), one(estimate.high)


def columns(estimates: Sequence[Estimate]) -> Floats:
    """Rows of the values, and of their low and high ends."""
    return np.array([(each.value, each.low, each.high) for each in estimates], float).T


def point_size(count: int) -> float:
    return 8 if count <= 250 else 6.5 if count <= 800 else 5


def styles_of(names: Iterable[str]) -> dict[str, Style]:
    """The target's name comes first."""
    return {name: study_style(index) for index, name in enumerate(dict.fromkeys(names))}


def study_styles(analysis: Analysis) -> dict[str, Style]:
    """Studies with rows come first, so that they keep the markers of the first look."""
    pictured = [each.study for each in analysis.pictures.scores] if analysis.pictures else []
    return styles_of([analysis.target.name, *pictured, *(source.study.name for source in analysis.sources)])
