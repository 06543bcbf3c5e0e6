import numpy as np
import pytest
from scipy import stats

from engine.advice.losses import Score
from engine.advice.results.analysis import HeldOut
from engine.advice.results.estimate import Estimate
from engine.advice.results.measure import Classes, Measure
from engine.advice.several.answers import Claim
from engine.advice.several.record import contradicts
from engine.presentation.agreement import Agreement
from engine.presentation.criteria import Result, criteria_of, outliers, result_of

CLAIM = Claim(Estimate(1.0, 0.85, 1.2), None, Measure(9.0), 90, 60)


def samples(size, seed=0, bias=0.0, noise=1.0, slope=1.0):
    rng = np.random.default_rng(seed)
    predicted = rng.normal(0, 3, size)
    return HeldOut(slope * predicted - bias + rng.normal(0, noise, size), predicted)


def test_the_limits_are_those_of_students_t_and_fishers_f():
    new = samples(30)
    found, misses = {test.key: test for test in criteria_of(new, CLAIM)}, new.predicted - new.observed
    line = stats.linregress(new.predicted, new.observed)
    assert found["bias"].high == pytest.approx(stats.t.ppf(0.975, 29) * stats.sem(misses), rel=1e-3)
    assert (found["sep"].value, found["sep"].high) == pytest.approx(
        (misses.std(ddof=1), stats.f.ppf(0.95, 29, 59) ** 0.5)
    )
    assert found["slope"].high - 1 == pytest.approx(stats.t.ppf(0.975, 28) * line.stderr, rel=1e-3)
    correlation, wanted = Agreement.of_samples(new).correlation(90), stats.pearsonr(new.predicted, new.observed)
    assert (correlation.low, correlation.high) == pytest.approx(tuple(wanted.confidence_interval(0.9)))


@pytest.mark.parametrize(
    ("fault", "key"), [({"bias": 0.6}, "bias"), ({"noise": 1.5}, "sep"), ({"slope": 0.85}, "slope")]
)
def test_each_fault_fails_its_own_test(fault, key):
    new = samples(100, 2, **fault)
    assert {test.key for test in criteria_of(new, CLAIM) if not test.passed} - {"rmsep"} == {key}
    assert result_of(new, CLAIM) is Result.FAIL


def test_a_sound_model_mostly_passes_and_is_hardly_ever_contradicted():
    results, alarms = [], []
    for seed in range(300):
        own = samples(60, 1000 + seed)
        claim = Claim(Score.of_rows(own.predicted - own.observed).rmse(), None, Measure(9.0), 90, 60)
        results.append(result_of(samples(40, seed), claim))
        alarms += [contradicts(samples(size, seed), claim) for size in (4, 40)]
    assert results.count(Result.FAIL) / 300 == pytest.approx(1 / 7, abs=0.06)
    assert np.mean(alarms) < 0.01


@pytest.mark.parametrize("size", [1, 2, 3, 19])
def test_a_few_samples_cannot_pass(size):
    assert result_of(samples(size, 1), CLAIM) is Result.TOO_FEW


@pytest.mark.parametrize("size", [4, 10])
def test_a_few_honest_samples_are_too_few_even_where_a_statistic_strays(size):
    honest = [samples(size, seed) for seed in range(100)]
    assert any(not test.passed for new in honest for test in criteria_of(new, CLAIM))
    assert {result_of(new, CLAIM) for new in honest} == {Result.TOO_FEW}


@pytest.mark.parametrize(("size", "bias"), [(2, 6), (4, 4)])
def test_a_few_samples_that_are_far_off_fail(size, bias):
    assert {result_of(samples(size, seed, bias), CLAIM) for seed in range(30)} == {Result.FAIL}


def test_repeat_scans_are_no_further_evidence():
    once = samples(12, 1)
    ids = tuple(f"S{row}" for row in range(12))
    thrice = HeldOut(np.tile(once.observed, 3), np.tile(once.predicted, 3), ids * 3)
    assert result_of(thrice, CLAIM) is Result.TOO_FEW
    for one, three in zip(criteria_of(once, CLAIM), criteria_of(thrice, CLAIM), strict=True):
        assert three.high == pytest.approx(one.high, rel=0.05)


def test_an_outlier_lies_three_seps_from_the_bias():
    new = samples(80, bias=5)
    new.observed[7] += 6
    assert outliers(new).tolist() == [7]


def test_classes_fail_on_their_ranking_or_on_their_rate():
    rng = np.random.default_rng(0)
    chances = stats.logistic.cdf(rng.normal(0, 2, 400))
    claim = Claim(CLAIM.rmse, Estimate(0.86, 0.8, 0.9), Measure(0.25, Classes("no", "yes", 30, 0.5)), 90, 60)

    def failed(true_chances):
        new = HeldOut((rng.random(400) < true_chances) + 0.0, chances)
        return {test.key for test in criteria_of(new, claim) if not test.passed}

    assert failed(chances) == set()
    assert "auc" in failed(np.full(400, 0.5))
    assert failed(stats.logistic.cdf(stats.logistic.ppf(chances) - 1)) == {"events"}
