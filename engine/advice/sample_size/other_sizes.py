"""Sizes that serve other ends than a lower error: to know that error, and to satisfy a referee."""

from math import log

from engine.advice import priors
from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate, normal_reach
from engine.advice.sample_size import riley


def to_confirm(analysis: Analysis) -> float:
    """Returns the rows at which today's interval would shrink, as 1/√n, to ±10% of the RMSE or ±0.05 of the AUC or C.

    It is 0 where there is no model to confirm.
    """
    if analysis.planned or analysis.no_signal:
        return 0
    target, auc, rmse = analysis.target, analysis.recommendation.ranking, analysis.recommendation.rmse
    width = (auc.high - auc.low) / priors.KNOWN_AUC if auc else log(rmse.high / rmse.low) / priors.KNOWN_RMSE
    excess = width / 2
    # Today's interval is wider too by Student's t over z, which is about 1 + (z² + 1)/4ν.
    z = normal_reach(analysis.level)
    return target.used * (excess / (1 + (z**2 + 1) / 4 / ((target.groups or target.used) - 1))) ** 2


def riley_minimum(analysis: Analysis, best_rmse: Estimate, best_auc: Estimate | None) -> int | None:
    """Returns Riley's size for the fit that unlimited samples would give, given few features and independent rows."""
    parameters, measure = analysis.features_used + len(analysis.shaping.covariates), analysis.measure
    unsuited = parameters > priors.FEW_FEATURES or analysis.target.groups or analysis.shaping.survival
    if unsuited or analysis.no_signal or measure.r2(best_rmse.value) < priors.AS_GOOD_AS_ZERO:
        return None
    if not (measure.classes and best_auc):
        return riley.for_a_number(parameters, min(measure.r2(best_rmse.value), 0.999))
    share = measure.classes.share
    return riley.for_two_classes(parameters, riley.cox_snell_r2(max(best_auc.value, 0.55), share), share)
