"""Explore on a scenario that came from the user's data."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.advice.preparing.relative_spectra import relative_spectra
from engine.advice.results.preparation import Preparation
from engine.advice.sample_size.goal import error_band
from engine.base.errors import InputError
from engine.base.phrases import number
from engine.base.progress import SILENT
from engine.base.strategies import Strategy
from engine.data.columns.coding import Feature
from engine.data.importing import load_studies
from engine.data.studies import Studies, Study
from engine.explore.exploration import explore
from engine.explore.from_estimates import EstimatedSource, scenario_from_estimates
from engine.explore.scenario_file import from_dict, read_scenario, to_dict
from engine.explore.wording import headline
from engine.presentation.answer.scenario import scenario_of
from engine.presentation.figures.explore_figures import ScenarioFigures
from engine.presentation.figures.figure import Line, Points
from engine.presentation.importing.examples import EXAMPLES
from engine.theory.cases import Cases
from engine.theory.parameters import Parameter


@cache
def answered(example):
    studies = load_studies(example.request)
    return (analysis := analyse(studies)), scenario_of(analysis, studies)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_explore_starts_out_as_the_answer(example):
    analysis, scenario = answered(example)
    advice, size, exploration = analysis.recommendation, analysis.target.used, explore(scenario)
    assert exploration.headline.startswith("As in your answer")
    assert number(advice.rmse.value) in exploration.headline
    assert {source.name for source in scenario.sources if source.size} == set(advice.sources)
    (figure,) = ScenarioFigures(exploration).risk()
    alone, recommended = (mark for mark in figure.marks if isinstance(mark, Line))
    later = recommended.x >= size
    assert recommended.y[later] == pytest.approx(error_band(analysis, recommended.x[later])[0], rel=0.01)
    gain = 1 - (recommended.y / alone.y)[alone.x == size]
    assert gain == pytest.approx(analysis.pooling.gain.value * bool(advice.sources), abs=0.002)
    assert [*next(mark for mark in figure.marks if isinstance(mark, Points)).y] == [advice.rmse.value]
    assert (exploration.pooling_map.ratio <= 1 + 1e-6).all()
    assert from_dict(to_dict(scenario)) == scenario
    assert headline(scenario.with_value(Parameter.TARGET_SIZE, 3 * size)).startswith("In theory")


def test_a_source_brings_its_own_spectrum_and_a_like_one_the_targets():
    rng = np.random.default_rng(0)

    def study(name, rows, factor=0.0, scale=1.0):
        x = scale * (rng.standard_normal((rows, 300)) + factor * rng.standard_normal((rows, 1)))
        return Study(name, x, rng.standard_normal(rows))

    sources = study("like", 500), study("wider", 25, scale=2), study("drifting", 200, factor=1), study("tiny", 4)
    studies = Studies("y", tuple(Feature(*[f"x{j}"] * 3) for j in range(300)), study("own", 40), sources)
    ratios = relative_spectra(studies, Preparation(), SILENT)
    assert set(ratios) == {"like", "wider", "drifting"}
    assert (ratios["like"], ratios["wider"]) == (pytest.approx(1, rel=0.12), pytest.approx(4, rel=0.12))
    scenario = scenario_from_estimates(300, 40, 3, [EstimatedSource(200, 0.1, ratios=ratios["drifting"])])
    own, theirs = scenario.target_variances, scenario.sources[0].variances
    assert (theirs[0] / own[0] > 10, theirs[-1] / own[-1]) == (True, pytest.approx(1, rel=0.12))


@pytest.mark.parametrize(("ssr", "likeness"), [(0.2, 0.9), (2, 0), (3.8, -0.9), (4, 0.99)])
def test_a_source_keeps_its_likeness_to_the_target(ssr, likeness):
    scenario = scenario_from_estimates(50, 30, 4, [EstimatedSource(80, ssr, likeness=likeness)])
    own, theirs = Cases.of(scenario).coefficients[0]
    assert own @ theirs / np.sqrt((own @ own) * (theirs @ theirs)) == pytest.approx(likeness, abs=0.01)


def test_a_file_of_version_2_opens_and_a_damaged_origin_is_named():
    scenario = read_scenario(Path(__file__).parents[2] / "fixtures" / "version-2-scenario.json")
    assert [source.name for source in scenario.sources] == ["<b>x</b>", "Partner"]
    assert (scenario.origin.noise_sd, scenario.origin.error_of(Strategy.POOLED_WITH_SHIFT).high) == (0.5, 0.72)
    assert scenario.origin.rmse([0, 3]) == pytest.approx([0.5, 1])
    content = to_dict(scenario)
    for change, message in (
        ({"outcome": 3}, "outcome must be text"),
        ({"measured": []}, "need a measured error"),
        ({"scale": [[0, 2], [1, 1]]}, "must rise"),
    ):
        with pytest.raises(InputError, match=message):
            from_dict(content | {"origin": content["origin"] | change})
