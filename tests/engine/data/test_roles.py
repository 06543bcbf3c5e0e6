import pytest

from engine.base.choices import NeedsChoice
from engine.base.errors import InputError
from engine.data.choices.request import NO_COLUMN
from tests.engine.data.lab_tables import (
    assert_holds,
    file,
    guess,
    load,
    said,
    study_table,
    with_cell,
)

TABLE = study_table()
NAMED = TABLE.set_axis(["sample", "site", "protein", *"abcdefgh"], axis=1)


def test_every_guess_is_stated():
    notes = said(guess(TABLE))
    for sentence in ('"protein" as the outcome', '"site" as the column', '"Zürich" as the target', '"sample" as the'):
        assert sentence in notes
    assert load(TABLE).notes == ()


def test_an_outcome_that_is_not_evident_is_asked_for():
    with pytest.raises(NeedsChoice, match="--outcome") as asked:
        guess(NAMED)
    assert asked.value.suggestion in NAMED.columns
    assert guess(NAMED.rename(columns={"c": "Y"})).outcome_name == "Y"


def test_names_match_whatever_their_case_and_padding():
    table = TABLE.assign(site=["zürich ", "ZU\u0308RICH", *TABLE.site[2:-1], "Ly on"])
    studies = load(table, outcome=" PROTEIN", target="ZÜRICH")
    assert_holds(studies, TABLE)
    assert studies.outcome_name == "protein"


def test_the_target_shows_which_column_names_the_studies():
    table = TABLE.rename(columns={"site": "town"}).assign(batch=["a", "b"] * 10)
    assert guess(table, target="Lyon").target.size == 12


def test_yes_or_no_is_not_taken_for_a_study():
    assert guess(TABLE.drop(columns="site").assign(ripe=["yes", "no"] * 10)).sources == ()


@pytest.mark.parametrize("labels", [("1.1", "1.10"), ("EU", "NA"), ("2009", "2010")])
def test_study_labels_keep_their_spelling(labels):
    studies = load(TABLE.assign(site=[labels[0]] * 8 + [labels[1]] * 12), target=labels[0])
    assert tuple(study.name for study in studies.all) == labels


def test_files_name_their_studies_and_the_first_is_the_target():
    mine, theirs = (TABLE[rows].drop(columns="site") for rows in (TABLE.index >= 8, TABLE.index < 8))
    studies = guess(file(mine, "mine.csv.gz"), file(theirs, "a.b.tsv"))
    assert [study.name for study in studies.all] == ["mine", "a.b"]
    assert len(guess(file(mine), file(theirs)).all) == 2
    with pytest.raises(InputError, match="listed twice"):
        guess(file(mine), file(mine))


@pytest.mark.parametrize(
    ("table", "choices", "message"),
    [
        (TABLE, {"outcome": "protien"}, 'no column "protien".*Did you mean "protein"'),
        (TABLE, {"study": "town"}, 'no column "town"'),
        (TABLE, {"id": "tube"}, 'no column "tube"'),
        (TABLE, {"ignore": ("fat",)}, 'no column "fat"'),
        (TABLE, {"target": "Bern"}, 'no study called "Bern", only "Lyon" and "Zürich"'),
        (TABLE, {"id": "protein"}, "both the outcome and the sample id"),
        (
            TABLE.assign(protein=["high", "mid"] * 9 + ["low", "mid"]),
            {},
            '"protein" has 3 classes: "mid", "high" and "low"',
        ),
        (TABLE.assign(protein=""), {}, '"protein" has no values'),
        (TABLE.assign(protein=3), {}, '"protein" is constant'),
        (with_cell(TABLE, 3, "protein", "lost"), {}, 'row 5, column "protein"'),
        (TABLE[4:], {}, '"Zürich" has 4 samples'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_analysed_is_refused_with_the_cause(table, choices, message):
    with pytest.raises(InputError, match=message):
        load(table, **choices)


def test_unusable_sources_are_set_aside_and_a_lone_target_is_fine():
    table = TABLE.assign(site=["Zürich"] * 8 + ["Tiny"] * 2 + ["Flat"] * 10)
    table.loc[10:, "protein"] = 1
    studies = load(table)
    assert studies.sources == ()
    assert '"Tiny", with fewer than 3' in said(studies)
    assert '"Flat", with a constant outcome' in said(studies)


@pytest.mark.parametrize("name", ["id", "sample", "", "index"])
@pytest.mark.parametrize("numbers", [[*range(1, 9), *range(1, 13)], range(20)])
def test_row_numbers_are_neither_ids_nor_features(name, numbers):
    studies = guess(TABLE.assign(sample=list(numbers)).rename(columns={"sample": name}))
    assert studies.target.ids is None
    assert len(studies.feature_names) == 8


def test_numbers_from_one_are_ids_when_their_outcomes_agree_or_the_user_says_so():
    numbered = TABLE.assign(sample=[*range(1, 9), *range(1, 13)])
    assert load(numbered).target.ids
    numbered.loc[8:15, "protein"] = numbered.protein[:8].to_numpy()
    assert sorted(guess(numbered).target.ids) == list("12345678")
    assert guess(numbered, id=NO_COLUMN).target.ids is None


def test_one_sample_has_one_id_and_long_ids_stay_apart():
    ids = [f"1234567890123456789{row}" for row in range(7)] + ["s1", "S1 ", "NA", *TABLE["sample"][10:]]
    studies = load(TABLE.assign(sample=ids))
    assert len(set(studies.target.ids)) == 8
    assert set(studies.target.ids) & set(studies.sources[0].ids) == {"S1"}
    assert "" in studies.sources[0].ids
