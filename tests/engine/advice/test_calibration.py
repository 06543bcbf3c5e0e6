"""A quick slice of the calibration study; tests/benchmarks/advice_calibration.py runs it whole."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from engine.advice.analyse import analyse
from engine.base.strategies import Strategy
from tests.calibration import BAD_SOURCES, beside_a_good_source, trial
from tests.known_truth import SETTINGS, Setting, World, together


def test_intervals_cover_and_strong_evidence_is_right():
    smaller = [replace(s, features=s.features // 3, source_size=90) for s in SETTINGS.values() if s.snr]
    trials = [trial(setting, [k, seed]) for k, setting in enumerate(smaller) for seed in range(3)]
    for covered in ("snr_covered", "ssr_covered", "rmse_covered"):
        assert np.mean([getattr(each, covered) for each in trials]) >= 0.8
    strong = [each.right for each in trials if each.strong]
    assert len(strong) >= 8
    assert strong.count(False) <= binom.ppf(0.9, len(strong), 0.05)


def test_pure_noise_gets_no_strong_advice_to_pool():
    trials = [trial(Setting(features=50, target_size=40, source_size=60, snr=0), seed) for seed in range(15)]
    assert not any(each.strong and each.pools for each in trials)
    assert sum(each.strategy is Strategy.MEAN_ONLY for each in trials) >= 7


def test_the_lasso_is_recommended_for_a_few_active_features_and_wins():
    result = trial(SETTINGS["Five active features"], 0)
    assert result.strategy is Strategy.SPARSE
    assert result.error_ratio < 0.5


@pytest.mark.parametrize("kind", BAD_SOURCES)
def test_a_bad_source_does_not_spoil_a_good_one(kind):
    ratios, kept = zip(*(beside_a_good_source(kind, seed, features=60) for seed in range(3)), strict=True)
    assert np.mean(ratios) < 1.05
    assert all(good for good, _ in kept)


def test_twenty_sources_are_sorted_on_their_merits():
    world = World(Setting(features=40, snr=6, ssr=0.05), 0)
    good = [world.study(f"good {k}", 40, world.shifted()) for k in range(10)]
    useless = [world.study(f"useless {k}", 40, world.direction(6)) for k in range(10)]
    target = world.study("target", 40, world.coefficients)
    analysis = analyse(together(target, *good, *useless))
    kept = [source.keep for source in analysis.sources]
    assert sum(kept[:10]) >= 9
    assert sum(kept[10:]) <= 2
    error, with_the_good, alone = (
        world.error(each.predictor) for each in (analysis, analyse(together(target, *good)), analyse(together(target)))
    )
    assert error < min(1.06 * with_the_good, 0.4 * alone)
