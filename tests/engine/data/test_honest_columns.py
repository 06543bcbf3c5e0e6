"""Columns that a name, or a look at one file, would misjudge; each beside a twin on which the guess must fire."""

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import InputError
from engine.data.choices import edits
from engine.data.columns.column import Apart
from engine.data.importing import read_studies, run_import
from tests.clinic import followed, trial
from tests.engine.data.lab_tables import (
    ROLES,
    asking,
    assert_same,
    by_id,
    file,
    guess,
    load,
    new_samples,
    request,
    said,
    with_cell,
    with_features,
)

TABLE, RNG = trial(), np.random.default_rng(0)
SMALL = TABLE[["protein", "weight", "CRP"]][:50]


def is_feature(name, table, **choices):
    return name in {feature.column_name for feature in guess(table, **{"outcome": "protein"} | choices).features}


@pytest.mark.parametrize(
    ("name", "first", "shuffled", "effect", "expected"),
    [
        ("Zq", 20, False, 0, True),
        ("day", 1, False, 0, True),
        ("Zq", 1, True, 0.2, True),
        ("Zq", 1, True, 0, False),
        ("Zq", 1, False, 0.2, False),
        ("Zq", 101, False, 0.2, False),
        ("Zq", 5020, False, 0.2, False),
        ("X", 1, True, 0.2, False),
        ("sample", 20, True, 0.2, False),
    ],
)
def test_steps_are_a_variable_unless_they_look_like_a_numbering(name, first, shuffled, effect, expected):
    steps = first + (RNG.permutation(50) if shuffled else np.arange(50))
    assert is_feature(name, SMALL.assign(**{name: steps}, protein=SMALL.protein + effect * steps)) == expected


def test_the_outcomes_ranks_are_no_feature():
    assert not is_feature("place", SMALL.assign(place=SMALL.protein.rank(method="first").astype(int)))


@pytest.mark.parametrize(
    ("name", "low", "expected"), [("arachidate", 4e4, True), ("date", 4e5, True), ("date", 4e4, False)]
)
def test_a_date_has_both_the_name_and_the_values(name, low, expected):
    assert is_feature(name, SMALL.assign(**{name: RNG.uniform(low, 1.3 * low, 50).round()})) == expected


def test_a_flag_called_patient_is_no_id():
    assert is_feature("patient", SMALL.assign(patient=[0, 1] * 25))


@pytest.mark.parametrize(
    ("time", "status", "levels", "spread"),
    [
        ("reaction_time", "status", (0, 1), 1),
        ("time", "status", ("patient", "control"), 1),
        ("time", "status", (0, 1), 0.1),
        ("year", "dead", (0, 1), 0.01),
        ("height", "event", (0, 1), 0.05),
    ],
)
def test_a_plain_time_beside_a_flag_is_no_time_to_an_event(time, status, levels, spread):
    table = TABLE.assign(**{time: 400 * np.exp(spread * RNG.normal(size=300)), status: RNG.choice(levels, 300)})
    assert asking(table, outcome=time).survival is None


def test_a_time_with_an_unknown_name_beside_a_flag_for_censoring_is_a_question():
    table = followed()[0].rename(columns={"os_months": "Zq", "os_status": "censored"})
    with pytest.raises(InputError, match='"Zq" may be a time'):
        asking(table, outcome="Zq")


def responding(names=("OS_Months", "OS_Event"), response="Response"):
    rng = np.random.default_rng(1)
    responds = TABLE.protein + 1.5 * rng.normal(size=300) > 12.5
    life, end = rng.gamma(3, np.where(responds, 14, 2.5)), rng.uniform(10, 60, 300)
    later = {names[0]: np.minimum(life, end).round(1), names[1]: (life <= end) + 0}
    return TABLE.drop(columns="protein").assign(**later, **{response: responds + 0})


@pytest.mark.parametrize("names", [("OS_Months", "OS_Event"), ("time", "status"), ("T", "E"), ("followup", "dead")])
def test_survival_does_not_predict_a_response_nor_the_reverse_unless_asked(names):
    table = responding(names)
    assert load(table, outcome="Response").set_apart == dict.fromkeys(names, Apart.LATER)
    assert load(table, outcome=names[0]).set_apart == {"Response": Apart.LATER}
    assert "Response" in load(table, outcome=names[0], features=("Response",)).feature_names


@pytest.mark.parametrize("name", ["prior response", "heart failure", "stage"])
def test_what_is_known_at_the_start_stays_however_well_it_predicts(name):
    table = responding(response=name).assign(**{"years since diagnosis": RNG.exponential(3, 300)})
    assert load(table, outcome="OS_Months").set_apart == {}


def test_a_response_that_says_nothing_of_the_outcome_stays():
    assert (
        load(
            responding().assign(Response=np.random.default_rng(5).integers(2, size=300)), outcome="OS_Months"
        ).set_apart
        == {}
    )


def people(size=5, in_features=1.0, count=25):
    rng, person = np.random.default_rng(2), np.repeat(np.arange(count), size)
    values = in_features * rng.normal(size=(count, 6))[person] + 0.3 * rng.normal(size=(len(person), 6))
    table = pd.DataFrame(values, columns=list("abcdef"))
    names = np.array(
        [first + last for first in ("An", "Bo", "Cy", "Di", "Ed") for last in ("a", "el", "ine", "o", "us")]
    )
    return table.assign(protein=rng.normal(size=count)[person] + 0.3 * rng.normal(size=len(person))), names[person]


@pytest.mark.parametrize(
    ("name", "size", "in_features", "is_group"),
    [
        ("Zq", 5, 1, True),
        ("Zq", 20, 1, True),
        ("type", 5, 1, True),
        ("Zq", 5, 0, True),
        ("variety", 5, 0, False),
        ("Zq", 20, 0, False),
    ],
)
def test_names_that_explain_the_outcome_are_a_group_unless_new_samples_will_share_them(
    name, size, in_features, is_group
):
    table, names = people(size, in_features)
    assert guess(table.assign(**{name: names}), outcome="protein").group == (name if is_group else "")


def test_a_measurement_or_a_band_is_no_group():
    rng = np.random.default_rng(3)
    size = rng.lognormal(3, 1, 300)
    table = with_features(size[:, None] * rng.lognormal(0, 0.3, (300, 6)), list("abcdef"))
    table = table.assign(protein=size * rng.lognormal(0, 0.3, 300), seconds=size.round().astype(int))
    ages = [f"Ages {low}-{low + 9}" for low in np.minimum(size, 99).astype(int) // 5 * 5]
    assert guess(table.drop(columns="site").assign(ages=ages), outcome="protein").group == ""


VARIETIES = np.array(
    [a + b for a in ("Oak", "Elm", "Ash", "Fir", "Yew", "Box") for b in ("ley", "ton", "ham", "by", "ford", "field")]
)


@pytest.mark.parametrize("own", [12, 80])
@pytest.mark.parametrize(
    "cells",
    [
        VARIETIES[np.arange(300) % 34],
        np.where(np.arange(300) % 50 == 49, "Freeman", (np.arange(300) % 20 + 11).astype(str)),
        np.where(np.arange(300) < 80, "NA", np.resize(["EU", "AS", "NA"], 300)),
        np.resize(["1. Yes", "2. No"], 300),
    ],
)
def test_a_column_has_one_kind_whichever_file_holds_its_rows(cells, own):
    table = TABLE.assign(variety=cells, site=np.where(TABLE.index < own, "Zürich", "Lyon"))
    apart = load(file(table[:own], "a.csv"), file(table[own:], "b.csv"))
    assert_same(apart, load(table))
    assert (apart.sources[0].lacks, any(name.startswith("variety = ") for name in apart.feature_names)) == (None, True)


def test_na_is_a_level_beside_codes_and_a_gap_beside_words():
    table = TABLE.assign(origin=["EU", "NA", "AS"] * 100, colour=["red", "NA", "blue"] * 100)
    studies, lone = load(table), new_samples(table[1:2], request(table, **ROLES))
    assert (by_id(studies, "origin = NA")["S001"], "colour = NA" in studies.feature_names) == (1, False)
    assert lone.features[0, studies.feature_names.index("origin = NA")] == 1
    assert "origin = NA" not in load(table, gaps=("origin=NA",)).feature_names


def test_a_word_among_whole_measurements_is_still_a_question():
    with pytest.raises(InputError, match='holds "Refused"'):
        load(with_cell(TABLE, [3, 8], "glucose", "Refused"))


@pytest.mark.parametrize("labels", [("North", "South", "East"), (1, 2, 3)])
@pytest.mark.parametrize("table", [TABLE, with_features(RNG.normal(size=(300, 40)), [f"g{j}" for j in range(40)])])
def test_a_site_that_predicts_the_outcome_is_a_covariate_that_new_samples_may_lack(table, labels):
    sited = table.assign(hospital=np.resize(labels, 300), protein=table.protein + np.resize([0, 9, -9], 300))
    studies = asking(sited)
    assert ({each.column_name for each in studies.covariates}, studies.set_apart) == ({"hospital"}, {})
    assert np.isnan(new_samples(table[:1], request(sited, **ROLES)).features[0, -2:]).all()
    assert asking(sited.assign(protein=table.protein)).covariates == load(sited, ignore=("hospital",)).covariates == ()


@pytest.mark.parametrize("word", ["NM", "SNP", "Gene"])
@pytest.mark.parametrize("row", [0, 3])
def test_a_label_that_could_be_a_corner_cell_is_no_header(word, row):
    table = with_cell(TABLE.assign(sample=[f"S{row:03d}" for row in range(300)]), row, "sample", word)
    assert_same(load(table), load(TABLE))


def test_a_small_source_of_categories_is_no_sample_sheet():
    table = TABLE[["protein", "sex", "smoking", "diabetes"]].assign(protein=np.where(TABLE.protein > 12, "yes", "no"))
    assert len(guess(file(table[:250], "a.csv"), file(table[250:], "b.csv"), outcome="protein").sources) == 1


def test_hours_of_study_name_no_studies():
    table = TABLE.drop(columns="site").assign(study=RNG.uniform(0, 30, 300).round(1))
    assert len(guess(file(table[:80], "a.csv"), file(table[80:], "b.csv"), outcome="protein").all) == 2


def test_prose_with_line_breaks_and_commas_is_one_cell():
    prose = "Seen.\n" + ", ".join(["then this"] * 20)
    assert "text" in said(load(with_cell(TABLE.assign(notes="all fine"), 5, "notes", prose)))


def test_an_added_file_belongs_to_its_study_whatever_a_later_file_is_called(tmp_path):
    paths = [tmp_path / name for name in ("a/mine.csv", "a/results.csv", "b/results.csv", "b/mine.csv")]
    for path, rows in zip(paths, (TABLE[:40], TABLE[40:60], TABLE[60:160], TABLE[160:]), strict=True):
        path.parent.mkdir(exist_ok=True)
        rows.drop(columns="site").to_csv(path, index=False)
    settled = read_studies(edits.with_paths(request(outcome="protein"), paths[:1]))[0].request
    grown = edits.with_paths(edits.with_more_of_target(settled, paths[1:2]), paths[2:])
    for target in ("mine", "results"):
        studies = read_studies(edits.with_role(grown, "target", target))[1]
        assert {study.name: study.size for study in studies.all} == {"mine": 60, "results": 100, "b": 140}


def test_the_users_choices_come_back_as_they_were_given():
    asked = run_import(
        given := request(with_cell(TABLE, 0, "glucose", 0), outcome="PROTEIN", lows=("trace",))
    ).trace.asked
    assert vars(asked) | {"files": ()} == vars(given) | {"files": ()}
