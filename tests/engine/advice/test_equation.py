"""The plain equation, against scikit-learn and by brute force."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from engine.advice.analyse import analyse
from engine.advice.losses import Score
from engine.advice.sample_size.goal import plan
from engine.data.importing import run_import
from engine.data.studies import Study
from engine.presentation.text.model import equation_words
from engine.presentation.text.outcomes.kinds import metric_of
from tests.engine.advice.test_borrowing import CLASSES, LOG_ODDS, cohort
from tests.engine.data.lab_tables import request
from tests.known_truth import Setting, World, together


def test_a_numbers_equation_and_its_error_are_those_of_least_squares():
    own = World(Setting(features=5, target_size=80), 0).studies().target
    equation, theirs = analyse(together(own)).equation, LinearRegression().fit(own.features, own.outcome)
    found = [equation.intercept, *(slope.estimate.value for slope in equation.slopes)]
    np.testing.assert_allclose(found, [theirs.intercept_, *theirs.coef_], atol=0.01)
    misses = own.outcome - cross_val_predict(LinearRegression(), own.features, own.outcome, cv=LeaveOneOut())
    assert equation.rmse.value == pytest.approx(Score.of_rows(misses).rmse().value, rel=0.005)


def test_odds_ratios_are_those_of_logistic_regression_with_an_intercept_for_each_study():
    own, other = cohort("own", 150, 0, -2), cohort("other", 600, 0, 0)
    equation = analyse(together(own, other, classes=CLASSES)).equation
    rows = np.c_[np.vstack([own.features, other.features]), np.arange(750) >= 150]
    theirs = LogisticRegression(C=1e6).fit(rows, np.r_[own.outcome, other.outcome])
    found = [equation.intercept, *(slope.estimate.value for slope in equation.slopes)]
    np.testing.assert_allclose(found, [*theirs.intercept_, *theirs.coef_[0, :6]], atol=0.005)
    assert equation.sources == ("other",)


def test_the_intervals_hold_the_true_odds_ratios():
    equations = (analyse(together(cohort("own", 150, seed), classes=CLASSES)).equation for seed in range(30))
    ends = np.array([[(s.estimate.low, s.estimate.high) for s in found.slopes] for found in equations if found])
    assert np.mean((ends[..., 0] < LOG_ODDS) & (ends[..., 1] > LOG_ODDS)) == pytest.approx(0.9, abs=0.05)


def test_classes_that_separate_give_finite_odds_ratios():
    rows = np.random.default_rng(0).normal(size=(40, 3))
    equation = analyse(together(Study("own", rows, 1.0 * (rows[:, 0] > 0)), classes=CLASSES)).equation
    assert 2 < equation.slopes[0].estimate.value < equation.slopes[0].estimate.high < 12


def test_a_source_on_another_scale_is_left_out_of_it():
    world = World(Setting(features=4, snr=8), 0)
    own, other = world.study("own", 80, world.coefficients), world.study("other", 400, world.coefficients)
    analysis = analyse(together(own, replace(other, outcome=2 * other.outcome)))
    assert (analysis.equation.sources, analysis.equation.rmse.value < 1.3) == ((), True)


def test_many_features_have_none():
    assert analyse(together(World(Setting(features=21, target_size=200), 0).studies().target)).equation is None


def test_the_written_equation_can_be_worked_out_and_names_each_reference_level():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.normal(60, 9, 600).round(),
            "smoking": rng.choice(["never", "past", "daily"], 600, p=[0.5, 0.3, 0.2]),
        }
    )
    risks = expit((table.age - 60) / 10 + 1.5 * (table.smoking == "daily"))
    analysis = analyse(run_import(request(table.assign(ill=1 * (rng.random(600) < risks)), outcome="ill")).studies)
    _, origin, formula, slopes, _ = equation_words.blocks(metric_of(analysis, plan(analysis)))
    assert [row[0] for row in slopes.rows] == ["age", "smoking = daily, against never", "smoking = past, against never"]
    assert (slopes.header[1], origin.text.count("AUC")) == ("Odds ratio", 2)
    written = re.findall(r"[−+]? ?\d+\.\d+", formula.text.split("score = ")[1])
    intercept, *values = (float(text.replace("−", "-").replace(" ", "")) for text in written)
    scores = intercept + np.c_[table.age, table.smoking == "daily", table.smoking == "past"] @ values
    assert np.abs(expit(scores) - risks).mean() < 0.04
    assert analysis.effects.responses[1].labels == ("daily", "never", "past")


def test_a_level_that_only_a_source_has_is_not_taken_for_the_reference_level():
    rng = np.random.default_rng(0)
    smoking = np.r_[rng.choice(["never", "past"], 60, p=[0.6, 0.4]), rng.choice(["never", "past", "daily"], 300)]
    table = pd.DataFrame({"site": ["own"] * 60 + ["other"] * 300, "age": rng.normal(60, 9, 360), "smoking": smoking})
    table["y"] = table.age / 5 + (smoking == "past") + 2 * (smoking == "daily") + rng.normal(size=360)
    equation = analyse(run_import(request(table, outcome="y", study="site", target="own")).studies).equation
    slopes = {slope.name: slope.estimate.value for slope in equation.slopes}
    assert slopes == pytest.approx({"age": 0.2, "smoking = past": 1, "smoking = daily": 2}, abs=0.25)
    assert equation.sources == ("other",)
