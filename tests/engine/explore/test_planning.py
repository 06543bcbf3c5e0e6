"""Budgets, loaded spectra, and the signal's place among the eigenvectors."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT
from engine.base.strategies import Strategy
from engine.explore import edits, spectra
from engine.explore.exploration import explore
from engine.explore.maps import best_subsample
from engine.explore.presets import preset, presets
from engine.explore.scenario_file import from_dict, read_scenario, to_dict
from engine.explore.spectrum_file import with_spectrum_from
from engine.presentation.figures.explore_figures import ScenarioFigures
from engine.presentation.figures.layers import legend_entries
from engine.simulation.run import simulate
from engine.theory.budget import SampleBudget
from engine.theory.cases import Cases
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import Scenario, Source, Sweep, Tuning

BASE = Scenario(120, 30, 5, (Source(50, 0.2),))


def pooled_risk(scenario, varied=None):
    return expected_risks(Cases.of(scenario, varied), [Strategy.POOLED])[Strategy.POOLED].total


@settings(max_examples=25)
@given(
    st.sampled_from([0, 20, Tuning.BEST]), st.floats(0, 1), st.integers(3, 30), st.integers(2, 9), st.integers(1, 500)
)
def test_the_best_split_is_the_best_of_all_that_the_budget_buys(penalty, ssr, target_cost, source_cost, total):
    scenario = replace(
        BASE, penalty=penalty, sources=(Source(50, ssr),), budget=SampleBudget(target_cost, source_cost, total)
    )
    targets, sources = np.mgrid[: total // target_cost + 1, : total // source_cost + 1]
    affordable = target_cost * targets + source_cost * sources <= total
    risks = pooled_risk(
        scenario, {Parameter.TARGET_SIZE: targets[affordable], Parameter.SOURCE_SIZE: sources[affordable]}
    )
    best = best_subsample(scenario)
    assert scenario.budget.cost(best.target_size, best.source_size) <= total
    assert best.risk == pytest.approx(risks.min(), rel=1e-3)


def test_the_map_holds_the_budget_line_and_names_the_split():
    scenario = replace(BASE, penalty=Tuning.BEST, budget=SampleBudget(0.3, 0.1, 60))
    (figure,) = ScenarioFigures(explore(scenario, with_pooling_map=False)).size_map()
    marks = {mark.name: mark for mark in figure.marks}
    assert [*marks["Budget"].x, *marks["Budget"].y] == pytest.approx([0, 200, 600, 0])
    assert 3 * marks["Best split"].x + marks["Best split"].y == 600
    assert figure.heat_map.x[-1] > 200
    assert f"best spent on {marks['Best split'].x[0]:.0f} from the target" in figure.caption


def loaded(text, scenario=BASE):
    return with_spectrum_from(scenario, Input.from_text("s.csv", text), SILENT)


@pytest.mark.parametrize("size", [150, 30_000])
def test_binning_a_long_spectrum_leaves_the_risk(size):
    values = np.random.default_rng(0).permutation(np.arange(1, size + 1)) ** -1.5
    scenario = loaded(
        "\n".join(map(repr, values.tolist())), replace(BASE, sources=(Source(50, 0),), penalty=Tuning.BEST)
    )
    assert (scenario.features, len(scenario.band_shares) <= 200) == (size, True)
    # The Bayes risk, from its fixed point on every eigenvalue.
    signal, error = 5 * values / values.sum(), 6.0
    for _ in range(300):
        error = 1 + np.sum(signal / (1 + 80 * signal / error))
    assert pooled_risk(scenario) == pytest.approx(error - 1, rel=0.002)


@pytest.mark.parametrize(
    "text",
    [
        "9\n4\n1\n0.25\n0",
        "0,25\r\n9\r\n4\r\n-1e-15\r\n1\r\n",
        "9\t4\t1\t0.25\t0",
        "9, 4, 1, 0.25, 0",
        "eigenvalue\n9e13\n4e13\n1e13\n2.5e12\n0",
        ",0\n0,9\n1,4\n2,1\n3,0.25\n4,0",
        "PC;Eigenvalue;% of variance;Cumulative %\nPC1;9;63;63\nPC2;4;28;91\nPC3;1;7;98\nPC4;0,25;2;100\nPC5;0;0;100",
        ",PC1,PC2,PC3,PC4,PC5\nStandard deviation,3,2,1,0.5,0\nProportion of Variance,.63,.28,.07,.02,0",
        "value,count\n9,1\n4,1\n1,1\n0.25,1\n0,1",
    ],
)
def test_a_spectrum_as_programs_print_it(text):
    scenario = loaded(text)
    assert (scenario.features, scenario.band_shares, scenario.sources) == (5, (1,) * 5, BASE.sources)
    assert scenario.target_variances == pytest.approx(np.array([9, 4, 1, 0.25, 0]) / 2.85, rel=1e-3)


def test_each_study_can_have_a_column():
    scenario = loaded("target,A,B\n3,6,3\n1,0,1\n1,0,1\n3,6,3", replace(BASE, sources=BASE.sources * 2))
    assert (scenario.band_shares, scenario.target_variances, scenario.sources[1].variances) == (
        (2, 2),
        (1.5, 0.5),
        None,
    )
    assert scenario.sources[0].variances == pytest.approx((3, 0), abs=1e-9)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a\n3\n-2\n1", "0 or more"),
        ("a\n0\n0\n0", "not all 0"),
        ("a,b\n3,1\n2,\n1,7", "gap"),
        ("value\n3\n2\nx7y\n1\n9", "x7y"),
        ("a,b,c\n3,1,4\n1,5,9\n2,6,5\n3,5,8", "Answer page"),
        ("a\nb\nc", "s.csv"),
    ],
)
def test_what_is_no_spectrum_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        loaded(text)


@pytest.mark.parametrize("pattern", spectra.PATTERNS)
def test_the_signal_and_the_shift_move_to_either_end(pattern):
    even = spectra.with_pattern(replace(BASE, penalty=Tuning.BEST), pattern)
    moved = spectra.with_along("signal_shares", even, spectra.Along.STRONGEST)
    moved = spectra.with_along("shift_shares", moved, spectra.Along.WEAKEST)
    assert [spectra.along(field, moved) for field in ("signal_shares", "shift_shares")] == list(spectra.Along)[1:]
    shares = np.array(moved.band_shares) / sum(moved.band_shares)
    assert [shares @ np.greater(mass, 0) for mass in (moved.signal_shares, moved.shift_shares)] == pytest.approx(
        [0.1] * 2
    )
    assert pooled_risk(replace(moved, signal_shares=None, shift_shares=None)) == pytest.approx(
        pooled_risk(even), rel=1e-4
    )
    assert pooled_risk(moved) < pooled_risk(even) * 1.0001


def test_settings_by_hand_follow_their_sources():
    scenario = replace(
        BASE, sources=(Source(5, 0), Source(6, 0)), ensemble_weights=(1, 2, 3), ensemble_penalties=(4, 5, 6)
    )
    assert edits.with_sources(scenario, [(6, 0, 1)]).ensemble_weights == (1, 3)
    assert edits.with_sources(scenario, [(5, 0, 1), (6, 0, 1), (6, 0, 1)]).ensemble_penalties == (4, 5, 6, 6)
    with pytest.raises(InputError, match="each of the 3 studies"):
        replace(scenario, ensemble_weights=(1, 2))


@pytest.mark.parametrize(
    "sweep", [preset("ramchandran-threshold").scenario.sweep, Sweep.between(Parameter.SNR, 1, 99, 9, True)]
)
def test_the_ensemble_and_pooling_change_places_at_the_drawn_threshold(sweep):
    scenario = replace(preset("ramchandran-threshold").scenario, sweep=sweep, replicates=3000)
    (figure,) = ScenarioFigures(explore(scenario, with_pooling_map=False, with_size_map=False)).ratio()
    threshold = next(mark.value for mark in figure.marks if "3b" in mark.name)
    (simulated,) = simulate(replace(scenario, sweep=Sweep(sweep.parameter, (0.85 * threshold, 1.15 * threshold))))
    low, high = simulated.ratio(Strategy.ENSEMBLE, Strategy.POOLED).interval
    assert high[0] < 1 < low[1]


def test_a_legend_names_each_strategy_and_each_value_once_and_the_caption_the_rest():
    (figure,) = ScenarioFigures(explore(preset("song-1b").scenario, with_pooling_map=False, with_size_map=False)).risk()
    assert list(legend_entries(figure.marks)) == [
        "Your data alone",
        "Pooled",
        "SNR 2",
        "SNR 5",
        "SNR 10",
        "Samples = features",
    ]
    assert figure.caption.endswith("Settings: 600 features; target size 100; SSR 0.2; no penalty.")


def test_presets_that_differ_have_captions_that_differ():
    def caption(scenario):
        (figure,) = ScenarioFigures(explore(scenario, with_pooling_map=False, with_size_map=False)).risk()
        return figure.caption, *legend_entries(figure.marks), figure.x

    assert len({caption(each.scenario) for each in presets()}) == len(presets())


def test_a_scenario_is_saved_in_the_earliest_version_that_holds_it():
    fixtures = Path(__file__).parents[2] / "fixtures"
    for version in (2, 3):
        path = fixtures / f"version-{version}-scenario.json"
        assert to_dict(read_scenario(path))["version"] == json.loads(path.read_text())["version"] == version
    newest = read_scenario(path)
    assert (newest.budget.total, newest.signal_shares, newest.ensemble_weights) == (9000, (1, 0), (1, 3))
    assert (newest.origin.scale[-1], newest.sweep.parameter) == ((4, 2.1), Parameter.FEATURES_PER_SAMPLE)
    assert [to_dict(preset(name).scenario)["version"] for name in ("basics", "song-rule", "ramchandran-1")] == [1, 3, 3]
    assert all(from_dict(to_dict(each.scenario)) == each.scenario for each in presets())
