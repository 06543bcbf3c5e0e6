import math

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.advice.results.analysis import Spectrum
from engine.advice.results.measure import Goal
from engine.advice.sample_size.goal import Budget, error_band, plan
from engine.advice.sample_size.spectrum import fit_spectrum
from engine.presentation.text.advice import wording
from engine.theory.shift_correction import two_study_error
from tests.known_truth import Setting, World

SPECTRUM = Spectrum(np.array([8.2, 0.2]), np.array([15.0, 135.0]))
VALUES = np.repeat(SPECTRUM.values, [15, 135]) / 150


def expected_error(spectrum, *arguments):
    return two_study_error(spectrum.values, spectrum.multiplicities, *arguments)


@pytest.fixture(scope="module")
def analysis():
    return analyse(World(Setting(features=100, target_size=50, snr=9, neighbour_correlation=0.8), 3).studies())


@pytest.mark.parametrize(("size", "source_size", "correlation"), [(40, 0, 0), (40, 100, 0.9), (200, 60, -0.7)])
def test_the_learning_curve_is_the_posterior_variance_on_drawn_rows(size, source_size, correlation):
    rng, errors = np.random.default_rng(0), []
    prior = np.kron(np.linalg.inv([[1, correlation], [correlation, 1]]), np.eye(150))
    for _ in range(10):
        own, lent = (rng.normal(size=(rows, 150)) * np.sqrt(VALUES) for rows in (size - 1, source_size))
        precision = prior.copy()
        precision[:150, :150] += own.T @ own / 0.1
        precision[150:, 150:] += lent.T @ lent / 0.3
        errors.append((0.1 + np.diag(np.linalg.inv(precision))[:150] @ VALUES) / 0.1 * (1 + 1 / size))
    assert expected_error(SPECTRUM, size, 0.1, source_size, 0.3, correlation) == pytest.approx(
        np.mean(errors), rel=0.03
    )


@pytest.mark.parametrize("rows", [80, 400])
def test_the_fitted_spectrum_forecasts_like_the_true_one(rows):
    sample = np.random.default_rng(1).normal(size=(rows, 150)) * np.sqrt(VALUES)
    fitted = fit_spectrum(np.linalg.svd(sample, compute_uv=False) ** 2, rows, 150)
    sizes = [20, 80, 320]
    assert expected_error(fitted, sizes, 0.1) == pytest.approx(expected_error(SPECTRUM, sizes, 0.1), rel=0.08)


def test_the_forecast_falls_and_passes_through_the_measured_error(analysis):
    forecast = analysis.forecast
    assert (np.diff(forecast.recommended) <= 0).all()
    assert (forecast.recommended >= forecast.floor[:, None]).all()
    band = error_band(analysis, forecast.sizes)[:, forecast.sizes == 50].ravel()
    assert np.median(forecast.recommended[:, forecast.sizes == 50]) == pytest.approx(band[0] ** 2)
    assert band == pytest.approx(list(vars(analysis.recommendation.rmse).values()), rel=0.01)


def test_a_harder_goal_needs_more_samples_and_sources_save_some(analysis):
    plans = [plan(analysis, Goal("r2", r2)) for r2 in (0.6, 0.75, 0.85)]
    assert plans[0].needed.value < plans[1].needed.value < plans[2].needed.value
    assert all(each.needed.value < each.needed_without_sources.value for each in plans)
    # A goal in R² moves with each draw's variance, and one in RMSE stands still, so they agree only roughly.
    assert plan(analysis, Goal("rmse", plans[1].goal_rmse)).needed.value == pytest.approx(
        plans[1].needed.value, rel=0.2
    )


def test_the_suggested_goal_is_reachable_and_not_yet_reached(analysis):
    assert 50 < plan(analysis).needed.value < math.inf


def test_a_goal_above_the_noise_ceiling_is_called_unreachable(analysis):
    hopeless = plan(analysis, Goal("r2", 0.995))
    assert not hopeless.reachable
    assert hopeless.best_rmse.low < 1 < hopeless.best_rmse.high
    assert "out of reach" in wording.answer(analysis, hopeless)


def test_a_repeated_outcome_does_not_make_every_goal_reachable():
    setting = Setting(features=100, source_size=60, ssr=0, shared="repeated", neighbour_correlation=0.9)
    analysis = analyse(World(setting, 0).studies())
    assert analysis.snr.low < setting.snr < analysis.snr.high
    assert not plan(analysis, Goal("r2", 0.97)).reachable


def test_a_budget_is_the_size_and_a_goal_gets_a_round_one(analysis):
    afforded = plan(analysis, budget=Budget(affordable=25))
    assert (afforded.advised.added, afforded.by_budget, afforded.confirms) == (25, True, False)
    aimed = [plan(analysis, Goal("gain", gain), Budget(affordable=25)) for gain in range(2, 30, 3)]
    large = [sizes for sizes in aimed if sizes.advised and sizes.advised.added > 100]
    assert large
    for sizes in large:
        assert sizes.advised.size >= sizes.assured
        assert len(str(sizes.advised.added).rstrip("0")) <= 2
