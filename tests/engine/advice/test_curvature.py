from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from engine.advice.analyse import analyse
from engine.advice.fit import fit
from engine.advice.prepare import prepare
from engine.advice.preparing.curvature import _share_likelihoods
from engine.advice.preparing.feature_weights import learn_weights
from engine.advice.preparing.nystrom import Nystrom
from engine.advice.results.options import AUTO, Options
from engine.advice.sample_size.goal import errors_with, plan
from engine.advice.summarise import summarise
from engine.base.progress import SILENT
from engine.data.importing import run_import
from engine.data.studies import Study
from engine.presentation.coefficients import coefficient_table
from engine.presentation.text.advice import wording
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from tests.engine.advice.problems import cleaned_from, together
from tests.engine.data.lab_tables import ROLES, request, with_features

CURVES = {
    "mixed": lambda x: x[:, 0] + x[:, 1] * x[:, 2] + np.abs(x[:, 3]),
    "product": lambda x: 2 * x[:, 0] * x[:, 1],
    "line": lambda x: x[:, :4].sum(axis=1),
}


def draw(name, size, curve="mixed", seed=0):
    rng = np.random.default_rng([seed, size])
    x = rng.normal(size=(size, 6))
    return Study(name, x, CURVES[curve](x) + 0.5 * rng.normal(size=size))


def error(predictor, curve="mixed"):
    new = draw("new", 3000, curve)
    return np.mean((predictor.predict(new.features) - new.outcome) ** 2)


@pytest.fixture(scope="module")
def studies():
    return together(draw("own", 60), draw("other", 300))


@pytest.fixture(scope="module")
def curved(studies):
    return analyse(studies)


def test_ridge_on_the_features_is_kernel_ridge():
    study = draw("own", 80)
    way = prepare(cleaned_from(study), AUTO, AUTO, True, SILENT).own[0]
    nystrom, rows = Nystrom.gaussian(way.standardised, way.problem.design), way.standardised.features[0]
    outcome, new = way.problem.design.outcomes[0], np.random.default_rng(1).normal(size=(20, 6))
    ours = Ridge(0.3, fit_intercept=False).fit(nystrom.features(rows), outcome).predict(nystrom.features(new))
    theirs = KernelRidge(alpha=0.3, kernel="rbf", gamma=1 / (3 * (rows**2).sum(axis=1).mean())).fit(rows, outcome)
    np.testing.assert_allclose(ours, theirs.predict(new), atol=1e-6)


def test_a_samples_own_error_has_no_say_in_the_share_that_predicts_it():
    line, curve = np.random.default_rng(0).normal(size=(2, 40, 1))
    slots, wild = np.arange(40)[:, None], curve + 3 * (np.arange(40) == 7)[:, None]
    before, after = (_share_likelihoods(line, misses, slots, slots[:, 0], 41) for misses in (curve, wild))
    assert np.flatnonzero(np.isclose(before, after).all(axis=0)).tolist() == [7]


def test_the_error_the_intervals_and_the_forecast_are_the_curved_models(studies, curved):
    actual, line, new = (
        error(curved.predictor),
        analyse(studies, options=Options(linear=True, strategy=curved.recommendation.strategy)),
        draw("new", 3000),
    )
    low, high = curved.predictor.interval(curved.predictor.predict(new.features))
    assert actual < 0.35 * error(line.predictor)
    assert curved.recommendation.rmse.low < actual**0.5 < curved.recommendation.rmse.high
    assert 0.84 < np.mean((low < new.outcome) & (new.outcome < high)) < 0.96
    assert 0.4 < plan(curved).best_rmse.value < 0.7 < plan(line).best_rmse.low
    later = error(analyse(together(draw("own", 480), draw("other", 300))).predictor)
    assert np.median(errors_with(curved.forecast, 480)) == pytest.approx(later, rel=0.35)
    assert (curved.snr.value, curved.sources[0].ssr) == (pytest.approx(line.snr.value, rel=0.2), line.sources[0].ssr)
    assert (curved.curvature.linear_rmse.value, line.curvature) == (
        pytest.approx(line.recommendation.rmse.value, rel=0.1),
        None,
    )


def test_a_source_is_kept_for_a_relation_that_no_line_sees():
    analysis = analyse(together(draw("own", 40, "product"), draw("other", 300, "product")))
    assert (analysis.pooling.verdict, error(analysis.predictor, "product") < 0.8) == ("yes", True)
    assert "for a straight line" in wording.answer(analysis, plan(analysis))
    assert "is curved, which lowers its error by" in " ".join(wording.shaped(analysis))


@pytest.mark.parametrize("classes", [None, ("no", "yes")])
def test_straight_data_keep_their_equation(classes):
    def study(name, size, seed):
        drawn = draw(name, size, "line", seed)
        blurred = drawn.outcome + np.random.default_rng([seed, size, 1]).normal(size=size)
        return replace(drawn, outcome=1.0 * (blurred > 0)) if classes else drawn

    found = [analyse(together(study("own", 60, seed), study("other", 200, seed), classes=classes)) for seed in range(8)]
    assert sum(bool(analysis.curvature) for analysis in found) <= 1


def test_a_source_that_only_the_lines_keep_is_still_worth_something(studies, monkeypatch):
    def doubted(prepared, progress):
        fitted = fit(prepared, progress)
        judged = {name: replace(each, useful=each.useful & False) for name, each in fitted.judgements.items()}
        return replace(fitted, judgements=judged)

    monkeypatch.setattr("engine.advice.steps.fit", doubted)
    sources = analyse(together(*studies.all, draw("third", 200))).sources
    assert all(each.keep and each.worth.value > 0 for each in sources)


def test_beyond_the_training_rows_a_curve_goes_on_as_the_line_does(curved):
    far = np.zeros((2, 6)) + np.outer([5, 6], np.arange(6) == 0)
    steps = [np.diff(member.terms[0].score(far))[0] for member in (curved.predictor.members[k] for k in (0, -1))]
    assert steps[1] == pytest.approx(steps[0])


def test_a_covariate_is_allowed_for_beside_the_curve():
    def adjusted(study):
        age = study.features[:, :1] + np.random.default_rng(study.size).normal(size=(study.size, 1))
        return replace(study, covariates=age, outcome=study.outcome + 3 * age[:, 0])

    given = together(adjusted(draw("own", 100)), adjusted(draw("other", 300)))
    predictor, new = analyse(replace(given, covariates=given.features[:1])).predictor, adjusted(draw("new", 3000))
    assert np.mean((predictor.predict(np.c_[new.features, new.covariates]) - new.outcome) ** 2) < 0.5


def test_the_coefficients_are_the_linear_models_and_say_so(studies, curved):
    _, (_, intercept), *rows, (mark, note) = coefficient_table(curved)
    new, line = (
        studies.target.features,
        analyse(studies, options=Options(linear=True, strategy=curved.recommendation.strategy)),
    )
    np.testing.assert_allclose(intercept + new @ [value for _, value in rows], line.predictor.predict(new))
    assert (mark, f"{curved.curvature.linear_rmse.value:.2f}"[:3] in note) == ("(note)", True)


def test_a_summary_holds_no_rows_and_a_project_predicts_as_it_did(studies, tmp_path):
    assert summarise(studies, studies.sources[0]).model.coefficients.shape == (6,)
    study = draw("both", 300)
    state = run_import(request(with_features(study.features, list("abcdef")).assign(protein=study.outcome), **ROLES))
    write_project(
        Project(state.request, analysis=(analysis := analyse(state.studies))), path := tmp_path / "x.poolwise"
    )
    reopened = read_project(path).analysis
    assert (reopened.curvature, reopened.predictor.members[-1].curved) == (analysis.curvature, True)
    np.testing.assert_array_equal(
        reopened.predictor.predict(study.features), analysis.predictor.predict(study.features)
    )


def stepped(name, size, seed=0, features=15):
    """Two of many columns matter, one by a step and one by a bend."""
    rng = np.random.default_rng([seed, size])
    x = rng.normal(size=(size, features))
    return Study(name, x, 3 * (x[:, 4] > 0.3) + 2 * np.abs(x[:, 9]) + 0.4 * rng.normal(size=size))


def weights_from(study):
    way = prepare(cleaned_from(study), "none", "plain", True, SILENT).own[0]
    return learn_weights(way.standardised, way.standardised.outcomes()[0]).weights


def test_the_weights_go_to_the_features_that_matter():
    weights = weights_from(stepped("own", 200))
    assert weights.sum() == pytest.approx(1)
    assert set(np.argsort(-weights)[:2]) == {4, 9}


def test_the_weights_do_not_follow_the_noise():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 3))
    assert weights_from(Study("own", rows, 2 * np.abs(rows[:, 0]) + rng.normal(size=200)))[0] > 0.7


def test_a_feature_that_seems_idle_keeps_some_weight():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 3))
    assert weights_from(Study("own", rows, rows[:, 0] + 0.01 * rng.normal(size=200))).min() > 0.012


def error_beside(source):
    predictor, new = analyse(together(stepped("own", 40), source)).predictor, stepped("new", 2000)
    return np.mean((predictor.predict(new.features) - new.outcome) ** 2)


def test_a_step_is_found_in_a_source_that_has_sampled_more_of_one_side():
    drawn = stepped("other", 500)
    higher = drawn.features[:, 4] > -0.4
    assert error_beside(Study("other", drawn.features[higher], drawn.outcome[higher])) < 0.52


def test_a_step_is_found_in_a_source_whose_instrument_has_another_zero():
    drawn = stepped("other", 300)
    assert error_beside(replace(drawn, features=drawn.features + 4)) < 0.8


def test_a_step_and_a_bend_among_idle_columns_are_learnt_as_well_as_a_forest_does():
    ratios = []
    for seed in range(3):
        own, other, new = stepped("own", 60, seed), stepped("other", 140, seed), stepped("new", 2000, seed)
        forest = RandomForestRegressor(50, random_state=0)
        forest.fit(np.vstack([own.features, other.features]), np.r_[own.outcome, other.outcome])
        models = analyse(together(own, other)).predictor, forest
        ours, theirs = (np.mean((model.predict(new.features) - new.outcome) ** 2) for model in models)
        ratios.append(ours / theirs)
    assert np.mean(ratios) < 1.25


def test_weights_that_the_target_has_taught_are_inside_its_held_out_error():
    logs, new = [], stepped("new", 2000, features=30)
    for seed in range(12):
        analysis = analyse(together(stepped("own", 70, seed, 30)))
        actual = np.mean((analysis.predictor.predict(new.features) - new.outcome) ** 2)
        logs.append(np.log(analysis.recommendation.rmse.value**2 / actual))
    assert np.mean(logs) > -0.1


def test_pure_noise_in_a_narrow_table_gives_no_curve():
    draws = (np.random.default_rng(seed).normal(size=(80, 13)) for seed in range(20))
    found = [analyse(together(Study("own", values[:, 1:], values[:, 0]))) for values in draws]
    assert sum(bool(analysis.curvature and not analysis.no_signal) for analysis in found) <= 1
    assert sum(analysis.no_signal for analysis in found) >= 14


def test_the_leading_features_are_those_of_the_curve_and_show_its_shape():
    effects = analyse(together(stepped("own", 100), stepped("other", 300))).effects
    responses = dict(zip(effects.names[:2], effects.responses, strict=False))
    step, bend = responses["x4"], responses["x9"]
    for response, truth in ((step, 3 * (step.values > 0.3)), (bend, 2 * np.abs(bend.values))):
        assert np.std(response.predictions - truth) < 0.35 * np.std(truth)
    assert np.abs(effects.values[2:]).max() < 0.15 * np.abs(effects.values[1])


def test_a_gaussian_kernels_slopes_are_its_gradient():
    way = prepare(cleaned_from(study := draw("own", 50)), "none", AUTO, True, SILENT).own[0]
    kernel, rows = Nystrom.gaussian(way.standardised, way.problem.design).kernel, 0.5 * study.features
    coefficients = np.r_[np.random.default_rng(0).normal(size=50), np.zeros(6)]
    steps = [
        np.mean((kernel.apply(rows + step) - kernel.apply(rows - step)) @ coefficients) for step in 1e-5 * np.eye(6)
    ]
    np.testing.assert_allclose(kernel.mean_slopes(rows, coefficients), np.array(steps) / 2e-5, rtol=1e-5)


def test_thinning_never_passes_the_last_row():
    """In floating point, 552 rows hold a little more than 400 steps of 552/400."""
    assert set(np.argsort(-weights_from(stepped("own", 552)))[:2]) == {4, 9}
