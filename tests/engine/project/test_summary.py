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
from engine.base.progress import SILENT
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies
from engine.data.sources.summary_format import read_summary, write_summary
from engine.data.sources.summary_sources import with_summary
from engine.data.studies import Study
from engine.presentation.text.documents.summary_words import cautions
from tests.instruments import counts, spectra
from tests.known_truth import Setting, World, together
from tests.small_lab import FEATURE, OUTCOME, SOURCE, TARGET, imported, lab_table

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1.poolwise-summary"
TABLE = lab_table()


def summary_of(table, *, exact=False, **roles):
    studies = imported(table[table.site == SOURCE], target=SOURCE, **roles).studies
    return summarise(studies, studies.target, exact=exact)


@pytest.fixture
def through_summary(tmp_path):
    """The studies of a table, with its source passed through a summary file."""

    def load(table, own=None, *, exact=True, **roles):
        write_summary(summary_of(table, exact=exact, **roles), path := tmp_path / "theirs.poolwise-summary")
        return imported(table[table.site == TARGET] if own is None else own, path, **roles).studies

    return load


def cross_products(study):
    study = getattr(study, "synthetic", study)
    rows = np.column_stack([np.ones(study.size), study.features, study.outcome])
    return rows.T @ rows


def untidy(table):
    """With copies of rows, and a code for missing among the outcomes."""
    table = pd.concat([table, table.tail(3)], ignore_index=True)
    table.loc[30, OUTCOME] = -9999
    return table


def numbers(analysis):
    estimates = [analysis.sources[0].ssr, analysis.recommendation.measured_rmse, analysis.pooling.gain]
    lasso = analysis.debiased_lasso
    return [*np.ravel([astuple(each) for each in estimates]), lasso.snr, *lasso.ssr.values()]


@pytest.mark.parametrize(
    "table",
    [TABLE, lab_table(features=90), untidy(TABLE), lab_table(sizes=(24, 300))],
    ids=["tall", "wide", "untidy", "long"],
)
def test_an_exact_summary_gives_the_answer_that_the_rows_give(through_summary, table):
    summarised, whole = analyse(through_summary(table)), analyse(imported(table).studies)
    assert summarised.recommendation.sources == (SOURCE,)
    np.testing.assert_allclose(numbers(summarised), numbers(whole), rtol=1e-6)
    # Without its rows, the source's own error is known only by generalised cross-validation.
    assert summarised.recommendation.rmse.value == pytest.approx(whole.recommendation.rmse.value, rel=0.04)
    rows = imported(table).studies.target.features
    rows = rows[whole.predictor.predict(rows) < 13]  # Cross-products do not hold the range that bounds the others.
    np.testing.assert_allclose(summarised.predictor.predict(rows), whole.predictor.predict(rows), rtol=1e-6)
    assert any("could not be checked" in note.text for note in summarised.notes)


@pytest.mark.parametrize("features", [12, 90])
def test_the_file_has_no_row_or_id_and_depends_only_on_the_cross_products(tmp_path, features):
    table = lab_table(features)
    summary = summary_of(table, exact=True)
    assert summary.factor.shape == (min(39, features + 1), features + 1)
    other_rows = pd.DataFrame(summary.synthetic_rows(), columns=[*(each.name for each in summary.features), OUTCOME])
    again = summary_of(other_rows.assign(site=SOURCE), exact=True, id="")
    np.testing.assert_allclose(again.factor, summary.factor, atol=1e-7)
    write_summary(summary, path := tmp_path / "a.poolwise-summary")
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["manifest.json", "arrays/means.npy", "arrays/factor.npy"]
        assert b"sample-" not in archive.read("manifest.json")


def linked_markers(size, seed=0):
    rng = np.random.default_rng(seed)
    flips = rng.random((2, size, 600)) < np.where(np.arange(600) % 50, 0.01, 0.5)
    rows = 1.0 * (np.cumsum(flips, axis=2) % 2).sum(axis=0)
    signal = rows @ rng.normal(size=600)
    return rows, 2 * (signal - signal.mean()) / signal.std() + rng.normal(size=size)


def shared(features, outcome, names=None, **options):
    studies = together(Study("theirs", features, outcome), names=names)
    return summarise(studies, studies.target, **options)


def test_rows_are_rebuilt_from_exact_cross_products_and_the_caution_says_so():
    rows, outcome = linked_markers(60)
    summary = shared(rows, outcome, exact=True)
    products, means = summary.factor.T @ summary.factor, summary.means
    # Where two markers differ in one sample alone, the difference of their cross-products is that sample's row.
    guesses = means[:-1] + np.vstack([np.diff(products[:-1, :-1], axis=0), -np.diff(products[:-1, :-1], axis=0)])
    assert sum((np.abs(guesses - row) < 1e-6).all(axis=1).any() for row in rows) > 40
    assert "equal to handing over the data" in cautions(summary)[0]


def test_no_row_is_rebuilt_from_a_model_even_by_someone_who_knows_all_the_others():
    rows, outcome = linked_markers(60)
    summary = shared(rows, outcome)
    assert summary.means is None is summary.factor
    scale = rows.var(axis=0) if summary.model.preparation == "none" else 1
    for unknown in range(0, 60, 6):
        # Ridge coefficients are a sum of the rows. What the known rows leave of them is a multiple of the last one's.
        known = np.linalg.qr(np.delete(rows, unknown, axis=0).T)[0]
        left, own = (each - known @ (each @ known) for each in (summary.model.coefficients * scale, rows[unknown]))
        guess = rows[unknown] - own + left * (left @ own) / (left @ left)
        assert (
            np.mean(guess.round() != rows[unknown]) > 0.5 * np.mean((rows[unknown] - own).round() != rows[unknown]) > 0
        )


def test_a_model_is_blurred_anew_each_time_so_that_its_noise_cannot_be_subtracted():
    first, second = (shared(*linked_markers(60)).model.coefficients for _ in range(2))
    assert np.mean(first != second) > 0.3


def test_a_model_says_nothing_of_a_feature_that_few_samples_have():
    summary = summary_of(TABLE.assign(**{"f12": 1.0 * TABLE.index.isin([30, 31])}))
    assert summary.model.coefficients[[feature.name for feature in summary.features].index("f12")] == 0


@pytest.mark.parametrize("kind", ["markers", "counts", "spectra", "spectra on another grid"])
def test_a_model_lends_nearly_what_its_rows_do(tmp_path, kind):
    maker = {"markers": lambda size: (*linked_markers(size), None), "counts": counts}.get(kind, spectra)
    rows, outcome, names = maker(725)
    theirs = slice(None, None, 2 if "grid" in kind else 1)
    summary = shared(rows[:200, theirs], outcome[:200], names and names[theirs])
    write_summary(summary, path := tmp_path / "a.poolwise-summary")
    own = together(target := Study("ours", rows[200:225], outcome[200:225]), names=names)
    through = analyse(with_summary(own, read_summary(Input.from_path(path)), "a", SILENT))
    whole = analyse(together(target, Study("theirs", rows[:200], outcome[:200]), names=names))
    r2 = [
        1 - np.mean((each.predictor.predict(rows[225:]) - outcome[225:]) ** 2) / outcome.var()
        for each in (through, whole)
    ]
    assert r2[0] > r2[1] - 0.1
    (source,) = through.sources
    assert (source.keep, source.worth.value > 0, source.ssr.value < 0.6) == (True, True, True)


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
    assert np.array(studies.feature_names)[studies.sources[1].synthetic.lacks].tolist() == ["ours alone"]
    assert studies.sources[1].synthetic.features[:, studies.feature_names.index("F1")].mean() == pytest.approx(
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
    write_summary(summary_of(TABLE, exact=True), path := tmp_path / "theirs.poolwise-summary")
    with pytest.raises(InputError, match=words):
        imported(own, path, **roles)


def test_a_summary_alone_or_of_an_absurd_size_is_refused(tmp_path):
    with pytest.raises(InputError, match="can only be a source"):
        load_studies(ImportRequest.of(VERSION_1))
    write_summary(replace(summary_of(TABLE, exact=True), size=10**12), path := tmp_path / "a.poolwise-summary")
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
    assert (source.synthetic.outcome.mean(), source.synthetic.outcome.var()) == pytest.approx((10.11607, 0.77529668))
    assert summary.factor.shape == (13, 13)


def test_a_version_2_summary_still_loads():
    summary = read_summary(Input.from_path(VERSION_1.with_name("version-2.poolwise-summary")))
    assert (summary.study, summary.size, summary.classes) == ("Far lab", 80, ("control", "case"))
    assert (summary.means, summary.factor, summary.features[0].name) == (None, None, "taxon_1")
    assert summary.model.coefficients.shape == (24,)
    assert summary.model.coefficients.any()


@pytest.mark.parametrize(("features", "active"), [(600, 0), (80, 0), (600, 4)])
def test_a_model_does_not_give_its_samples_own_noise_to_someone_who_has_their_features(features, active):
    world = World(Setting(features, target_size=120, snr=3, active=active), 1)
    study = world.studies().target
    noise, model = study.outcome - study.features @ world.coefficients, shared(study.features, study.outcome).model
    rows = (study.features - study.features.mean(axis=0)) / study.features.std(axis=0)
    # For ridge, y = (K + λI)K⁺Xβ. For the Lasso, Xᵀ(y − Xβ) = λ·sign(β) on its features.
    fitted = study.features @ model.coefficients
    fitted -= fitted.mean()
    duals = (
        np.linalg.pinv(rows @ rows.T, 1e-9) @ fitted,
        np.linalg.pinv(rows[:, used := model.coefficients != 0].T) @ np.sign(model.coefficients[used]),
    )
    guesses = (fitted + weight * dual for dual in duals for weight in np.logspace(-4, 5, 28))
    assert max(np.corrcoef(guess, noise)[0, 1] for guess in guesses) < (0.4 if active else 0.5)
