"""Finds single features that a source has in other units, such as mmol/L for mg/dL, and converts them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.advice import priors
from engine.advice.cleaning.units import outcome_factor, overall_factor, round_factors, units_decision
from engine.advice.preparing.recognise import typical_rows
from engine.base.arrays import Flags, Floats
from engine.base.decisions import Finding
from engine.base.outcome_line import TIP, Line, evidence_for_factor
from engine.base.phrases import counted, joined, number, quoted
from engine.data import vocabulary
from engine.data.studies import Studies, Study

_POUNDS = 2.2046
_PARTS_OF_A_YEAR = (12, 365.25)
_MOST_NAMED = 5


def in_target_scales(studies: Sequence[Study], given: Studies) -> tuple[list[Study], tuple[str, ...], list[Finding]]:
    """Returns the studies, the names of the features that were converted, and the decisions."""
    target_rows, names = typical_rows(studies[:1]), given.feature_names
    changed, converted, notes = [studies[0]], list[str](), list[Finding]()
    for source in studies[1:]:
        source_rows = typical_rows([replace(source, lacks=None)])
        spreads = [np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 0) for rows in (target_rows, source_rows)]
        common = overall_factor(*spreads)
        factors = _by_spread(target_rows, source_rows * common, spreads[0], spreads[1] * common)
        if given.mixed and min(len(target_rows), len(source_rows)) >= priors.LEAST_FOR_UNITS:
            found = _by_level(target_rows, source_rows * common, np.array(list(map(vocabulary.WEIGHT.fits, names))))
            factors = np.where(found != 1, found, factors)
        for place in np.flatnonzero(factors != 1).tolist():
            if not _is_borne_out(studies[0], source, place, factors[place], common, given):
                factors[place] = 1
        if odd := np.flatnonzero(factors != 1).tolist():
            source = replace(source, features=source.features * factors)
            converted += [names[place] for place in odd]
            shown = [f"{quoted(names[place])} by {number(factors[place])}" for place in odd[:_MOST_NAMED]]
            if len(odd) > _MOST_NAMED:
                shown.append(counted(len(odd) - _MOST_NAMED, "other"))
            which = "a feature seems" if len(odd) == 1 else "some features seem"
            text = f"In {quoted(source.name)}, {which} to be in other units. Multiplied {joined(shown)}."
            notes.append(units_decision(text, source, *(names[place] for place in odd[:_MOST_NAMED])))
        changed.append(source)
    return changed, tuple(dict.fromkeys(converted)), notes


def _is_borne_out(target: Study, source: Study, place: int, factor: float, common: float, given: Studies) -> bool:
    """Returns whether the outcome's slope differs by the factor, as it does in another unit but not among children."""
    columns = target.features[:, place], source.features[:, place] * common
    outcomes = target.outcome, source.outcome * outcome_factor(target, source, given)
    target_line, source_line = (
        Line.of(column - column.mean(), outcome - outcome.mean())
        for column, outcome in zip(columns, outcomes, strict=True)
    )
    size = max(factor, 1 / factor)
    if vocabulary.AGE.fits(given.feature_names[place]):
        usual = any(abs(np.log(size / unit)) < priors.NEAR_POUNDS for unit in _PARTS_OF_A_YEAR)
    else:
        usual = np.log10(size) % 1 == 0 or not priors.POPULATION_FACTORS[0] < size < priors.POPULATION_FACTORS[1]
    return evidence_for_factor(target_line, source_line, factor) + (TIP if usual else -TIP) > 0


def _by_spread(target_rows: Floats, source_rows: Floats, target_spread: Floats, source_spread: Floats) -> Floats:
    """Returns a factor for each feature whose spread differs beyond all reason, and 1 for the others."""
    both_vary = target_spread * source_spread > 0
    ratios = np.divide(target_spread, source_spread, out=np.ones(len(target_spread)), where=both_vary)
    suspects = np.flatnonzero(np.abs(np.log(ratios)) > np.log(priors.OTHER_UNITS_OF_ONE_FEATURE))
    # One extreme value can inflate a standard deviation, but not the spread of the middle half.
    quartiles = [np.quantile(rows[:, suspects], [0.25, 0.75], axis=0) for rows in (target_rows, source_rows)]
    low, high = np.sort(np.ptp(quartiles, axis=1), axis=0)
    factors, odd = np.ones(len(ratios)), suspects[(low > 0) & (high > priors.OTHER_UNITS_OF_ONE_FEATURE * low)]
    factors[odd] = round_factors(ratios[odd])
    return factors


def _by_level(target_rows: Floats, source_rows: Floats, weights: Flags) -> Floats:
    """Returns a factor for each positive feature whose logarithm has one shape, moved further than a population's is.

    Children differ from adults by a like factor, but in their relative spread too.
    """
    tails = [np.quantile(rows, [0.1, 0.5, 0.9], axis=0) for rows in (target_rows, source_rows)]
    usable = np.all([(low > 0) & (low < median) & (median < high) for low, median, high in tails], axis=0)
    logs = [np.log(np.where(usable, centiles, [[1], [2], [3]])) for centiles in tails]
    # The 10th and 90th centiles of a normal lie 2.56 deviations apart. The log of that width errs by 0.9/√n.
    target_width, source_width = ((high - low) / 2.56 for low, _, high in logs)
    shift = logs[0][1] - logs[1][1]
    width = np.average([target_width, source_width], axis=0, weights=[len(target_rows), len(source_rows)])
    chance, reshaped = np.sqrt(1 / len(target_rows) + 1 / len(source_rows)), np.log(target_width / source_width)
    doubt = priors.BY_CHANCE * width * chance
    pounds = weights & (np.abs(np.abs(shift) - np.log(_POUNDS)) < priors.NEAR_POUNDS + doubt)
    telling = (np.abs(shift) > np.log(priors.OTHER_UNITS)) | (np.abs(shift) > priors.NO_POPULATION * width) | pounds
    alike = np.abs(reshaped) < np.log(priors.SAME_SHAPE) + 2 * chance
    apart = np.abs(shift) > np.maximum(priors.NO_OVERLAP * width, np.log(priors.SAME_SHAPE))
    found = usable & telling & alike & apart
    # A scale with another zero, such as Fahrenheit's, shows in the relative spread, as far as that is beyond chance.
    beyond_chance = reshaped * np.maximum(1 - 4 * chance**2 / (reshaped**2 + 1e-300), 0)
    factors = np.exp(np.where(pounds, np.sign(shift) * np.log(_POUNDS), shift + beyond_chance))
    powers = 10.0 ** np.round(np.log10(factors))
    return np.where(found, np.where(np.abs(np.log(factors / powers)) < doubt, powers, factors), 1)
