"""scikit-learn's Lasso solver. It is slow to import, so that is left until other work can hide it."""

import warnings
from typing import Any

from engine.base.arrays import Floats


def load_solver() -> Any:
    from sklearn.linear_model import lasso_path

    return lasso_path


def lasso_coefficients(features: Floats, outcome: Floats, **options: object) -> Floats:
    """A column for each penalty. Callers limit the iterations on purpose, so stopping early is no warning."""
    solver = load_solver()
    from sklearn.exceptions import ConvergenceWarning

    warnings.filterwarnings("ignore", category=ConvergenceWarning)  # catch_warnings is not safe among threads.
    return solver(features, outcome, **options)[1]
