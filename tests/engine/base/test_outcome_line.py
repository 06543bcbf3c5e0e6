import numpy as np
import pytest
from scipy import stats

from engine.base.outcome_line import TIP, Line, evidence_for_factor, evidence_for_real

ONE_STUDY = np.zeros(150, int)


def line(values, outcome):
    return Line.of(values - values.mean(), outcome - outcome.mean())


def test_the_line_is_that_of_least_squares():
    values, outcome = np.random.default_rng(0).normal(size=(2, 30))
    expected = stats.linregress(values, outcome)
    assert (line(values, outcome).slope, line(values, outcome).variance) == pytest.approx(
        (expected.slope, expected.stderr**2)
    )


def test_the_evidence_for_a_factor_is_a_ratio_of_normal_densities():
    own, other = Line(0.5, 0.04, 0.3), Line(2.0, 0.5, 1.0)

    def density(ratio):
        errors, effects = np.diag([0.04, 0.5]), 0.09 * np.array([[1, ratio], [ratio, 1.09 * ratio**2]])
        return sum(stats.multivariate_normal(cov=cov).pdf([0.5, 2.0]) for cov in (errors, errors + effects))

    assert evidence_for_factor(own, other, 5) == pytest.approx(np.log(density(5) / density(1)))


def evidence(seed, *, real, slope=0.5, step=0.0, code=0.0, slip=0.0):
    rng, suspect = np.random.default_rng(seed), np.arange(150) < 8
    values = 10 + rng.normal(size=150)
    written = np.where(suspect, code, values)
    outcome = slope * (written if real else values) + step * suspect + rng.normal(size=150)
    outcome[[0, 20]] -= slip
    return evidence_for_real(written, outcome, ONE_STUDY, suspect, own_level=code == 0)


def test_rows_on_the_line_are_real_and_ordinary_rows_are_gaps_whatever_the_name_says():
    assert min(evidence(seed, real=True) for seed in range(50)) > TIP
    assert max(evidence(seed, real=False) for seed in range(50)) < -TIP


def test_one_mistyped_outcome_does_not_make_a_gap_real():
    assert max(evidence(seed, real=False, slip=100) for seed in range(50)) < TIP


def test_with_no_slope_the_case_is_close():
    assert np.mean([abs(evidence(seed, real=False, slope=0)) < TIP for seed in range(100)]) > 0.9


def test_untreated_rows_with_an_outcome_of_their_own_are_real():
    assert min(evidence(seed, real=False, slope=0, step=4) for seed in range(50)) > TIP


@pytest.mark.parametrize("slope", [0, 0.5])
def test_a_code_stays_a_gap_where_the_sickest_miss_the_test(slope):
    assert max(evidence(seed, real=False, slope=slope, step=1, code=-999) for seed in range(50)) < TIP
