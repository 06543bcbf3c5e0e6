"""Samples with no outcome: which to measure, their intervals, and standards."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.advice.cleaning.copies import select
from engine.advice.results.analysis import PLANNED_SIZE
from engine.advice.results.options import Options
from engine.advice.sample_size.curves import rmse_alone
from engine.advice.sample_size.goal import error_band, plan
from engine.advice.unmeasured import choosing
from engine.advice.unmeasured.standards import find_standards
from engine.base.progress import SILENT
from engine.data.studies import Study
from engine.presentation.text.advice import wording
from tests.known_truth import Setting, World, together


def unassayed(name, features, ids, **more):
    return Study(name, features, np.full(len(features), np.nan), tuple(ids), **more)


def test_each_choice_is_the_best_by_brute_force():
    signal = np.random.default_rng(0).standard_t(3, (30, 8))
    covariance, expected = signal @ signal.T, []
    weights = np.minimum(1, np.quantile(np.diag(covariance), 0.75) / np.diag(covariance))
    for _ in range(10):
        after = [covariance - np.outer(column, column) / (column[j] + 1) for j, column in enumerate(covariance)]
        falls = [np.delete(weights * np.diag(covariance - each), j).sum() for j, each in enumerate(after)]
        expected.append(max(set(range(30)) - set(expected), key=falls.__getitem__))
        covariance = after[expected[-1]]
    assert choosing._in_turn(signal, [""] * 30, Counter(), SILENT)[:10].tolist() == expected


def test_the_choice_spreads_over_groups():
    signal, groups = np.random.default_rng(0).normal(size=(40, 20)) / 4, list("abcdefgh") * 5
    chosen = choosing._in_turn(signal, groups, Counter("aaaaaa"), SILENT)[:7]
    assert "a" not in (taken := {groups[row] for row in chosen})
    assert len(taken) >= 6


@pytest.mark.parametrize("noise", [0.01, 30])
def test_a_kind_of_sample_that_the_study_lacks_comes_first(noise):
    rng, scales = np.random.default_rng(0), np.r_[np.ones(5), np.full(5, 0.3)]
    x, waiting = (
        rng.normal(size=(40, 10)) * scales,
        rng.normal(size=(60, 10)) * np.repeat([scales, scales[::-1]], 30, 0),
    )
    own = Study("own", x, x.sum(axis=1) + noise * rng.normal(size=40))
    analysis = analyse(together(own, unmeasured=unassayed("own", waiting, map(str, range(60)))))
    assert sorted(map(int, analysis.to_measure)) == list(range(60))
    assert sum(int(name) >= 30 for name in analysis.to_measure[:5]) >= 4


def test_intervals_hold_among_the_nearest_and_the_furthest_samples():
    held = []
    for seed in range(12):
        rng, world = np.random.default_rng(seed), World(Setting(features=20, snr=8), seed)
        x, new = (rng.normal(size=(n, 20)) * rng.uniform(0.4, 1.8, (n, 1)) for n in (45, 900))
        y, truth = (rows @ world.coefficients + rng.normal(size=len(rows)) for rows in (x, new))
        predictor = analyse(together(Study("own", x, y))).predictor
        low, high = predictor.interval(predictor.predict(new), widths := predictor.widths(new))
        held.append(((low < truth) & (truth < high))[np.argsort(widths)].reshape(3, -1).mean(axis=1))
    assert np.ptp(np.mean(held, axis=0)) < 0.07
    assert np.mean(held) == pytest.approx(0.9, abs=0.04)


def two_instruments(assays, seed=0, same=True):
    """The studies, with 14 standards, and test samples. The second instrument has its bands shifted."""
    rng, axis = np.random.default_rng(seed), np.linspace(0, 1, 60)
    amounts = rng.normal(size=(400, 6))
    bands = [np.exp(-(((axis - np.linspace(0.15, 0.85, 6)[:, None] - shift) / 0.12) ** 2)) for shift in (0, 0.04)]
    theirs, own = (1 + k + 0.1 * amounts @ each + rng.normal(0, 0.002, (400, 60)) for k, each in enumerate(bands))
    y, ids = 10 + amounts[:, 2] + rng.normal(0, 0.1, 400), tuple(f"s{row}" for row in range(400))
    return together(
        Study("new", own[14:][:assays], y[14:][:assays], ids[14:][:assays]),
        Study("old", theirs[50:130], y[50:130], ids[50:130]),
        names=range(1100, 1220, 2),
        unmeasured=unassayed("new", own[:14], ids[:14]),
        rescanned=(unassayed("old", theirs[:14] if same else theirs[30:44], ids[:14]),),
    ), Study("test", own[200:], y[200:])


def rmse(analysis, test):
    return np.sqrt(np.mean((analysis.predictor.predict(test.features) - test.outcome) ** 2))


def test_standards_lower_the_error_and_count_as_no_samples():
    studies, test = two_instruments(6)
    carried, without = (analyse(studies, options=Options(no_standards=each)) for each in (False, True))
    assert rmse(carried, test) < 0.95 * rmse(without, test)
    assert (carried.standards.count, carried.target.used, len(carried.held_out.ids)) == (14, 6, 6)
    assert (carried.recommendation.sources, without.standards) == (("old",), None)


def test_standards_alone_give_a_model_and_say_where_its_error_comes_from():
    studies, test = two_instruments(0)
    analysis = analyse(studies)
    assert analysis.standards.rmse.low / 1.2 < rmse(analysis, test) < min(analysis.standards.rmse.high, 0.25)
    assert "Inferred from the source's own error" in wording.answer(analysis, plan(analysis))
    assert 0 < analysis.shaping.options.assumed_ssr < 0.3


def test_equal_ids_alone_make_no_standards():
    assert sum(bool(find_standards(two_instruments(6, seed, same=False)[0])) for seed in range(20)) <= 1
    assert all(find_standards(two_instruments(6, seed)[0]) for seed in range(20))


def test_standards_are_not_used_against_the_assays():
    studies, _ = two_instruments(25)
    assert not analyse(replace(studies, target=replace(studies.target, outcome=studies.target.outcome + 5))).standards


@pytest.mark.parametrize("assays", [0, 6])
def test_the_gain_from_standards_is_the_gap_between_the_curves(assays):
    analysis = analyse(two_instruments(assays)[0])
    size = np.array([assays or PLANNED_SIZE])
    gap = 1 - error_band(analysis, size)[0, 0] / rmse_alone(analysis, size)[0]
    assert (analysis.pooling.verdict, analysis.pooling.gain.value) == ("yes", pytest.approx(gap, abs=0.02))


def test_standards_that_a_source_has_assayed_are_not_advised_for_measuring():
    studies, _ = two_instruments(6)
    (source,), (scans,) = studies.sources, studies.rescanned
    outcomes = analyse(together(source)).predictor.predict(scans.features)
    wider = Study(
        "old",
        np.vstack([source.features, scans.features[:8]]),
        np.r_[source.outcome, outcomes[:8]],
        source.ids + scans.ids[:8],
    )
    analysis = analyse(replace(studies, sources=(wider,), rescanned=(select(scans, np.arange(14) >= 8),)))
    assert (analysis.standards.count, set(analysis.to_measure)) == (14, set(scans.ids[8:]))
