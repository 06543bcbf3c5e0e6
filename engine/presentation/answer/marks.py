"""What the answer's figures share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate
from engine.base.arrays import Floats
from engine.presentation.figures.style import OWN_DATA, WITH_SOURCES, Style, study_style


def one(value: float) -> Floats:
    return np.array([value], float)


def interval(estimate: Estimate) -> tuple[Floats, Floats]:
    return one(estimate.low), one(estimate.high)


def columns(estimates: Sequence[Estimate]) -> Floats:
    """Returns rows of the values, and of their low and high ends."""
    return np.array([(estimate.value, estimate.low, estimate.high) for estimate in estimates], float).T


def model_style(analysis: Analysis) -> Style:
    """Returns the colour of the model in use, which says whether it borrows, with a solid line."""
    return replace(WITH_SOURCES if analysis.recommendation.sources else OWN_DATA, dashes=())


def point_size(count: int) -> float:
    if count <= 250:
        return 8
    return 6.5 if count <= 800 else 5


def styles_of(names: Iterable[str]) -> dict[str, Style]:
    """Returns a style for each study. The target's name comes first."""
    return {name: study_style(index) for index, name in enumerate(dict.fromkeys(names))}


def study_styles(analysis: Analysis) -> dict[str, Style]:
    """Studies with rows come first, so that they keep the markers of the first look."""
    pictured = [scores.study for scores in analysis.pictures.scores] if analysis.pictures else []
    return styles_of([analysis.target.name, *pictured, *(source.study.name for source in analysis.sources)])
