"""The outcomes of a table that came after the studies: a list of results, or new samples that have theirs."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.base.arrays import Floats
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column
from engine.data.columns.follow_up import follow_up_values
from engine.data.columns.gap_codes import with_gaps
from engine.data.columns.outcomes import Classes, outcome_values
from engine.data.columns.scales import rescaled


def later_outcomes(
    columns: Sequence[Column], others: Iterable[Column], request: ImportRequest, classes: Classes | None
) -> Floats:
    """Returns [row, column] for the outcome and any status, read by the studies' precedent."""
    present = with_gaps({place: column.sole() for place, column in enumerate(columns)}, request.gap_codes, {})
    outcome, *status = rescaled(present, request.rescalings)[0].values()
    if status:
        return follow_up_values(outcome, status[0], classes, request.below_limit_in_force, others)
    return outcome_values(outcome, classes, request.below_limit_in_force)[:, np.newaxis]
