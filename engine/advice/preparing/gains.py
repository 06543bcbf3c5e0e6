"""Brings a source to the target's scale, where both have measured the same samples.

The same samples must vary alike on both sides, so any difference in their spread is the instrument's gain. Left in, it
would read as a shift of the effects, and a source that pools well would look unrelated.
"""

from dataclasses import replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.problem import partner_rows
from engine.advice.preparing.standardise import Standardised


def with_matched_gains(standardised: Standardised) -> Standardised:
    """The same object, if no source needs it."""
    (target, *sources), features = standardised.selections, list(standardised.features)
    for k, source in enumerate(sources, 1):
        partners = partner_rows(target.labels, source.labels)
        if np.count_nonzero(paired := partners >= 0) < priors.LEAST_FOR_GAINS:
            continue
        own, other = features[0][paired].var(axis=0), features[k][partners[paired]].var(axis=0)
        both = (own > 1e-12) & (other > 1e-12)
        # One gain serves all features: on real data, a gain for each predicts no better.
        if both.any() and abs(gain := np.median(np.log(own[both] / other[both])) / 2) > priors.LEAST_GAIN:
            features[k] = features[k] * np.exp(gain)
    unchanged = all(new is old for new, old in zip(features, standardised.features, strict=True))
    return standardised if unchanged else replace(standardised, features=tuple(features))
