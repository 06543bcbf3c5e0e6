"""Times to an event: the risk by a time, its validation, and a size that is planned in C."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

from engine.advice.analyse import analyse
from engine.advice.results.measure import Goal, Measure, Times
from engine.advice.results.options import Options
from engine.advice.risk_curve import risk_curve
from engine.advice.sample_size.goal import Budget, plan
from engine.base.errors import InputError
from engine.presentation.agreement import observed_mean_time, observed_risk
from engine.presentation.json_output import record
from engine.presentation.text.documents.justification import paragraph
from tests.clinic import followed, trial
from tests.engine.data.lab_tables import ROLES, load, new_samples, request
from tests.small_lab import predicted as predict

TIMES = {"outcome": "os_months", "status": "os_status"}
TABLE, (NEW, LOG_HAZARD) = followed(600, 150)[0], followed(900, 900, seed=4)


@cache
def analysed(risk_at=None):
    return analyse(load(TABLE, **TIMES), options=Options(risk_at=risk_at))


def predicted(table, risk_at=None):
    return predict(new_samples(table, request(TABLE, **ROLES | TIMES)), analysed(risk_at))


@pytest.mark.parametrize("time", [6, 24, 60])
def test_the_risk_by_a_time_is_near_the_true_one(time):
    found, true = predicted(NEW, time), 1 - np.exp(-time / 30 * np.exp(LOG_HAZARD))
    assert np.abs(found.values - true).mean() < 0.6 * np.abs(true - true.mean()).mean()
    assert found.quantity == f"Probability of the event by {time}"


def test_scores_that_tell_nothing_give_flatter_risks_than_they_imply():
    rng = np.random.default_rng(0)
    scores = rng.normal(20, 4, 600)
    times = rng.exponential(30, 600), rng.exponential(30 * np.exp((scores - 20) / 8))
    idle, telling = (np.ptp(risk_curve(each, each > 0, scores, 40, 24).at(scores)) for each in times)
    assert idle < 0.6 * telling


def test_a_few_early_events_do_not_make_every_risk_0_or_1():
    times, scores = np.r_[39.0, 39.5, 39.9, np.full(200, 50.0)], np.random.default_rng(0).normal(39, 0.3, 203)
    assert risk_curve(times, times < 50, scores, 40, 40).at(np.array([37.0]))[0] < 0.1


@pytest.mark.parametrize(("time", "cause"), [(1000, "follow-up ends at"), (0.001, "no event by")])
def test_a_time_that_the_study_cannot_speak_of_is_refused(time, cause):
    with pytest.raises(InputError, match=cause):
        analysed(time)


def test_a_number_has_no_risk():
    with pytest.raises(InputError, match="needs an outcome that is a time"):
        analyse(load(trial(60, 30)), options=Options(risk_at=5))


def test_kaplan_and_meier_agree_with_scipy():
    times, events = NEW.os_months.to_numpy(), NEW.os_status.to_numpy() > 0
    curve = stats.ecdf(stats.CensoredData.right_censored(times, ~events)).cdf
    risk, band = observed_risk(times, events, 24, 90), curve.confidence_interval(0.9)
    assert risk.value == pytest.approx(curve.evaluate(24))
    assert (risk.low, risk.high) == pytest.approx(np.r_[band.low.evaluate(24), band.high.evaluate(24)], abs=0.002)
    area = 40 * (1 - curve.evaluate(np.linspace(0, 40, 40_001)).mean())
    assert observed_mean_time(times, events, 40, 90).value == pytest.approx(area, rel=0.002)


@pytest.mark.parametrize("risk_at", [None, 24])
def test_times_are_validated_by_c_and_by_kaplan_and_meier(risk_at):
    found = predicted(NEW, risk_at)
    analysis = replace(analysed(risk_at), validation=found.validation)
    answer, said = record(analysis, plan(analysis), found), " ".join(found.notes)
    assert answer["agreement"] is None
    assert answer["time_validation"]["concordance"]["value"] == pytest.approx(0.72, abs=0.04)
    assert "Kaplan and Meier" in said
    assert "SEP" not in said
    sicker = NEW.assign(os_months=NEW.os_months / 1.6)
    way = "low" if risk_at else "high"
    assert f"too {way} for these samples" in " ".join(predicted(sicker, risk_at).notes)


def test_r2_gives_the_c_of_a_normal_pair():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=3000)
    tau = stats.kendalltau(signal, 0.6 * signal + 0.8 * rng.normal(size=3000)).statistic
    assert Measure(1.0, times=Times(50, 0.5)).auc(0.8) == pytest.approx((1 + tau) / 2, abs=0.01)


def test_the_plan_starts_at_the_measured_c_and_its_paragraph_speaks_of_events():
    analysis = analysed()
    sizes = plan(analysis)
    assert sizes.steps[0].auc.value == pytest.approx(analysis.recommendation.concordance.value, abs=0.005)
    assert plan(analysis, Goal("c", 0.6)).needed.value < plan(analysis, Goal("c", 0.74)).needed.value
    assert all(words in paragraph(analysis, sizes) for words in (" events", "censored", "horizon", "a C of"))


def test_no_samples_are_advised_for_a_gain_of_less_than_a_point():
    analysis = analyse(load(trial(600, 200)))
    today = plan(analysis).steps[0].r.value
    steps = [plan(analysis, budget=Budget(price)).advised for price in np.geomspace(5, 2000, 40)]
    gains = [step.gain.value + step.r.value - today for step in steps if step.added]
    assert min(gains) > 0.008
