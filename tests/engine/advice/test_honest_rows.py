"""Rows and sources that cleaning must leave as they are, each beside a twin that it must change."""

from dataclasses import replace

import numpy as np
import pytest

from engine.advice.unmeasured.standards import find_standards
from engine.data.studies import Study
from tests.engine.advice.problems import cleaned_from
from tests.known_truth import together


def aged(seed, source_factor, source_age, slope):
    rng, studies = np.random.default_rng(seed), []
    for name, size, mean, factor in (("adults", 60, 65, 1), ("others", 150, source_age, source_factor)):
        age, rest = mean * (1 + 0.12 * rng.normal(size=size)), rng.normal(size=(size, 3))
        studies.append(Study(name, np.c_[age * factor, rest], slope * age + rest[:, 0] + rng.normal(size=size)))
    return studies


@pytest.mark.parametrize(
    ("name", "factor", "age", "slope", "converted"),
    [
        ("Zq", 1, 9, 0.1, False),
        ("Zq", 1, 6.5, 0.2, False),
        ("Zq", 1, 9, 0, False),
        ("age", 1, 2, 0, False),
        ("Zq", 9 / 65, 65, 0.2, True),
        ("Zq", 0.1, 65, 0, True),
        ("age", 12, 65, 0, True),
    ],
)
def test_children_are_no_other_unit_but_a_slope_that_differs_by_the_factor_is(name, factor, age, slope, converted):
    draws = (aged(seed, factor, age, slope) for seed in range(10))
    found = [bool(cleaned_from(*studies, names=[name, *"abc"], mixed=True).converted) for studies in draws]
    assert found.count(converted) >= 9


def test_age_and_weight_alone_are_not_converted_together():
    adults, children = (replace(s, features=s.features[:, [0, 0]] + s.features[:, 1:3] / 9) for s in aged(0, 1, 9, 0.1))
    assert cleaned_from(adults, children, names=["age", "weight"], mixed=True).notes == ()


@pytest.mark.parametrize("converted", [False, True])
def test_poor_yields_beside_good_ones_are_no_other_unit_but_fractions_beside_percentages_are(converted):
    rng = np.random.default_rng(0)
    target = Study("t", rng.normal(size=(100, 3)), rng.random(100) if converted else rng.exponential(4, 100))
    source = Study("s", rng.normal(size=(100, 3)), 100 * rng.random(100))
    assert any("other units" in note.text for note in cleaned_from(target, source).notes) == converted


def test_a_few_huge_outcomes_in_one_study_are_no_other_unit():
    rng = np.random.default_rng(0)
    target, source = (Study(name, rng.normal(size=(100, 3)), rng.lognormal(0, 1, 100)) for name in "ts")
    source.outcome[:10] *= np.geomspace(3, 300, 10)
    assert not [note for note in cleaned_from(target, source).notes if "other units" in note.text]


@pytest.mark.parametrize(
    ("measured", "ids", "rows"), [(False, True, 200), (False, False, 200), (True, True, 200), (True, False, 195)]
)
def test_equal_rows_are_held_out_together_and_only_nameless_equal_measurements_are_copies(measured, ids, rows):
    rng = np.random.default_rng(0)
    features = np.c_[rng.random((200, 24)) < 0.25, rng.normal(size=(200, 3)).round(3 if measured else 0)]
    features[5:10], outcome = features[:5], np.resize([0.0, 1, 1, 0, 0], 200)
    study = Study("target", features, outcome, tuple(map(str, range(200))) if ids else None)
    (target,) = cleaned_from(study, mixed=True, classes=("no", "yes")).selections
    assert (len(target.rows), len(set(target.labels))) == (rows, 195)


def test_a_design_that_two_studies_run_keeps_the_rows_in_which_both_got_nothing():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(60, 20))
    studies = (Study(name, design, np.maximum(design[:, 0] + 0.5 + rng.normal(size=60) / 2, 0)) for name in "ts")
    assert [len(selection.rows) for selection in cleaned_from(*studies).selections] == [60, 60]


@pytest.mark.parametrize(("shift", "slips"), [(0, 1), (30, 0)])
def test_a_far_value_is_no_slip_if_the_line_predicts_its_outcome(shift, slips):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(400, 3))
    features[0, 0] = shift
    outcome = 0.2 * features[:, 0] + rng.normal(size=400)
    features[0, 0] = 30
    assert len(cleaned_from(Study("target", features, outcome)).slips) == slips


def test_two_labs_that_both_number_in_order_of_variety_share_no_standards():
    grid, rng, found = np.arange(1100, 1500, 4), np.random.default_rng(0), 0
    bands = np.exp(-(((grid - np.array([[1200], [1380], [1280]])) / 40) ** 2))

    def lab(name, outcome):
        amounts = np.c_[0.015 * rng.normal(size=60), 0.08 * (np.arange(60) // 20) + 0.016 * rng.normal(size=60)]
        scans = np.c_[amounts, 0.01 * rng.normal(size=60)] @ bands + 0.03 * rng.normal(size=(60, 1))
        return Study(name, scans + 0.001 * rng.normal(size=(60, 100)), outcome, tuple(f"S{row}" for row in range(60)))

    for _ in range(100):
        own, theirs = lab("own", np.full(60, np.nan)), lab("theirs", rng.normal(size=60))
        found += bool(find_standards(together(theirs, theirs, names=list(grid), unmeasured=own)))
    assert found == 0
