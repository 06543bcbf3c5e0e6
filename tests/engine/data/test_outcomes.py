import numpy as np
import pytest

from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT
from engine.data.choices.request import ImportRequest
from engine.data.importing import read_tasks
from engine.presentation.importing.preview import look_over
from engine.presentation.importing.questions import question_of
from tests.engine.data.lab_tables import (
    ROLES,
    by_sample,
    file,
    guess,
    load,
    new_samples,
    request,
    said,
    study_table,
    with_cell,
)
from tests.grain import OUTCOMES, grain

TABLE = study_table(features=12)
EVENT = np.arange(20) % 3 > 0
"""Commoner than its opposite, so that only its name can make it the event."""


def with_classes(other, event, name="protein"):
    return TABLE.assign(protein=np.where(EVENT, event, other)).rename(columns={"protein": name})


@pytest.mark.parametrize(
    "classes",
    [
        *[("control", "case"), ("No", "Yes"), ("neg", "pos"), ("-", "+"), ("healthy", "CRC"), ("FALSE", "TRUE")],
        *[("non-smoker", "smoker"), ("none", "severe"), ("0", "1"), ("1", "2"), ("-1", "1"), ("N", "Y")],
    ],
    ids="/".join,
)
def test_the_event_is_known_by_its_name(classes):
    studies = load(with_classes(*classes))
    assert studies.classes == classes
    assert by_sample(studies, "outcome") == dict(zip(TABLE["sample"], EVENT, strict=True))
    assert f'Took "{classes[1]}" as the event' in said(studies)


@pytest.mark.parametrize("labels", [("Arabica", "Robusta"), ("5", "10"), ("<40", ">40")])
def test_otherwise_the_event_is_the_rarer_value_or_the_one_named(labels):
    assert load(with_classes(*labels)).classes == labels[::-1]
    named = load(with_classes(*labels), positive=labels[1].upper())
    assert (named.classes, named.notes) == (labels, ())


def test_two_numbers_can_stay_numbers():
    studies = load(with_classes(5, 10), positive="")
    assert studies.classes is None
    assert set(studies.target.outcome) == {5, 10}


def test_spellings_and_gaps_do_not_make_more_classes():
    table = with_cell(with_cell(with_classes("control", "case"), 1, "protein", "Case "), 2, "protein", "NA")
    outcomes = by_sample(load(table), "outcome")
    assert (outcomes["S01"], "S02" in outcomes) == (1, False)


@pytest.mark.parametrize(
    ("table", "choices", "message"),
    [
        (with_classes("control", "case"), {"positive": "ill"}, 'never "ill".*"case" and "control".*--positive'),
        (TABLE, {"positive": "1"}, "does not have classes"),
        (with_cell(with_classes("control", "case"), 3, "protein", "cse"), {}, '3 classes.*"cse"'),
        (with_cell(with_classes(0, 1), 3, "protein", "unsure"), {}, 'row 5, column "protein", holds "unsure"'),
        (with_classes("case", "case"), {}, 'always "case"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_two_classes_is_refused(table, choices, message):
    with pytest.raises(InputError, match=message):
        load(table, **choices)


@pytest.mark.parametrize(
    ("name", "labels"), [("group", ("control", "case")), ("diagnosis", ("UC", "CD")), ("species", ("a", "b"))]
)
@pytest.mark.parametrize("sites", [True, False])
def test_a_column_of_two_texts_is_guessed_as_the_outcome_and_not_as_the_study(name, labels, sites):
    table = with_classes(*labels, name)
    studies = guess(table if sites else table.drop(columns="site"))
    assert (studies.outcome_name, len(studies.all)) == (name, 1 + sites)


def test_the_outcome_of_new_samples_is_coded_as_in_training():
    table = with_classes("control", "case")

    def new(rows):
        return new_samples(rows, request(table, **ROLES))

    np.testing.assert_array_equal(new(with_cell(table[:4], 2, "protein", "")).outcome, [0, 1, np.nan, 0])
    np.testing.assert_array_equal(new(table[1:3]).outcome, [1, 1])
    assert new(table.drop(columns="protein")).outcome is None
    mistyped = new(with_cell(table, 2, "protein", "cse"))
    assert mistyped.outcome is None
    assert '"cse"' in said(mistyped)


def test_a_target_with_no_outcome_yet_is_planned():
    waiting = TABLE.assign(protein=TABLE.protein[8:])
    files = file(TABLE[:8].drop(columns=["site", "protein"]), "Zürich.csv"), file(TABLE[8:].drop(columns="site"))
    for studies in (load(waiting), load(*files, study=None)):
        assert (studies.target.name, studies.target.features.shape, studies.sources[0].size) == ("Zürich", (0, 12), 12)
        np.testing.assert_array_equal(np.sort(studies.unmeasured.features, axis=0), np.sort(TABLE.iloc[:8, 3:], axis=0))
        assert "Set aside" not in said(studies)


def test_an_outcome_under_another_name_is_not_taken_for_one_still_to_come():
    mine, theirs = TABLE[:8].drop(columns="site").rename(columns={"protein": "CP"}), TABLE[8:].drop(columns="site")
    with pytest.raises(InputError, match=r'no column "protein" in Zürich\.csv'):
        load(file(mine, "Zürich.csv"), file(theirs), study=None)


def test_a_new_study_has_every_study_as_a_source():
    studies = load(TABLE, target="")
    assert [(study.name, study.size) for study in studies.all] == [("New study", 0), ("Lyon", 12), ("Zürich", 8)]
    assert studies.unmeasured is None
    assert load(TABLE, study="", target="").sources[0].size == 20


def test_the_question_on_ordered_grades_offers_a_threshold_and_each_class():
    table = grain().drop(columns=OUTCOMES).assign(y=["mild", "severe", "moderate", "mild"] * 25)
    overview = look_over(
        ImportRequest((Input.from_text("lab.csv", table.to_csv(index=False)),), target="ours"), None, False, SILENT
    )
    cut, each = (read_tasks(pick.change.apply(overview.asked)) for pick in question_of(overview, None).picks)
    assert [task.studies.classes[1] for task in cut] == ["moderate or more"]
    assert [task.studies.classes[1] for task in each] == ["mild", "moderate", "severe"]
