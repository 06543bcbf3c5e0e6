"""The largest analysis, checked before its work begins."""

import numpy as np

from engine.base.errors import InputError
from engine.base.memory import require_memory
from engine.base.phrases import quoted
from engine.data.studies import FittedModel, Studies

MOST_SOURCES = 50
MOST_DIMENSIONS = 10_000
"""Of rows or features, whichever are fewer. Time grows with its cube."""
MOST_ROWS_OF_A_GROUP = 500
"""A larger group is thinned, since holding it out costs the cube of its size."""


def check_size(studies: Studies) -> None:
    if len(studies.sources) > MOST_SOURCES:
        raise InputError(
            f"There are {len(studies.sources):,} sources, and the limit is {MOST_SOURCES}. Check that the study "
            "column names studies and not samples, or merge the smallest studies."
        )
    rows, features = (
        sum(study.size for study in studies.all if not isinstance(study, FittedModel)),
        len(studies.feature_names),
    )
    if (dimensions := min(rows, features)) > MOST_DIMENSIONS:
        raise InputError(
            f"There are {rows:,} rows and {features:,} features, and one of the two must be at most "
            f"{MOST_DIMENSIONS:,}. Keep fewer features or samples."
        )
    require_memory("The analysis", 8 * (rows * features + 3 * rows * dimensions + 6 * dimensions**2))
    if tiny := [study.name for study in studies.with_rows if study.size and 0 < np.ptp(study.outcome) < 1e-100]:
        raise InputError(f"The outcome of {quoted(tiny[0])} is too small to compute with. Give it in other units.")
