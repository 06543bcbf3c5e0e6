"""Outcomes as studies record them, and new samples that are written otherwise than the studies."""

import numpy as np
import pandas as pd
import pytest

from engine.base.choices import NeedsChoice
from engine.base.decisions import DecisionKind
from engine.base.errors import InputError
from engine.data.columns.column import Apart
from engine.data.importing import load_studies, read_studies
from tests.engine.data.lab_tables import file, guess, new_samples, request
from tests.engine.data.test_typed_cells import TABLE, column, decided, reopened

ILL = (TABLE.y > TABLE.y.median()).to_numpy().astype(int)
OWN = np.arange(120) < 50


def outcomes(studies):
    pairs = (pair for study in studies.all for pair in zip(study.ids, study.outcome.tolist(), strict=True))
    return [value for _, value in sorted(pairs)]


def coded(own, other, events=ILL):
    return np.where(OWN, np.array(own, object)[events], np.array(other, object)[events])


@pytest.mark.parametrize("one_file", [False, True])
@pytest.mark.parametrize(
    ("own", "other"),
    [
        ((0, 1), (1, 2)),
        ((1, 2), (0, 1)),
        (("control", "case"), (0, 1)),
        ((0, 1), ("No", "Yes")),
        (("control", "case"), ("healthy", "case")),
    ],
)
def test_classes_that_are_coded_apart_are_aligned(own, other, one_file, tmp_path):
    table = TABLE.assign(y=coded(own, other))
    files = [table.assign(study=np.where(OWN, "mine", "b"))] if one_file else [table[OWN], file(table[~OWN], "b.csv")]
    studies = load_studies(reopened(request(*files, target="mine" if one_file else None), tmp_path))
    assert outcomes(studies) == ILL.tolist()
    assert studies.classes == tuple(map(str, own))
    assert decided(studies, DecisionKind.RECODED)[0].text.startswith('"b" codes "y" in its own way')


@pytest.mark.parametrize(("other", "why"), [((2, 1), "order is reversed"), (("A", "B"), "not evident")])
def test_a_coding_in_doubt_names_the_study(other, why):
    table = TABLE.assign(y=coded((0, 1), other))
    with pytest.raises(InputError, match=f'"partner" codes "y".*{why}'):
        read_studies(request(table[OWN], file(table[~OWN], "partner.csv")))


def test_two_diseases_beside_one_control_and_a_coding_kept_as_written_are_not_aligned():
    table = TABLE.assign(y=coded(("control", "cancer"), ("control", "diseased")))
    with pytest.raises(NeedsChoice, match="has 3 classes"):
        guess(table[OWN], file(table[~OWN], "b.csv"))
    table = TABLE.assign(y=coded((0, 1), (1, 2)))
    assert outcomes(guess(table[OWN], file(table[~OWN], "b.csv"), as_written=("classes",))) == table.y.tolist()


DAYS = np.random.default_rng(3).exponential(500, 120).round() + 1
TIMED = TABLE.drop(columns="y")


def follow_up(studies):
    pairs = (pair for study in studies.all for pair in zip(study.ids, study.follow_up.tolist(), strict=True))
    return [value for _, value in sorted(pairs)]


def test_a_status_that_is_coded_apart_is_aligned():
    table = TIMED.assign(os_days=DAYS, os_status=coded(("Alive", "Dead"), (1, 2)))
    studies = guess(table[OWN], file(table[~OWN], "b.csv"), outcome="os_days")
    assert follow_up(studies) == np.c_[DAYS, ILL].tolist()


DEATHS = TIMED.assign(
    vital_status=np.where(ILL, "Dead", "Alive"),
    days_to_death=np.where(ILL, DAYS, np.nan),
    days_to_last_followup=np.where(ILL, DAYS // 2, DAYS),
)


def test_the_living_take_their_time_from_the_last_follow_up(tmp_path):
    asked = reopened(request(DEATHS, outcome="days_to_death"), tmp_path)
    studies = load_studies(asked)
    assert follow_up(studies) == np.c_[DAYS, ILL].tolist()
    assert studies.set_apart == {"days_to_last_followup": Apart.FOLLOW_UP}
    assert new_samples(DEATHS, asked).outcome.tolist() == DAYS.tolist()


def test_the_dead_take_their_time_from_the_day_of_death():
    table = DEATHS.assign(days_to_last_followup=np.where(ILL, np.nan, DAYS))
    assert follow_up(guess(table, outcome="days_to_last_followup")) == np.c_[DAYS, ILL].tolist()


@pytest.mark.parametrize(
    ("lacking", "cause"),
    [("days_to_last_followup", 'empty where "vital_status" is "Alive"'), ("vital_status", "seem censored")],
)
def test_only_the_dead_are_never_fitted(lacking, cause):
    with pytest.raises(InputError, match=cause):
        guess(DEATHS.drop(columns=lacking), outcome="days_to_death")


def replicated(count, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.5, (120, count))
    return pd.DataFrame((TABLE.y.to_numpy()[:, None] + noise).round(2), columns=list("abcdef")[:count])


@pytest.mark.parametrize("count", [2, 3, 6])
@pytest.mark.parametrize("outcome", ["y", "a"])
def test_replicates_and_their_mean_are_no_features(count, outcome):
    replicates = replicated(count)
    replicates.loc[::9, "b"] = np.nan
    table = pd.concat([TABLE.assign(y=replicates.mean(axis=1).round(1)), replicates], axis=1)
    assert set(guess(table, outcome=outcome).feature_names) == {"mass", "stature", "sbp"}


@pytest.mark.parametrize("summary", ["mean", "median", "max"])
def test_the_replicates_scatter_is_no_feature_either(summary):
    replicates = replicated(3)
    table = TABLE.assign(y=replicates.agg(summary, axis=1), spread=replicates.sem(axis=1).round(3))
    assert set(guess(pd.concat([table, replicates], axis=1)).feature_names) == {"mass", "stature", "sbp"}


@pytest.mark.parametrize("seed", range(5))
def test_other_measures_of_the_outcome_are_features(seed):
    assert not guess(pd.concat([TABLE, replicated(6, seed)], axis=1)).set_apart
    rare = np.random.default_rng(seed).poisson(0.03, (120, 3)) * [1.3, 2.1, 0.7]
    table = TABLE.assign(y=rare[:, 0] * (1 + np.arange(120) / 99), a=rare[:, 1], b=rare[:, 2])
    assert Apart.REPLICATE not in guess(table).set_apart.values()


@pytest.mark.parametrize("numbered", [False, True])
def test_a_sheet_may_have_a_row_for_each_replicate(numbered, tmp_path):
    plots = replicated(3).assign(id=TABLE.id).melt("id", var_name="rep", value_name="z")
    sheet = file(plots if numbered else plots.drop(columns="rep"), "plots.csv")
    target = load_studies(reopened(request(TIMED, samples=(sheet,), outcome="z"), tmp_path)).target
    assert sorted(zip(target.ids, target.outcome, strict=True)) == sorted(zip(plots.id, plots.z, strict=True))
    assert target.features[:, 0].tolist() == TABLE.set_index("id").mass[list(target.ids)].tolist()


def test_two_cohorts_that_share_their_ids_are_no_replicates():
    sheet = file(pd.DataFrame({"id": TABLE.id[:60].tolist() * 2, "z": TABLE.y}), "sheet.csv")
    with pytest.raises(NeedsChoice, match="the two rows differ"):
        guess(TIMED[:60], samples=(sheet,), outcome="z")


@pytest.mark.parametrize("words", [("FALSE", "TRUE"), ("no", "Yes"), ("F", "T")])
def test_new_samples_may_spell_a_flag_in_words(words):
    flags = np.arange(120) % 2
    asked, new = request(TABLE.assign(treated=flags)), TABLE.assign(treated=np.array(words)[flags])
    assert column(new_samples(new, asked), asked, "treated").tolist() == flags.tolist()
    with pytest.raises(InputError, match="not a number"):
        new_samples(new, request(TABLE.assign(treated=flags + 1)))


MEANS = np.geomspace(0.2, 200, 40)
TAXA = pd.DataFrame(np.random.default_rng(4).poisson(MEANS, (120, 40))).add_prefix("s__taxon_")


@pytest.mark.parametrize("shares", [False, True])
def test_taxa_that_a_new_table_omits_count_zero(shares):
    taxa = TAXA.div(TAXA.sum(axis=1), axis=0) if shares else TAXA
    asked, few = request(taxa.assign(y=TABLE.y)), taxa[:2]
    seen = few.loc[:, few.any()]
    assert seen.shape[1] < 39
    np.testing.assert_array_equal(new_samples(seen, asked).features, new_samples(few, asked).features)
    for lost in (seen.drop(columns="s__taxon_39"), few.drop(columns="s__taxon_12")):
        with pytest.raises(InputError, match="lacks"):
            new_samples(lost, asked)


def test_a_marker_that_a_new_table_omits_is_not_zero():
    markers = TAXA.clip(upper=2).assign(y=TABLE.y)
    with pytest.raises(InputError, match="lacks"):
        new_samples(markers[:2].loc[:, markers[:2].any()], request(markers))
