"""From studies to an analysis."""

from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from math import nan

import numpy as np

from engine.advice import priors
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.prepare import Prepared, prepare
from engine.advice.results.analysis import (
    Analysis,
    DebiasedLasso,
    Estimate,
    Recommendation,
    SourceAdvice,
    StudySize,
)
from engine.advice.results.measure import Measure
from engine.advice.results.predictor import Predictor
from engine.advice.sample_size.forecast import Forecaster, gain_map
from engine.advice.sample_size.spectrum import estimate_spectrum
from engine.advice.song import debiased_lasso
from engine.advice.song.interpolator_advice import interpolator_advice
from engine.advice.strategies.compare import CLEAR_WINS, Comparison
from engine.advice.strategies.lasso import load_solver
from engine.advice.strategies.scoring import Score, prediction_margin
from engine.advice.strategies.verdict import Candidate, decide, evidence
from engine.base.arrays import Floats
from engine.base.blas import threads_for
from engine.base.notes import check_note
from engine.base.phrases import counted
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.data.studies import Studies


def analyse(studies: Studies, progress: Progress = SILENT) -> Analysis:
    return conclude(studies, *examine(studies, progress), progress)


def examine(studies: Studies, progress: Progress) -> tuple[Prepared, Comparison, DebiasedLasso]:
    """Most steps fill one core, so the Lasso's work goes to a second."""
    with ThreadPoolExecutor(1) as beside:
        beside.submit(load_solver)
        with threads_for(min(sum(study.size for study in studies.all), len(studies.feature_names))):
            prepared = prepare(studies, progress.part(0, 0.3))
        problem, count = prepared.problem, prepared.standardised.count
        names = [source.name for source in prepared.studies[1:]]
        with threads_for(len(problem.target.eigenvalues)):
            lasso = beside.submit(debiased_lasso.estimate, problem.design, count, names, prepared.correlated, progress)
            return prepared, Comparison(problem, beside, progress.part(0.3, 0.9)), lasso.result()


def conclude(
    studies: Studies, prepared: Prepared, comparison: Comparison, lasso: DebiasedLasso, progress: Progress
) -> Analysis:
    problem, (target, *sources) = prepared.problem, prepared.studies
    scale, count = prepared.standardised.outcome_scale, prepared.standardised.count
    verdict = decide(comparison.candidates, CLEAR_WINS)
    chosen, borrowing = comparison.candidates[verdict.strategy], comparison.borrowing
    probability = min(
        verdict.probability, 1 if prepared.target_samples >= priors.LEAST_TO_JUDGE else priors.LIKELY - 0.01
    )
    scores = {s: each.score for s, each in comparison.candidates.items()}
    scores[verdict.strategy] = verdict.score

    progress.report(0.9, "Forecasting other sample sizes")
    spectrum, row_length = estimate_spectrum(problem, count)
    alone = chosen.rival or scores[Strategy.TARGET_ONLY]
    forecaster = Forecaster(spectrum, row_length, borrowing.draws, target.size, prepared.target_samples, alone)
    forecast = forecaster.forecast(verdict.score, bool(chosen.sources), problem.overlap(chosen.sources), scale)

    rows = {study.name: study.size for study in studies.all}
    advice, ceilings = {}, []
    for k, (source, fit) in enumerate(zip(sources, borrowing.sources, strict=True)):
        noise_ratio = float(np.median(fit.draws.source_noise / fit.draws.noise))
        ceilings.append(0 if verdict.strategy is Strategy.MEAN_ONLY else source.size / min(max(noise_ratio, 0.1), 1))
        own = verdict.score if chosen.sources == (k,) else Score.of(fit.residuals, problem.present)
        worth = forecaster.worth(
            forecast, own, scores[Strategy.TARGET_ONLY] if own is not verdict.score else alone, ceilings[k]
        )
        size = StudySize(source.name, rows[source.name], source.size)
        advice[source.name] = SourceAdvice(
            size, _ratio(fit.draws.ssr), worth, noise_ratio, k in chosen.sources, fit.sign < 0
        )
    snr, ssrs = _ratio(borrowing.draws.snr), [each.ssr.value for each in advice.values()]
    sizes, opposed = [source.size for source in sources], any(s.keep and s.opposed for s in advice.values())

    residuals = chosen.residuals[problem.present] * scale
    observed = problem.spread(target.outcome[prepared.standardised.orders[0]])[problem.present]
    return Analysis(
        outcome_name=studies.outcome_name,
        features_used=count,
        target=StudySize(target.name, rows[target.name], target.size),
        measure=Measure(scale**2),
        snr=snr,
        sources=tuple(advice.get(source.name) or _unused(source.name, source.size) for source in studies.sources),
        strategies={strategy: scores[strategy].rmse(scale) for strategy in Strategy if strategy in scores},
        recommendation=Recommendation(
            verdict.strategy,
            tuple(sources[k].name for k in chosen.sources),
            verdict.score.rmse(scale),
            probability,
            evidence(probability),
        ),
        worth=forecaster.worth(forecast, verdict.score, alone, sum(ceilings[k] for k in chosen.sources)),
        predictor=predictor_of(studies, prepared, chosen),
        observed=observed,
        predicted=observed - residuals,
        forecast=forecast,
        spectrum=spectrum,
        gain_map=gain_map(spectrum, row_length, borrowing.draws, target.size, sum(sizes), opposed) if sources else None,
        debiased_lasso=lasso,
        interpolator=interpolator_advice(count, target.size, snr.value, sizes, ssrs, prepared.correlated),
        notes=(
            *studies.notes,
            *prepared.notes,
            *map(check_note, _residual_notes(residuals)),
        ),
        seed=SEED,
        computed_by=version("poolwise"),
    )


def _ratio(draws: Floats) -> Estimate:
    estimate = Estimate.of(draws)
    return Estimate(estimate.value, estimate.low * (estimate.low >= priors.AS_GOOD_AS_ZERO), estimate.high)


def _unused(name: str, rows: int) -> SourceAdvice:
    return SourceAdvice(StudySize(name, rows, 0), Estimate(nan, nan, nan), Estimate(0, 0, 0), nan, False, False)


def predictor_of(studies: Studies, prepared: Prepared, chosen: Candidate) -> Predictor:
    standardised = prepared.standardised
    coefficients = chosen.coefficients * standardised.multipliers * standardised.outcome_scale
    intercept = prepared.studies[0].outcome.mean() - standardised.centre @ coefficients
    margin = prediction_margin(chosen.residuals[prepared.problem.present]) * standardised.outcome_scale
    lowest = np.min([study.features.min(axis=0) for study in prepared.studies], axis=0)
    highest = np.max([study.features.max(axis=0) for study in prepared.studies], axis=0)
    return Predictor(studies.features, standardised.centre, lowest, highest, float(intercept), coefficients, margin)


def _residual_notes(residuals: Floats) -> list[str]:
    """Outlying outcomes that could be real stay in, but the user should know when a few drive the error."""
    far = np.abs(residuals) > 5 * 1.4826 * np.median(np.abs(residuals))
    share = (residuals[far] ** 2).sum() / max((residuals**2).sum(), 1e-300)
    if share < 0.3 or far.mean() > 0.1:
        return []
    return [
        f"{share:.0%} of the squared error comes from {counted(int(far.sum()), 'outlying row')} of your study. They "
        "were kept; check them in the plot of predicted against observed."
    ]
