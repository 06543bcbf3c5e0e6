from dataclasses import replace

import pandas as pd
import pytest

from engine.base.choices import NeedsChoice
from engine.base.errors import InputError
from tests.engine.data.lab_tables import (
    assert_holds,
    assert_same,
    by_id,
    csv,
    file,
    guess,
    load,
    said,
    study_table,
    with_cell,
)

TABLE = study_table(features=12)
SPECTRA = TABLE.drop(columns=["site", "protein"])
SHEET = TABLE[["sample", "site", "protein"]]


def sheets(*tables):
    return tuple(file(table, f"sheet {number}.csv") for number, table in enumerate(tables, 1))


def test_a_sheet_is_joined_by_id_and_its_other_numbers_are_no_features():
    sheet = SHEET.assign(fat=TABLE["1100"], sample=SHEET["sample"].str.lower())[::-1]
    assert_holds(load(SPECTRA, samples=sheets(sheet)), TABLE)
    assert by_id(load(SPECTRA, samples=sheets(sheet), features=("fat",)), "fat")["S03"] == TABLE["1100"][3]


def test_two_sheets_can_share_the_roles():
    assert_holds(guess(SPECTRA, samples=sheets(SHEET[["sample", "site"]], SHEET[["protein", "sample"]][::-1])), TABLE)


@pytest.mark.parametrize("corner", ["", "#OTU ID", "whatever"])
def test_an_omics_table_is_turned_to_fit_its_sheet_in_either_order(corner):
    omics = SPECTRA.set_index("sample").T
    omics.insert(0, "description", [f"made-up gene {row}" for row in range(12)])
    files = [file(csv(omics, sep="\t", index=True, index_label=corner), "counts.tsv"), *sheets(SHEET)]
    assert_holds(guess(*files), TABLE)
    assert_holds(load(*files[::-1]), TABLE)


def test_a_genotype_table_is_turned_without_its_marker_positions():
    calls = SPECTRA.set_index("sample").map(lambda value: "AA" if value < 0 else "AG").add_prefix("rs").T
    studies = guess(csv(calls.assign(position=range(12), strand="+"), index=True), samples=sheets(SHEET))
    assert by_id(studies, "rs1104") == dict(zip(TABLE["sample"], TABLE["1104"] >= 0, strict=True))


def test_a_sheet_is_recognised_even_if_the_data_hold_the_outcome():
    assert_holds(load(TABLE.drop(columns="site"), *sheets(SHEET[["sample", "site"]])), TABLE)


def test_the_outcome_on_offer_is_a_measurement_of_the_first_sheet():
    first = SHEET[["sample"]].assign(flag=1, protein=SHEET.protein)
    with pytest.raises(NeedsChoice, match="--outcome") as asked:
        guess(SPECTRA, samples=sheets(first, SHEET.rename(columns={"protein": "weight"})))
    assert asked.value.suggestion == "protein"


def test_samples_that_the_sheet_lacks_are_named():
    studies = load(SPECTRA, samples=sheets(SHEET.drop(index=12)))
    assert_holds(studies, TABLE.drop(index=12))
    assert '"S12"' in said(studies)


def test_ids_that_lost_their_zeros_still_match():
    numbers = range(100, 120)
    spectra = SPECTRA.assign(sample=[f"0{number}" for number in numbers]).rename(columns={"sample": ""})
    assert_same(guess(spectra, samples=sheets(SHEET.assign(sample=numbers)[::-1])), load(TABLE))


@pytest.mark.parametrize("row_numbers", [False, True])
def test_row_order_is_used_only_when_confirmed(row_numbers):
    spectra, sheet = (csv(table.drop(columns="sample"), index=row_numbers) for table in (SPECTRA, SHEET))
    with pytest.raises(NeedsChoice, match="--by-row-order"):
        guess(spectra, samples=sheets(sheet))
    assert_same(guess(spectra, samples=sheets(sheet), by_row_order=True), load(TABLE))


@pytest.mark.parametrize("decimal", ".,")
def test_a_sheet_may_be_one_column_with_gaps(decimal):
    outcome = SHEET[["protein"]].mask(SHEET.index.to_series() == 0, axis=0)
    studies = guess(SPECTRA, samples=sheets(csv(outcome, sep=";", decimal=decimal)), by_row_order=True)
    assert dict(zip(studies.target.ids, studies.target.outcome, strict=True)) == dict(
        SHEET[1:][["sample", "protein"]].values
    )


@pytest.mark.parametrize(
    ("sheet", "choices", "message"),
    [
        (SHEET[1:], {"by_row_order": True}, "19 rows and the data have 20"),
        (SHEET.assign(sample=SHEET["sample"].str.replace("S", "T")), {}, r'ids such as "S00".*has "T00"'),
        (with_cell(SHEET, 5, "sample", "S02"), {}, r'row 7, column "sample", holds "S02", as row 4 does'),
    ],
    ids=["lengths", "other ids", "an id twice"],
)
def test_a_sheet_that_does_not_fit_is_refused(sheet, choices, message):
    with pytest.raises(NeedsChoice, match=message):
        load(SPECTRA, samples=sheets(sheet), **choices)


def test_a_sheet_may_list_the_same_ids_once_for_each_study():
    table = TABLE.assign(sample=[f"S{row}" for row in (*range(8), *range(12))])
    studies = load(table.drop(columns="protein"), samples=sheets(table[["sample", "site", "protein"]][::-1]))
    assert_same(studies, load(TABLE))


def cohorts(names, sizes=(10, 10), folders=("", "")):
    """Two data files and their sheets, all numbered from 1; and the one table that they stand for."""
    table = study_table(sizes=sizes)
    parts = [
        rows.assign(sample=[f"S{n + 1}" for n in range(len(rows))]) for _, rows in table.groupby("site", sort=False)
    ]
    data = [file(rows.drop(columns=["site", "protein"]), name) for rows, name in zip(parts, names[:2], strict=True)]
    sheets = [file(rows[["sample", "protein"]], name) for rows, name in zip(parts, names[2:], strict=True)]
    data, sheets = ([replace(a, folder=b) for a, b in zip(each, folders, strict=True)] for each in (data, sheets))
    return data, sheets, parts


def load_cohorts(data, sheets, **choices):
    return load(*data, samples=tuple(sheets), study=None, target=None, **choices)


@pytest.mark.parametrize(
    ("names", "more"),
    [
        (("mine.csv", "other.csv", "mine-sheet.csv", "meta_other.csv"), {}),
        (("X1.csv", "X2.csv", "Y1.csv", "Y2.csv"), {}),
        (("counts.csv", "counts (2).csv", "meta.csv", "meta (2).csv"), {}),
        (("data.csv", "data.csv", "meta.csv", "meta.csv"), {"folders": ("zurich", "lyon")}),
        (("a.csv", "b.csv", "x.csv", "y.csv"), {"sizes": (8, 12)}),
    ],
)
def test_each_cohort_gets_its_own_sheet_in_any_order(names, more):
    data, sheets, parts = cohorts(names, **more)
    for given in (sheets, sheets[::-1]):
        assert_same(load_cohorts(data, given), load(pd.concat(parts)))


def test_sheets_that_nothing_pairs_are_a_question_unless_they_go_by_order():
    data, sheets, parts = cohorts(("a.csv", "b.csv", "x.csv", "y.csv"))
    with pytest.raises(InputError, match=r'"x.csv" and "y.csv" both list the samples of a\.csv'):
        load_cohorts(data, sheets)
    assert_same(load_cohorts(data, sheets, by_row_order=True), load(pd.concat(parts)))


def test_a_source_with_its_own_outcomes_does_not_take_the_targets():
    data, sheets, parts = cohorts(("a.csv", "b.csv", "x.csv", "y.csv"))
    theirs = file(parts[1].drop(columns="site"), "b.csv")
    assert_same(load_cohorts([data[0], theirs], sheets[:1]), load(pd.concat(parts)))


def test_one_sheet_may_name_the_cohorts_files_and_several_may_share_out_one_file():
    data, _, parts = cohorts(("Zürich.csv", "Lyon.csv", "x.csv", "y.csv"))
    assert_same(load_cohorts(data, [file(pd.concat(parts).iloc[:, :3], "sheet.csv")]), load(pd.concat(parts)))
    table = study_table()
    sheets = tuple(file(rows.iloc[:, :3], f"{site}.csv") for site, rows in table.groupby("site"))
    assert_holds(load(table.drop(columns=["site", "protein"]), samples=sheets), table)
