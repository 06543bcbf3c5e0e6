"""SNR and SSR by the debiased Lasso, as in equation (3.9) of Song, Bhattacharya and Sur (2024)."""

import numpy as np

from engine.advice import priors
from engine.advice.clean import Cleaned
from engine.advice.preparing.standardise import Standardised, standardise
from engine.advice.results.analysis import DebiasedLasso
from engine.advice.results.preparation import Preparation
from engine.advice.strategies.lasso import lasso_path
from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.theory.song_estimates import FULLEST, RAISE, debiased, lasso_penalty, squared_length


def debias(features: Floats, outcome: Floats, progress: Progress) -> tuple[Floats, Floats]:
    """The debiased coefficients, and the variance τ² of each one's error. Both arguments are centred."""
    size, penalty = len(outcome), float(lasso_penalty(outcome.std(ddof=1), len(outcome)))
    while np.count_nonzero(lasso := _lasso(features, outcome, penalty, progress)) > FULLEST * (size - 1):
        penalty *= RAISE
    residuals = outcome - features @ lasso
    return debiased(lasso, residuals @ features, residuals @ residuals, size)


def _lasso(features: Floats, outcome: Floats, penalty: float, progress: Progress) -> Floats:
    """Solved on a growing set of the features that break the optimality condition, which spares wide data."""
    size, coefficients = len(outcome), np.zeros(features.shape[1])
    for _ in range(30):
        progress.check()
        pull = np.abs((outcome - features @ coefficients) @ features) / size
        breaking = (pull > penalty * (1 + 1e-4)) & (coefficients == 0)
        if not breaking.any():
            break
        pull[coefficients != 0] = np.inf
        more = min(max(size // 2, 100), 3 * int(breaking.sum()) + 20)
        columns = np.argsort(-pull, kind="stable")[: np.count_nonzero(coefficients) + more]
        rows = features[:, columns]
        coefficients[columns] = lasso_path(rows.T @ rows, outcome @ rows, np.array([penalty * size]), 1e-6, progress)[
            :, 0
        ]
    return coefficients


def estimate(cleaned: Cleaned, progress: Progress) -> tuple[DebiasedLasso, bool]:
    """On the standardised raw features, whatever the advice makes of them; and whether those are correlated."""
    standardised = cleaned.compared[0]
    if standardised.preparation.name != "none":
        standardised = standardise(standardised.selections, Preparation(), cleaned.usable, progress)
    outcomes, correlated = standardised.outcomes()[0], _correlated(standardised)
    names = [each.study.name for each in standardised.selections[1:]]
    (own, own_error), *others = (debias(x, y, progress) for x, y in zip(standardised.features, outcomes, strict=True))
    signal = squared_length(own, own_error)
    noise = outcomes[0].var(ddof=1) - signal
    shifts = [squared_length(other - own, own_error + error) for other, error in others]
    with np.errstate(divide="ignore", invalid="ignore"):
        ssr = {name: float(shift / signal) for name, shift in zip(names, shifts, strict=True)}
        return DebiasedLasso.of(float(signal / noise), ssr, correlated=correlated), correlated


def _correlated(standardised: Standardised) -> bool:
    """Whether the mean squared eigenvalue of the correlation matrix is well above the 1 of independent features."""
    # For two different rows, E[(xᵀx′)²] = tr Σ². Centring gives each product a mean of −p/n, which is put back.
    rows = max(standardised.features, key=len)
    some, count = rows[:: 1 + len(rows) // 200], standardised.count
    products = some @ some.T
    length = np.trace(products) / len(some)
    others = products[np.triu_indices(len(some), 1)] + length / (len(rows) - 1)
    return bool(count * np.mean(others**2) > priors.CORRELATED * length**2)
