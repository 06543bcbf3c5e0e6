"""The answer, carried over to the Explore page."""

import math
from dataclasses import astuple

from engine.advice.results.analysis import PLANNED_SIZE, Analysis
from engine.explore.from_estimates import scenario_from_estimates, with_origin
from engine.theory.scenario import Scenario


def scenario_of(analysis: Analysis) -> Scenario:
    advice, spectrum, size = analysis.recommendation, analysis.spectrum, analysis.target.used
    sources = [source for source in analysis.sources if source.study.used and math.isfinite(source.ssr.value)]
    scenario = scenario_from_estimates(
        analysis.features_used,
        size or PLANNED_SIZE,
        analysis.snr.value,
        [(source.study.used, source.ssr.value, source.noise_ratio) for source in sources],
        spectrum.values,
        spectrum.multiplicities,
    )
    if analysis.planned:
        return scenario
    return with_origin(
        scenario,
        outcome=analysis.outcome_name,
        outcome_sd=math.sqrt(analysis.measure.variance),
        source_names=[source.study.name for source in sources],
        recommended=advice.advised,
        recommended_sources=[source.study.name for source in analysis.sources if source.keep],
        measured={strategy: astuple(error) for strategy, error in analysis.strategies.items()},
    )
