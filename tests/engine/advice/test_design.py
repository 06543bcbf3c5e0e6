"""Groups, covariates, features that a source lacks, and sources that are known by a model."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, Ridge

from engine.advice import priors
from engine.advice.analyse import analyse
from engine.advice.bayes.groups import design_effect
from engine.advice.preparing.shared_ranges import shared_ranges
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import plan
from engine.base.strategies import Strategy
from engine.data.columns.coding import Feature
from engine.data.studies import FittedModel, Study
from tests import instruments
from tests.calibration import BAD_SOURCES
from tests.grouped import GROUPINGS, grow
from tests.known_truth import Setting, World, narrowed, together


def r2(analysis):
    return analysis.measure.r2(analysis.recommendation.rmse.value)


def caged(groups, each, features, signal=0.0, seed=0):
    """Each group has features and an outcome of its own, which have nothing to do with each other."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(groups), each)
    rows = rng.normal(size=(groups, features))[labels] + 0.6 * rng.normal(size=(len(labels), features))
    outcome = signal * rows[:, 0] + rng.normal(size=groups)[labels] + 0.5 * rng.normal(size=len(labels))
    return Study("target", rows, outcome, groups=tuple(map(str, labels)))


def test_groups_are_held_out_together_and_sizes_come_in_whole_groups():
    study = caged(20, 5, 100)
    assert r2(analyse(together(replace(study, groups=None)))) > 0.5
    assert r2(analyse(together(study, group="cage"))) < 0.1
    analysis = analyse(together(caged(20, 5, 30, signal=3), group="cage"))
    assert analysis.target.groups == 20
    assert {step.size % 5 for step in plan(analysis).steps} == {0}


@pytest.mark.parametrize("name", ["Families", "Cages"])
def test_the_forecast_counts_what_rows_tell_within_their_groups(name):
    forecast, measured = np.mean([grow(GROUPINGS[name], seed)[:2] for seed in range(8)], axis=0)
    assert 0.5 < (1 - forecast) / (1 - measured) < 1.5


def test_the_design_effect_is_that_of_a_slope_fitted_to_many_simulated_studies():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(60), 5)
    x, y = (rng.normal(size=(60, 3000))[labels] + spread * rng.normal(size=(300, 3000)) for spread in (1, 0.7))
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    inflation = ((x * y).sum(axis=0) / (x**2).sum(axis=0)).var() * 300 * x.var() / y.var()
    estimates = [design_effect(x[:, [j]], y[:, j], labels) for j in range(50)]
    assert np.mean(estimates) == pytest.approx(inflation, rel=0.1)


@pytest.mark.parametrize(("groups", "each"), [(3, 250), (40, 200)])
def test_large_groups_are_analysed_in_little_memory(groups, each):
    studies = together(caged(groups, each, 10, signal=3), group="batch")
    tracemalloc.start()
    analysis = analyse(studies)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    new = caged(300, 5, 10, signal=3, seed=1)
    assert np.std(analysis.predictor.predict(new.features) - new.outcome) < 0.5 * new.outcome.std()
    assert peak < 150e6


def with_age(signal, seed=0):
    """Age drives the outcome, and every feature."""
    rng = np.random.default_rng(seed)
    age, own = rng.normal(size=(150, 1)), rng.normal(size=(150, 20))
    outcome = 2 * age[:, 0] + signal * own[:, 0] + rng.normal(size=150)
    study = Study("target", own + age, outcome, covariates=50 + 10 * age)
    return together(study, covariates=(Feature.numeric("age"),))


def test_covariates_alone_are_least_squares_with_each_sample_left_out():
    studies = with_age(0)
    analysis = analyse(studies, options=Options(strategy=Strategy.MEAN_ONLY))
    ages, outcome = studies.target.covariates, studies.target.outcome
    left_out = [
        LinearRegression().fit(np.delete(ages, i, 0), np.delete(outcome, i)).predict(ages[[i]])[0] for i in range(150)
    ]
    assert np.sort(analysis.held_out.predicted) == pytest.approx(np.sort(left_out))
    rows = np.hstack([studies.target.features, ages])
    assert analysis.predictor.predict(rows) == pytest.approx(LinearRegression().fit(ages, outcome).predict(ages))


@pytest.mark.parametrize("signal", [0, 1.5])
def test_what_the_features_add_to_the_covariates_is_covered(signal):
    added = analyse(with_age(signal)).recommendation.beyond_covariates
    assert added.low - 0.01 < signal**2 / (5 + signal**2) < added.high + 0.01
    assert added.high - added.low < 0.25


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from([*BAD_SOURCES, "Like"]), st.sampled_from([5, 25, 40]))
def test_adding_a_source_never_makes_the_model_clearly_worse(seed, kind, kept):
    world = World(Setting(features=40, target_size=70, source_size=100, neighbour_correlation=0.5), seed)
    target, like = world.studies().all
    source = like if kind == "Like" else BAD_SOURCES[kind](world)
    both = analyse(together(target, narrowed(source, target, kept) if kept < 40 else source))
    assert both.features_used == 40
    assert world.error(both.predictor) < 1.15 * world.error(analyse(together(target)).predictor)


def test_a_source_lends_the_features_that_it_has():
    world = World(Setting(features=60, target_size=40, source_size=300, ssr=0, snr=9), 0)
    target, source = world.studies().all
    both = analyse(together(target, narrowed(source, target, 45)))
    assert world.error(both.predictor) < 0.8 * world.error(analyse(together(target)).predictor)


def spectra_beside(kept, seed, *, size=12, related=True):
    """A small study, a source with the first `kept` wavelengths, and the error on new samples with given sources."""
    rows, outcome, names = instruments.spectra(size + 450, seed)
    target = Study("target", rows[:size], outcome[:size])
    source = Study("source", rows[size:-300], outcome[size:-300][:: 1 if related else -1])

    def error(*sources):
        predictor = analyse(together(target, *sources, names=names)).predictor
        return np.mean((predictor.predict(rows[-300:]) - outcome[-300:]) ** 2)

    return narrowed(source, target, kept), error


def test_a_source_that_covers_half_the_spectrum_lends_more_with_fits_on_the_shared_range(monkeypatch):
    cases = [spectra_beside(60, seed) for seed in range(6)]
    both = np.log([error(source) for source, error in cases])
    monkeypatch.setattr(priors, "MOST_RANGES", 0)
    assert np.mean(both - np.log([error(source) for source, error in cases])) < np.log(0.9)


@pytest.mark.parametrize("related", [True, False])
@pytest.mark.parametrize(("kept", "size"), [(15, 12), (15, 30), (44, 30), (100, 12)])
def test_a_narrow_spectrum_does_not_make_the_model_worse(kept, size, related):
    """The outcome's band is at the 46th wavelength."""
    cases = [spectra_beside(kept, seed, size=size, related=related) for seed in range(3)]
    assert np.mean([np.log(error(source) / error()) for source, error in cases]) < np.log(1.15)


@pytest.mark.parametrize("kept", [30, 120])
def test_with_every_source_dropped_the_answer_is_that_of_the_target_alone(kept):
    rows, outcome, names = instruments.spectra(200)
    target, source = Study("target", rows[:40], outcome[:40]), Study("source", rows[50:], outcome[50:][::-1])
    studies = together(target, narrowed(source, target, kept) if kept < 120 else source, names=names)
    both, alone = analyse(studies), analyse(together(target, names=names))
    assert [each.keep for each in both.sources] == [False]
    assert np.array_equal(both.predictor.predict(rows), alone.predictor.predict(rows))
    assert (both.recommendation.rmse, both.snr) == (alone.recommendation.rmse, alone.snr)
    assert np.array_equal(both.forecast.recommended, alone.forecast.recommended)
    chosen = analyse(studies, options=Options(strategy=Strategy.POOLED))
    assert (chosen.recommendation.sources, chosen.recommendation.advised) == (("source",), alone.recommendation.advised)
    assert chosen.strategies[Strategy.TARGET_ONLY] == both.strategies[Strategy.TARGET_ONLY]


def test_a_source_with_no_signal_of_its_own_is_dropped_though_the_target_is_too_small_to_tell():
    worlds = [World(Setting(features=40, target_size=15, source_size=150), seed) for seed in range(10)]
    analyses = [analyse(together(world.studies().target, BAD_SOURCES["Pure noise"](world))) for world in worlds]
    assert sum(each.sources[0].keep for each in analyses) <= 1


def test_one_narrow_source_leaves_the_others_their_range():
    wavelengths, study = np.ones(100, bool), Study("study", np.zeros((3, 100)), np.zeros(3))
    sources = [narrowed(study, study, kept) for kept in (30, 95, 5, 92)]
    assert [each.sum() for each in shared_ranges([study, *sources], wavelengths)] == [92, 30]


@pytest.fixture(scope="module")
def published():
    world = World(Setting(features=80, target_size=40, source_size=400, ssr=0.1), 0)
    target, source = world.studies().all
    return world, target, Ridge(20).fit(source.features, source.outcome).coef_


def test_a_published_model_is_kept_and_an_unrelated_one_dropped(published):
    world, target, coefficients = published
    analysis = analyse(together(target, FittedModel("score", coefficients), FittedModel("other", world.direction(4))))
    assert [(each.keep, each.worth.value > 0) for each in analysis.sources] == [(True, True), (False, False)]
    assert analysis.sources[0].ssr.high < analysis.sources[1].ssr.value
    assert world.error(analysis.predictor) < 0.6 * world.error(analyse(together(target)).predictor)


def test_a_dropped_source_leaves_the_answer_with_a_published_model_as_it_was(published):
    world, target, coefficients = published
    score, junk = FittedModel("score", coefficients), narrowed(BAD_SOURCES["Pure noise"](world), target, 5)
    both, without = analyse(together(target, junk, score)), analyse(together(target, score))
    assert [each.keep for each in both.sources] == [False, True]
    assert (both.recommendation, both.pooling, both.sources[1]) == (
        without.recommendation,
        without.pooling,
        *without.sources,
    )
    assert both.strategies[Strategy.SOURCE_MODEL] == without.strategies[Strategy.SOURCE_MODEL]


def test_rows_that_are_equal_by_chance_in_a_narrow_source_are_no_copies():
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 3, (260, 80)) * 1.0
    outcome = (rows[:, :4].sum(axis=1) + rng.normal(size=260)).round()
    target = Study("target", rows[:60], outcome[:60])
    analysis = analyse(together(target, narrowed(Study("source", rows[60:], outcome[60:]), target, 4)))
    assert analysis.sources[0].study.used == 200


def test_the_sources_model_has_only_its_offset_refitted(published):
    _, target, coefficients = published
    studies, scores = together(target, FittedModel("score", coefficients)), target.features @ coefficients
    analysis = analyse(studies, options=Options(strategy=Strategy.SOURCE_MODEL))
    assert analysis.predictor.predict(target.features) == pytest.approx(scores + np.mean(target.outcome - scores))


def test_an_instruments_gain_is_no_shift_where_the_samples_are_shared():
    studies = World(Setting(features=40, source_size=120, ssr=0, shared="repeated"), 0).studies()
    target, source = studies.all
    scaled = analyse(together(target, replace(source, features=0.3 * source.features))).sources[0]
    assert scaled.keep
    assert scaled.ssr.value < 0.3


def test_a_source_may_lie_wholly_in_one_of_the_targets_groups():
    target, other = caged(6, 5, 4, signal=3), caged(1, 4, 4, signal=3, seed=1)
    alone, both = (analyse(together(target, *more, group="plate")) for more in ([], [replace(other, name="source")]))
    assert both.recommendation.rmse.value == pytest.approx(alone.recommendation.rmse.value, rel=0.2)


def test_a_model_on_logarithms_is_not_given_raw_counts_of_a_taxon_that_the_target_never_had():
    reads, outcome, names = instruments.counts(340)
    logs, new = np.log1p(reads), reads[:1].copy()
    model = FittedModel("summary", Ridge(300).fit(logs[40:], outcome[40:]).coef_, 300, "log")
    reads[:40, 0], new[0, 0] = 0, 1e6
    studies = together(Study("target", reads[:40], outcome[:40]), model, names=names)
    assert abs(analyse(studies, options=Options(strategy=Strategy.SOURCE_MODEL)).predictor.predict(new)[0]) < 5


def test_a_source_that_is_one_small_group_is_analysed():
    target, lone = caged(20, 5, 2, signal=3), caged(1, 3, 2, seed=1)
    source = replace(lone, name="source", outcome=np.array([1.0, 0, 0]), groups=("other",) * 3)
    assert r2(analyse(together(target, source, group="cage"))) > 0.7
