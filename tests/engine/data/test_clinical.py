import numpy as np
import pandas as pd
import pytest

from engine.advice.analyse import analyse
from engine.advice.cleaning.feature_units import in_target_scales
from engine.advice.results.options import Options
from engine.advice.summarise import summarise
from engine.base.errors import InputError
from engine.data.columns.column import Apart
from tests.clinic import AGES, patients, trial
from tests.engine.data.lab_tables import ROLES, assert_same, by_id, file, load, new_samples, request, said, with_cell
from tests.small_lab import predicted as predict

TABLE, RNG = trial(), np.random.default_rng(0)
ILL = TABLE.protein > 12.3
CASES = TABLE.assign(protein=np.where(ILL, "case", "control"))


def column(studies, feature, table=TABLE):
    values = by_id(studies, feature)
    return np.array([values[name] for name in table["sample"]])


def predicted(studies, table, **options):
    analysis = analyse(studies, options=Options(**options))
    return predict(new_samples(table, request(TABLE, **ROLES)), analysis)


def test_categories_are_coded_as_pandas_codes_them():
    studies = load(TABLE)
    dummies = pd.get_dummies(TABLE[["smoking", "blood group"]], prefix_sep=" = ")
    for name in dummies:
        np.testing.assert_array_equal(column(studies, name), dummies[name])
    np.testing.assert_array_equal(column(studies, "diabetes = Yes"), TABLE.diabetes == "Yes")
    assert (len(studies.features), studies.mixed, studies.group, studies.set_apart) == (14, True, "", {})


def test_a_clinical_table_predicts_nearly_as_well_as_its_truth():
    new, signal = patients(1000, 5)
    assert np.mean((predicted(load(TABLE), new).values - 12 - signal) ** 2) < 0.05


def test_levels_match_whatever_their_case_padding_or_usual_spelling():
    theirs = TABLE[80:].assign(
        smoking=" " + TABLE.smoking.str.upper(),
        sex=TABLE.sex.map({"F": "female", "M": "male"}),
        diabetes=(TABLE.diabetes == "Yes") + 0,
    )
    assert_same(load(file(TABLE[:80], "a.csv"), file(theirs, "b.csv")), load(TABLE))


def test_a_source_with_none_of_the_levels_is_named():
    theirs = TABLE[80:].assign(sex=TABLE.sex.map({"F": 7, "M": 8}))
    assert '"sex" has none of your levels in "b.csv"' in said(load(file(TABLE[:80], "a.csv"), file(theirs, "b.csv")))


def test_none_is_a_level_in_any_number_of_columns_and_so_is_a_minus_beside_a_plus():
    table = TABLE.assign(**{f"drug {n}": TABLE.smoking for n in "abcdefghijklmnopqrst"}, ER=["+", "-", "-"] * 100)
    studies = load(table)
    np.testing.assert_array_equal(column(studies, "drug t = None"), TABLE.smoking == "None")
    assert (column(studies, "ER = -").sum(), "Filled" in said(studies)) == (200, False)


def test_rare_levels_are_merged():
    table = TABLE.assign(smoking=["Pipe"] * 4 + ["Cigar"] * 3 + ["Snuff"] * 5 + list(TABLE.smoking[12:]))
    studies = load(table)
    assert (column(studies, "smoking = Cigar or Pipe").sum(), column(studies, "smoking = Snuff").sum()) == (7, 5)


def test_bands_keep_their_order():
    middles = dict(zip(AGES, [35, 44.5, 54.5, 64.5, 74.5, 85], strict=True))
    np.testing.assert_array_equal(column(load(TABLE), "age"), TABLE.age.map(middles))
    capped = TABLE.assign(eGFR=np.resize(np.array([*range(40, 91), ">90"], object), 300))
    assert column(load(capped), "eGFR")[50:52].tolist() == [90, 90.5]


def test_a_new_level_is_predicted_as_a_gap_and_marked():
    new = with_cell(
        with_cell(patients(20, 3)[0][:1].loc[[0, 0]].reset_index(), 0, "smoking", "Vapes"), 1, "smoking", ""
    )
    found = predicted(load(TABLE), new)
    assert (found.values[0], found.unusual.tolist()) == (pytest.approx(found.values[1]), [True, False])
    assert 'No study has "Vapes" in "smoking"' in " ".join(found.notes)


@pytest.mark.parametrize(
    "labels", [[f"{a}{b}oma" for a in "bcdf" for b in "aeiu"], [f"C{n}" for n in range(16)], range(16)]
)
def test_a_cancer_type_that_the_studies_share_is_a_feature_and_cages_are_groups(labels):
    kind, effects = RNG.integers(16, size=300), RNG.normal(size=(32, 4))

    def with_effects(of):
        shifted = TABLE[["protein", "weight", "glucose", "CRP"]] + 1.5 * effects[of] * [1, 13, 18, 3]
        return TABLE.assign(**shifted.round(2), kind=np.array(list(labels))[kind])

    assert load(with_effects(kind)).group == ""
    if not str(labels[0]).endswith("oma"):
        assert load(with_effects(kind + 16 * (TABLE.site == "Lyon"))).group == "kind"


def test_an_operator_is_no_predictor_but_a_tumour_site_is():
    studies = load(TABLE.assign(operator=["Ann", "Bo"] * 150, **{"tumour site": ["lung", "skin"] * 150}))
    assert (studies.set_apart, "tumour site = skin" in studies.feature_names) == ({"operator": Apart.HANDLING}, True)


def test_a_mixed_table_is_prepared_column_by_column():
    flags = pd.DataFrame(RNG.random((300, 30)) < 0.05).add_prefix("drug ") + 0
    analysis = analyse(load(pd.concat([TABLE, flags], axis=1)), options=Options(prepare="log"))
    (term,) = analysis.predictor.members[0].terms
    assert analysis.shaping.kind == "measurements"
    assert [analysis.predictor.features[place].name for place in term.preparation.family] == ["CRP"]


def test_a_mostly_empty_column_is_set_aside_and_gaps_are_counted_by_the_cell():
    table = TABLE.assign(ferritin=TABLE.weight[::3], smoking=TABLE.smoking[4:], CRP=TABLE.CRP[1:])
    studies = load(table)
    assert studies.set_apart == {"ferritin": Apart.EMPTY}
    assert "Filled in 5 missing feature values" in said(studies)
    assert column(studies, "smoking = None")[0] == pytest.approx(np.mean(TABLE.smoking[4:80] == "None"))
    assert "ferritin" in load(table, features=("ferritin",)).feature_names


@pytest.mark.parametrize(
    "cells",
    [
        np.where(ILL, RNG.integers(1, 30, 300), 0),
        np.where(ILL, RNG.integers(0, 3, 300), 0),
        np.where(ILL, RNG.normal(size=300).round(2), np.nan),
        np.where(ILL, np.nan, RNG.normal(size=300).round(2)),
        np.where(ILL, RNG.choice(["ward", "theatre", "None"], 300), "None"),
        np.where(ILL, RNG.choice(["early", "late"], 300), RNG.choice(["screened", "donor"], 300)),
        np.where(ILL & (TABLE.site == "Zürich"), 5.5 + RNG.random(300), np.where(TABLE.site == "Zürich", 0, np.nan)),
    ],
)
def test_a_column_that_the_outcome_caused_is_set_apart_until_it_is_asked_for(cells):
    table = CASES.assign(stay=cells)
    assert load(table).set_apart == {"stay": Apart.CAUSED}
    assert load(table, features=("stay",)).set_apart == {}


def test_a_strong_risk_factor_is_no_result_of_the_outcome():
    strong = RNG.random(300) < np.where(ILL, 0.8, 0.08)
    rare = ILL & (RNG.random(300) < 0.15)
    assert load(CASES.assign(strong=strong + 0, rare=rare + 0)).set_apart == {}
    few = pd.concat([CASES[ILL][:20].assign(mutation=[1] * 12 + [0] * 8), CASES[~ILL][:20].assign(mutation=0)])
    assert load(few).set_apart == {}


def test_classes_cut_from_a_measured_outcome_are_set_apart_but_a_large_effect_is_not():
    assert load(TABLE.assign(level=pd.cut(TABLE.protein, 3, labels=["low", "fair", "high"]))).set_apart == {
        "level": Apart.CAUSED
    }
    carrier = np.arange(300) % 10 == 0
    assert (
        load(TABLE.assign(carrier=np.where(carrier, "Yes", "No"), protein=TABLE.protein + 30 * carrier)).set_apart == {}
    )


def test_numbers_only_reads_as_earlier_releases_did():
    studies = load(CASES.assign(stay=ILL * 4, ferritin=TABLE.weight[::3]), numbers_only=True, features=("smoking",))
    assert studies.feature_names == ("CRP", "ferritin", "glucose", "rs4680", "smoking = Former", "stay", "weight")


def in_lyon(name, change):
    table = TABLE.assign(height=RNG.normal(170, 9, 300), fever=RNG.normal(37, 0.6, 300), years=RNG.normal(25, 3, 300))
    return table.assign(**{name: table[name].where(table.site == "Zürich", change(table[name]))}), table


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("glucose", lambda x: x / 18),
        ("weight", lambda x: x * 2.2046),
        ("height", lambda x: x / 2.54),
        ("height", lambda x: x / 100),
        ("CRP", lambda x: x * 88.4),
        ("fever", lambda x: x * 1.8 + 32),
    ],
)
def test_one_feature_in_other_units_is_converted_and_named(name, change):
    other, same = map(load, in_lyon(name, change))
    (_, source), names, notes = in_target_scales(other.with_rows, other)
    place = other.feature_names.index(name)
    assert (names, f'"{name}"' in notes[0].text) == ((name,), True)
    assert source.features[:, place].std() == pytest.approx(same.sources[0].features[:, place].std(), rel=0.25)
    assert analyse(other, options=Options(keep_units=True)).shaping.converted == ()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("years", lambda x: x * 2.8),
        ("glucose", lambda x: x * 1.6),
        ("CRP", lambda x: x * 8),
        ("height", lambda x: x - 120),
    ],
)
def test_another_population_is_not_other_units(name, change):
    assert analyse(load(in_lyon(name, change)[0])).shaping.converted == ()


def test_only_keeps_rows_as_if_the_others_were_not_in_the_file():
    kept = TABLE[TABLE.smoking.isin(["None", "Former"]) & (TABLE.sex == "F")]
    assert_same(load(TABLE, only=("Smoking=none", "smoking= Former", "sex=F")), load(kept))
    assert load(TABLE, only=("age=<40", "age=80+")).target.size == TABLE.age[:80].isin(["<40", "80+"]).sum()
    for only, message in [("sex=X", 'never "X".*"F" and "M"'), ("sx=F", 'no column "sx"'), ("sex", "an equals sign")]:
        with pytest.raises(InputError, match=message):
            load(TABLE, only=(only,))


def test_several_classes_offer_two_or_one_against_the_rest():
    with pytest.raises(InputError, match=r"3 classes.*--positive.*--only"):
        load(TABLE.assign(smoking=["yes", "no"] * 149 + ["yse", "no"]), outcome="smoking")
    rest, two = (
        load(TABLE, outcome="smoking", positive="current"),
        load(TABLE, outcome="smoking", only=("smoking=None", "smoking=Former")),
    )
    assert (rest.classes, rest.target.size) == (("other than Current", "Current"), 80)
    assert rest.target.outcome.sum() == (TABLE.smoking[:80] == "Current").sum()
    assert two.classes == ("None", "Former")


def test_a_summary_names_no_rare_level():
    studies = load(
        TABLE.assign(
            smoking=["Pipe", "Cigar"] * 3 + list(TABLE.smoking[6:]), ward=["Hansen"] + ["A", "B"] * 149 + ["A"]
        )
    )
    text = repr(summarise(studies, studies.target).features).casefold()
    assert ("pipe" in text, "hansen" in text, "former" in text) == (False, False, True)


def test_patients_who_agree_in_every_category_are_not_taken_for_one_another():
    flags = pd.DataFrame(RNG.random((300, 20)) < 0.1).add_prefix("drug ") + 0
    analysis = analyse(load(pd.concat([TABLE.drop(columns=["CRP", "blood group"]), flags], axis=1)))
    assert "nearly equal" not in said(analysis)


def test_the_measurement_that_the_classes_were_cut_from_is_set_apart_but_a_perfect_marker_is_not():
    assert load(CASES.assign(level=TABLE.protein)).set_apart == {"level": Apart.CAUSED}
    assert load(CASES.assign(marker=(7 * ILL + RNG.normal(size=300)).round(2))).set_apart == {}


def test_a_rare_flag_among_gaps_is_no_slip():
    flag = np.where(np.arange(300) % 5 < 2, np.nan, np.isin(np.arange(300), [3, 103]))
    assert analyse(load(TABLE.assign(steroids=flag))).shaping.slips == ()


def test_the_guessed_target_has_enough_of_each_class():
    few = CASES[ILL][:2].index.union(CASES[~ILL][:10].index)
    assert load(CASES.assign(site=CASES.site.mask(CASES.index.isin(few), "Bern")), target=None).target.name == "Zürich"
