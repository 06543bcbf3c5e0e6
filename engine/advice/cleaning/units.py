"""Finds sources that were recorded in another form or in other units, and brings them to the target's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.advice import priors
from engine.advice.preparing.recognise import COMPOSITIONS, recognise, typical_rows
from engine.base.arrays import Flags, Floats
from engine.base.phrases import listed, number, quoted
from engine.data.studies import Study

_LEVELS = np.linspace(0.02, 0.98, 49)


def in_target_form(
    studies: Sequence[Study], names: Sequence[str], *, composition: bool
) -> tuple[list[Study], list[str]]:
    """Counts and intensities are often sent as logarithms or log-ratios. A `composition` is a raw target."""
    own, usable, notes = typical_rows(studies[:1]), [studies[0]], []
    for source in studies[1:]:
        has, name = np.ones(len(names), bool) if source.lacks is None else ~source.lacks, quoted(source.name)
        sample = typical_rows([replace(source, lacks=None)])
        means, spreads = (np.median(np.abs(each[has])) for each in (sample.mean(axis=0), sample.std(axis=0)))
        if composition and sample.min() < 0 and means < priors.CENTRED * spreads:
            notes.append(f"{name} was not used: its features were centred, and yours are raw. Ask for its raw values.")
            continue
        raw, logged = (own, sample) if composition else (sample, own)
        one_is_raw = composition or recognise(sample, names).kind in COMPOSITIONS
        if one_is_raw and _are_logarithms(logged[:, has], raw[:, has]):
            # Quantile for quantile, which needs neither the logarithm's base nor what was added before it.
            values = _above_floor(source.features[:, has], own[:, has]) if composition else source.features[:, has]
            known, counts = np.unique(values[:: 1 + len(values) // len(sample)], return_counts=True)
            ordered, features = np.sort(own[:, has], axis=None), source.features.copy()
            levels = np.interp(values, known, (np.cumsum(counts) - counts / 2) / counts.sum())
            features[:, has] = np.interp(levels, np.linspace(0, 1, ordered.size), ordered)
            source = replace(source, features=features)
            theirs, yours = ("logarithms", "raw") if composition else ("raw values", "logarithms")
            notes.append(f"The features of {name} seem to be {theirs} while yours are {yours}, and were converted.")
        usable.append(source)
    return usable, notes


def _above_floor(logged: Floats, raw: Floats) -> Floats:
    """Log-ratios move each row by its own amount, which its zeros show."""
    return logged - logged.min(axis=1, keepdims=True) * (np.mean(raw.min(axis=1) == 0) > 0.5)


def _are_logarithms(logged: Floats, raw: Floats) -> bool:
    """Whether their quantiles, zeros apart, follow the logarithms of the raw ones far better than the raw ones."""
    logged = _above_floor(logged, raw)
    if not (np.ptp(logged) and raw.max() > 0):
        return False
    seen, plain = np.quantile(logged[logged > logged.min()], _LEVELS), np.quantile(raw[raw > 0], _LEVELS)
    with np.errstate(invalid="ignore"):
        misfits = 1 - np.corrcoef([seen, plain, np.log(plain)])[0, 1:]
    return bool(misfits[0] > priors.OTHER_FORM * misfits[1])


def in_target_units(
    target: Study,
    source: Study,
    spreads: tuple[Floats, Floats],
    names: Sequence[str],
    *,
    counts: bool,
    two_valued: bool,
) -> tuple[Study, list[str]]:
    """The source, converted where it has to be. Counts of one taxon can truly differ a thousandfold between studies."""
    factors, notes = _feature_factors(target, source, spreads, names, singly=not counts)
    factor, more = (1.0, []) if two_valued else _outcome_factor(target, source)
    if not notes + more:
        return source, []
    return replace(source, features=source.features * factors, outcome=source.outcome * factor), notes + more


def _outcome_factor(target: Study, source: Study) -> tuple[float, list[str]]:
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
    note = (
        f"The outcome of {quoted(source.name)} seems to be in other units, and was multiplied by {number(factor)} "
        "to match yours. Its SSR is for the rescaled values."
    )
    return factor, [note]


def _feature_factors(
    target: Study, source: Study, spreads: tuple[Floats, Floats], names: Sequence[str], *, singly: bool
) -> tuple[Floats, list[str]]:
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
    return factors, notes


def _far_apart(ratios: Floats) -> Flags:
    return np.abs(np.log(ratios)) > np.log(priors.OTHER_UNITS_OF_ONE_FEATURE)


def _round_factors(ratios: Floats) -> Floats:
    """The nearest power of ten where one is within a factor of two."""
    powers = 10.0 ** np.round(np.log10(ratios))
    return np.where(np.abs(np.log(ratios / powers)) < np.log(2), powers, ratios)
