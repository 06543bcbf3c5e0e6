"""The sizes that are advised, and the one posterior that they share with the verdict."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.advice.analyse import analyse
from engine.advice.results.analysis import Pool
from engine.advice.results.measure import Goal
from engine.advice.results.options import NeedsShift, Options
from engine.advice.sample_size.goal import Budget, error_band, errors_at, plan
from engine.base.memo import Memo
from engine.base.strategies import Strategy
from engine.data.studies import Study
from tests.assurance import PILOTS, Population, collect
from tests.known_truth import SETTINGS, Setting, World, together


def test_the_worthwhile_size_minimises_the_error_less_the_correlation_plus_the_price():
    analysis = analyse(World(Setting(features=60, target_size=40, source_size=60), 0).studies())
    sizes, found = np.arange(40, 4000), []
    errors = errors_at(analysis.forecast.sizes, analysis.forecast.recommended, sizes)
    logs = (np.log(errors) / 2 - np.sqrt((1 - errors / analysis.forecast.variance[:, None]).clip(0))).mean(axis=0)
    for price in (5, 20, 100):
        found.append(plan(analysis, budget=Budget(price)).worthwhile)
        assert found[-1].value == pytest.approx(sizes[np.argmin(logs + sizes / (100 * price))], rel=0.05)
    assert found[0].value < found[1].value < found[2].value <= found[2].high < np.inf


@settings(max_examples=20)
@given(st.sampled_from(list(SETTINGS.values())), st.integers(0, 1000))
@example(SETTINGS["Shared, outcome repeated"], 209)
def test_the_verdict_the_worths_and_the_curves_tell_one_story(setting, seed):
    world = World(replace(setting, features=max(setting.features // 6, 20), source_size=70), seed)
    analysis = analyse(together(*world.studies().all, world.study("other", 50, world.direction(4))))
    sizes, pools = plan(analysis, Goal("gain", 5)), bool(analysis.recommendation.sources)
    assert [each.keep for each in analysis.sources] == [each.worth.value > 0 for each in analysis.sources]
    assert (analysis.pooling.gain.value > 0) == pools
    assert analysis.pooling.verdict is not (Pool.NO if pools else Pool.YES)
    assert sizes.needed.value <= sizes.needed_without_sources.value
    assert (np.diff(sizes.chances) >= 0).all()
    assert all(step.chance >= 0.9 for step in sizes.steps if step.gain.low > 0.05)
    assert sizes.best_rmse.value <= sizes.steps[-1].rmse.value <= analysis.recommendation.rmse.value


def test_the_assured_size_mostly_reaches_its_goal():
    reached = [done for size, done in (collect(PILOTS["Dense, no source"], seed) for seed in range(30)) if size]
    assert len(reached) >= 12
    assert 0.8 <= np.mean(reached) <= 1


def test_the_lassos_forecast_is_what_collecting_the_samples_gives():
    logs = []
    for population in (Population(PILOTS["Sparse"], seed) for seed in range(10)):
        now, later = (analyse(population.studies(size)) for size in (80, 240))
        forecast = error_band(now, np.array([240]))[0, 0] / now.recommendation.rmse.value
        logs.append(np.log(forecast**2 * population.loss_of(now) / population.loss_of(later)) / 2)
    assert abs(np.mean(logs)) < 0.08


def test_a_sparse_forecast_keeps_to_its_ceiling():
    analysis = analyse(together(World(Setting(features=500, active=2, target_size=80), 0).studies().target))
    assert analysis.recommendation.strategy is Strategy.SPARSE
    assert analysis.measure.r2(plan(analysis).best_rmse.value) == pytest.approx(0.8, abs=0.08)
    assert plan(analysis, Goal("r2", 0.9)).assured is None


def test_pure_noise_is_promised_nothing():
    for seed in range(5):
        analysis = analyse(together(World(Setting(features=400, snr=0), seed).studies().target))
        assert analysis.snr.low == 0
        assert plan(analysis, Goal("r2", 0.3)).assured is None


@pytest.fixture
def unmeasured():
    world = World(Setting(features=40, ssr=0.15), 0)
    sources = [world.study(name, 100, world.shifted()) for name in "abc"]
    return world, Study("new", np.zeros((0, 40)), np.zeros(0)), sources


def test_a_study_with_no_outcome_is_forecast_as_it_turns_out(unmeasured):
    world, new, sources = unmeasured
    planned = analyse(together(new, *sources))
    step = next(each for each in plan(planned, budget=Budget(affordable=40)).steps if each.size == 40)
    world.coefficients = world.shifted()
    collected = analyse(together(world.study("new", 40, world.coefficients), *sources))
    assert step.rmse.low < np.sqrt(world.error(collected.predictor)) < step.rmse.high < 2.8 * step.rmse.low


def test_one_source_needs_an_assumed_shift_and_a_larger_one_needs_more_samples(unmeasured):
    _, new, (source, *_) = unmeasured
    with pytest.raises(NeedsShift):
        analyse(together(new, source))
    near, far = (plan(analyse(together(new, source), options=Options(assumed_ssr=ssr))) for ssr in (0.05, 1.5))
    assert near.worthwhile.value < far.worthwhile.value


def test_a_study_with_no_outcome_is_ranked_by_the_sources_model(unmeasured):
    world, new, sources = unmeasured
    predictor, later = analyse(together(new, *sources)).predictor, world.study("new", 500, world.shifted())
    assert predictor.level_unknown
    assert np.corrcoef(predictor.predict(later.features), later.outcome)[0, 1] > 0.7


def test_a_planned_study_is_told_not_to_pool_with_unrelated_sources(unmeasured):
    world, new, (source, *_) = unmeasured
    unrelated = [world.study(name, 150, world.direction(4)) for name in "abc"]
    for planned in (analyse(together(new, *unrelated)), analyse(together(new, source), options=Options(assumed_ssr=2))):
        assert (planned.pooling.verdict, planned.recommendation.sources) == (Pool.NO, ())
        np.testing.assert_array_equal(planned.forecast.recommended, planned.forecast.alone)


def test_another_assumed_shift_needs_no_new_fit(unmeasured, monkeypatch):
    _, new, (source, *_) = unmeasured
    studies, memo = together(new, source), Memo()
    near = analyse(studies, options=Options(assumed_ssr=0.05), memo=memo)
    monkeypatch.setattr("engine.advice.unmeasured.planned_study.fit_strategies", None)
    assert analyse(studies, options=Options(assumed_ssr=0.5), memo=memo).pooling.gain.value < near.pooling.gain.value
