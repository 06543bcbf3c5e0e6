"""The curves that are drawn beside the forecast, against simulated truth."""

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.advice.results.options import Options
from engine.advice.sample_size.curves import rmse_alone, rmse_stacked, unexplained_band
from engine.base.strategies import Strategy
from engine.data.studies import Study
from tests.known_truth import Setting, World, together


@pytest.mark.parametrize("snr", [0.7, 6])
def test_the_interval_of_r2_mostly_holds_the_truth(snr):
    held = []
    for seed in range(30):
        world = World(Setting(features=20, target_size=50, source_size=60, snr=snr), seed)
        analysis = analyse(world.studies())
        _, low, high = unexplained_band(analysis, np.array([50]))[:, 0]
        held.append(low <= world.error(analysis.predictor) / (1 + snr) <= high)
    assert np.mean(held) >= 0.8


def test_the_error_alone_differs_from_todays_by_the_gain_from_pooling():
    analysis = analyse(World(Setting(features=40, target_size=30, ssr=0.05), 0).studies())
    (alone,) = rmse_alone(analysis, np.array([30]))
    assert 1 - analysis.recommendation.rmse.value / alone == pytest.approx(analysis.pooling.gain.value, rel=1e-6)
    assert analysis.pooling.gain.value > 0.05


def test_the_curve_of_all_rows_pooled_foresees_a_larger_study():
    ratios = []
    for seed in range(8):
        world = World(Setting(features=30), seed)
        own, source = world.study("target", 250, world.coefficients), world.study("source", 120, world.direction(4))
        grown, pilot = (
            together(own, source),
            analyse(together(Study("target", own.features[:50], own.outcome[:50]), source)),
        )
        if not pilot.recommendation.sources:
            today, later = rmse_stacked(pilot, np.array([50, 250]))
            assert today == pytest.approx(pilot.strategies[Strategy.POOLED].value)
            stacked = analyse(grown, options=Options(strategy=Strategy.POOLED))
            ratios.append(later / np.sqrt(world.error(stacked.predictor)))
    assert len(ratios) >= 4
    assert np.median(ratios) == pytest.approx(1, abs=0.12)
