"""Finds sources that were recorded in another form or in other units, and brings them to the target's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.advice import priors
from engine.advice.preparing.recognise import COMPOSITIONS, recognise, typical_rows
from engine.base.arrays import Floats
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.phrases import number, quoted
from engine.data.studies import Studies, Study

_LEVELS = np.linspace(0.02, 0.98, 49)


def units_decision(text: str, source: Study, *columns: str) -> Decision:
    return Decision(DecisionKind.UNITS, text, columns, source.size, (Undo("--keep-units"),), weighty=True)


def in_target_form(studies: Sequence[Study], given: Studies, *, composition: bool) -> tuple[list[Study], list[Finding]]:
    """Converts sources sent as logarithms or log-ratios, or the reverse. A `composition` is a raw target."""
    if given.mixed:
        return list(studies), []
    target_rows, usable, notes = typical_rows(studies[:1]), [studies[0]], list[Finding]()
    for source in studies[1:]:
        name = quoted(source.name)
        has = np.ones(target_rows.shape[1], bool) if source.lacks is None else ~source.lacks
        sample = typical_rows([replace(source, lacks=None)])
        means, spreads = (np.median(np.abs(moment[has])) for moment in (sample.mean(axis=0), sample.std(axis=0)))
        if composition and sample.min() < 0 and means < priors.CENTRED * spreads:
            text = f"{name} was not used: its features were centred, and yours are raw. Ask for its raw values."
            notes.append(units_decision(text, source))
            continue
        raw, logged = (target_rows, sample) if composition else (sample, target_rows)
        one_is_raw = composition or recognise(sample, given.feature_names).kind in COMPOSITIONS
        if one_is_raw and _are_logarithms(logged[:, has], raw[:, has]):
            # Quantile for quantile, which needs neither the logarithm's base nor what was added before it.
            values = source.features[:, has]
            if composition:
                values = _above_floor(values, target_rows[:, has])
            known, counts = np.unique(values[:: 1 + len(values) // len(sample)], return_counts=True)
            ordered, features = np.sort(target_rows[:, has], axis=None), source.features.copy()
            levels = np.interp(values, known, (np.cumsum(counts) - counts / 2) / counts.sum())
            features[:, has] = np.interp(levels, np.linspace(0, 1, ordered.size), ordered)
            source = replace(source, features=features)
            given_form, target_form = ("logarithms", "raw") if composition else ("raw values", "logarithms")
            text = f"The features of {name} seem to be {given_form} while yours are {target_form}, and were converted."
            notes.append(units_decision(text, source))
        usable.append(source)
    return usable, notes


def _above_floor(logged: Floats, raw: Floats) -> Floats:
    """Undoes the amount by which log-ratios move each row. Its least value shows that, where most rows have zeros."""
    if np.mean(raw.min(axis=1) == 0) > 0.5:
        return logged - logged.min(axis=1, keepdims=True)
    return logged


def _are_logarithms(logged: Floats, raw: Floats) -> bool:
    """Returns whether the quantiles, zeros apart, follow the logarithms of the raw ones far better than those."""
    logged = _above_floor(logged, raw)
    if not (np.ptp(logged) and raw.max() > 0):
        return False
    # numpy finds many quantiles three times as quickly in sorted values.
    seen, plain = (np.quantile(np.sort(values), _LEVELS) for values in (logged[logged > logged.min()], raw[raw > 0]))
    with np.errstate(invalid="ignore"):
        misfits = 1 - np.corrcoef([seen, plain, np.log(plain)])[0, 1:]
    return bool(misfits[0] > priors.OTHER_FORM * misfits[1])


def in_target_units(
    target: Study, source: Study, spreads: tuple[Floats, Floats], given: Studies
) -> tuple[Study, list[Finding]]:
    """Converts all the source's features, or its outcome, if need be. `spreads` are the studies' deviations."""
    factor, notes = overall_factor(*spreads), list[Finding]()
    name, on_outcome = quoted(source.name), outcome_factor(target, source, given)
    if factor != 1:
        text = (
            f"The features of {name} seem to be in other units, and were multiplied by {number(factor)} to match yours."
        )
        notes.append(units_decision(text, source))
    if on_outcome != 1:
        text = (
            f"The outcome of {name} seems to be in other units, and was multiplied by {number(on_outcome)} to match "
            "yours. Its SSR is for the rescaled values."
        )
        notes.append(units_decision(text, source, given.outcome_name))
    if not notes:
        return source, []
    return replace(source, features=source.features * factor, outcome=source.outcome * on_outcome), notes


def outcome_factor(target: Study, source: Study, given: Studies) -> float:
    """Returns what to multiply the source's outcome by."""
    ratio = target.outcome.std(ddof=1) / source.outcome.std(ddof=1)
    if given.classes or given.survival or 1 / priors.OTHER_UNITS < ratio < priors.OTHER_UNITS:
        return 1.0
    # A few huge values in one study inflate its standard deviation, but not the spread of its middle half.
    narrow, wide = sorted(np.ptp(np.quantile(study.outcome, [0.25, 0.75])) for study in (target, source))
    if wide < priors.LEVEL_FITS * narrow:
        return 1.0
    # Poor yields beside good ones overlap them, as one unit beside another seldom does.
    low, high = sorted((study.outcome for study in (target, source)), key=np.std)
    overlap = min(low.min(), high.min()) >= 0 and low.max() > np.quantile(high, priors.LOW_END) / 2
    if overlap and max(ratio, 1 / ratio) < priors.POPULATION_FACTORS[1]:
        return 1.0
    if all(abs(study.outcome.mean()) > study.outcome.std() for study in (target, source)):
        levelled = abs(target.outcome.mean()) / abs(source.outcome.mean())
        if 1 / priors.SAME_LEVEL < levelled < priors.SAME_LEVEL:
            return 1.0  # The same level with another spread is noise or a narrower range, not another unit.
        if 1 / priors.LEVEL_FITS < levelled / ratio < priors.LEVEL_FITS:
            ratio = levelled
    return float(round_factors(np.array(ratio)))


def overall_factor(target: Floats, source: Floats) -> float:
    """Returns what to multiply all the source's features by, from the two studies' standard deviations."""
    if (varying := (target > 0) & (source > 0)).sum() < priors.FEATURES_FOR_ONE_UNIT:
        return 1.0
    typical = float(np.exp(np.median(np.log(target[varying] / source[varying]))))
    return 1.0 if 1 / priors.OTHER_UNITS < typical < priors.OTHER_UNITS else float(round_factors(np.array(typical)))


def round_factors(ratios: Floats) -> Floats:
    """Returns the nearest power of ten where one is within a factor of two."""
    powers = 10.0 ** np.round(np.log10(ratios))
    return np.where(np.abs(np.log(ratios / powers)) < np.log(2), powers, ratios)
