"""What the sources know about risks, errors and single samples."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import roc_auc_score

from engine.advice.analyse import analyse
from engine.advice.cleaning.designs import is_crossed_design
from engine.advice.describing.measured import _regress
from engine.advice.prepare import prepare
from engine.advice.results.options import Options
from engine.advice.source_errors import own_residuals
from engine.advice.summarise import summarise
from engine.base.progress import SILENT
from engine.data.importing import run_import
from engine.data.studies import FittedModel, Study
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from tests.engine.advice.problems import cleaned_from
from tests.engine.data.lab_tables import request
from tests.known_truth import Setting, World, narrowed, together

LOG_ODDS, CLASSES = np.array([0.6, -0.5, 0.4, 0.3, 0, 0]), ("no", "yes")


def cohort(name, size, seed, intercept=-1.2, strength=1):
    rng = np.random.default_rng([seed, size])
    rows = rng.normal(size=(size, 6))
    return Study(name, rows, 1.0 * (rng.random(size) < expit(intercept + strength * rows @ LOG_ODDS)))


def auc_on(analysis, new):
    return roc_auc_score(new.outcome, analysis.predictor.predict(new.features))


def test_a_source_with_another_event_rate_and_the_same_odds_ratios_is_used():
    new = cohort("new", 4000, 0, -2.5)
    pairs = ((cohort("own", 100, seed, -2.5), cohort("other", 1000, seed, -0.5)) for seed in range(10))
    found = [analyse(together(*pair, classes=CLASSES)) for pair in pairs]
    assert sum(analysis.sources[0].keep for analysis in found) == 10
    assert not any(analysis.pooling.verdict == "little_difference" for analysis in found)
    assert np.mean([auc_on(analysis, new) for analysis in found]) > 0.7


@pytest.fixture(scope="module")
def pilots():
    pairs = ((cohort("own", 60, seed), cohort("other", 1000, seed)) for seed in range(16))
    return [analyse(together(*pair, classes=CLASSES)) for pair in pairs]


def test_a_pilots_luck_does_not_rule_the_claimed_auc(pilots):
    new = cohort("new", 4000, 0)
    advice = [(analysis.recommendation, auc_on(analysis, new)) for analysis in pilots if analysis.sources[0].keep]
    steadied = np.std([given.auc.value - true for given, true in advice])
    measured = np.std([given.measured_ranking.value - true for given, true in advice])
    assert steadied < 0.55 * measured


def test_a_source_that_shows_the_signal_spares_the_target_from_proving_it(pilots):
    assert np.mean([analysis.pooling.verdict == "yes" for analysis in pilots]) >= 0.55


def test_the_claimed_error_leans_on_the_sources_and_keeps_the_paired_comparisons():
    logs = []
    for world in (World(Setting(features=15, target_size=25, source_size=400, ssr=0.01), seed) for seed in range(14)):
        analysis = analyse(world.studies())
        advice, true = analysis.recommendation, world.error(analysis.predictor)
        logs.append(np.log(np.square([advice.rmse.value, advice.measured_rmse.value]) / true))
        assert analysis.strategies[advice.strategy] == advice.rmse
    steadied, measured = np.sqrt(np.mean(np.square(logs), axis=0))
    assert steadied < 0.85 * measured


def test_a_source_with_less_noise_does_not_make_up_a_signal_or_an_error():
    world = World(Setting(features=10, target_size=60, snr=0.15, ssr=0), 0)
    own = world.study("own", 60, world.coefficients)
    for noise in (0.7, 0.02):
        analysis = analyse(together(own, world.study("other", 400, world.coefficients, noise)))
        advice = analysis.recommendation
        measured_r2 = 1 - advice.measured_rmse.value**2 / own.outcome.var(ddof=1)
        assert analysis.measure.r2(advice.rmse.value) == pytest.approx(measured_r2, abs=0.06)
    assert advice.rmse.value == pytest.approx(advice.measured_rmse.value, rel=0.02)


def test_a_large_targets_error_stands_against_sources_that_are_a_little_less_noisy():
    ratios = []
    for world in (World(Setting(features=8), seed) for seed in range(3)):
        own = world.study("own", 500, world.coefficients)
        others = [world.study(name, 590, world.coefficients, noise=0.92) for name in "ab"]
        advice = analyse(together(own, *others), options=Options(linear=True)).recommendation
        ratios.append(advice.rmse.value / advice.measured_rmse.value)
    assert np.mean(ratios) > 0.978


def test_the_means_tell_one_population_from_two():
    own, other = World(Setting(features=10), 0).studies().all
    sources = other, replace(other, features=other.features + 0.4)
    same, shifted = (prepare(cleaned_from(own, source), "none", "plain", True, SILENT).joint[0] for source in sources)
    assert same.one_population > 0.9
    assert shifted.one_population < 0.1


def test_a_dropped_source_has_no_say_in_the_error():
    world = World(Setting(features=40, target_size=80), 1)
    own, unrelated = world.study("own", 80, world.coefficients), world.study("other", 300, world.direction(4), 0.6)
    advice = analyse(together(own, unrelated)).recommendation
    assert (advice.rmse, advice.measured_rmse) == (analyse(together(own)).recommendation.rmse, None)


def test_a_sources_own_residuals_are_those_of_leaving_each_row_out():
    studies = World(Setting(features=20, source_size=200), 0).studies()
    way = prepare(cleaned_from(*studies.all), "none", "plain", True, SILENT).joint[0]
    source = way.standardised.selections[1]
    ridge = RidgeCV([5.0], store_cv_results=True).fit(source.study.features[source.rows], source.outcome)
    np.testing.assert_allclose(np.abs(own_residuals(way, 0, np.arange(200))), ridge.cv_results_[:, 0] ** 0.5, atol=0.06)


def test_a_summary_is_used_by_a_target_too_weak_to_prove_it():
    partner, new = cohort("partner", 1000, 0), cohort("new", 4000, 0)
    shared = summarise(together(partner, classes=CLASSES), partner).model
    model = FittedModel(
        "partner",
        shared.coefficients,
        1000,
        shared.preparation,
        shared.learnt,
        shared.scale,
        shared.error,
        shared.ranking,
    )
    found = [auc_on(analyse(together(cohort("own", 40, seed), model, classes=CLASSES)), new) for seed in range(12)]
    assert np.mean(found) > 0.68
    assert np.sum(np.array(found) < 0.62) <= 1


def error_with_a_model(strength, size):
    """The model has the target's effects, times `strength`. The noise alone gives an error of 1."""
    errors = []
    for world in (World(Setting(features=40, ssr=0.01), seed) for seed in range(8)):
        model = FittedModel("partner", strength * world.shifted(), 500, scale="plain")
        studies = together(world.study("own", size, world.coefficients), model)
        errors.append(world.error(analyse(studies, options=Options(linear=True)).predictor))
    return np.mean(errors)


@pytest.mark.parametrize(("strength", "most"), [(0.72, 1.37), (1.4, 1.45)])
def test_a_model_that_predicts_too_little_or_too_much_is_rescaled_by_few_samples(strength, most):
    assert error_with_a_model(strength, 15) < most


def test_a_model_that_is_right_is_not_spoilt_by_a_fit_to_the_noise_that_it_leaves():
    assert error_with_a_model(1, 20) < 1.215


def test_a_small_study_of_well_parted_classes_is_not_too_bold():
    slopes, new = [], cohort("new", 4000, 0, 0, 5)
    for seed in range(16):
        predictor = analyse(together(cohort("own", 30, seed, 0, 5), classes=CLASSES)).predictor
        odds = logit(predictor.predict(new.features))[:, None]
        slopes.append(LogisticRegression(C=1e6).fit(odds, new.outcome).coef_[0, 0])
    assert np.mean(np.array(slopes) < 0.7) <= 0.15


def two_years(own_merit, markers=80, seed=0):
    """This year's trial has measured 50 of the 250 lines of last year's. The rest are returned to be predicted."""
    rng, ids = np.random.default_rng(seed), tuple(f"L{row}" for row in range(250))
    rows = 1.0 * rng.binomial(2, 0.4, (250, markers))
    genetic = rows @ rng.normal(size=markers)
    merit = (genetic - genetic.mean()) / genetic.std() + own_merit * rng.normal(size=250)
    now, before = merit + 0.5 * rng.normal(size=(2, 250))
    studies = together(Study("now", rows[:50], now[:50], ids[:50]), Study("before", rows, 3 + before, ids))
    return studies, Study("rest", rows[50:], now[50:], ids[50:])


def errors_of(predictor, rest):
    return [np.mean((predictor.predict(rest.features, ids) - rest.outcome) ** 2) for ids in (rest.ids, None)]


def test_a_line_that_last_years_trial_measured_is_predicted_with_that_measurement():
    studies, rest = two_years(1.5)
    analysis = analyse(studies)
    predictor = analysis.predictor
    with_ids, without = errors_of(predictor, rest)
    assert with_ids < 0.4 * without
    assert (analysis.recommendation.rmse.value * predictor.measured.error_ratio) ** 2 == pytest.approx(
        with_ids, rel=0.4
    )
    low, high = predictor.interval(
        predictor.predict(rest.features, rest.ids), predictor.widths(rest.features, rest.ids)
    )
    assert 0.8 < np.mean((low < rest.outcome) & (rest.outcome < high)) < 0.98


@pytest.mark.parametrize("markers", [80, 1000])
def test_a_measurement_that_the_model_has_learnt_already_is_not_counted_twice(markers):
    studies, rest = two_years(0, markers)
    with_ids, without = errors_of(analyse(studies).predictor, rest)
    assert with_ids < 1.1 * without


def test_another_sample_with_the_same_name_gets_no_measurement():
    studies, rest = two_years(1.5)
    predictor = analyse(studies).predictor
    assert predictor.is_measured(rest.features, rest.ids).all()
    assert predictor.is_measured(rest.features, rest.ids[::-1]).mean() < 0.03


@pytest.mark.parametrize(("in_pairs", "in_new"), [(0.4, 0.4), (0, 0.05)])
def test_a_sample_whose_features_were_measured_anew_is_still_known(in_pairs, in_new):
    studies, rest = two_years(1.5)
    rng, rows = np.random.default_rng(1), studies.target.features
    target = replace(studies.target, features=rows + in_pairs * rng.normal(size=rows.shape))
    predictor = analyse(replace(studies, target=target), options=Options(linear=True)).predictor
    assert predictor.is_measured(rest.features + in_new * rng.normal(size=rest.features.shape), rest.ids).mean() > 0.95


def test_few_pairs_give_a_better_slope_than_least_squares_or_shrinking_to_nothing():
    in_source, noise = np.random.default_rng(0).normal(size=(2, 400, 8))
    in_target = 0.5 * in_source + np.sqrt(0.75) * noise
    slopes = [_regress(source[:, None], target)[0][0] for source, target in zip(in_source, in_target, strict=True)]
    assert np.mean((np.array(slopes) - 0.5) ** 2) < 0.1


def test_a_project_keeps_its_measured_samples_its_equation_and_its_responses(tmp_path):
    studies, rest = two_years(1.5, markers=8)
    tables = [
        pd.DataFrame(study.features + 0.25, columns=list("abcdefgh")).assign(
            line=study.ids, year=study.name, y=study.outcome
        )
        for study in studies.all
    ]
    state = run_import(request(pd.concat(tables), outcome="y", id="line", study="year", target="now"))
    saved, rows = analyse(state.studies), rest.features + 0.25
    write_project(Project(state.request, analysis=saved), tmp_path / "lines.poolwise")
    opened = read_project(tmp_path / "lines.poolwise").analysis
    assert opened.predictor.is_measured(rows, rest.ids).all()
    np.testing.assert_array_equal(opened.predictor.predict(rows, rest.ids), saved.predictor.predict(rows, rest.ids))
    assert opened.equation.slopes == saved.equation.slopes
    np.testing.assert_array_equal(opened.effects.responses[0].predictions, saved.effects.responses[0].predictions)


def test_two_labs_that_only_number_their_samples_alike_share_no_measurement():
    studies, _ = two_years(1.5)
    other = replace(two_years(1.5, seed=1)[0].sources[0], name="other")
    assert analyse(replace(studies, sources=(other,))).predictor.measured is None


def reactions(name, rows, seed):
    """Three reagents, each with its own descriptors, in all 120 combinations."""
    rng, levels = np.random.default_rng(0), np.indices((10, 4, 3)).reshape(3, -1)[:, rows]
    features = np.hstack([rng.normal(size=(count, 8))[level] for count, level in zip((10, 4, 3), levels, strict=True)])
    outcome = features[:, 0] * features[:, 8] + features[:, 16] + np.random.default_rng(seed).normal(size=len(features))
    return Study(name, features, outcome)


def test_two_studies_of_one_crossed_design_share_no_samples():
    analysis = analyse(
        together(reactions("own", slice(0, 120, 5), 1), reactions("other", slice(None), 2)),
        options=Options(linear=True),
    )
    assert not any("shares" in note.text for note in analysis.notes)


def test_replicates_markers_and_a_sparse_design_are_no_crossed_design():
    rng = np.random.default_rng(0)
    assert is_crossed_design(reactions("all", slice(None), 0).features)
    assert not is_crossed_design(reactions("few", rng.permutation(120)[:25], 0).features)
    assert not is_crossed_design(np.repeat(rng.normal(size=(10, 30)), 20, axis=0))
    assert not is_crossed_design(1.0 * rng.binomial(2, 0.4, (300, 100)))


def test_a_source_that_gives_its_outcome_as_logarithms_has_no_say_in_the_error():
    world = World(Setting(features=6, snr=9), 0)
    own, other = (world.study(name, size, world.coefficients) for name, size in (("own", 40), ("other", 100)))
    raw, logged = replace(own, outcome=np.exp(own.outcome / 3)), replace(other, outcome=other.outcome / 3 - 8)
    advice = analyse(together(raw, logged)).recommendation
    assert (advice.sources, advice.measured_rmse) == (("other",), None)
    assert advice.rmse.value < raw.outcome.std()


def test_a_source_that_lacks_a_feature_is_summarised_beside_a_target_with_unmeasured_samples():
    own, other = World(Setting(features=6, source_size=40), 0).studies().all
    waiting = Study("target", own.features[:10] + 1, np.full(10, np.nan))
    narrow = narrowed(other, own, 5)
    assert summarise(together(own, narrow, unmeasured=waiting), narrow).model.coefficients.shape == (5,)


def test_a_source_with_lower_levels_of_a_skewed_outcome_does_not_shrink_the_claimed_error():
    ratios = []
    for world in (World(Setting(features=8), seed) for seed in range(6)):
        own, other = (world.study(name, size, world.coefficients) for name, size in (("own", 30), ("other", 200)))
        target = replace(own, outcome=np.exp(own.outcome / 3))
        sources = (replace(other, outcome=level * np.exp(other.outcome / 3)) for level in (0.5, 1))
        lower, alike = (analyse(together(target, source), options=Options(linear=True)) for source in sources)
        ratios.append(lower.recommendation.rmse.value / alike.recommendation.rmse.value)
    assert np.mean(ratios) == pytest.approx(1, abs=0.1)
