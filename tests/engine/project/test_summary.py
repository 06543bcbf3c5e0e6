import zipfile
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.advice.analyse import analyse
from engine.advice.summarise import summarise
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.columns.request import ImportRequest
from engine.data.importing.steps import load_studies
from engine.data.importing.summary_format import read_summary, write_summary
from engine.data.studies import Study
from tests.small_lab import FEATURE, OUTCOME, SOURCE, TARGET, imported, lab_table

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1.poolwise-summary"
TABLE = lab_table()


def draft_of(table, *, exact=False, **roles):
    studies = imported(table[table.site == SOURCE], target=SOURCE, **roles).studies
    return summarise(studies, studies.target, exact=exact)


@pytest.fixture
def through_summary(tmp_path):
    """The studies of a table, with its source passed through a summary file."""

    def load(table, own=None, **roles):
        write_summary(draft_of(table, **roles).summary, path := tmp_path / "theirs.poolwise-summary")
        return imported(table[table.site == TARGET] if own is None else own, path, **roles).studies

    return load


def cross_products(study):
    study = getattr(study, "stand_ins", study)
    rows = np.column_stack([np.ones(study.size), study.features, study.outcome])
    return rows.T @ rows


def untidy(table):
    """With copies of rows, and a code for missing among the outcomes."""
    table = pd.concat([table, table.tail(3)], ignore_index=True)
    table.loc[30, OUTCOME] = -9999
    return table


def numbers(analysis):
    estimates = [analysis.snr, analysis.sources[0].ssr, *analysis.strategies.values()]
    lasso = analysis.debiased_lasso
    return [*np.ravel([astuple(each) for each in estimates]), lasso.snr, *lasso.ssr.values()]


@pytest.mark.parametrize(
    "table",
    [TABLE, lab_table(features=90), untidy(TABLE), lab_table(sizes=(24, 300))],
    ids=["tall", "wide", "untidy", "long"],
)
def test_a_summary_gives_the_answer_that_the_rows_give(through_summary, table):
    summarised, whole = analyse(through_summary(table)), analyse(imported(table).studies)
    assert summarised.recommendation.sources == (SOURCE,)
    np.testing.assert_allclose(numbers(summarised), numbers(whole), rtol=1e-6)
    np.testing.assert_allclose(summarised.predictor.coefficients, whole.predictor.coefficients, rtol=1e-6)
    assert any("could not be checked" in note.text for note in summarised.notes)


@pytest.mark.parametrize("features", [12, 90])
def test_the_file_has_no_row_or_id_and_depends_only_on_the_cross_products(tmp_path, features):
    table = lab_table(features)
    summary = draft_of(table).summary
    assert summary.factor.shape == (min(39, features + 1), features + 1)
    other_rows = pd.DataFrame(summary.stand_ins(), columns=[*(each.name for each in summary.features), OUTCOME])
    again = draft_of(other_rows.assign(site=SOURCE), id="").summary
    np.testing.assert_allclose(again.factor, summary.factor, atol=1e-7)
    write_summary(summary, path := tmp_path / "a.poolwise-summary")
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["manifest.json", "arrays/means.npy", "arrays/factor.npy"]
        assert b"sample-" not in archive.read("manifest.json")


def test_a_value_that_one_sample_alone_has_does_not_give_its_row_away():
    table = TABLE.assign(rare=(TABLE.index == 30) * 1.0)

    def outcome_by_arithmetic(draft):
        place = [feature.name for feature in draft.summary.features].index("rare")
        return draft.summary.means[-1] + draft.summary.factor[:, place] @ draft.summary.factor[:, -1]

    usual, exact = draft_of(table), draft_of(table, exact=True)
    assert outcome_by_arithmetic(exact) == pytest.approx(table[OUTCOME][30])
    assert outcome_by_arithmetic(usual) == pytest.approx(table[OUTCOME][24:].mean())
    assert all('"rare"' in draft.cautions[-1] for draft in (usual, exact))


def test_the_cautions_say_whether_features_outnumber_samples():
    assert draft_of(lab_table(90)).cautions[0].startswith("This summary is not anonymisation")
    assert "Here they do not" in draft_of(TABLE).cautions[0]


def test_genotypes_and_categories_are_recoded_as_the_recipient_codes_them(through_summary):
    rng, own = np.random.default_rng(1), TABLE.site == TARGET
    table = TABLE.assign(
        snp=rng.choice(["CC", "CT", "TT"], 64),
        soil=np.where(own, rng.choice(["clay", "loam", "sand"], 64), rng.choice(["clay", "loam"], 64)),
    )
    summarised, whole = through_summary(table, features=("soil",)), imported(table, features=("soil",)).studies
    assert summarised.feature_names == whole.feature_names
    np.testing.assert_allclose(cross_products(summarised.sources[0]), cross_products(whole.sources[0]), atol=1e-6)


def test_features_are_matched_by_name_and_a_taken_study_name_is_changed(through_summary):
    own = lab_table(seed=1).iloc[:, ::-1].rename(columns={"f1": " F1", "f2": "ours alone"})
    studies = through_summary(TABLE, own)
    assert [source.name for source in studies.sources] == [SOURCE, f"{SOURCE} (summary)"]
    assert len(studies.feature_names) == studies.target.features.shape[1] == 12
    assert np.array(studies.feature_names)[studies.sources[1].stand_ins.lacks].tolist() == ["ours alone"]
    assert studies.sources[1].stand_ins.features[:, studies.feature_names.index("F1")].mean() == pytest.approx(
        TABLE.f1[24:].mean()
    )


def test_wavelengths_that_are_rounded_differently_still_match(through_summary):
    theirs, ours = ({f"f{j}": f"{1000 + 2.01532 * j:.{digits}f}" for j in range(1, 12)} for digits in (5, 3))
    studies = through_summary(TABLE.rename(columns=theirs), TABLE[:24].rename(columns=ours))
    assert set(studies.feature_names) == set(ours.values())


@pytest.mark.parametrize(
    ("own", "roles", "words"),
    [
        (TABLE, {}, "already among the studies"),
        (TABLE[:24].rename(columns={OUTCOME: "fat"}), {"outcome": "fat"}, "summarises the outcome"),
        (TABLE[:24].rename(columns=lambda name: name.replace("f", "g")), {}, "shares 1 feature with"),
        (TABLE[:24], {"target": SOURCE}, "can only be a source"),
    ],
)
def test_a_summary_that_does_not_fit_is_refused(tmp_path, own, roles, words):
    write_summary(draft_of(TABLE).summary, path := tmp_path / "theirs.poolwise-summary")
    with pytest.raises(InputError, match=words):
        imported(own, path, **roles)


def test_a_summary_alone_or_of_an_absurd_size_is_refused(tmp_path):
    with pytest.raises(InputError, match="can only be a source"):
        load_studies(ImportRequest.of(VERSION_1))
    write_summary(replace(draft_of(TABLE).summary, size=10**12), path := tmp_path / "a.poolwise-summary")
    with pytest.raises(InputError, match="too large"):
        read_summary(Input.from_path(path))


def test_a_version_1_summary_still_loads():
    studies = imported(TABLE[:24], VERSION_1, outcome=None).studies
    (source,), summary = studies.sources, read_summary(Input.from_path(VERSION_1))
    assert (source.name, source.size, isinstance(source, Study), studies.outcome_name) == (
        "Partner",
        30,
        False,
        OUTCOME,
    )
    assert FEATURE in studies.feature_names
    assert (source.stand_ins.outcome.mean(), source.stand_ins.outcome.var()) == pytest.approx((10.11607, 0.77529668))
    assert summary.factor.shape == (13, 13)
