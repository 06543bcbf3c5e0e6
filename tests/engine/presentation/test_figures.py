from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.explore.exploration import explore
from engine.explore.presets import preset
from engine.presentation.figures.explore_figures import ScenarioFigures
from engine.presentation.figures.figure import Axis, Line, Points
from engine.presentation.figures.spans import Span
from engine.presentation.figures.ticks import ticks
from engine.simulation.run import simulate
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario, Source

BASICS = preset("basics").scenario


def figures(scenario, simulated=(), **options):
    return {figure.key: figure for figure in ScenarioFigures(explore(scenario), simulated, **options).every()}


def marks(figure, kind):
    return {mark.name: mark for mark in figure.marks if isinstance(mark, kind)}


def test_bias_and_variance_are_those_of_drawn_fits_and_share_a_scale():
    drawn = figures(BASICS)
    assert list(drawn) == ["risk", "bias", "variance", "ensemble-ratio", "pooling-map", "size-map"]
    assert drawn["bias"].y == drawn["variance"].y

    # 10 rows of the target and 20 of a source, 60 features, SNR 5 and SSR 0.4.
    rng, (truth, shift), parts = np.random.default_rng(0), np.sqrt([[5], [2]]) * np.eye(2, 60), []
    for _ in range(600):
        x = rng.normal(size=(30, 60))
        inverse, noiseless = np.linalg.pinv(x), x @ truth + (np.arange(30) >= 10) * (x @ shift)
        parts.append([np.sum((inverse @ noiseless - truth) ** 2), np.sum(inverse**2)])
    bias, variance = np.mean(parts, axis=0)
    drawn = figures(Scenario(60, 10, 5, (Source(20, 0.4),)))
    for key, expected in (("bias", bias), ("variance", variance), ("risk", bias + variance)):
        line = marks(drawn[key], Line)["Pooled"]
        assert line.y[line.x == 20] == pytest.approx([expected], rel=0.03)


def test_the_peak_leaves_a_frame_that_points_do_not_move():
    plain, with_points = figures(BASICS)["risk"], figures(BASICS, simulate(replace(BASICS, replicates=2)))["risk"]
    assert plain.y.limits == with_points.y.limits
    assert BASICS.snr < plain.y.limits[1] < 3 * BASICS.snr
    assert "samples match features" in plain.note
    assert not figures(replace(BASICS, penalty=100))["risk"].note


@pytest.mark.parametrize("name", ["song-1a", "song-1b", "song-1c", "ramchandran-1", "ramchandran-2-ridgeless-norms"])
def test_the_papers_figures_have_their_points_on_their_curves(name):
    scenario = replace(preset(name).scenario, replicates=100)
    drawn = figures(scenario, simulate(scenario))
    for figure in (drawn[key] for key in ("risk", "ensemble-ratio") if key in drawn):
        lines, points = marks(figure, Line), {k: mark for k, mark in marks(figure, Points).items() if mark.x.size}
        assert len(points) >= len(scenario.variants())
        for label, mark in points.items():
            known = np.isfinite(mark.y)
            theory = lines[label].y[np.searchsorted(lines[label].x, mark.x)]
            gap, width = np.abs(mark.y - theory), mark.y_interval[1] - mark.y_interval[0]
            assert (gap <= width + 0.01 * theory)[known].all()


def test_a_pin_says_how_it_differs_and_stays_off_other_axes():
    pin = explore(BASICS.with_value(Parameter.SSR, 0.7))
    lines = marks(figures(BASICS, pinned=[pin])["risk"], Line)
    assert lines["Pooled, pin 1 (SSR 0.7)"].y[10] > lines["Pooled"].y[10]
    assert len(marks(figures(preset("ramchandran-1").scenario, pinned=[pin])["risk"], Line)) == 2


@given(st.floats(-5, 5), st.floats(0.01, 10), st.integers(2, 7))
def test_an_axis_has_at_least_two_ticks(low, width, most):
    found = [place for place, _ in ticks(Span(Axis("x"), low, low + width), most)]
    assert 2 <= len(found) <= most + 2
    assert low - 1e-6 <= found[0] < found[-1] <= low + width + 1e-6
