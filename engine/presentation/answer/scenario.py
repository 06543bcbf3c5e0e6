"""The answer, carried over to the Explore page."""

import math
from dataclasses import astuple

import numpy as np

from engine.advice.results.analysis import PLANNED_SIZE, Analysis
from engine.advice.sample_size.goal import error_band, errors_at, rmse_band
from engine.base.progress import SILENT, Progress
from engine.data.studies import Studies
from engine.explore.from_estimates import EstimatedSource, scenario_from_estimates, tied
from engine.theory.origin import ESTIMATED, MeasuredError, Origin
from engine.theory.scenario import MOST_SOURCES, Scenario


def scenario_of(analysis: Analysis, studies: Studies | None = None, progress: Progress = SILENT) -> Scenario:
    """Returns the scenario with the analysis's estimates.

    Without the `studies`, every source gets the target's spectrum. One that the model does not use has no rows.
    """
    advice, spectrum, size = analysis.recommendation, analysis.spectrum, analysis.target.used
    ratios = {}
    if studies and analysis.predictor:
        from engine.advice.preparing.relative_spectra import relative_spectra  # The window need not load it.

        ratios = relative_spectra(studies, analysis.predictor.members[0].terms[0].preparation, progress)
    sources = [
        EstimatedSource(
            (source.study.used or math.ceil(source.worth.value)) if source.study.name in advice.sources else 0,
            source.ssr.value,
            source.noise_ratio,
            source.study.name,
            source.likeness,
            ratios.get(source.study.name),
        )
        for source in sorted(analysis.sources, key=lambda source: source.study.name not in advice.sources)
        if math.isfinite(source.ssr.value)
    ][:MOST_SOURCES]
    scenario = scenario_from_estimates(
        analysis.features_used,
        size or PLANNED_SIZE,
        analysis.snr.value,
        sources,
        spectrum.values,
        spectrum.multiplicities,
    )
    if analysis.planned:
        return scenario
    forecast, sizes = analysis.forecast, np.union1d(analysis.forecast.sizes, [size])
    errors = error_band(analysis, sizes)[0]
    losses = rmse_band(errors_at(forecast.sizes, forecast.alone / forecast.recommended, sizes))[0]
    origin = Origin(
        analysis.outcome_name,
        max(math.sqrt(np.median(forecast.floor)), 1e-150),
        tuple(map(scenario.value, ESTIMATED)),
        advice.strategy,
        advice.sources,
        tuple(MeasuredError(strategy, *astuple(error)) for strategy, error in analysis.strategies.items()),
        error_name=analysis.measure.error_name,
    )
    return tied(scenario, origin, sizes, errors, errors * losses)
