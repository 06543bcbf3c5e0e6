"""Far-off zeros and nines: learnt once from the studies, by their rows' outcomes, and then only applied."""

from dataclasses import replace

import numpy as np
import pytest

from engine.base.errors import InputError
from engine.base.notes import decisions_in
from engine.data.choices import edits
from engine.data.importing import read_studies
from tests.clinic import patients, trial
from tests.engine.data.lab_tables import ROLES, asking, by_id, file, load, new_samples, request, with_cell

TABLE, RNG = trial(), np.random.default_rng(0)
AMOUNT = (60 + 4 * RNG.normal(size=300)).round(1)


def kinds(studies):
    return [(d.kind, d.columns, d.count) for d in decisions_in(studies.notes) if d.kind in ("gap_code", "real_value")]


@pytest.mark.parametrize("name", ["Zq", "insulin", "BMI"])
@pytest.mark.parametrize("count", [3, 40])
def test_the_outcomes_decide_whatever_the_name(name, count):
    written = np.where(np.arange(300) < count, 0, AMOUNT)
    real = load(TABLE.assign(**{name: written}, protein=TABLE.protein + 0.2 * written))
    gaps = load(TABLE.assign(**{name: written}, protein=TABLE.protein + 0.2 * AMOUNT))
    assert by_id(real, name)["S000"] == 0
    assert (by_id(gaps, name)["S000"], kinds(gaps)) == (pytest.approx(60, abs=2), [("gap_code", (name,), count)])


@pytest.mark.parametrize(
    ("name", "count", "is_gap"), [("BMI", 38, True), ("tumour weight", 40, False), ("Zq", 3, True)]
)
def test_where_the_outcomes_are_silent_the_name_and_the_share_tip_the_case(name, count, is_gap):
    table = TABLE.assign(**{name: np.where(np.arange(300) < count, 0, AMOUNT)})
    assert bool(by_id(load(table), name)["S000"]) == is_gap


def test_a_zero_next_to_the_other_values_is_no_suspect():
    cholesterol = np.r_[0, 0, 5, RNG.uniform(20, 130, 297).round()]
    assert kinds(load(TABLE.assign(cholesterol=cholesterol))) == []


@pytest.mark.parametrize(("code", "others"), [(9, [0, 1, 2]), (99, [5, 10, 20])])
def test_nines_on_the_line_are_real(code, others):
    levels = RNG.choice(others, 300)
    dose = np.where(np.arange(300) % 30, levels, code)
    real = load(TABLE.assign(x=dose, protein=TABLE.protein + dose / max(others)))
    assert kinds(real) == [("real_value", ("x",), 10)]
    assert kinds(load(TABLE.assign(x=dose, protein=TABLE.protein + levels / max(others)))) == [("gap_code", ("x",), 10)]


def test_many_flags_are_no_panel_of_markers_with_failed_calls():
    flags = {f"flag {letter}": RNG.integers(2, size=300) for letter in "abcdefghijklmno"}
    assert kinds(load(TABLE.assign(**flags, visits=[5, *RNG.integers(3, size=299)]))) == []


def test_zero_outcomes_stay_if_other_columns_explain_them_and_many_others_are_a_question():
    explained = TABLE.assign(protein=np.where(patients(300)[1] < -0.4, 0, 5 * AMOUNT))
    assert (asking(explained).target.size, kinds(asking(explained))[0][0]) == (80, "real_value")
    unexplained = TABLE.assign(protein=TABLE.protein.mask(TABLE.index % 5 == 0, 0))
    with pytest.raises(InputError, match=r'row 2, column "protein", holds 0, as 59 other rows do.*--gap.*--real'):
        asking(unexplained)
    assert asking(unexplained, reals=("protein=0",)).target.size == 80
    assert asking(unexplained, gaps=("protein=0",)).target.size == 64


def value_of(name, rows, asked):
    names = [feature.name for feature in read_studies(asked)[0].features]
    return new_samples(rows, asked).features[0, names.index(name)]


@pytest.mark.parametrize(
    ("name", "value", "is_gap"),
    [("glucose", 0, True), ("weight", -999, True), ("weight", 999, True), ("ldh", 999, False), ("CRP", 99, False)],
)
@pytest.mark.parametrize("in_study", [0, 1])
def test_a_new_value_is_read_alike_alone_and_in_a_batch(name, value, is_gap, in_study):
    table = TABLE.assign(ldh=np.linspace(100, 1200, 300).round())
    asked = request(with_cell(table, list(range(in_study)), name, value), **ROLES)
    batch = with_cell(table[:30], 0, name, value)
    found = [value_of(name, rows, asked) for rows in (batch, batch[:1])]
    np.testing.assert_array_equal(found, [np.nan if is_gap else value] * 2)


def test_a_code_is_learnt_from_all_the_files_together():
    table = with_cell(TABLE.assign(Zq=AMOUNT, protein=TABLE.protein + 0.2 * AMOUNT), [0, *range(100, 120)], "Zq", 0)
    assert kinds(load(file(table[:6], "a.csv"), file(table[80:], "b.csv"))) == [("gap_code", ("Zq",), 21)]


def test_added_samples_are_read_as_the_study_was(tmp_path):
    written = np.where(np.arange(300) % 40 == 0, 0, AMOUNT)
    table = TABLE.assign(BMI=written, protein=TABLE.protein + 0.2 * written)
    # On their own, these zeros would be gaps.
    trial(200, 200, seed=1).assign(sample=range(500, 700), BMI=0, protein=24).to_csv(tmp_path / "more.csv", index=False)
    grown = edits.with_more_of_target(read_studies(request(table, **ROLES))[0].request, [tmp_path / "more.csv"])
    assert by_id(read_studies(grown)[1], "BMI")["500"] == 0
    assert by_id(read_studies(replace(grown, precedent=None))[1], "BMI")["500"] > 50
