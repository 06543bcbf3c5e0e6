import numpy as np
import pandas as pd
import pytest

from engine.base.errors import InputError
from engine.base.progress import SILENT
from engine.data.columns.column import Kind
from engine.data.columns.profile import profile
from engine.data.formats.registry import read_table
from engine.data.tables.row_kinds import RowKind, row_kinds
from tests.clinic import trial
from tests.engine.data.lab_tables import by_id, csv, file, guess, load, said, with_features

TABLE, RNG = trial(), np.random.default_rng(0)


def kinds(table):
    return {column.name: column.kind for column in profile(read_table(file(table), SILENT), SILENT).columns.values()}


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", ["Yes", "No"], Kind.CATEGORY),
        ("x", ["Y", "N"], Kind.CATEGORY),
        ("x", ["1/2", "3", "3", "3", "5/6"], Kind.CATEGORY),
        ("x", [1, 2, 2, "3a", "3b", 4], Kind.CATEGORY),
        ("x", ["A", "B", "AB", "O"], Kind.CATEGORY),
        ("x", ["None", "None", "Bleeding"], Kind.CATEGORY),
        ("x", ["2-3", "2-3.5", "1.7-2.8"], Kind.CATEGORY),
        ("x", ["A/G", "G/G"], Kind.GENOTYPE),
        ("x", ["<18", "18–39", "40 to 64", "65 and over"], Kind.BANDS),
        ("x", ["(0,10]", "(10,20]", "(20,Inf]"], Kind.BANDS),
        ("x", ["<65", ">=65"], Kind.BANDS),
        ("x", ["0", "1", "2", "3+"], Kind.BANDS),
        ("x", [*range(40, 90), ">90"], Kind.BANDS),
        ("x", [0.4, 0.5, 0.7, "<0.1"], Kind.NUMBER),
        ("x", [1.5, 2.5, 0.1, "None"], Kind.NUMBER),
        ("x", range(1001, 1301), Kind.ID),
        ("x", range(1000, 300_000, 997), Kind.NUMBER),
        ("MRN", range(1000, 300_000, 997), Kind.ID),
        ("subject", [f"P{n}" for n in range(20)], Kind.ID),
        ("animal", ["cow", "pig"], Kind.CATEGORY),
        ("comments", ["ok", "ok", "called Mrs X"], Kind.TEXT),
        ("x", [*["flu", "cold", "gout"] * 85, *(f"rare {n}" for n in range(45))], Kind.CATEGORY),
        ("x", [f"ward {n}" for n in range(80)], Kind.TEXT),
    ],
)
def test_a_column_has_one_kind(name, cells, kind):
    assert kinds(TABLE.assign(**{name: np.resize(np.array(list(cells), object), 300)}))[name] is kind


@pytest.mark.parametrize("words", [("No", "Yes"), ("N", "Y"), ("F", "T"), ("1/2", "3/4"), (0, 1), (1, 2)])
def test_a_questionnaire_is_no_panel_of_markers(words):
    answers = pd.DataFrame(np.array(words)[RNG.integers(0, 2, (300, 40))]).add_prefix("q")
    studies = load(pd.concat([TABLE, answers], axis=1))
    assert (studies.mixed, studies.set_apart, len(studies.features)) == (True, {}, 40 + len(load(TABLE).features))


def test_blood_groups_and_answers_stay_categories_beside_markers():
    markers = pd.DataFrame(RNG.choice(["A", "H", "B"], (300, 30))).add_prefix("m")
    found = kinds(pd.concat([TABLE, markers], axis=1))
    assert (found["m3"], found["blood group"], found["diabetes"]) == (Kind.GENOTYPE, Kind.CATEGORY, Kind.CATEGORY)


def test_a_dozen_counts_are_alike_though_too_few_for_a_family():
    counts = with_features(RNG.poisson(np.exp(RNG.normal(4, 1.5, (80, 14)))), [f"phylum {n}" for n in "abcdefghijklmn"])
    assert not load(counts).mixed


def test_an_id_is_no_outcome():
    table = TABLE[["site", "protein", "sex"]].assign(code=RNG.permutation(300) + 5000, g1=TABLE.weight, g2=TABLE.CRP)
    assert guess(table.assign(g3=TABLE.glucose)).outcome_name == "protein"
    with pytest.raises(InputError, match='"sample" holds ids'):
        load(TABLE, outcome="sample", id=None)


def test_among_unlike_columns_a_lone_category_is_no_study():
    studies = guess(TABLE[["protein", "smoking", "weight", "CRP"]], outcome="protein")
    assert (len(studies.all), "smoking = None" in studies.feature_names) == (1, True)


def test_the_user_can_give_a_column_another_kind():
    table = TABLE.assign(stage=[1, 2, 3] * 100)
    studies = load(table, kinds=("Stage=category", "age=category", "weight=id"))
    assert {"stage = 2", "age = 80+"} < set(studies.feature_names)
    assert '"weight", which holds ids' in said(studies)
    assert by_id(studies, "stage = 2")["S001"] == 1
    for kind, message in [
        ("sex=number", 'row 2, column "sex"'),
        ("sex=colour", "takes a column"),
        ("x=id", "no column"),
    ]:
        with pytest.raises(InputError, match=message):
            load(table, kinds=(kind,))


def test_each_row_has_one_kind():
    header, *rows = csv(TABLE[["sample", "site", "protein", "weight"]][:20]).splitlines()
    text = "\n".join([header, ",,g/L,kg", *rows, "Total,,240,1500", "", "LOD,,0.1,0.1"])
    expected = [RowKind.DESCRIPTION, *[RowKind.DATA] * 20, RowKind.TOTAL, RowKind.FOOTER]
    assert row_kinds(read_table(file(text), SILENT)).tolist() == expected
