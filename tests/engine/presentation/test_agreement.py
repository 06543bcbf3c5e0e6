import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from engine.presentation.agreement import Agreement, Discrimination


def test_the_bias_and_the_slope_have_the_textbook_tests():
    rng = np.random.default_rng(0)
    predicted = rng.normal(size=25)
    observed = 0.2 + 0.8 * predicted + rng.normal(0, 0.4, 25)
    found, line = Agreement.of(observed, predicted), stats.linregress(predicted, observed)
    assert found.bias_p == pytest.approx(stats.ttest_rel(predicted, observed).pvalue, rel=1e-4)
    assert found.slope_p == pytest.approx(2 * stats.t.sf(abs(line.slope - 1) / line.stderr, 23), rel=1e-4)
    assert found.rmse**2 == pytest.approx(found.bias**2 + found.sep**2 * 24 / 25)
    assert found.rpd == pytest.approx(observed.std(ddof=1) / found.sep)


def test_one_sample_has_an_error_and_no_spread():
    found = Agreement.of(np.array([1.0]), np.array([3.0]))
    assert (found.rmse, np.isnan([found.sep, found.slope, found.bias_p]).all()) == (2, True)


def test_discrimination_is_scikit_learns():
    chances = (rng := np.random.default_rng(0)).random(200)
    events = 1.0 * (rng.random(200) < chances / 2)
    found = Discrimination.of(events, chances, 0.3)
    assert found.auc.value == pytest.approx(metrics.roc_auc_score(events, chances))
    rates = metrics.recall_score(events, chances >= 0.3, average=None)
    assert ([found.specificity, found.sensitivity], found.events_p < 0.001) == (pytest.approx(rates), True)
