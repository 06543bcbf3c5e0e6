"""Learns which columns have part of their values in another unit: two like clusters, a usual conversion apart."""

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.outcome_line import TIP, evidence_for_real
from engine.data import vocabulary
from engine.data.cells.units import FROM_FAHRENHEIT, INCH, POUND, Conversion, conversion
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Kind
from engine.data.columns.scales import Rescaling
from engine.data.reading.evidence.far_values import are_singled_out
from engine.data.reading.evidence.pooled_rows import PooledRows
from engine.data.reading.guesses import loose_without_role
from engine.data.rows.dataset import Dataset

_INCHES, _FEET, _POUNDS = Conversion(100 * INCH), Conversion(12 * INCH), Conversion(POUND / 1000)
_ODDS = dict.fromkeys(map(Conversion, (100, 1000)), TIP) | dict.fromkeys((Conversion(10), _INCHES, _POUNDS), -TIP)
"""The log odds of a wrong unit. Kinds of sample can differ by the smaller factors, so those need more evidence."""
_NAMED = {
    vocabulary.HEIGHT: (_INCHES, _FEET, Conversion(10)),
    vocabulary.WEIGHT: (_POUNDS,),
    vocabulary.TEMPERATURE: (FROM_FAHRENHEIT,),
    vocabulary.AGE: (Conversion(12),),
}
_LEAST_DISTINCT = 10
"""Fewer different values may be the levels of a design."""
_SEPARATION = 4
"""In standard deviations, between the clusters' means. The halves of a normal lie 2.7 apart, and of a uniform 3.5."""
_VALLEY, _MOST_IN_THE_VALLEY = 0.1, 0.2
"""Within this share of that distance from the middle lie few values, beside the smaller cluster's. A tail has many."""
_APART = 3
"""After conversion the clusters agree within this many standard errors, and so do their outcomes."""
_UNLIKE_ROWS = 0.2
"""In standard deviations. The rows that one person typed are no random draw."""
_PRECISION = 0.15
"""The most that the factor's logarithm may err. A few stray values of a wide column fit some factor by chance."""


def learn_rescalings(datasets: list[Dataset], request: ImportRequest, pooled: PooledRows) -> dict[str, Rescaling]:
    first, found = datasets[0], {}
    outcome = first.find(request.outcome or "")
    candidates = loose_without_role(first, request) + list(filter(None, map(first.find, request.covariates)))
    if outcome and not request.status:
        candidates.append(outcome)
    for column in candidates:
        if column.kind is not Kind.NUMBER:
            continue
        values = pooled.numbers(column.key)
        if (clusters := _two_clusters(values)) is None:
            continue
        few, many = clusters
        # A study that is wholly in another unit is compared with the target later.
        mixed = np.intersect1d(pooled.studies[few], pooled.studies[many])
        if not any(_two_clusters(values[pooled.studies == study]) for study in mixed):
            continue
        odds = _conversion_odds(column.name)
        change = min(odds, key=lambda convert: _misfit(convert(values[few]), values[many]))
        if _misfit(change(values[few]), values[many]) > 1:
            continue
        # Rows whose outcomes differ from the others' are another kind of sample.
        if column is outcome:
            real = odds[change] < 0 or are_singled_out(few, first, column.key, pooled)
        else:
            rows = few | many
            evidence = evidence_for_real(
                values[rows], pooled.outcome[rows], pooled.studies[rows], few[rows], own_level=True
            )
            cluster_codes = np.select([few, many], [1, 2])
            real = evidence >= odds[change] or pooled.outcome_likeness(cluster_codes).z > _APART
        if not real:
            found[column.key] = _rescaling(change, values[few], values[many])
    return found


def _two_clusters(values: Floats) -> tuple[Flags, Flags] | None:
    """Returns the rows of the smaller and of the larger, if the logarithms fall plainly into two (Otsu's split)."""
    logs = np.sort(np.log(values[values > 0]))
    if len(logs) <= _LEAST_DISTINCT or np.any(values < 0):
        return None
    sizes = np.arange(1, len(logs))
    cut = 1 + int((np.cumsum(logs - logs.mean())[:-1] ** 2 / (sizes * sizes[::-1])).argmax())
    lower, upper = logs[:cut], logs[cut:]
    smaller, larger = sorted((lower, upper), key=len)
    distance, middle = upper.mean() - lower.mean(), (lower.mean() + upper.mean()) / 2
    if distance <= _SEPARATION * max(lower.std(), upper.std()) or len(np.unique(larger)) < _LEAST_DISTINCT:
        return None
    if np.sum(np.abs(logs - middle) < _VALLEY * distance) > _MOST_IN_THE_VALLEY * len(smaller):
        return None
    below, above = (values > 0) & (values < np.exp(middle)), values >= np.exp(middle)
    return (below, above) if 2 * cut < len(logs) else (above, below)


def _conversion_odds(name: str) -> dict[Conversion, float]:
    """Returns the conversions to try, in both directions. A name adds those of its quantity."""
    named = [change for concept, changes in _NAMED.items() if concept.fits(name) for change in changes]
    named += filter(None, (conversion("mg/dL", unit, name) for unit in ("mmol/L", "umol/L")))
    odds = _ODDS | dict.fromkeys(named, TIP)
    return odds | {change.inverse: value for change, value in odds.items()}


def _misfit(converted: Floats, others: Floats) -> float:
    """Compares the means and the spreads of the logarithms. Up to 1, they are alike."""
    if converted.min() <= 0:
        return np.inf
    logs, usual = np.log(converted), np.log(others)
    chance = np.sqrt(1 / len(logs) + 1 / len(usual))
    if not usual.std() * chance < _PRECISION:
        return np.inf
    shift = abs(logs.mean() - usual.mean()) / usual.std()
    stretch = abs(np.log((logs.std(ddof=1) + 1e-9) / usual.std())) if len(logs) > 2 else 0
    return max(shift, stretch) / (_APART * chance + _UNLIKE_ROWS)


def _rescaling(change: Conversion, few: Floats, many: Floats) -> Rescaling:
    """Returns a rule for the values that it would bring among the many, and that lie nearer to the few."""
    margin = np.ptp(many) / 2
    low, high = change.inverse(max(many.min() - margin, many.min() / 10)), change.inverse(many.max() + margin)
    middle = np.exp((np.log(few).mean() + np.log(many).mean()) / 2)
    low, high = (low, min(high, middle)) if few.mean() < middle else (max(low, middle), high)
    return Rescaling(float(low), float(high), *change)
