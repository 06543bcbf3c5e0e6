"""Which rows are one sample, and which only one group."""

from dataclasses import replace

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.data.studies import Study
from tests.engine.advice.problems import cleaned_from
from tests.known_truth import together


def numbered(name, rows, outcome):
    return Study(name, rows, outcome, tuple(f"S{i:03}" for i in range(len(rows))))


def shared(*studies, **more):
    return len(np.intersect1d(*cleaned_from(*studies, **more).dependence.samples))


@pytest.mark.parametrize("features", [3, 300])
@pytest.mark.parametrize("cases_first", [False, True])
def test_two_labs_that_number_alike_share_nothing(features, cases_first):
    rng, ill = np.random.default_rng(0), 1.0 * (np.arange(50) < 25)
    outcomes = [ill if cases_first else rng.permutation(ill) for _ in "ab"]
    labs = [
        numbered(name, rng.normal(size=(50, features)) + y[:, None], y) for name, y in zip("ab", outcomes, strict=True)
    ]
    assert shared(*labs, classes=("no", "yes")) == 0
    assert not any("shares" in note.text for note in analyse(together(*labs, classes=("no", "yes"))).notes)


def test_nor_do_two_that_both_number_in_order_of_variety():
    rng = np.random.default_rng(0)
    varieties = rng.normal(size=(3, 20))[np.arange(60) // 20]
    assert shared(*(numbered(name, varieties + rng.normal(size=(60, 20)), rng.normal(size=60)) for name in "ab")) == 0


@pytest.mark.parametrize("features", [3, 300])
def test_ids_hold_where_the_features_bear_them_out(features):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(50, features))
    assert shared(*(numbered(name, rows + rng.normal(size=rows.shape), rng.normal(size=50)) for name in "ab")) == 50


@pytest.mark.parametrize("two_valued", [False, True])
def test_close_relatives_are_held_out_together_and_stay_samples_of_their_own(two_valued):
    rng, family = np.random.default_rng(0), np.arange(80) // 4
    rows = rng.binomial(2, 0.4, (20, 500))[family] * 1.0
    rows = np.where(rng.random(rows.shape) < 0.008, np.abs(rows - 1), rows) + 1e-3 * np.eye(80, 500)
    outcome = rng.normal(size=20)[family] + 0.1 * rng.normal(size=80)
    lines = numbered("lines", rows, 1.0 * (outcome > 0) if two_valued else outcome)
    dependence = cleaned_from(lines, classes=("no", "yes") if two_valued else None).dependence
    assert len(set(dependence.samples[0])) == 80
    assert len(set(dependence.groups[0])) < 30


def test_replicates_that_disagree_on_the_class_keep_their_classes_and_are_named():
    rng, sample = np.random.default_rng(0), np.arange(90) // 3
    outcome = 1.0 * (sample % 2)
    outcome[4] = 0
    study = Study("target", rng.normal(size=(30, 20))[sample] + 0.1 * rng.normal(size=(90, 20)), outcome)
    cleaned = cleaned_from(replace(study, ids=tuple(f"S{each}" for each in sample)), classes=("no", "yes"))
    (target,) = cleaned.selections
    assert (set(target.outcome), len(target.rows), len(set(target.labels))) == ({0, 1}, 31, 30)
    assert '"S1" disagree' in cleaned.notes[0].text


def test_visits_whose_outcomes_sometimes_tie_are_not_averaged():
    rng, person = np.random.default_rng(0), np.arange(90) // 3
    visits = Study("target", rng.normal(size=(90, 5)), rng.integers(5, size=90) * 1.0, tuple(map(str, person)))
    assert len(cleaned_from(visits).selections[0].rows) == 90
