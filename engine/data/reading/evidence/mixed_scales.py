"""Learns which columns have part of their values in another unit: two like clusters, a usual conversion apart."""

from collections.abc import Iterator

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.outcome_line import TIP, evidence_for_real
from engine.data import vocabulary
from engine.data.cells.units import FROM_FAHRENHEIT, INCH, POUND, Conversion
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.scales import Rescaling
from engine.data.reading.evidence.far_values import are_singled_out
from engine.data.reading.evidence.pooled_rows import PooledRows
from engine.data.reading.guesses import loose_without_role
from engine.data.rows.dataset import Dataset

_PLAIN_SLIPS = (Conversion(100), Conversion(1000))
_DOUBTFUL_SLIPS = (Conversion(10), Conversion(100 * INCH), Conversion(1 / 0.3048), Conversion(POUND / 1000))
"""Two kinds of sample can differ by such a factor, so it takes the outcomes or a name to show a slip."""
_LEAST_ROWS, _LEAST_DISTINCT = 3, 10
"""Fewer rows are single slips, and fewer different values may be the levels of a design."""
_APART = 3
"""The clusters part by this many standard deviations. After conversion they agree within as many standard errors."""
_UNLIKE_ROWS = 0.2
"""In standard deviations. The rows that one person typed are no random draw."""
_PRECISION = 0.15
"""The most that the factor's logarithm may err. A few stray values of a wide column fit some factor by chance."""


def learn_rescalings(datasets: list[Dataset], request: ImportRequest, pooled: PooledRows) -> dict[str, Rescaling]:
    first, found = datasets[0], {}
    outcome = first.find(request.outcome or "")
    candidates = loose_without_role(first, request) + list(filter(None, map(first.find, request.covariates)))
    for column in candidates + ([outcome] if outcome and not request.status else []):
        if column.kind is not Kind.NUMBER:
            continue
        values = pooled.numbers(column.key)
        if (clusters := _two_clusters(values)) is None:
            continue
        few, many = clusters
        # A study that is wholly in another unit is compared with the target later.
        if not np.intersect1d(pooled.studies[few], pooled.studies[many]).size:
            continue
        for change, odds in _conversions(column):
            if not _are_alike(change(values[few]), values[many]):
                continue
            if column is outcome:
                real = odds < 0 or are_singled_out(few, first, column.key, pooled)
            else:
                rows = few | many
                evidence = evidence_for_real(
                    values[rows], pooled.outcome[rows], pooled.studies[rows], few[rows], own_level=True
                )
                real = evidence >= odds or pooled.outcome_likeness(few + 2 * many).z > _APART
            if not real:
                found[column.key] = _rescaling(change, values[few], values[many])
                break
    return found


def _two_clusters(values: Floats) -> tuple[Flags, Flags] | None:
    """Returns the rows of the smaller and of the larger, if the widest gap between the logarithms is a plain one."""
    logs = np.sort(np.log(values[values > 0]))
    if len(logs) < _LEAST_ROWS + _LEAST_DISTINCT or np.any(values < 0):
        return None
    steps = np.diff(logs)[_LEAST_ROWS - 1 : 1 - _LEAST_ROWS]
    cut = _LEAST_ROWS + int(steps.argmax())
    larger = max(logs[:cut], logs[cut:], key=len)
    if steps.max() <= _APART * larger.std() or len(np.unique(larger)) < _LEAST_DISTINCT:
        return None
    middle = np.exp(logs[cut - 1 : cut + 1].mean())
    below, above = (values > 0) & (values < middle), values > middle
    return (below, above) if 2 * cut < len(logs) else (above, below)


def _conversions(column: Column) -> Iterator[tuple[Conversion, float]]:
    """Yields each in both directions, with the log odds that it is a slip."""
    named = vocabulary.NEVER_ZERO.fits(column.name) or vocabulary.WEIGHT.fits(column.name)
    for change in (*_PLAIN_SLIPS, FROM_FAHRENHEIT, *_DOUBTFUL_SLIPS):
        odds = TIP if named or change in _PLAIN_SLIPS else -TIP
        yield from ((change, odds), (change.inverse, odds))


def _are_alike(converted: Floats, others: Floats) -> bool:
    """Compares the means and the spreads of the logarithms. The log of a deviation errs by 1/√(2n)."""
    if converted.min() <= 0 or not np.ptp(converted):
        return False
    own, usual = np.log(converted), np.log(others)
    chance = np.sqrt(1 / len(own) + 1 / len(usual))
    shift, stretch = abs(own.mean() - usual.mean()) / usual.std(), abs(np.log(own.std(ddof=1) / usual.std()))
    return bool(max(shift, stretch) < _APART * chance + _UNLIKE_ROWS and usual.std() * chance < _PRECISION)


def _rescaling(change: Conversion, few: Floats, many: Floats) -> Rescaling:
    """It reaches halfway to the other cluster on the log scale, and as far on its other side."""
    reach = np.sqrt(max(few.min() / many.max(), many.min() / few.max()))
    return Rescaling(float(few.min() / reach), float(few.max() * reach), *change)
