"""The few routines that stand in for SciPy's give SciPy's answers."""

import numpy as np
import pytest
from scipy import optimize, sparse, special, stats

from engine.advice.cleaning.dependence import components
from engine.base import distributions
from engine.base.nnls import nnls


@pytest.mark.parametrize("seed", range(30))
def test_non_negative_least_squares_fits_as_closely(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(2, 40, 2)
    smooth = 1 / (1 + np.outer(np.geomspace(0.01, 100, rows), np.geomspace(0.01, 100, columns)))
    system = smooth if seed % 2 else rng.normal(size=(rows, columns))
    system /= np.linalg.norm(system, axis=0)
    wanted = system @ rng.normal(0.5, 1, columns) + rng.normal(0, 0.01, rows)
    found, least = nnls(system, wanted), optimize.nnls(system, wanted, maxiter=10_000)[1]
    assert found.min() >= 0
    assert np.linalg.norm(system @ found - wanted) == pytest.approx(least, rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("freedom", [1, 2, 5, 30, 5000])
def test_students_t(freedom):
    shares, values = [0.025, 0.3, 0.95, 0.975], [-4, -0.5, 0, 2]
    assert distributions.student_quantile(freedom, shares) == pytest.approx(stats.t.ppf(shares, freedom), rel=1e-4)
    assert distributions.student_below(freedom, values) == pytest.approx(stats.t.cdf(values, freedom), rel=1e-4)


def test_the_normal_and_the_logistic():
    shares = np.array([1e-6, 0.2, 0.5, 0.975])
    assert distributions.normal_quantile(shares) == pytest.approx(stats.norm.ppf(shares))
    assert distributions.logit(shares) == pytest.approx(special.logit(shares))
    assert distributions.logistic([-1e4, -3, 1e4]) == pytest.approx(special.expit([-1e4, -3, 1e4]))


@pytest.mark.parametrize("count", [0, 20, 60, 300])
def test_connected_components(count):
    links = np.random.default_rng(count).integers(100, size=(2, count))
    graph = sparse.coo_array((np.ones(count), tuple(links)), shape=(100, 100))
    assert components(links, 100).tolist() == sparse.csgraph.connected_components(graph, directed=False)[1].tolist()
