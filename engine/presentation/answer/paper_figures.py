"""The min-norm interpolator of Song, Bhattacharya and Sur, at the estimated SNR and SSR."""

from dataclasses import replace

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.song.interpolator_advice import interpolator_risk
from engine.base.strategies import Strategy
from engine.presentation.answer.source_figures import BEYOND, SNR_LABEL, SSR_LABEL, estimates
from engine.presentation.figures.figure import Axis, Figure, HeatMap, Line, Rule
from engine.presentation.figures.style import STRATEGY_STYLES


def map_figure(analysis: Analysis) -> Figure | None:
    features, size = analysis.features_used, analysis.target.used
    lent = sum(source.study.used for source in analysis.sources if not source.is_model)
    if not lent:
        return None
    snrs = np.geomspace(0.1, max(100, 5 * analysis.snr.value), 81)
    ssrs = np.linspace(0, 4.5 if any(source.opposed for source in analysis.sources) else 2, 81)
    pooled = interpolator_risk(features, size, snrs, [lent], [ssrs[:, None]])
    alone = interpolator_risk(features, size, snrs)
    if not (np.isfinite(pooled).all() and np.isfinite(alone).all()):
        return None
    scale = Axis("Error alone ÷ error pooled", log=True, limits=(1 / 3, 3))
    return Figure(
        "interpolator-map",
        "Where the interpolator gains from pooling",
        Axis(SNR_LABEL, log=True),
        Axis(SSR_LABEL),
        (HeatMap("Gain", snrs, ssrs, alone / pooled, scale, diverging=True), *estimates(analysis, snrs, ssrs)),
        "Pooling helps where it is blue and hurts where it is orange. For uncorrelated features, at your sizes. "
        + BEYOND,
    )


def size_figure(analysis: Analysis) -> Figure | None:
    """Returns the risk at each size, for a study that has no map because no source has rows."""
    features, have, strategy = analysis.features_used, analysis.target.used, Strategy.TARGET_INTERPOLATOR
    sizes = np.unique(np.linspace(1, max(2 * features, 1.2 * have), 300).round())
    risks = interpolator_risk(features, sizes, analysis.snr.value)
    if not (drawn := np.isfinite(risks) & (risks > 0)).any():
        return None
    curve = Line(strategy.label, sizes, np.where(drawn, risks, np.nan), replace(STRATEGY_STYLES[strategy], dashes=()))
    return Figure(
        "interpolator-size",
        "The interpolator's risk, on your data alone",
        Axis("Samples of your own"),
        Axis("Risk, in units of the noise's variance", log=True),
        (curve, Rule("Today", have, vertical=True)),
        "In theory, for uncorrelated features. The risk is the squared error beyond the noise. It peaks where there "
        "are as many samples as features.",
    )
