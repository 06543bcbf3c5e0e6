"""Predictions stay within bounds, and no source changes how the target is read."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.advice.cleaning.limits import memory_needed
from engine.advice.results.options import Options
from engine.advice.results.preparation import FeatureKind
from engine.base.memo import Memo
from engine.base.strategies import Strategy
from engine.data.studies import Study
from tests import instruments
from tests.known_truth import Setting, World, together


@pytest.mark.parametrize("strategy", [None, Strategy.TARGET_ONLY, Strategy.POOLED_INTERPOLATOR])
def test_a_bloom_is_predicted_among_possible_outcomes_and_marked(strategy):
    reads, outcome, names = instruments.counts(180)
    shares = reads / reads.sum(axis=1, keepdims=True)
    studies = together(
        Study("target", shares[:60], outcome[:60]), Study("source", shares[60:], outcome[60:]), names=names
    )
    predictor = analyse(studies, options=Options(prepare="none", strategy=strategy)).predictor
    blooms = 0.5 * (shares[0] + np.eye(150)[shares.mean(axis=0).argsort()[:20]])
    assert np.abs(predictor.predict(blooms) - outcome.mean()).max() < np.ptp(outcome)
    assert predictor.unusual(blooms).mean() > 0.9


def test_a_straight_calibration_extends_past_its_standards_and_is_marked_where_it_stops():
    amounts = np.linspace(1, 20, 30)
    absorbances = 0.05 * amounts[:, None] + 0.002 * np.random.default_rng(0).normal(size=(30, 1))
    predictor, new = analyse(together(Study("target", absorbances, amounts))).predictor, np.array([[0], [1.4], [1.7]])
    assert predictor.predict(new) == pytest.approx([0, 28, 30.2], abs=0.1)
    assert predictor.unusual(new).tolist() == [False, False, True]


def test_a_model_that_predicts_poorly_may_hardly_pass_the_outcomes_that_it_has_seen():
    target = World(Setting(features=5, snr=0.1), 0).studies().target
    predictor = analyse(together(target), options=Options(strategy=Strategy.TARGET_ONLY)).predictor
    assert predictor.predict(1000 * target.features).max() < target.outcome.max() + 0.1 * np.ptp(target.outcome)


def log_ratios(reads):
    return np.log1p(reads) - np.log1p(reads).mean(axis=1, keepdims=True)


def errors_with(own_form, their_form, seed=0):
    reads, outcome, names = instruments.counts(540, seed)
    target, source = (
        Study("target", own_form(reads[:40]), outcome[:40]),
        Study("source", their_form(reads[40:240]), outcome[40:240]),
    )
    analysis = analyse(together(target, source, names=names), options=Options(linear=True))
    return analysis, np.mean((analysis.predictor.predict(own_form(reads[240:])) - outcome[240:]) ** 2)


@pytest.mark.parametrize(
    ("own_form", "their_form"),
    [(np.asarray, log_ratios), (np.asarray, lambda reads: np.log2(reads + 0.5)), (np.log1p, np.asarray)],
)
def test_a_source_in_another_form_lends_as_it_would_in_the_targets(own_form, their_form):
    (alike, best), (converted, error) = errors_with(own_form, own_form), errors_with(own_form, their_form)
    assert (converted.shaping.kind, converted.shaping.offered) == (alike.shaping.kind, alike.shaping.offered)
    assert error < 1.05 * best
    assert ["converted" in " ".join(n.text for n in each.notes) for each in (alike, converted)] == [False, True]


def test_a_source_whose_counts_were_centred_is_set_aside_with_the_reason():
    analysis, _ = errors_with(np.asarray, lambda reads: (reads - reads.mean(axis=0)) / (1 + reads.std(axis=0)))
    assert (analysis.shaping.kind, analysis.sources[0].study.used) == (FeatureKind.COUNTS, 0)
    assert "were centred" in analysis.notes[0].text


@pytest.mark.parametrize("changed", [lambda y: np.where(y == y.min(), -0.01, y), np.log])
def test_a_sources_outcome_does_not_cost_the_target_its_log_scale(changed):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(1180, 30))
    outcome = np.exp(rows.sum(axis=1) / 30**0.5 + 0.15 * rng.normal(size=1180))

    def miss(lent):
        analysis = analyse(together(Study("target", rows[:30], outcome[:30]), Study("source", rows[30:180], lent)))
        return np.abs(analysis.predictor.predict(rows[180:]) - outcome[180:]).mean()

    assert miss(changed(outcome[30:180])) < 1.5 * miss(outcome[30:180])


def test_each_strategy_has_one_error_and_the_targets_own_is_that_of_a_run_without_sources():
    reads, outcome, names = instruments.counts(140)
    studies = together(
        Study("target", reads[:40], outcome[:40]), Study("source", reads[40:], outcome[40:]), names=names
    )
    listed = analyse(studies, memo=(memo := Memo())).strategies
    for strategy, error in listed.items():
        chosen = analyse(studies, options=Options(strategy=strategy), memo=memo)
        assert (chosen.recommendation.rmse, chosen.strategies) == (error, listed)
    alone = analyse(replace(studies, sources=())).strategies[Strategy.TARGET_ONLY]
    assert alone.value == pytest.approx(listed[Strategy.TARGET_ONLY].value, rel=1e-9)


@pytest.mark.parametrize(
    ("own", "lent", "features", "counts"),
    [(60, 40, 30_000, False), (60, 40, 20_000, True), (100, 100, 20_000, True), (300, 300, 700, True)],
)
def test_an_analysis_stays_within_the_memory_that_it_asks_for(own, lent, features, counts):
    rows, outcome, _ = instruments.counts(own + lent, taxa=features)
    rows = rows if counts else np.random.default_rng(0).normal(size=rows.shape)
    studies = together(
        Study("target", rows[:own], np.exp(outcome[:own])), Study("source", rows[own:], np.exp(outcome[own:]))
    )
    tracemalloc.start()
    analyse(studies)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < memory_needed(own + lent, features) < 4 * peak


def test_a_studys_own_rows_are_not_unusual():
    studies = World(Setting(features=300, target_size=24, source_size=40), 0).studies()
    assert not analyse(studies).predictor.unusual(studies.target.features).any()


def test_a_fit_to_raw_counts_of_rare_taxa_is_not_trusted_with_new_samples():
    errors = []
    for rng in map(np.random.default_rng, range(6)):
        reads = 1.0 * rng.poisson(np.exp(2.5 * rng.normal(size=(1040, 20))))
        reads[:, 0] = rng.poisson(np.exp(6 + 0.5 * rng.normal(size=1040)))
        outcome = 2 * np.log(reads[:, 0]) + 0.3 * rng.normal(size=1040)
        studies = together(Study("own", reads[:40], outcome[:40]))
        predictor = analyse(studies, options=Options(linear=True, outcome_scale="plain")).predictor
        errors.append(np.mean((predictor.predict(reads[40:]) - outcome[40:]) ** 2))
    assert np.mean(errors) < 0.125
