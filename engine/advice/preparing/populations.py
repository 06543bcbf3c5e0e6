"""Whether the studies are samples of one population, which their means can deny but never prove."""

import numpy as np

from engine.advice import priors
from engine.advice.preparing.standardise import Standardised
from engine.base.arrays import Floats
from engine.base.distributions import logistic


def chance_of_one_population(standardised: Standardised, eigenvalues: Floats) -> float:
    """Returns the probability for the least alike source, from even odds. `eigenvalues` are the features'."""
    target, *sources = standardised.selections
    # Correlated features count as (ΣD)²/ΣD² independent ones, and the outcome as one more.
    counts = np.array([eigenvalues.sum() ** 2 / (eigenvalues @ eigenvalues), 1])
    chances = [1.0]
    for source, offset in zip(sources, standardised.offsets[1:], strict=True):
        by_chance = 1 / len(target.rows) + 1 / len(source.rows)
        apart = (source.outcome.mean() - target.outcome.mean()) ** 2 / np.r_[source.outcome, target.outcome].var()
        squares = np.array([offset @ offset / standardised.count, apart]) / by_chance
        # Between populations these squares are g times larger: log odds = Σ count·(log g − square·(1 − 1/g))/2
        growth = 1 + priors.POPULATION_SHIFT**2 / by_chance
        chances.append(float(logistic(counts @ (np.log(growth) - squares * (1 - 1 / growth)) / 2)))
    return min(chances)
