"""Standardises the features, and drops those that cannot be used: constants and copies of the outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from engine.advice import priors
from engine.advice.cleaning.units import feature_factors, outcome_factor
from engine.base.arrays import Flags, Floats, Ints
from engine.base.errors import InputError
from engine.base.notes import Note, check_note
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.studies import Study

_BLOCK_CELLS = 1 << 19


@dataclass(frozen=True, eq=False)
class Standardised:
    features: tuple[Floats, ...]
    """Centred within each study and divided by the pooled within-study deviation. Dropped columns are zero."""
    outcomes: tuple[Floats, ...]
    """Centred, and in units of the target's standard deviation."""
    orders: tuple[Ints, ...]
    """The study's row that stands at each place. The order follows from the values, never from the file."""
    centre: Floats
    """The target's feature means."""
    multipliers: Floats
    outcome_scale: float
    notes: list[Note]

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.multipliers))


@dataclass(frozen=True, eq=False)
class _Moments:
    mean: Floats
    squares: Floats
    with_outcome: Floats


def standardise(studies: Sequence[Study], names: Sequence[str], progress: Progress) -> Standardised:
    target = studies[0]
    moments = [_moments(study, progress) for study in studies]
    spreads = [np.sqrt(each.squares / (study.size - 1)) for study, each in zip(studies, moments, strict=True)]
    factors, to_target, notes = [np.ones(len(names))], [1.0], list[Note]()
    for study, spread in zip(studies[1:], spreads[1:], strict=True):
        (factor, found), (outcome, more) = (
            feature_factors(target, study, (spreads[0], spread), names),
            outcome_factor(target, study),
        )
        factors, to_target, notes = [*factors, factor], [*to_target, outcome], notes + found + more
    squares = np.sum([each.squares * factor**2 for each, factor in zip(moments, factors, strict=True)], axis=0)
    closest = _closeness_to_outcome(studies, moments)
    usable = (squares > 0) & (closest <= priors.COPY)
    notes += _column_notes(squares > 0, closest, names)
    if not (usable & (moments[0].squares > 0)).any():
        raise InputError(
            f"No usable feature varies in {quoted(target.name)}: each is constant there or a copy of the outcome."
        )
    dof = sum(study.size - 1 for study in studies)
    multipliers = np.sqrt(np.divide(dof, squares, out=np.zeros(len(names)), where=usable))
    scale = float(target.outcome.std(ddof=1))
    features, outcomes, orders = [], [], []
    for study, own, factor, units in zip(studies, moments, factors, to_target, strict=True):
        weights = multipliers * factor * (own.squares > 0)
        order = _canonical_order(study, own, weights)
        rows = np.empty(study.features.shape, order="F")  # The Lasso reads by column.
        for block in _blocks(study, progress):
            rows[block] = (study.features[order[block]] - own.mean) * weights
        features.append(rows)
        outcomes.append((study.outcome[order] - study.outcome.mean()) * units / scale)
        orders.append(order)
    return Standardised(tuple(features), tuple(outcomes), tuple(orders), moments[0].mean, multipliers, scale, notes)


def _blocks(study: Study, progress: Progress) -> Iterator[slice]:
    step = max(16, _BLOCK_CELLS // study.features.shape[1])
    for start in range(0, study.size, step):
        progress.check()
        yield slice(start, start + step)


def _moments(study: Study, progress: Progress) -> _Moments:
    mean, outcome = study.features.mean(axis=0), study.outcome - study.outcome.mean()
    squares, with_outcome = np.zeros((2, len(mean)))
    for block in _blocks(study, progress):
        centred = study.features[block] - mean
        squares += np.einsum("ij,ij->j", centred, centred)
        with_outcome += outcome[block] @ centred
    varies = squares > study.size * (1e-11 * mean) ** 2
    return _Moments(mean, squares * varies, with_outcome * varies)


def _canonical_order(study: Study, moments: _Moments, weights: Floats) -> Ints:
    """By outcome, then by a projection of the features that their order and units do not change."""
    return np.lexsort((study.features @ (moments.with_outcome * weights**2), study.outcome))


def _closeness_to_outcome(studies: Sequence[Study], moments: Sequence[_Moments]) -> Floats:
    closest = np.zeros(len(moments[0].mean))
    for study, own in zip(studies, moments, strict=True):
        # With few rows and few values, one of many features can match the outcome by chance.
        if study.size >= 30 or len(np.unique(study.outcome)) >= 8:
            lengths = np.sqrt(own.squares * study.outcome.var() * study.size)
            match = np.divide(np.abs(own.with_outcome), lengths, out=np.zeros(len(closest)), where=lengths > 0)
            closest = np.maximum(closest, np.maximum(match, _same_ranks(study, match)))
    return closest


def _same_ranks(study: Study, correlations: Floats) -> Floats:
    """1 for a feature that orders many rows exactly as the outcome does, as its logarithm would; else 0."""
    same = np.zeros(len(correlations))
    candidates = np.flatnonzero((correlations > 0.6) & (correlations < priors.NEARLY_COPY))
    if len(candidates) and len(values := np.unique(study.outcome, return_index=True)[1]) >= 20:
        steps = np.diff(study.features[np.ix_(values[:: 1 + len(values) // 500], candidates)], axis=0)
        same[candidates] = (steps > 0).all(axis=0) | (steps < 0).all(axis=0)
    return same


def _column_notes(varying: Flags, closest: Floats, names: Sequence[str]) -> Iterator[Note]:
    if suspects := list(compress(names, (closest > priors.NEARLY_COPY) & (closest <= priors.COPY))):
        yield check_note(
            f"These features follow the outcome almost exactly: {listed(suspects)}. If one "
            "was computed from the outcome, ignore that column, or the errors here are far too small."
        )
    for flags, what in ((~varying, "constant within every study"), (closest > priors.COPY, "a copy of the outcome")):
        if which := list(compress(names, flags)):
            yield check_note(f"Left out {counted(len(which), 'feature')} for being {what}: {listed(which)}.")
