from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import InputError
from tests.engine.data.lab_tables import (
    assert_holds,
    by_id,
    file,
    load,
    said,
    study_table,
    with_cell,
)

TABLE = study_table()


def per_file(table=TABLE):
    return [table[table.site == site].drop(columns="site") for site in ("Zürich", "Lyon")]


def load_files(target, source):
    return load(file(target, "Zürich.csv"), file(source, "Lyon.csv"), study=None)


@pytest.mark.parametrize(
    "mark", ["", "NA", "NA ", "n/a", "NaN", "#N/A", "#DIV/0!", "?", "-", ".", "null", "-999", "-9999.0"]
)
def test_a_gap_takes_the_mean_of_its_own_study(mark):
    studies = load(with_cell(TABLE, 0, "1104", mark))
    assert by_id(studies, "1104")["S00"] == pytest.approx(TABLE["1104"][1:8].mean())
    assert "Filled in 1 missing feature value" in said(studies)


def test_minus_999_among_numbers_like_it_is_a_number():
    studies = load(with_cell(with_cell(TABLE, 0, "1104", "-999"), 1, "1104", "-850"))
    assert by_id(studies, "1104")["S00"] == -999


def test_rows_without_outcome_study_or_features_are_set_aside_and_counted():
    table = with_cell(with_cell(TABLE, 9, "protein", "NA"), 10, "site", "")
    table.iloc[11, 3:] = ""
    studies = load(table)
    assert_holds(studies, TABLE.drop(index=[9, 10, 11]))
    assert said(studies).count("Set aside 1 row") == 3


@pytest.mark.parametrize(
    "word", ["see notes", ">100", "inf", "1e999", "1.2.3", "[1]", "true", "1_0", "3 mg", "1NA", "NA5", "1 2"]
)
@pytest.mark.parametrize("row", [0, 13])
def test_a_stray_word_is_named_by_row_and_column(word, row):
    with pytest.raises(InputError, match=f'row {row + 2}, column "1104".*--ignore'):
        load(with_cell(TABLE, row, "1104", word))
    assert len(load(with_cell(TABLE, row, "1104", word), ignore=("1104",)).feature_names) == 7


@pytest.mark.parametrize("cells", [["ND"] * 15 + [1.5, 2.5, 3.1, 0.2, 9], [f"{row}.5 ± 0.2" for row in range(20)]])
def test_measurements_that_are_mostly_words_are_not_dropped_in_silence(cells):
    with pytest.raises(InputError, match='column "lead"'):
        load(TABLE.assign(lead=cells))


def test_an_absurdly_large_number_is_named():
    with pytest.raises(InputError, match=r'row 4, column "1104".*too large'):
        load(with_cell(TABLE, 2, "1104", 1e300))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("remark", [f"tray {row} was warm" for row in range(20)]),
        ("when", [f"{row + 1}.03.2021" for row in range(20)]),
        ("Scan date", range(44000, 44040, 2)),
        ("date", range(20210301, 20210321)),
        ("patient_id", [7000 + row // 2 for row in range(20)]),
        ("LabID", range(500, 560, 3)),
        ("X", range(1, 21)),
        ("lot", [f"{row * 37:05d}" for row in range(20)]),
        ("No.", range(31, 51)),
        ("colour", ["red", "green"] * 10),
        ("country", ["US", "UK", "DE", "FR"] * 5),
        ("rack", ["A", "B"] * 10),
        ("blank", [""] * 20),
    ],
)
def test_ids_dates_and_text_are_no_features_beside_spectra(name, cells):
    spectra = study_table(features=12)
    studies = load(spectra.assign(**{name: list(cells)}))
    assert_holds(studies, spectra)
    assert f'"{name}"' in said(studies)


@pytest.mark.parametrize("name", ["age", "NO", "lipid", "index", "ID2", "update rate"])
def test_whole_numbers_with_innocent_names_are_features(name):
    assert name in load(TABLE.assign(**{name: [20 + row % 7 for row in range(20)]})).feature_names


def test_categories_are_coded_when_asked():
    table = TABLE.assign(colour=["red", "Green", "blue", "green"] * 5, sex=["m", "f"] * 10)
    studies = load(table, features=("colour", "SEX"))
    assert studies.feature_names[8:] == ("colour = blue", "colour = Green", "colour = red", "sex = m")
    assert [by_id(studies, "colour = Green")[f"S0{row}"] for row in range(4)] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "calls", [("AA", "AG", "GG", "--"), ("A/A", "G/A", "G/G", "NN"), ("0/0", "0|1", "1/1", "./."), ("A", "H", "B", "-")]
)
def test_genotypes_count_an_allele(calls):
    counts = np.random.default_rng(1).integers(0, 3, (20, 12))
    counts[:8, 0] = [0, 1, 2, 3, 2, 2, 2, 2]
    markers = pd.DataFrame(np.array(calls)[counts]).add_prefix("rs")
    studies = load(pd.concat([TABLE.iloc[:, :3], markers], axis=1))
    assert [by_id(studies, "rs5")[name] for name in TABLE["sample"]] == counts[:, 5].tolist()
    assert by_id(studies, "rs0")["S03"] == pytest.approx(11 / 7)
    with pytest.raises(InputError, match='row 4, column "rs7"'):
        load(with_cell(pd.concat([TABLE.iloc[:, :3], markers], axis=1), 2, "rs7", "failed"))


def test_genotypes_count_the_same_allele_in_every_file():
    table = TABLE.assign(snp=["AA"] * 8 + ["AG", "GG"] * 6)
    assert [by_id(load_files(*per_file(table)), "snp")[name] for name in ("S00", "S08", "S09")] == [0, 1, 2]


def test_files_match_by_name_whatever_the_order_case_or_spelling():
    table = TABLE.assign(Ash=TABLE["1100"] * 2).rename(columns={"1102": "1102.01532"})
    target, source = per_file(table)
    spelt = source.rename(columns={"1100": "1100.0", "1102.01532": "1102.0153", "Ash": " ASH", "protein": "Protein"})
    assert_holds(load_files(target, spelt.iloc[:, ::-1]), table)


def test_the_target_keeps_the_features_that_a_source_lacks():
    target, source = per_file()
    lacking = source.drop(columns="1104").assign(**{"1106": "", "1108": ["low", "high"] * 6, "ash": source["1100"]})
    studies = load_files(target, lacking)
    means = dict(TABLE[["1104", "1106", "1108"]][:8].mean())
    assert_holds(replace(studies, sources=()), TABLE[:8])
    assert [name for name, lacks in zip(studies.feature_names, studies.sources[0].lacks, strict=True) if lacks] == list(
        means
    )
    assert {name: by_id(studies, name)["S12"] for name in means} == pytest.approx(means)
    assert by_id(studies, "1110")["S12"] == TABLE["1110"][12]
    assert '"Lyon" has no values for 3 features' in said(studies)
    assert 'that your study lacks: "ash"' in said(studies)


def test_a_feature_that_the_target_has_no_values_for_is_left_out():
    studies = load(TABLE.assign(**{"1106": TABLE["1106"][8:]}))
    assert_holds(studies, TABLE.drop(columns="1106"))
    assert '"1106", since it is mostly empty' in said(studies)


def test_different_names_are_given_as_the_cause():
    target, source = per_file()
    with pytest.raises(InputError, match=r'no shared features.*from 1100 to 1114.*such as "w1100".*matched by name'):
        load_files(target, source.rename(columns={name: f"w{name}" for name in TABLE.columns[3:]}))


def test_columns_with_one_name_are_all_kept_unless_one_has_a_role():
    assert len(load(TABLE.rename(columns={"1100": "Dl", "1102": "dl", "1104": "dl"})).feature_names) == 8
    with pytest.raises(InputError, match='two columns called "protein"'):
        load(TABLE.rename(columns={"1100": "protein"}))


def test_a_table_with_no_features_is_refused():
    with pytest.raises(InputError, match="no features"):
        load(TABLE.iloc[:, :3])
