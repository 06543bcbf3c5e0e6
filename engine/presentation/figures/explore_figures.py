"""All of a scenario's figures. This needs no window, and imports no Qt."""

from collections.abc import Sequence

from engine.explore.exploration import Exploration
from engine.presentation.figures.explore_curves import CurveFigures
from engine.presentation.figures.explore_maps import pooling_figure, size_figure
from engine.presentation.figures.figure import Figure
from engine.simulation.results import SimulatedRisks


def scenario_figures(
    exploration: Exploration,
    simulated: Sequence[SimulatedRisks] = (),
    pinned: Sequence[Exploration] = (),
    log_x: bool | None = None,
    log_y: bool = False,
) -> list[Figure]:
    """`simulated` is what `simulate` gives for the same scenario, which must have a sweep (see `with_sweep`)."""
    curves = CurveFigures(exploration, simulated, pinned, log_x, log_y)
    figures = (
        curves.risk(),
        *curves.bias_and_variance(),
        curves.ratio(),
        pooling_figure(exploration.pooling_map) if exploration.pooling_map else None,
        size_figure(exploration.size_map) if exploration.size_map else None,
    )
    return [figure for figure in figures if figure]
