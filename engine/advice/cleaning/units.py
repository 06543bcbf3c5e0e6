"""Finds sources that were recorded in other units, such as milligrams against grams."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.advice import priors
from engine.base.arrays import Floats
from engine.base.notes import Note, check_note
from engine.base.phrases import listed, number, quoted
from engine.data.studies import Study


def in_target_units(
    target: Study,
    source: Study,
    spreads: tuple[Floats, Floats],
    names: Sequence[str],
    *,
    counts: bool,
    two_valued: bool,
) -> tuple[Study, list[Note]]:
    """The source, converted where it has to be. Counts of one taxon can truly differ a thousandfold between studies."""
    factors, notes = _feature_factors(target, source, spreads, names, singly=not counts)
    factor, more = (1.0, []) if two_valued else _outcome_factor(target, source)
    if not notes + more:
        return source, []
    return replace(source, features=source.features * factors, outcome=source.outcome * factor), notes + more


def _outcome_factor(target: Study, source: Study) -> tuple[float, list[Note]]:
    """What to multiply the source's outcome by."""
    ratio = target.outcome.std(ddof=1) / source.outcome.std(ddof=1)
    if 1 / priors.OTHER_UNITS < ratio < priors.OTHER_UNITS:
        return 1.0, []
    levels = [abs(s.outcome.mean()) for s in (target, source) if abs(s.outcome.mean()) > s.outcome.std()]
    if len(levels) == 2:
        if 0.5 < levels[0] / levels[1] < 2:
            return 1.0, []  # The same level with another spread is noise or a narrower range, not another unit.
        ratio = levels[0] / levels[1] if 1 / 3 < levels[0] / levels[1] / ratio < 3 else ratio
    factor = float(_round_factors(np.array(ratio)))
    note = check_note(
        f"The outcome of {quoted(source.name)} seems to be in other units, and was multiplied by {number(factor)} "
        "to match yours. Its SSR is for the rescaled values."
    )
    return factor, [note]


def _feature_factors(
    target: Study, source: Study, spreads: tuple[Floats, Floats], names: Sequence[str], *, singly: bool
) -> tuple[Floats, list[Note]]:
    """What to multiply each of the source's features by. `spreads` are the two studies' standard deviations."""
    varying = (spreads[0] > 0) & (spreads[1] > 0)
    ratios = np.divide(*spreads, out=np.ones(len(varying)), where=varying)
    typical = float(np.exp(np.median(np.log(ratios[varying])))) if varying.any() else 1.0
    overall = 1.0 if 1 / priors.OTHER_UNITS < typical < priors.OTHER_UNITS else float(_round_factors(np.array(typical)))
    factors, notes = np.full(len(ratios), overall), []
    if overall != 1:
        notes.append(
            f"The features of {quoted(source.name)} seem to be in other units, and were multiplied by "
            f"{number(overall)} to match yours."
        )
    suspects = np.flatnonzero(varying & _far_apart(ratios / overall))
    if len(suspects) and singly:
        # One extreme value can inflate a standard deviation, but not the spread of the middle half.
        own, other = (
            np.subtract(*np.quantile(s.features[:, suspects], [0.75, 0.25], axis=0)) for s in (target, source)
        )
        odd = suspects[_far_apart(np.divide(own, other * overall, out=np.ones(len(own)), where=own * other > 0))]
        factors[odd] = _round_factors(ratios[odd])
        if len(odd):
            which = listed([names[j] for j in odd])
            notes.append(f"In {quoted(source.name)}, these seem to be in other units and were rescaled: {which}.")
    return factors, list(map(check_note, notes))


def _far_apart(ratios: Floats) -> np.typing.NDArray[np.bool_]:
    return np.abs(np.log(ratios)) > np.log(priors.OTHER_UNITS_OF_ONE_FEATURE)


def _round_factors(ratios: Floats) -> Floats:
    """The nearest power of ten where one is within a factor of two."""
    powers = 10.0 ** np.round(np.log10(ratios))
    return np.where(np.abs(np.log(ratios / powers)) < np.log(2), powers, ratios)
