"""Curves that are read from the forecast and drawn beside it. None of them changes the advice."""

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import error_band, errors_at, rmse_band
from engine.base.arrays import Floats
from engine.base.strategies import Strategy


def unexplained_band(analysis: Analysis, sizes: Floats) -> Floats:
    """Returns rows of the median, low and high 1 − R² at each size.

    Each draw's error is divided by its own variance, since samples that happen to vary more are also missed by more.
    The band is then widened by as much as today's interval of the error is wider than its draws.
    """
    forecast, today = analysis.forecast, analysis.recommendation.rmse
    errors = errors_at(forecast.sizes, forecast.recommended, np.r_[analysis.target.used or forecast.sizes[0], sizes])
    shares = rmse_band(errors / forecast.variance[:, None], analysis.level) ** 2
    reach = shares / shares[0]
    _, low, high = rmse_band(errors[:, 0], analysis.level)
    widening = np.log(today.high / today.low) / np.log(high / low) if high > low else 1
    middle = error_band(analysis, sizes)[0] ** 2 / analysis.measure.variance
    return middle * reach[:, 1:] * reach[:, :1] ** (widening - 1)


def rmse_alone(analysis: Analysis, sizes: Floats) -> Floats:
    """Returns the RMSE of the method in use without its sources. Today's differs by exactly the gain from pooling."""
    forecast = analysis.forecast
    ratios = errors_at(forecast.sizes, forecast.alone / forecast.recommended, sizes)
    return error_band(analysis, sizes)[0] * rmse_band(ratios)[0]


def rmse_stacked(analysis: Analysis, sizes: Floats) -> Floats:
    """Returns the RMSE of one fit to the rows of all studies, for an analysis whose own model borrows nothing.

    With m rows from the sources, its squared error is that of n + m rows of one's own, plus (m/(n + m))² times a
    constant. That is the bias from the sources' shift, and today's held-out error gives it.
    """
    source_rows = sum(source.study.used for source in analysis.sources if not source.is_model)
    totals = np.r_[analysis.target.used, sizes] + source_rows
    unbiased = error_band(analysis, totals)[0] ** 2
    excess = analysis.strategies[Strategy.POOLED].value ** 2 / unbiased[0] - 1
    return np.sqrt(unbiased[1:] + excess * unbiased[0] * (totals[0] / totals[1:]) ** 2)
