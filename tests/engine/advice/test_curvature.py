from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from engine.advice.analyse import analyse
from engine.advice.fit import fit
from engine.advice.prepare import prepare
from engine.advice.preparing.curvature import Nystrom, curved_shares
from engine.advice.results.options import AUTO, Options
from engine.advice.sample_size.goal import errors_with, plan
from engine.advice.summarise import summarise
from engine.base.progress import SILENT
from engine.data.importing import run_import
from engine.data.studies import Study
from engine.presentation.coefficients import coefficient_table
from engine.presentation.text import wording
from engine.project.project import Project, read_project, write_project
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
    nystrom, rows = Nystrom.of(way.standardised, way.problem.design), way.standardised.features[0]
    outcome, new = way.problem.design.outcomes[0], np.random.default_rng(1).normal(size=(20, 6))
    ours = Ridge(0.3, fit_intercept=False).fit(nystrom.features(rows), outcome).predict(nystrom.features(new))
    theirs = KernelRidge(alpha=0.3, kernel="rbf", gamma=1 / (3 * (rows**2).sum(axis=1).mean())).fit(rows, outcome)
    np.testing.assert_allclose(ours, theirs.predict(new), atol=1e-6)


def test_a_samples_own_error_has_no_say_in_the_share_that_predicts_it():
    way = prepare(cleaned_from(draw("own", 40)), AUTO, AUTO, True, SILENT).own[0]
    design, nystrom = way.problem.design, Nystrom.of(way.standardised, way.problem.design)
    wild = replace(design, outcomes=(design.outcomes[0] + 3 * (np.arange(40) == 7),))
    shares = curved_shares(nystrom, way.standardised, way.standardised, wild, way.outcome, SILENT)
    assert np.abs(shares[:-1] - shares[-1]).argmax() == way.target.labels[7]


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
    assert (curved.curvature.linear_rmse.value, line.curvature) == (pytest.approx(line.recommendation.rmse.value), None)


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

    monkeypatch.setattr("engine.advice.analyse.fit", doubted)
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
    assert (mark, f"{line.recommendation.rmse.value:.1f}" in note) == ("(note)", True)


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
