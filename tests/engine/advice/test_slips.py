"""Which rows are set aside as slips, and which real ones stay."""

import numpy as np
import pytest

from engine.data.studies import Study
from tests.engine.advice.problems import cleaned_from


def study(size=60, features=8, seed=0, name="target", noise=1.0):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(size, features))
    return Study(name, rows, 20 + 4 * rows[:, 0] + noise * rng.normal(size=size))


def set_aside(*studies):
    return sorted(int(slip.sample.split()[1]) - 1 for slip in cleaned_from(*studies).slips)


@pytest.mark.parametrize(("size", "features"), [(10, 2), (30, 8), (60, 500)])
@pytest.mark.parametrize("slips", [(250, 250), (2500, 200), (-999, 9999)])
def test_two_slips_do_not_hide_each_other(size, features, slips):
    target = study(size, features)
    target.outcome[[3, 6]] = slips
    assert set_aside(target) == [3, 6]


@pytest.mark.parametrize("slips", [(1234, 1234), (60, 20)])
def test_nor_do_two_in_one_feature(slips):
    target = study()
    target.features[[3, 6], 2] = slips
    assert set_aside(target) == [3, 6]


def test_a_slip_within_the_range_of_the_outcomes_shows_in_its_residual():
    target = study(noise=0.3)
    target.outcome[row := target.outcome.argmax()] = 14
    assert set_aside(target) == [row]


@pytest.mark.parametrize("features", [8, 1000])
@pytest.mark.parametrize("own_carriers", [1, 3])
def test_outcomes_that_a_rare_feature_explains_stay(features, own_carriers):
    target, source = study(features=features), study(150, features, 1, "source")
    for each, carriers in ((target, own_carriers), (source, 5)):
        each.features[:, -1] = np.arange(each.size) < carriers
        each.outcome[:carriers] += 150
    assert set_aside(target, source) == []
    assert cleaned_from(target, source).usable.all()


def test_a_marker_that_two_slips_share_by_chance_does_not_explain_them():
    target = study(features=1000)
    target.features[:, -1] = np.arange(60) < 2
    target.outcome[:2] = 250
    assert set_aside(target) == [0, 1]


def test_a_tail_that_thins_out_gradually_stays():
    target = study(200)
    target.outcome[:8] += np.geomspace(4, 12, 8) * (-1) ** np.arange(8)
    assert set_aside(target) == []


def test_a_high_standard_stays():
    amounts = np.r_[np.linspace(1, 10, 19), 500]
    absorbances = 0.01 * amounts[:, None] * [1, 0.4] + 0.002 * np.random.default_rng(0).normal(size=(20, 2))
    assert set_aside(Study("target", absorbances, amounts)) == []


def test_a_rare_level_that_a_source_has_often_stays():
    target, source = study(25), study(100, seed=1, name="source")
    target.features[:2, 3] = source.features[:30, 3] = 118.8
    assert set_aside(target, source) == []


def test_a_small_miss_in_an_exact_relation_stays():
    target = study(noise=1e-4)
    target.outcome[3] += 0.5
    assert set_aside(target) == []


@pytest.mark.parametrize("tail", ["heavy", "skewed"])
def test_honest_tails_are_seldom_cut(tail):
    cut = 0
    for seed in range(60):
        target, rng = study(seed=seed, noise=0), np.random.default_rng([1, seed])
        noise = rng.standard_t(5, 60)
        outcome = target.outcome + 4 * noise if tail == "heavy" else np.exp(target.outcome / 4 + rng.normal(size=60))
        cut += len(set_aside(Study("target", target.features, outcome)))
    assert cut <= 2
