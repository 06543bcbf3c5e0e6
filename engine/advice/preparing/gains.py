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
    """Returns the features with each source's gain undone, or the very same object if no source needs that."""
    target, *sources = standardised.selections
    features = list(standardised.features)
    for place, source in enumerate(sources, 1):
        partners = partner_rows(target.labels, source.labels)
        paired = partners >= 0
        if np.count_nonzero(paired) < priors.LEAST_FOR_GAINS:
            continue
        in_target, in_source = features[0][paired].var(axis=0), features[place][partners[paired]].var(axis=0)
        varies = (in_target > 1e-12) & (in_source > 1e-12)
        if not varies.any():
            continue
        # One gain serves all features: on real data, a gain for each predicts no better.
        log_gain = np.median(np.log(in_target[varies] / in_source[varies])) / 2
        if abs(log_gain) > priors.LEAST_GAIN:
            features[place] = features[place] * np.exp(log_gain)
    unchanged = all(new is old for new, old in zip(features, standardised.features, strict=True))
    return standardised if unchanged else replace(standardised, features=tuple(features))
