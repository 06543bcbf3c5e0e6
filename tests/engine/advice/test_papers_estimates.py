import numpy as np
import pytest
from sklearn.linear_model import Lasso

from engine.advice.analyse import analyse
from engine.advice.song.interpolator_advice import interpolator_advice
from tests.known_truth import Setting, World


def test_the_debiased_lasso_is_the_published_formula():
    studies = World(Setting(features=400, active=10), 1).studies()
    centred = [study.features - study.features.mean(axis=0) for study in studies.all]
    spread = np.sqrt((np.vstack(centred) ** 2).sum(axis=0) / (210 - 2))
    debiased, errors = [], []
    for rows, study in zip(centred, studies.all, strict=True):
        x, y = rows / spread, study.outcome - study.outcome.mean()
        lasso = Lasso(y.std(ddof=1) / np.sqrt(len(y)), fit_intercept=False, tol=1e-12, max_iter=10**5).fit(x, y).coef_
        dof = len(y) - np.count_nonzero(lasso)
        debiased.append(lasso + x.T @ (y - x @ lasso) / dof)
        errors.append(np.sum((y - x @ lasso) ** 2) / dof**2)
    signal = debiased[0] @ debiased[0] - 400 * errors[0]

    found = analyse(studies).debiased_lasso
    assert found.snr == pytest.approx(signal / (studies.target.outcome.var(ddof=1) - signal), rel=1e-3)
    shift = np.sum((debiased[1] - debiased[0]) ** 2) - 400 * sum(errors)
    assert found.ssr["source"] == pytest.approx(shift / signal, rel=1e-3)
    assert not any("correlated" in warning for warning in found.warnings)


def test_correlated_features_and_negative_variances_are_called_out():
    found = analyse(World(Setting(neighbour_correlation=0.9), 0).studies()).debiased_lasso
    assert found.ssr["source"] < 0 < found.snr or found.snr < 0
    assert found.warnings == ("It fails here, because it assumes uncorrelated features, and yours are correlated.",)
    sound = analyse(World(Setting(features=10, target_size=400, source_size=400, snr=1, ssr=1), 0).studies())
    assert (sound.debiased_lasso.warnings, sound.debiased_lasso.snr) == ((), pytest.approx(1, rel=0.3))


def test_the_best_size_is_the_corrected_one_for_one_source_and_near_it_for_two():
    assert interpolator_advice(1000, 100, 50, [300], [0.5], False).best_target_size == 346
    assert interpolator_advice(1000, 100, 50, [299, 1], [0.5, 0.5], False).best_target_size == pytest.approx(346, abs=2)


@pytest.mark.parametrize(("snr", "ssr", "pool"), [(20, 0.1, True), (20, 0.9, False), (1, 0, False)])
def test_the_pooling_rule_agrees_with_simulated_interpolators(snr, ssr, pool):
    gains = []
    for seed in range(40):
        world = World(Setting(features=150, target_size=20, source_size=50, snr=snr, ssr=ssr), seed)
        studies = world.studies()
        both = np.vstack([s.features for s in studies.all]), np.concatenate([s.outcome for s in studies.all])
        fits = [np.linalg.lstsq(*data)[0] for data in ((studies.target.features, studies.target.outcome), both)]
        gains.append(np.subtract(*(np.sum((fit - world.coefficients) ** 2) for fit in fits)))
    assert interpolator_advice(150, 20, snr, [50], [ssr], False).pool == pool == (np.mean(gains) > 0)


def test_with_fewer_features_than_rows_the_reason_is_given():
    advice = interpolator_advice(11, 40, 1, [500], [0.3], False)
    assert (advice.pool, advice.best_target_size) == (None, None)
    assert "540 rows for 11 features" in advice.reasons[0]
