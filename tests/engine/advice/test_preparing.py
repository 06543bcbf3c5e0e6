"""Data as instruments write them: what they are taken for, how they are prepared, and what the checks leave alone."""

import numpy as np
import pytest
from scipy.signal import savgol_filter
from scipy.stats import rankdata, zscore
from sklearn.linear_model import RidgeCV

from engine.advice.analyse import analyse
from engine.advice.preparing.recognise import fit_preparation, recognise
from engine.advice.results.options import Options
from engine.advice.results.preparation import FeatureKind
from engine.base.errors import InputError
from engine.data.studies import Study
from tests import instruments
from tests.known_truth import together


def made(kind, size=200):
    rng = np.random.default_rng(0)
    reads, _, names = instruments.counts(size)
    rows = {
        FeatureKind.COUNTS: reads,
        FeatureKind.SHARES: 100 * reads / reads.sum(axis=1, keepdims=True),
        FeatureKind.INTENSITIES: np.exp(9 + rng.normal(size=reads.shape)),
        FeatureKind.GENOTYPES: 1.0 * rng.binomial(2, 0.3, reads.shape),
        FeatureKind.MEASUREMENTS: np.log1p(reads) + rng.normal(size=reads.shape),
    }
    return instruments.spectra(size)[::2] if kind is FeatureKind.SPECTRA else (rows[kind], names)


def prepared(name, rows, names):
    preparation = fit_preparation(name, recognise(rows, names), rows, np.ones(len(names), bool))
    return preparation, preparation.apply(rows)


def split(rows, outcome, names, own=50, lent=100, **more):
    """Studies of the first rows, and the rest to test on."""
    parts = {"target": slice(own), "source": slice(own, own + lent)}
    studies = (Study(name, rows[part], outcome[part]) for name, part in parts.items() if len(outcome[part]))
    return together(*studies, names=names, **more), rows[own + lent :], outcome[own + lent :]


def rmse(analysis, rows, outcome):
    return np.sqrt(np.mean((analysis.predictor.predict(rows) - outcome) ** 2))


@pytest.mark.parametrize("kind", FeatureKind)
def test_each_kind_is_recognised_in_any_order_of_the_columns(kind):
    rows, names = made(kind)
    order = np.random.default_rng(1).permutation(len(names))
    assert recognise(rows, names).kind is recognise(rows[:, order], [names[j] for j in order]).kind is kind


@pytest.mark.parametrize("order", [1, 2])
def test_derivatives_are_scipys_along_the_wavelengths_however_the_columns_lie(order):
    rows, names = made(FeatureKind.SPECTRA)
    places = np.random.default_rng(1).permutation(len(names))
    preparation, found = prepared(f"snv-derivative{order}", rows[:, places], [names[j] for j in places])
    expected = savgol_filter(zscore(rows, axis=1), preparation.window(order), 2, deriv=order, mode="nearest")
    assert found == pytest.approx(expected[:, places], abs=1e-12)


def test_log_ratios_sum_to_nothing_and_ignore_the_depth():
    rows, names = made(FeatureKind.COUNTS)
    preparation, found = prepared("log-ratios", rows, names)
    logs = np.log(rows / rows.sum(axis=1, keepdims=True) + preparation.offsets)
    assert found == pytest.approx(logs - logs.mean(axis=1, keepdims=True))
    assert preparation.apply(7 * rows) == pytest.approx(found)


def test_ranks_are_close_to_scipys():
    rows, names = made(FeatureKind.INTENSITIES)
    assert np.abs(prepared("ranks", rows, names)[1] - rankdata(rows, axis=0) / len(rows)).mean() < 0.01


def test_raw_counts_predict_as_well_as_a_ridge_on_log_ratios_and_as_claimed():
    rows, outcome, names = instruments.counts(900, 2)
    studies, new, truth = split(rows, outcome, names)
    analysis, logs = analyse(studies), np.log(rows + 0.5)
    ratios = logs - logs.mean(axis=1, keepdims=True)
    peer = RidgeCV(np.logspace(-2, 5, 30)).fit(ratios[:150], outcome[:150]).predict(ratios[150:])
    assert rmse(analysis, new, truth) < 1.05 * np.sqrt(np.mean((peer - truth) ** 2))
    assert analysis.recommendation.rmse.low < rmse(analysis, new, truth) < analysis.recommendation.rmse.high
    assert [each.used for each in (analysis.target, analysis.sources[0].study)] == [50, 100]


def test_scatter_is_removed_from_spectra_unless_the_user_says_otherwise():
    studies, new, truth = split(*instruments.spectra(600, scatter=0.4, noise=0.1))
    chosen, raw = analyse(studies), analyse(studies, options=Options(prepare="none", linear=True))
    assert "snv" in chosen.shaping.ways[0].preparation
    assert [way.preparation for way in raw.shaping.ways] == ["none"]
    assert rmse(chosen, new, truth) < 0.8 * rmse(raw, new, truth)


def test_choosing_among_preparations_does_not_flatter_the_error_of_noise():
    ratios = []
    for seed in range(8):
        rows, _, names = instruments.counts(40, seed, taxa=60)
        analysis = analyse(split(rows, np.random.default_rng([1, seed]).normal(size=40), names, 40)[0])
        ratios.append(analysis.recommendation.rmse.value**2 / analysis.measure.variance)
    assert np.mean(ratios) > 0.95


def test_a_skewed_outcome_is_fitted_in_logs_and_predicted_in_its_own_units():
    rng = np.random.default_rng(3)
    rows = rng.normal(size=(2150, 10))
    studies, new, truth = split(rows, np.exp(rows[:, :4].sum(axis=1) / 2 + 0.2 * rng.normal(size=2150)), None)
    chosen, plain = analyse(studies), analyse(studies, options=Options(outcome_scale="plain", linear=True))
    assert chosen.shaping.ways[0].log_outcome
    assert not chosen.notes
    assert rmse(chosen, new, truth) < 0.6 * rmse(plain, new, truth)
    low, high = chosen.predictor.interval(chosen.predictor.predict(new))
    assert np.mean((low < truth) & (truth < high)) == pytest.approx(0.9, abs=0.07)


def test_a_near_perfect_calibration_is_kept():
    rng = np.random.default_rng(0)
    amounts = rng.uniform(0, 10, 30)
    absorbances = np.column_stack([0.1 * amounts + 0.003 * rng.normal(size=30), rng.normal(size=30)]).round(4)
    analysis = analyse(together(Study("target", absorbances, amounts.round(3))))
    assert analysis.measure.r2(analysis.recommendation.rmse.value) > 0.999


@pytest.mark.parametrize("maker", [instruments.spectra, instruments.counts])
def test_a_blank_is_unusual_and_ordinary_samples_seldom_are(maker):
    studies, new, _ = split(*maker(650))
    predictor = analyse(studies).predictor
    assert predictor.unusual(new).mean() < 0.02
    assert predictor.unusual(np.array([0 * new[0], new[0, ::-1]])).all()


def test_a_scale_that_cannot_be_taken_is_refused():
    with pytest.raises(InputError, match="none of them negative"):
        analyse(split(*instruments.counts(150))[0], options=Options(outcome_scale="log"))
