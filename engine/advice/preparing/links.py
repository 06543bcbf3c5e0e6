"""The scales on which the outcome may be fitted, and the way back from a fit to a prediction."""

from collections.abc import Sequence

import numpy as np

from engine.advice import priors
from engine.advice.results.options import AUTO
from engine.advice.results.predictor import Link, Scale
from engine.base.arrays import Flags, Floats
from engine.base.errors import InputError

_LEAST_ERROR = 0.03
"""Of a fit to 0 and 1. A smaller one would turn a lucky score into certainty."""


def may_log(outcomes: Sequence[Floats]) -> bool:
    values = np.concatenate(outcomes)
    return bool(values.min() >= 0 and np.mean(values == 0) < 0.5 and len(np.unique(values)) > 2)


def links_for(outcomes: Sequence[Floats], asked: str, *, two_valued: bool) -> list[Link]:
    if asked == "log" and (two_valued or not may_log(outcomes)):
        raise InputError("The log scale needs an outcome with many values, none of them negative and most above 0.")
    if two_valued:
        return [Link(Scale.LOGIT)]
    if asked == "plain" or not may_log(outcomes):
        return [Link()]
    values = np.concatenate(outcomes)
    offset = float(np.quantile(values[values > 0], priors.OFFSET_QUANTILE)) if values.min() == 0 else 0.0
    log = Link(Scale.LOG, offset, 0.0, priors.HIGHEST_PREDICTION * float(values.max()))
    if asked != AUTO:
        return [log]
    scores = [(each - each.mean()) / each.std() for each in outcomes]
    skew = max(np.mean(np.concatenate(scores) ** 3), np.mean(scores[0] ** 3) - np.sqrt(6 / len(scores[0])))
    varied = outcomes[0].std() > priors.VARIED_OUTCOME * outcomes[0].mean()
    return [Link(lowest=0.0), log] if skew > priors.SKEWED_OUTCOME and varied else [Link()]


def mean_of_others(values: Floats, present: Flags, whole: Floats) -> Floats:
    """For each held-out sample, the mean of `whole` without its `values`."""
    return ((whole.sum() - values.sum(axis=1)) / (len(whole) - present.sum(axis=1)))[:, None]


def log_odds(shares: Floats | float) -> Floats:
    clipped = np.clip(shares, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def calibrate(
    link: Link, observed: Floats, residuals: Floats, present: Flags, outcome: Floats
) -> tuple[Floats, float, float]:
    """Held-out predictions from a fit's held-out residuals; and the slope and shift that take the fit to the link.

    `observed` is the target's `outcome` laid out like the residuals, by [sample, slot].
    """
    scores = link.working(np.where(present, observed, outcome[0])) - residuals
    if link.scale is Scale.LOGIT:
        # The discriminant's log odds, with m the share of events and v the squared error:
        # logit m + (s − m − R²(1 − 2m)/2)/v
        share, error = float(outcome.mean()), max(float(np.mean(residuals[present] ** 2)), _LEAST_ERROR)
        explained = max(1 - error / (share * (1 - share)), 0)

        def shift(m: Floats | float) -> Floats:
            return log_odds(m) - (m + explained * (0.5 - m)) / error

        others = np.clip(mean_of_others(observed, present, outcome), 0.5 / len(outcome), 1 - 0.5 / len(outcome))
        return link.prediction(scores / error + shift(others)), 1 / error, float(shift(share))
    if link.scale is Scale.LOG:
        # The exponential of a mean log is a median. This factor gives the predictions the outcome's own mean.
        medians = np.exp(np.minimum(scores, link.working(np.array(link.highest)))) * present
        values = (observed + link.offset) * present
        factors = mean_of_others(values, present, values[present]) / mean_of_others(medians, present, medians[present])
        return link.prediction(scores + np.log(factors)), 1.0, float(np.log(values.sum() / medians.sum()))
    return link.prediction(scores), 1.0, 0.0
