"""Explore on a scenario that came from the user's data."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.explore.exploration import explore
from engine.explore.from_estimates import scenario_from_estimates, with_origin
from engine.explore.scenario_file import from_dict, read_scenario, to_dict
from engine.explore.wording import headline
from engine.presentation.figures.explore_figures import ScenarioFigures
from engine.presentation.figures.figure import Line, Points

SHIFTED, ALONE = Strategy.POOLED_WITH_SHIFT, Strategy.TARGET_ONLY


def own(recommended=SHIFTED, alone=1.5, best=1.3, ssr=0.31234, used=("B",), width=0.2):
    """Theory expects RMSEs of about 1.5 alone and 1.3 with the shift correction."""
    errors = {Strategy.MEAN_ONLY: 2.0, recommended: best, ALONE: alone}
    return with_origin(
        scenario_from_estimates(50, 30, 4.0321, [(80, ssr, 1.04321)]),
        outcome="sugar",
        outcome_sd=2.0,
        source_names=["B"],
        recommended=recommended,
        recommended_sources=used,
        measured={strategy: (rmse, rmse * (1 - width), rmse * (1 + width)) for strategy, rmse in errors.items()},
    )


def test_the_curve_is_the_rmse_of_ridge_on_data_in_the_outcomes_units():
    scenario, rng, squares = own(), np.random.default_rng(0), []
    assert (scenario.snr, scenario.sources[0].ssr, scenario.sources[0].noise) == (4, 0.31, 1)
    # An outcome with a variance of 4, of which 3.2 is signal.
    for _ in range(400):
        truth, x = rng.normal(0, np.sqrt(3.2 / 50), 50), rng.normal(size=(30, 50))
        fitted = np.linalg.solve(x.T @ x + 50 / 4 * np.eye(50), x.T @ (x @ truth + rng.normal(0, np.sqrt(0.8), 30)))
        squares.append(0.8 + np.sum((fitted - truth) ** 2))
    (figure,) = ScenarioFigures(explore(scenario, with_pooling_map=False, with_size_map=False)).risk()
    line = next(mark for mark in figure.marks if isinstance(mark, Line))
    assert line.y[line.x == 30] == pytest.approx([np.sqrt(np.mean(squares))], rel=0.02)
    points = [[*mark.x, *mark.y, *np.ravel(mark.y_interval)] for mark in figure.marks if isinstance(mark, Points)]
    assert np.allclose(points, [[30, 1.5, 1.2, 1.8], [30, 1.3, 1.04, 1.56]])
    assert figure.y.limits[0] < 1.04 < 1.8 < figure.y.limits[1]


def test_a_distant_source_that_plain_pooling_suffers_from_is_never_said_to_hurt():
    scenario = own(ssr=3, best=1.45)
    assert "pooling hurts" in headline(replace(scenario, origin=None))
    exploration = explore(scenario)
    assert "lowers the RMSE from 1.5 to 1.45" in exploration.headline
    assert (exploration.pooling_map.ratio <= 1 + 1e-6).all()
    assert not any("Orange" in figure.caption for figure in ScenarioFigures(exploration).every())


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (own(), 'advice is shift-corrected pooling, with "B". On your data it lowers the RMSE from 1.5 to 1.3.'),
        (own(), "within the measured range"),
        (own(alone=3, best=2.6), "below the measured range"),
        (own(best=0.7), "Theory expects a smaller gain"),
        (own(best=1.6), "RMSE of 1.6, against 1.5 with no source. Theory expects a larger gain"),
        (own(Strategy.POOLED, ssr=5), "theory and your data part"),
        (own(Strategy.SPARSE), "no curve for it"),
        (own(ALONE, used=()), "a gain from the sources that your data do not show"),
        (replace(own(), target_size=90), "In theory, at this setting and with 90 samples"),
    ],
)
def test_the_headline_says_where_theory_and_the_data_part(scenario, words):
    assert words in headline(scenario)


@given(st.sampled_from(Strategy), st.floats(0, 3), st.floats(0.99, 1.01) | st.floats(0, 2), st.floats(0, 9))
def test_no_headline_repeats_a_number_as_a_change(recommended, alone, share, ssr):
    scenario = own(recommended, alone, share * alone, ssr, used=() if recommended is ALONE else ("B",))
    assert not re.search(r"[ (]([\d.]+) to \1[.)](?!\d)|undefined|hurts", headline(scenario))
    assert from_dict(to_dict(scenario)) == scenario


def test_a_file_of_version_2_opens_and_a_damaged_origin_is_named():
    scenario = read_scenario(Path(__file__).parents[2] / "fixtures" / "version-2-scenario.json")
    assert [source.name for source in scenario.sources] == ["<b>x</b>", "Partner"]
    assert (scenario.origin.noise_sd, scenario.origin.error_of(SHIFTED).high) == (0.5, 0.72)
    content = to_dict(scenario)
    for change, message in (({"outcome": 3}, "outcome must be text"), ({"measured": []}, "need a measured error")):
        with pytest.raises(InputError, match=message):
            from_dict(content | {"origin": content["origin"] | change})
