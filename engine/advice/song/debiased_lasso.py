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
    """Returns the debiased coefficients, and the variance τ² of each one's error. Both arguments are centred."""
    size, penalty = len(outcome), float(lasso_penalty(outcome.std(ddof=1), len(outcome)))
    while np.count_nonzero(lasso := _lasso(features, outcome, penalty, progress)) > FULLEST * (size - 1):
        penalty *= RAISE
    residuals = outcome - features @ lasso
    return debiased(lasso, residuals @ features, residuals @ residuals, size)


def _lasso(features: Floats, outcome: Floats, penalty: float, progress: Progress) -> Floats:
    """Solves the Lasso on a growing set of the features that break its optimality condition, which spares wide data."""
    size, coefficients = len(outcome), np.zeros(features.shape[1])
    for _ in range(30):
        progress.check()
        gradient = np.abs((outcome - features @ coefficients) @ features) / size
        breaking = (gradient > penalty * (1 + 1e-4)) & (coefficients == 0)
        if not breaking.any():
            break
        gradient[coefficients != 0] = np.inf
        more = min(max(size // 2, 100), 3 * int(breaking.sum()) + 20)
        columns = np.argsort(-gradient, kind="stable")[: np.count_nonzero(coefficients) + more]
        rows = features[:, columns]
        path = lasso_path(rows.T @ rows, outcome @ rows, np.array([penalty * size]), 1e-6, progress)
        coefficients[columns] = path[:, 0]
    return coefficients


def estimate(cleaned: Cleaned, progress: Progress) -> tuple[DebiasedLasso, bool]:
    """Returns the estimates on the standardised raw features, and whether those features are correlated."""
    standardised = cleaned.compared[0]
    if standardised.preparation.name != "none":
        standardised = standardise(standardised.selections, Preparation(), cleaned.usable, progress)
    outcomes, correlated = standardised.outcomes()[0], _correlated(standardised)
    names = [selection.study.name for selection in standardised.selections[1:]]
    studies = zip(standardised.features, outcomes, strict=True)
    (target, target_error), *sources = (debias(features, outcome, progress) for features, outcome in studies)
    signal = squared_length(target, target_error)
    noise = outcomes[0].var(ddof=1) - signal
    shifts = [squared_length(source - target, target_error + error) for source, error in sources]
    with np.errstate(divide="ignore", invalid="ignore"):
        ssr = {name: float(shift / signal) for name, shift in zip(names, shifts, strict=True)}
        return DebiasedLasso.of(float(signal / noise), ssr, correlated=correlated), correlated


def _correlated(standardised: Standardised) -> bool:
    """Returns whether the correlations' mean squared eigenvalue is well above the 1 of independent features."""
    # For two different rows, E[(xᵀx′)²] = tr Σ². Centring gives each product a mean of −p/n, which is put back.
    rows = max(standardised.features, key=len)
    some, count = rows[:: 1 + len(rows) // 200], standardised.count
    products = some @ some.T
    length = np.trace(products) / len(some)
    others = products[np.triu_indices(len(some), 1)] + length / (len(rows) - 1)
    return bool(count * np.mean(others**2) > priors.CORRELATED * length**2)
