"""Each allowance for luck or doubt, by the fault that would show without it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from engine.advice.analyse import analyse
from engine.advice.bayes.penalty_posterior import even_quantiles
from engine.advice.bayes.posterior_draws import Draws
from engine.advice.decide import pooling_gain
from engine.advice.losses import Score, area_under_curve
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.curves import unexplained_band
from engine.advice.sample_size.goal import _sizes_with_bad_luck, error_band, plan
from engine.advice.sample_size.theory import lasso_theory
from engine.advice.strategies.shift_corrected import _Component, _judge
from engine.base.strategies import Strategy
from engine.data.studies import Study
from tests.engine.advice.problems import problem_from
from tests.known_truth import Setting, World, together


def test_the_error_of_few_skewed_losses_is_as_often_too_high_as_too_low():
    losses = np.random.default_rng(0).standard_t(5, (3000, 20)) ** 2 * 3 / 5
    assert np.mean([Score(each).rmse().value < 1 for each in losses]) == pytest.approx(0.5, abs=0.05)


def test_two_nearly_equal_models_give_no_sure_verdict():
    losses = np.random.default_rng(0).normal(size=40) ** 2
    assert Score(losses).beats(Score(1.001 * losses)) < 0.6


def unclear_gain(expected):
    """Quantiles at 5%, 50% and 95%, where the held-out losses say little."""
    pooled, alone = np.random.default_rng(0).normal(size=(2, 20)) ** 2
    scores = Score(pooled / pooled.mean()), Score(alone / alone.mean())
    return np.quantile(pooling_gain(*scores, expected), [0.05, 0.5, 0.95])


def test_a_gain_that_theory_is_sure_of_is_still_doubted():
    low, _, high = unclear_gain(0.3)
    assert high - low > 0.6
    low, _, high = unclear_gain(0.0)
    assert high - low > 0.3


def test_two_fits_that_are_the_same_leave_a_little_doubt():
    same = Score(np.random.default_rng(0).normal(size=20) ** 2)
    assert 0.03 < np.ptp(np.quantile(pooling_gain(same, same, 0.0), [0.05, 0.95])) < 0.15


def test_pooling_that_may_borrow_nothing_is_expected_to_harm_less_than_it_could_help():
    low, _, high = unclear_gain(0.0)
    assert -low < 0.7 * high


def weak(snr, seed):
    return analyse(together(World(Setting(features=60, target_size=40, snr=snr), seed).studies().target))


def test_pure_noise_is_mostly_called_no_signal_and_a_weak_signal_mostly_is_not():
    noise, signal = ([weak(snr, seed).no_signal for seed in range(30)] for snr in (0, 0.4))
    assert np.mean(noise) >= 0.65
    assert np.mean(signal) <= 0.3


def test_noise_that_could_be_a_thin_signal_is_mostly_taken_for_noise():
    """With many more features than rows, the likelihood cannot tell the two apart."""
    worlds = (World(Setting(features=300, target_size=40, snr=4), seed) for seed in range(6))
    floors = [
        plan(a := analyse(together(w.studies().target))).best_rmse.low / a.recommendation.rmse.value for w in worlds
    ]
    assert np.median(floors) > 0.42


def test_the_curves_level_is_as_sure_as_a_mean_of_normal_losses_and_todays_error_less_so():
    analysis = analyse(together(World(Setting(features=10, target_size=400), 0).studies().target))
    levels = np.log(analysis.forecast.recommended[:, analysis.forecast.sizes == 400])
    assert levels.std() == pytest.approx(np.sqrt(2 / 400), rel=0.15)
    _, low, high = error_band(analysis, np.array([400]))[:, 0]
    assert np.log(high / low) == pytest.approx(1.645 * np.sqrt(2 * 2 / 400), rel=0.15)


def test_bad_luck_adds_one_doubt_on_a_steep_curve_and_a_few_pilots_on_a_flat_one():
    sizes, levels = np.geomspace(10, 1e6, 200), np.exp(0.01 * ndtri(even_quantiles(201)))[:, None]
    for slope, expected in [(1, 400 * np.exp(0.2)), (0.02, 400 + 3 * 50)]:
        curves = (sizes / 400 / levels) ** -slope
        found = _sizes_with_bad_luck(sizes, curves, np.ones(201), 0.2, 50)
        assert np.quantile(found, [0.5, 0.8]) == pytest.approx([400, expected], rel=0.02)


def test_a_goal_relative_to_today_needs_no_luck():
    analysis = analyse(together(World(Setting(features=40), 0).studies().target))
    size = plan(analysis, Goal("gain", 10)).assured
    gains = [
        1 - np.sqrt(np.interp(size, analysis.forecast.sizes, c) / np.interp(60, analysis.forecast.sizes, c))
        for c in analysis.forecast.recommended
    ]
    assert np.mean(np.array(gains) >= 0.1) == pytest.approx(0.8, abs=0.05)


@pytest.fixture(scope="module")
def wide():
    return problem_from(World(Setting(features=500, target_size=40), 0).studies().target)


def test_the_lassos_floor_is_in_doubt_and_never_nothing(wide):
    few, many = (lasso_theory(wide, 500, np.ones(active), 0.3, 0).draws.noise for active in (3, 40))
    assert np.ptp(np.quantile(few, [0.05, 0.95])) > 0.05
    assert many.min() > 0.03


def test_to_the_lasso_a_sources_row_is_worth_less_than_ones_own(wide):
    theory = lasso_theory(wide, 500, np.ones(5), 0.3, 100)
    assert np.median(theory.draws.source_size / theory.pace[:, 0]) < 60


def test_the_aucs_interval_allows_for_the_fit_that_gave_the_scores():
    rng, events = np.random.default_rng(0), np.arange(400) < 200
    areas = [area_under_curve(events, rng.normal(size=400) + events, 400) for _ in range(300)]
    spread = np.std([area.value for area in areas])
    assert np.mean([area.value for area in areas]) == pytest.approx(ndtr(0.5**0.5), abs=0.01)
    assert 1.1 < np.mean([area.high - area.low for area in areas]) / 3.29 / spread < 1.5


def test_classes_that_lie_far_apart_leave_a_sample_between_them_in_doubt():
    events = 1.0 * (np.arange(30) % 2)
    rows = (events + 0.02 * np.random.default_rng(0).normal(size=30))[:, None]
    predictor = analyse(together(Study("target", rows, events), classes=("no", "yes"))).predictor
    assert 0.6 < predictor.predict(np.array([[0.55]]))[0] < 0.95


def test_two_kinds_of_source_are_not_averaged_into_one():
    ratios = []
    for world in (World(Setting(features=60, snr=6, ssr=0.05), seed) for seed in range(4)):
        target, other = world.study("target", 40, world.coefficients), world.coefficients + world.direction(5)
        near = [world.study(f"near {k}", 50, world.shifted()) for k in range(3)]
        far = [world.study(f"far {k}", 50, other) for k in range(4)]
        both, best = (world.error(analyse(together(target, *near, *more)).predictor) for more in (far, []))
        ratios.append(both / best)
    assert np.mean(ratios) < 1.1


def test_weights_on_the_preparations_are_not_as_sure_as_their_likelihoods():
    rng = np.random.default_rng(0)
    rows = np.exp(0.6 * rng.normal(size=(80, 6)))
    ways = analyse(together(Study("target", rows, np.log(rows).sum(axis=1) + rng.normal(size=80)))).shaping.ways
    assert len(ways) > 1
    assert ways[0].weight < 0.7


def test_a_planned_study_is_less_sure_than_the_source_that_stands_in_for_it():
    source, new = (
        World(Setting(features=20, target_size=200), 0).studies().target,
        Study("new", np.zeros((0, 20)), np.zeros(0)),
    )
    planned = analyse(together(new, replace(source, name="source")), options=Options(assumed_ssr=0.05))
    _, low, high = error_band(planned, np.array([200]))[:, 0]
    assert high / low > 1.8
    _, low, high = 1 - unexplained_band(planned, np.array([200]))[:, 0]
    assert low - high > 0.3
    assert planned.recommendation.strategy is Strategy.POOLED_WITH_SHIFT
    assert 0.8 < planned.pooling.probability < 0.95


def test_a_source_is_dropped_if_too_noisy_to_matter_and_reversed_only_if_surely_opposed():
    def judged(correlations, penalty):
        ones = np.ones(len(correlations))
        draws = Draws(ones, ones, ones, ones, correlations, penalty * ones, ones, 100 * ones)
        return _judge(_Component(None, lambda: draws), draws, 40)

    assert [judged(np.ones(100), penalty).keep for penalty in (4, 100)] == [True, False]
    assert [judged(np.where(np.arange(100) < count, -1, 0.5), 1).sign for count in (70, 95)] == [1, -1]


def test_three_losses_that_happen_to_agree_do_not_give_a_narrow_interval():
    residuals = np.array([[1.0], [-1.02], [0.98]])
    error = Score.of(residuals, np.ones((3, 1), bool)).rmse()
    assert error.high / error.low > 4
