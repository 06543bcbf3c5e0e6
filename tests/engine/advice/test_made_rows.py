"""Rows that were made from others, and batches of new samples that are coded otherwise."""

import numpy as np
import pandas as pd
import pytest

from engine.advice.analyse import analyse
from engine.advice.cleaning.interpolated import without_interpolated
from engine.data.studies import Study
from tests.engine.data.lab_tables import guess, new_samples, request
from tests.small_lab import predicted as predict


def oversampled(features, outcome, count, rng):
    """As SMOTE does it, among the five nearest of the first 20 rows."""
    rare = features[:20]
    nearest = np.argsort(np.square(rare[:, None] - rare).sum(axis=2))
    first = rng.integers(20, size=count)
    second, share = nearest[first, rng.integers(1, 6, count)], rng.uniform(0.05, 0.95, (count, 1))
    table = np.c_[features, outcome]
    table = np.vstack([table, table[first] + share * (table[second] - table[first])])
    return table[:, :-1], table[:, -1]


@pytest.mark.parametrize(("width", "decimals"), [(3, 9), (6, 4), (40, 3), (2000, 2)])
@pytest.mark.parametrize("classes", [True, False])
def test_interpolated_rows_are_set_aside(width, decimals, classes):
    rng = np.random.default_rng(width)
    outcome = (np.arange(120) < 20) * 1.0 if classes else -np.sort(rng.normal(size=120))
    features, outcome = oversampled(rng.normal(size=(120, width)), outcome, 80, rng)
    (kept,), (decision,) = without_interpolated([Study("mine", features.round(decimals), outcome)])
    real = [row.tolist() in features[:120].round(decimals).tolist() for row in kept.features]
    assert decision.count == 200 - kept.size
    assert sum(real) >= 118
    assert len(real) - sum(real) <= 1


def test_made_rows_are_found_in_whole_numbers_and_beside_another_studys_parents():
    rng = np.random.default_rng(0)
    features, outcome = oversampled(rng.lognormal(5, 0.5, (120, 60)), (np.arange(120) < 20) * 1.0, 80, rng)
    studies = [Study(name, features[k::2].round(), outcome[k::2]) for k, name in enumerate("ab")]
    assert [study.size for study in without_interpolated(studies)[0]] == [60, 60]


def test_rows_that_are_made_at_every_outcome_are_found_if_they_are_exact():
    rng = np.random.default_rng(0)
    features, outcome = oversampled(rng.normal(size=(20, 10)), rng.normal(size=20), 80, rng)
    assert without_interpolated([Study("mine", features.round(6), outcome)])[0][0].size == 20


def test_made_rows_are_found_among_markers():
    rng = np.random.default_rng(0)
    features, outcome = oversampled(rng.binomial(2, 0.3, (120, 200)), (np.arange(120) < 20) * 1.0, 80, rng)
    assert without_interpolated([Study("mine", features, outcome)])[0][0].size == 120


def honest_tables(rng):
    yield rng.normal(size=(300, 3))
    yield rng.lognormal(0, 2, (300, 4))
    yield rng.lognormal(0, 4, (300, 40))
    yield rng.lognormal(size=(300, 4)) * (rng.random((300, 4)) < 0.4)
    yield rng.normal(size=(300, 2)) @ rng.normal(size=(2, 100)) + 0.002 * rng.normal(size=(300, 100))
    yield np.c_[(wage := rng.lognormal(size=(300, 2))), np.log(wage), wage**2]
    yield np.repeat(rng.normal(size=(100, 20)), 3, axis=0) + 0.01 * rng.normal(size=(300, 20))
    yield rng.choice([0.5, 1.5, 2.5], (300, 5))
    yield np.minimum(rng.exponential(1, (300, 1)), rng.exponential(8, (300, 5)))
    yield rng.normal(size=(6, 15))[np.arange(300) % 6] * rng.random((300, 1)) + 1e-3 * rng.normal(size=(300, 15))
    yield np.exp(-np.outer(np.linspace(0.1, 5, 300), np.linspace(1, 6, 15)))
    yield np.cumsum(rng.normal(size=(300, 4)), axis=0)


@pytest.mark.parametrize("seed", range(4))
def test_honest_rows_stay(seed):
    rng = np.random.default_rng(seed)
    for features in honest_tables(rng):
        for outcome in (features[:, 0], rng.normal(size=300), (features[:, 0] > np.median(features[:, 0])) * 1.0):
            assert not without_interpolated([Study("mine", features, outcome)])[1]


def test_a_source_in_other_units_makes_no_study_look_like_a_line():
    rng = np.random.default_rng(0)
    scales = {"mine": 1, "theirs": [1, *[1e4] * 9], "others": [1e7, *[1] * 9]}
    studies = [Study(name, rng.normal(size=(80, 10)) * by, np.arange(80) % 2 * 1.0) for name, by in scales.items()]
    assert not any(without_interpolated([studies[0], source])[1] for source in studies[1:])


def test_a_batch_that_is_coded_otherwise_is_named():
    rng = np.random.default_rng(0)
    markers = pd.DataFrame(rng.binomial(2, 0.2, (200, 40))).add_prefix("rs")
    table = markers[:160].assign(y=markers.sum(axis=1) + rng.normal(size=200))
    analysis, new = analyse(guess(table)), markers[160:]
    turned = new.assign(**{name: 2 - new[name] for name in new.columns[:10]})
    for batch, count in ((new, 0), (new[:3], 0), (turned, 1)):
        notes = predict(new_samples(batch, request(table)), analysis).notes
        assert sum("lie far from your study's in 10 features" in note for note in notes) == count
        assert sum("coded otherwise" in note for note in notes) == count
