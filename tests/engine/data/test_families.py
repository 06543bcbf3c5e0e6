from itertools import product

import numpy as np
import pytest

from engine.base.errors import InputError
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Apart
from engine.data.importing import load_studies
from tests.engine.data.lab_tables import ROLES, by_sample, file, guess, load, request, said, with_cell, with_features

RNG = np.random.default_rng(0)
WORDS = ["".join(letters) for letters in product("bcdfgk", "aeiou", "lnrst", ("an", "ix"))]
LEVELS = RNG.normal(0, 1.5, 300)
COUNTS = RNG.poisson(np.exp(2 + LEVELS + 1.5 * RNG.normal(size=(80, 300))))
FAMILIES = {
    "wavelengths": with_features(RNG.normal(size=(80, 12)), [str(900 + 2 * place) for place in range(12)]),
    "numbered": with_features(RNG.normal(size=(80, 40)), [f"g{place}" for place in range(40)]),
    "markers": with_features(RNG.integers(0, 3, (80, 40)), [*(f"rs{n}" for n in range(38)), "D1Mit3", "gnf01.2"]),
    "genes": with_features(RNG.normal(8 + LEVELS, 1, (80, 300)), [word.upper() for word in WORDS]),
    "counted taxa": with_features(COUNTS, WORDS),
    "shares of taxa": with_features(COUNTS / COUNTS.sum(axis=1, keepdims=True), WORDS),
    "intensities": with_features(np.exp(12 + LEVELS + RNG.normal(size=(80, 300))).round(1), WORDS),
}
OTHERS = {"gluten": RNG.normal(25, 2, 80).round(2), "SEX": RNG.integers(1, 3, 80), "age": RNG.integers(20, 80, 80)}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_keeps_all_its_members_with_their_values(family):
    table = FAMILIES[family]
    studies = guess(table)
    assert (tuple(studies.set_apart), studies.outcome_name) == ((), "protein")
    rows = table.set_index("sample").loc[list(studies.target.ids), list(studies.feature_names)]
    np.testing.assert_array_equal(studies.target.features, rows)


@pytest.mark.parametrize("family", FAMILIES)
def test_other_columns_stand_apart_from_a_family(family):
    studies = load(table := FAMILIES[family].assign(**OTHERS))
    assert list(studies.set_apart) == list(OTHERS)
    assert len(studies.features) == table.shape[1] - 6
    assert all(f'Left out "{name}", since it stands apart' in said(studies) for name in OTHERS)
    assert len(load(table, all_features=True).features) == table.shape[1] - 3


def test_a_column_of_text_categories_is_set_apart_until_it_is_given_a_use():
    table = FAMILIES["numbered"].assign(sex=["F", "M"] * 40)
    assert tuple(load(table).set_apart) == ("sex",)
    assert load(table, covariates=("sex",)).set_apart == load(table, features=("sex",)).set_apart == {}


def test_a_member_with_an_odd_name_stays_where_its_values_leave_no_doubt():
    assert load(FAMILIES["markers"].rename(columns={"rs0": "agouti"})).set_apart == {}
    assert tuple(load(FAMILIES["numbered"].rename(columns={"g0": "vigour"})).set_apart) == ("vigour",)


def test_in_a_table_of_unlike_columns_all_stay():
    measurements = np.exp(RNG.normal(0, 2, 30) + 0.3 * RNG.normal(size=(80, 30))).round(3)
    clinical = with_features(np.c_[measurements, RNG.integers(0, 2, (80, 20))], WORDS[:50]).assign(**OTHERS)
    items = with_features(RNG.integers(1, 6, (80, 12)), [f"q{n}" for n in range(12)]).assign(**OTHERS)
    assert (
        load(clinical).set_apart == load(clinical.drop(columns=WORDS[30:50])).set_apart == load(items).set_apart == {}
    )


def test_one_edit_gives_a_column_that_stands_apart_any_role():
    asked = request(FAMILIES["numbered"].assign(**OTHERS), **ROLES)

    def edited(*steps):
        changed = asked
        for step in steps:
            changed = edits.with_role(changed, *step)
        return load_studies(changed)

    assert "age" in edited(("features", "age")).feature_names
    adjusted = edited(("features", "age"), ("covariates", "age"))
    assert ([each.name for each in adjusted.covariates], len(adjusted.features)) == (["age"], 40)
    assert "age" in edited(("covariates", "age"), ("covariates", "age")).set_apart
    assert tuple(edited(("outcome", "gluten")).set_apart) == ("protein", "SEX", "age")
    assert {study.name for study in edited(("study", "SEX")).all} == {"1", "2"}


@pytest.mark.parametrize("name", ["year", "Erntejahr"])
def test_a_few_years_are_studies(name):
    studies = guess(FAMILIES["wavelengths"].drop(columns="site").assign(**{name: [2024, 2025] * 35 + [2026] * 10}))
    assert ([study.name for study in studies.all], len(studies.features)) == (["2026", "2024", "2025"], 12)


def test_covariates_come_from_table_or_sheet_and_are_coded():
    table = with_cell(FAMILIES["numbered"].assign(age=OTHERS["age"]), 0, "age", "NA")
    sheet = table[["sample"]].assign(sex=["f", "m"] * 40, batch=[1, 2, 3, 3] * 20, height=1.7, ward="x")
    studies = load(table, samples=(file(sheet[::-1], "sheet.csv"),), covariates=("AGE", "sex", "batch"))
    assert [each.name for each in studies.covariates] == ["age", "sex = m", "batch = 2", "batch = 3"]
    values = by_sample(studies, "covariates")
    assert list(values["S00"]) == pytest.approx([OTHERS["age"][1:40].mean(), 0, 0, 0])
    assert list(values["S41"]) == [OTHERS["age"][41], 1, 1, 0]
    assert len(studies.features) == 40
    assert 'Did not use "height" and "ward" of the sample sheet' in said(studies)
    with pytest.raises(InputError, match="both the outcome and the covariate"):
        load(table, covariates=("protein",))


def test_public_data_keep_every_feature_and_have_no_group(real_data):
    for path in sorted(real_data.glob("*/data.csv")):
        studies = load_studies(ImportRequest.of(path))
        unlike = [name for name, reason in studies.set_apart.items() if reason is not Apart.EMPTY]
        assert (path, unlike, studies.group) == (path, [], "")
