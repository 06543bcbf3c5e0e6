import numpy as np
import pandas as pd
import pytest

from engine.base.errors import InputError
from tests.clinic import trial
from tests.engine.data.lab_tables import (
    asking,
    assert_holds,
    assert_same,
    by_id,
    csv,
    file,
    load,
    said,
    with_cell,
    with_features,
)

RNG, NAMES = np.random.default_rng(0), [f"m{j:02d}" for j in range(30)]
HEAD, HOLES, CLINIC = ["sample", "site", "protein"], RNG.random((60, 30)) < 0.05, trial()
CALLS, COUNTS = with_features(RNG.integers(0, 3, (60, 30)), NAMES), with_features(RNG.poisson(200, (60, 30)), NAMES)


def holed(table, mark):
    return table.assign(**table[NAMES].astype(object).mask(HOLES, mark))


def turned(table, label, **described):
    """Features in rows, and the sheet that goes with them."""
    matrix = pd.concat(
        [pd.DataFrame({label: NAMES} | described), table.set_index("sample")[NAMES].T.reset_index(drop=True)], axis=1
    )
    return matrix, {"samples": (file(table[HEAD], "sheet.csv"),)}


@pytest.mark.parametrize("code", [9, 5, -1, -9])
def test_a_code_for_no_call_is_a_gap_unless_it_is_said_to_be_real(code):
    assert_same(load(holed(CALLS, code)), load(holed(CALLS, np.nan)))
    assert_holds(load(holed(CALLS, code), reals=(str(code),)), holed(CALLS, code))


@pytest.mark.parametrize(
    "values",
    [RNG.integers(-1, 2, (60, 30)), RNG.poisson(np.geomspace(0.1, 3, 30), (60, 30)), RNG.integers(0, 6, (60, 30))],
)
def test_other_codings_rare_counts_and_ratings_stay(values):
    assert_holds(load(table := with_features(values, NAMES)), table)


@pytest.mark.parametrize(("name", "share"), [("glucose", 0.3), ("weight", 0.02), ("protein", 0.02)])
def test_a_zero_that_cannot_be_is_a_gap(name, share):
    zeros = RNG.random(300) < share
    studies = load(table := CLINIC.assign(**{name: CLINIC[name].mask(zeros, 0)}))
    assert_same(studies, load(CLINIC.assign(**{name: CLINIC[name].mask(zeros)})))
    assert f'Read 0 as a gap in {zeros.sum()} cells of "{name}"' in said(studies)
    assert "as a gap" not in said(load(table, reals=(f"{name}=0",)))


@pytest.mark.parametrize(
    "column",
    [
        {"pack years": np.maximum(RNG.normal(10, 15, 300), 0).round(1)},
        {"dose": np.where(RNG.random(300) < 0.5, 0, RNG.normal(50, 3, 300)).round(1)},
        {"glucose added": RNG.choice([0, 5, 10], 300)},
        {"weight loss": np.maximum(RNG.normal(3, 4, 300), 0).round(1)},
    ],
)
def test_a_zero_that_can_be_stays(column):
    assert "as a gap" not in said(load(CLINIC.assign(**column)))


def test_maxquants_zeros_are_gaps_and_its_decoys_no_features():
    intensities = COUNTS.assign(**COUNTS[NAMES] * 1e5)
    matrix, sheet = turned(holed(intensities, 0), "Protein IDs")
    false = matrix[:3].assign(**{"Protein IDs": ["REV__Q1", "CON__P2", "P7;CON__P3"]})
    export = pd.concat([matrix, false]).rename(columns={name: f"LFQ intensity {name}" for name in COUNTS["sample"]})
    assert_same(load(export, **sheet), load(holed(intensities, np.nan)))


def test_an_outcome_that_could_be_real_is_a_question():
    table = with_cell(COUNTS.assign(protein=np.arange(60) // 2), 7, "protein", -9)
    with pytest.raises(InputError, match=r'row 9, column "protein", holds -9.*--gap "protein=-9".*--real'):
        asking(table)
    assert (
        asking(table, reals=("protein=-9",)).target.outcome.min(),
        asking(table, gaps=("protein=-9",)).target.size,
    ) == (-9, 29)
    assert asking(with_cell(COUNTS, 7, "protein", -9)).target.size == 29


@pytest.mark.parametrize(
    "word", ["[Not Available]", "unknown", "not collected", "No Data", "Filtered", "missing: restricted access"]
)
def test_plain_words_for_a_gap_need_no_question(word):
    assert_same(
        load(with_cell(holed(COUNTS, word), 3, "protein", word)),
        load(with_cell(holed(COUNTS, np.nan), 3, "protein", "")),
    )


def test_any_other_word_is_settled_in_one_step():
    table = with_cell(holed(COUNTS, "trace"), 3, "protein", "Trace")
    with pytest.raises(InputError, match=r'--gap "Trace".*--low "Trace"'):
        load(table)
    assert_same(load(table, gaps=("trace",)), load(with_cell(holed(COUNTS, np.nan), 3, "protein", "")))
    row, place = np.argwhere(HOLES)[0]
    low = by_id(load(holed(COUNTS, "trace"), lows=("trace",)), NAMES[place])[f"S{row:02d}"]
    assert low == COUNTS[NAMES[place]][~HOLES[:, place]].min() / 2
    cycles = holed(COUNTS.assign(**COUNTS[NAMES] / 8), "Undetermined")
    late = by_id(load(cycles, lows=("Undetermined",)), NAMES[place])[f"S{row:02d}"]
    assert late == COUNTS[NAMES[place]][~HOLES[:, place]].max() / 8


def test_an_assays_checks_and_a_forms_status_are_no_features():
    checks = {
        "QC Warning": ["Pass", "Warning"] * 150,
        "QC Deviation from median": RNG.normal(size=300),
        "baseline_complete": [2, 0, 2] * 100,
    }
    assert_same(load(CLINIC.assign(**checks)), load(CLINIC))
    assert "therapy_complete" in load(CLINIC.assign(therapy_complete=[0, 1] * 150)).feature_names


@pytest.mark.parametrize("rows", [2, 1])
def test_the_map_rows_of_rqtl_are_skipped(rows):
    names, rest = csv(CALLS.assign(**CALLS[NAMES].map("AHB".__getitem__))).split("\n", 1)
    described = [",,," + ",".join(["1"] * 20 + ["X"] * 10), ",,," + ",".join(f"{1.5 * j}" for j in range(30))]
    assert_holds(load("\n".join([names, *described[:rows], rest])), CALLS)


@pytest.mark.parametrize("words", [("string", "discrete", "continuous"), ("s", "d", "c")])
def test_the_three_header_rows_of_orange_are_one(words):
    names, rest = csv(COUNTS, sep="\t").split("\n", 1)
    described = "\t".join([*words[:2], *[words[2]] * 31]), "\t".join(["meta", "meta", "class", *[""] * 30])
    assert_holds(load("\n".join([names, *described, rest])), COUNTS)


def test_mothurs_numbered_groups_are_ids():
    ids = 2_003_650 + 2000 * np.arange(60)
    shared = pd.concat([pd.DataFrame({"label": 0.03, "Group": ids, "numOtus": 30}), COUNTS[NAMES]], axis=1)
    table = COUNTS.assign(sample=ids.astype(str))
    assert_holds(load(shared, samples=(file(table[HEAD][::-1], "sheet.csv"),), outcome=None), table)


def test_in_a_dart_report_two_is_the_heterozygote():
    coded = CALLS.assign(**CALLS[NAMES].map([0, 2, 1].__getitem__))
    matrix, sheet = turned(
        coded, "AlleleID", CloneID=np.arange(30) + 9000, SNP="12:A>G", CallRate=0.98, OneRatioRef=0.5
    )
    preamble = ("*,*,*,*,*," + ",".join(["plate 1"] * 60) + "\n") * 3
    assert_holds(load(preamble + csv(matrix), **sheet), CALLS)


def test_a_study_that_is_named_in_its_first_row_alone_has_all_its_rows():
    assert_holds(load(COUNTS.assign(site=COUNTS.site.mask(COUNTS.site.duplicated()))), COUNTS)
