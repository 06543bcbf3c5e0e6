"""The curves of a study that has no outcome yet, from those of the sources that took its place."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import quantiles_of
from engine.advice.forecast import forecast_sizes
from engine.advice.results.analysis import PLANNED_SIZE, Forecast, Standards
from engine.advice.results.estimate import normal_reach
from engine.advice.sample_size.goal import errors_at, errors_with
from engine.advice.sample_size.theory import Theory, shuffled_quantiles
from engine.base.arrays import Floats
from engine.base.distributions import normal_quantile


def mixed_forecast(forecasts: Sequence[Forecast]) -> Forecast:
    """Returns the draws of all the sources' forecasts together, each widened to hold for another study."""
    parts = [_for_another_study(forecast, len(forecasts)) for forecast in forecasts]
    recommended, alone, floor, variance = map(np.concatenate, zip(*parts, strict=True))
    return Forecast(forecast_sizes(PLANNED_SIZE), recommended, alone, floor, variance, fixed_luck=False, prices_r=True)


def _doubted(stream: int, doubt: float) -> Floats:
    """Returns a log-normal factor for each draw. Factors from different streams are independent."""
    return np.exp(doubt * normal_quantile(shuffled_quantiles(stream)))


def _for_another_study(forecast: Forecast, turns: int) -> list[Floats]:
    """Returns the curves, the floor and the variance with the doubt that a few sources leave about another study.

    It may differ in its outcome's variance, in its signal, and in what a sample teaches.
    """
    doubt, signal_doubt = np.array([priors.STUDY_DOUBT, priors.SIGNAL_DOUBT]) / np.sqrt(turns)
    variances, signals = forecast.variance * _doubted(3, doubt), _doubted(8, signal_doubt)[:, None]
    sizes = forecast_sizes(PLANNED_SIZE) * _doubted(4, doubt)[:, None]

    def at_other_sizes(curves: Floats) -> Floats:
        pairs = zip(curves, sizes, strict=True)
        return np.array([errors_at(forecast.sizes, curve[None], wanted)[0] for curve, wanted in pairs])

    def in_another_study(errors: Floats) -> Floats:
        # With f times the odds of signal to error, a share u that is unexplained becomes u/(u + f·(1 − u)).
        shares = errors / forecast.variance[:, None]
        explained = np.maximum(1 - shares, 0)
        return variances[:, None] * shares / (1 - explained + signals * explained)

    recommended, alone = (in_another_study(at_other_sizes(curves)) for curves in (forecast.recommended, forecast.alone))
    return [recommended, alone, in_another_study(forecast.floor[:, None])[:, 0], variances]


def with_assumed_shift(theory: Theory, forecast: Forecast, ssr: float) -> Forecast:
    """Returns the forecast for a new study like the source, which lends its rows with ρ = 1 − SSR/2."""
    draws, noise = theory.draws, theory.draws.noise[:, None]
    lent = replace(
        draws,
        correlation=np.maximum(1 - ssr / 2 * _doubted(5, priors.STUDY_DOUBT), 0),
        source_penalty=draws.noise / draws.signal,
        source_size=np.full(len(noise), theory.rows * theory.pace - 1),
    )
    pooled, alone = replace(theory, draws=lent).errors(forecast.sizes)
    curves = forecast.floor[:, None] + (forecast.alone - forecast.floor[:, None]) * (pooled - noise) / (alone - noise)
    return replace(forecast, recommended=np.minimum.accumulate(curves, axis=1))


def from_standards(curves: Forecast, standards: Standards, level: int) -> Forecast:
    """Returns the curves from where as many rows as there are standards would take them, at the inferred error."""
    value, low, high = astuple(standards.rmse)
    places = normal_quantile(quantiles_of(curves.recommended[:, 0])) / normal_reach(level)
    levels = value**2 * (high / low) ** places / errors_with(curves, curves.sizes[0] + standards.count)
    carried = errors_at(curves.sizes, curves.recommended, curves.sizes + standards.count) * levels[:, None]
    # Wherever the standards show a larger error than the source's, a study alone would have that too.
    worse = np.maximum(levels, 1)
    alone = np.maximum(curves.alone * worse[:, None], carried)
    return replace(curves, recommended=carried, alone=alone, floor=np.minimum(curves.floor * worse, carried[:, -1]))
