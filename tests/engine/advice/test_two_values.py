import re

import numpy as np
import pytest
from scipy.special import expit, ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

from engine.advice.analyse import analyse
from engine.advice.losses import area_under_curve
from engine.advice.results.analysis import Evidence
from engine.advice.results.measure import Classes, Goal, Measure
from engine.advice.sample_size.goal import plan
from engine.base.errors import InputError
from engine.data.studies import Study
from engine.presentation.text.advice import wording
from tests.known_truth import together


def cases(size, seed, offset=-1.0):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(size, 20))
    return rows, 1.0 * (rng.random(size) < expit(rows.sum(axis=1) / 2 + offset))


@pytest.fixture(scope="module")
def analysis():
    return analyse(together(Study("target", *cases(100, 0)), Study("source", *cases(200, 1)), classes=("no", "yes")))


def test_the_auc_is_scikit_learns_and_its_interval_covers():
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        events = np.arange(60) < 20
        scores = (rng.normal(size=60) + events).round(1)
        area = area_under_curve(events, scores, 60)
        held.append(area.low < ndtr(1 / np.sqrt(2)) < area.high)
    assert area.value == pytest.approx(roc_auc_score(events, scores))
    assert np.mean(held) >= 0.9


def test_probabilities_are_calibrated_and_as_good_as_logistic_regression(analysis):
    (rows, events), advice = cases(8000, 2), analysis.recommendation
    found = analysis.predictor.predict(rows)
    check = LogisticRegression(C=1e6).fit(np.log(found / (1 - found))[:, None], events)
    assert (check.coef_[0, 0], check.intercept_[0]) == pytest.approx((1, 0), abs=0.3)
    peer = LogisticRegression().fit(*map(np.concatenate, zip(cases(100, 0), cases(200, 1), strict=True)))
    brier = brier_score_loss(events, found)
    assert brier < 1.08 * brier_score_loss(events, peer.predict_proba(rows)[:, 1])
    assert advice.rmse.low**2 < brier < advice.rmse.high**2
    assert advice.auc.low < roc_auc_score(events, found) < advice.auc.high


@pytest.mark.parametrize(("share", "apart"), [(0.5, 1.0), (0.15, 2.0)])
def test_the_brier_score_gives_the_auc_of_normal_scores(share, apart):
    rng = np.random.default_rng(0)
    events = rng.random(200_000) < share
    scores = rng.normal(size=len(events)) + apart * events
    probabilities = expit(np.log(share / (1 - share)) + apart * scores - apart**2 / 2)
    measure = Measure(share * (1 - share), Classes("no", "yes", 0, share))
    found = measure.auc(np.sqrt(brier_score_loss(events, probabilities)))
    assert found == pytest.approx(roc_auc_score(events, scores), abs=0.005)


def test_the_forecast_starts_from_the_measured_auc_and_rises(analysis):
    today = analysis.recommendation.auc
    sizes = plan(analysis, Goal("auc", today.value + 0.005))
    assert list(vars(sizes.steps[0].auc).values()) == pytest.approx(list(vars(today).values()), abs=0.005)
    assert (np.diff([*(step.auc.value for step in sizes.steps), sizes.best_auc.value]) > 0).all()
    assert 0.3 < sizes.steps[0].chance < 0.5


def separated(size, apart):
    events = 1.0 * (np.arange(size) % 2)
    rows = np.random.default_rng(size).normal(size=(size, 8)) + events[:, None] * apart / np.sqrt(8)
    return analyse(together(Study("target", rows, events), classes=("no", "yes")))


@pytest.mark.parametrize(("size", "apart"), [(16, 3.5), (30, 3.5), (60, 3.5), (150, 4.5)])
def test_the_forecast_of_an_auc_near_one_starts_from_the_measured_one_and_reaches_as_high(size, apart):
    found = separated(size, apart)
    today, start = found.recommendation.auc, plan(found).steps[0].auc
    assert today.high > 1 - 0.5 / size
    assert start.high == pytest.approx(today.high, abs=0.0005)
    assert start.value == pytest.approx(today.value, abs=2 / size**2 + 1e-4)


def test_classes_that_never_overlap_can_reach_a_high_goal_but_are_not_sure_to():
    found = separated(30, 9)
    sizes = plan(found, Goal("auc", 0.99))
    assert found.recommendation.auc.value == 1
    assert sizes.needed.value <= 30
    assert 0.5 < sizes.steps[0].chance < 0.7
    # Fifteen samples of each class make 225 pairs.
    assert sizes.steps[0].auc.value == pytest.approx(1 - 0.5 / 225, abs=1e-4)


def test_an_auc_near_one_is_written_with_three_decimals_and_no_more():
    found = separated(150, 4.5)
    answer = wording.answer(found, plan(found))
    assert f"AUC {found.recommendation.auc.value:.3f} (" in answer
    assert not re.search(r"\.\d{4}", answer)


def test_few_events_make_a_large_study_too_small():
    rows, events = cases(200, 3, offset=-6)
    found = analyse(together(Study("target", rows, events), Study("source", *cases(300, 1)), classes=("no", "yes")))
    assert 3 <= events.sum() < 8
    assert found.recommendation.evidence is Evidence.WEAK
    assert any("of the rarer outcome" in note.text for note in found.notes)


def test_a_goal_in_auc_needs_two_values():
    rows, _ = cases(30, 0)
    with pytest.raises(InputError, match="two values"):
        plan(analyse(together(Study("target", rows[:, 1:], rows[:, 0]))), Goal("auc", 0.8))


def test_a_pilot_that_is_separated_by_luck_does_not_claim_a_perfect_model():
    """The classes overlap, and 3% of new samples lie on the wrong side. These 30 happen not to."""
    rng, events = np.random.default_rng(0), 1.0 * (np.arange(4000) % 2)
    rows = np.column_stack([events * 3.8 + rng.normal(size=4000), rng.normal(size=(4000, 2))])
    lucky = np.flatnonzero(np.abs(rows[:, 0] - 3.8 * events) < 0.9)[:30]
    found = analyse(together(Study("target", rows[lucky], events[lucky]), classes=("no", "yes")))
    claimed = found.recommendation.rmse
    assert claimed.low < np.sqrt(brier_score_loss(events, found.predictor.predict(rows))) < claimed.high
