"""The largest analysis, checked before its work begins, and the smallest."""

import numpy as np

from engine.advice import priors
from engine.advice.preparing.nystrom import kernel_rank
from engine.base.errors import InputError
from engine.base.memory import require_memory
from engine.base.phrases import counted, quoted
from engine.data.studies import FittedModel, Studies, Study

MOST_SOURCES = 50
MOST_DIMENSIONS = 10_000
"""This limits the rows or the features, whichever are fewer. Time grows with the cube of that number."""
MOST_ROWS_OF_A_GROUP = 500
"""A larger group is thinned, since holding it out costs the cube of its size."""


def memory_needed(rows: int, features: int) -> float:
    """Returns the bytes, as measured, for copies of the data, the rows that are tried first, and their axes."""
    axes = min(rows, features)
    curved = 6 * rows * kernel_rank(rows) + 2e6 if features <= priors.WIDEST_CURVED else 0
    ways = 24 * min(rows, 1500) * min(axes, 700)  # Several are fitted side by side, until the data single one out.
    return 8 * ((2 * rows + 12 * min(rows, 150)) * features + 3 * rows * axes + 12 * axes**2 + curved + ways) + 5e7


def check_size(studies: Studies) -> None:
    if len(studies.sources) > MOST_SOURCES:
        raise InputError(
            f"There are {len(studies.sources):,} sources, and the limit is {MOST_SOURCES}. Check that the study "
            "column names studies and not samples, or merge the smallest studies."
        )
    rows = sum(study.size for study in studies.all if not isinstance(study, FittedModel))
    features = len(studies.features)
    if min(rows, features) > MOST_DIMENSIONS:
        raise InputError(
            f"There are {rows:,} rows and {features:,} features, and one of the two must be at most "
            f"{MOST_DIMENSIONS:,}. Keep fewer features or samples."
        )
    require_memory("The analysis", memory_needed(rows, features))
    if tiny := [study.name for study in studies.with_rows if study.size and 0 < np.ptp(study.outcome) < 1e-100]:
        raise InputError(f"The outcome of {quoted(tiny[0])} is too small to compute with. Give it in other units.")


def require_samples(target: Study, count: int, given: Studies) -> None:
    name = quoted(target.name)
    if count < priors.LEAST_SAMPLES:
        raise InputError(
            f"The target {name} has only {counted(count, 'distinct sample')}; at least {priors.LEAST_SAMPLES} are "
            "needed. Rows with one id, or the same values, count as one sample."
        )
    if np.ptp(target.outcome) == 0:
        raise InputError(f"The outcome is constant in the target {name}, so there is nothing to predict.")
    if given.classes and (sizes := np.bincount(target.outcome.astype(int))).min() < priors.LEAST_EVENTS:
        raise InputError(
            f"The target {name} has only {counted(int(sizes.min()), 'sample')} whose outcome is "
            f"{quoted(given.classes[sizes.argmin()])}; at least {priors.LEAST_EVENTS} of each value are needed."
        )
