"""What kind of measurement the features are, and the preparations that suit it. It never looks at the outcome."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np

from engine.advice import priors
from engine.advice.preparing.shared_ranges import shared_ranges
from engine.advice.results.preparation import RANK_LEVELS, RECIPES, FeatureKind, Preparation, Step
from engine.base.arrays import Flags, Floats, Ints
from engine.base.errors import InputError
from engine.data.names import column_key, wavelength
from engine.data.studies import Study

_NUMBERED = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?)(.*)")
_MOST_ROWS, _MOST_CELLS, _MOST_COLUMNS = 600, 3_000_000, 2000
_LEAST_COMBINED = 3
_FOR_SPECTRA = ("none", "snv", "derivative1", "derivative2", "snv-derivative1", "snv-derivative2", "derivative2-snv")
_FOR_COUNTS = ("log-shares", "log-shares-unscaled", "log-ratios", "log-ratios-unscaled", "share-ranks", "log", "none")
COMPOSITIONS = (FeatureKind.COUNTS, FeatureKind.SHARES, FeatureKind.INTENSITIES)


@dataclass(frozen=True, eq=False)
class Family:
    kind: FeatureKind
    offered: tuple[str, ...]
    """The preparations that suit it. Samples are compared under the first."""
    axis: Ints
    """The columns whose names differ only in a number, in that number's order."""
    wavelengths: Floats
    positive: Flags
    """The columns with no negative value, of which logarithms can be taken."""
    acts_on: Mapping[str, Flags] = field(default_factory=dict)
    """The columns of a preparation that is not for all of them."""


def typical_rows(studies: Sequence[Study]) -> Floats:
    """Returns an even sample of each study that has every feature."""
    whole = [study for study in studies if study.lacks is None]
    rows = max(min(_MOST_ROWS, _MOST_CELLS // whole[0].features.shape[1]) // len(whole), 20)
    samples = []
    for study in whole:
        by_outcome = np.argsort(study.outcome, kind="stable")
        samples.append(study.features[by_outcome[:: ceil(study.size / rows)]])
    return np.vstack(samples)


def recognise(rows: Floats, names: Sequence[str], *, mixed: bool = False) -> Family:
    """Returns the kind of these features. A `mixed` table has unlike columns, so that each is prepared on its own."""
    axis, wavelengths = _axis(names)
    centred = rows - rows.mean(axis=0)
    spreads = np.where(np.ptp(rows, axis=0) > 0, np.sqrt((centred**2).mean(axis=0)), 0.0)
    varying = np.flatnonzero(spreads)
    varying = varying[:: 1 + len(varying) // _MOST_COLUMNS]
    values = rows[:, varying]
    many = len(varying) >= priors.LEAST_FAMILY and not mixed

    def family(kind: FeatureKind, *offered: str) -> Family:
        return Family(kind, offered, axis, wavelengths, positive=rows.min(axis=0) >= 0)

    if not len(varying):
        return family(FeatureKind.MEASUREMENTS, "none")
    if many and np.isin(values, (-1, 0, 1, 2)).mean() > priors.MOSTLY:
        return family(FeatureKind.GENOTYPES, "none", "unscaled")
    if len(axis) >= priors.LEAST_FAMILY:
        is_named = bool(wavelength(column_key(names[axis[0]]))) and wavelengths[0] > priors.LEAST_WAVELENGTH
        if _are_spectra(centred.take(axis, axis=1), spreads[axis], is_named=is_named):
            return family(FeatureKind.SPECTRA, *_FOR_SPECTRA)
    skews, skewed, tailed = _shapes(values, centred[:, varying] / spreads[varying])
    positive = values.min(axis=0) >= 0
    if many and positive.mean() > priors.MOSTLY and (kind := _composition(values[:, positive], np.median(skews))):
        if kind is FeatureKind.INTENSITIES:
            # The total of intensities can be the signal itself, as in the concentration of urine.
            return family(kind, *_FOR_COUNTS, "ranks")
        return family(kind, *_FOR_COUNTS)
    gains_by = {"log": skewed & positive & (skews > 0), "ranks": tailed}
    if mixed:
        acts_on = {name: np.isin(np.arange(len(names)), varying[columns]) for name, columns in gains_by.items()}
        offered = [name for name, columns in gains_by.items() if columns.any()]
        return replace(family(FeatureKind.MEASUREMENTS, "none", *offered), acts_on=acts_on)
    offered = [name for name, columns in gains_by.items() if columns.mean() > priors.SOME_COLUMNS]
    low, high = np.quantile(spreads[varying], [0.25, 0.75])
    if many and priors.ALIKE_SCALES + _by_chance(rows) < high / low < priors.UNLIKE_SCALES:
        offered.append("unscaled")
    return family(FeatureKind.MEASUREMENTS, "none", *offered)


def _are_spectra(centred: Floats, spreads: Floats, *, is_named: bool) -> bool:
    """Returns whether neighbouring columns correlate as a spectrum's do. Less will do if named as wavelengths."""
    spreads = np.where(spreads > 0, spreads, np.inf)
    covariances = np.einsum("ij,ij->j", centred[:, 1:], centred[:, :-1]) / len(centred)
    correlations = covariances / spreads[1:] / spreads[:-1]
    return bool(np.median(correlations) > (priors.NAMED_NEIGHBOURS if is_named else priors.NEIGHBOURS))


def _shapes(values: Floats, scores: Floats) -> tuple[Floats, Flags, Flags]:
    """Returns each column's skewness, whether it is clearly skewed, and whether it has a long tail of either kind."""
    squares = scores * scores
    skews, kurtoses = (squares * scores).mean(axis=0), (squares * squares).mean(axis=0) - 3
    graded = np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0), axis=0) > priors.LEAST_STEPS
    chance = _by_chance(values)
    skewed = graded & (np.abs(skews) > max(priors.SKEWED_COLUMN, priors.BY_CHANCE * chance))
    tailed = skewed | (graded & (kurtoses > max(priors.HEAVY_TAILS, priors.TAILS_BY_CHANCE * chance)))
    return skews, skewed, tailed


def _by_chance(rows: Floats) -> float:
    """Returns √(6/n). Normal rows have a skewness of 0 ± that, and a kurtosis of 0 ± twice that."""
    return float(np.sqrt(6 / len(rows)))


def _composition(values: Floats, skew: float) -> FeatureKind | None:
    """Returns the kind of values with long right tails, or of counts whose totals differ far more than by chance."""
    totals, whole = values.sum(axis=1), np.mean(values % 1 == 0) > priors.WHOLE
    uneven = values.max() > priors.SMALL_COUNT and totals.var() > priors.UNEVEN_DEPTH * values.var(axis=0).sum()
    if skew < priors.SKEWED_FAMILY and not (whole and uneven):
        return None
    if whole and np.mean(values < priors.SMALL_COUNT) > priors.SOME_SMALL:
        return FeatureKind.COUNTS
    return FeatureKind.SHARES if totals.max() < priors.MOST_IN_SHARES else FeatureKind.INTENSITIES


def _axis(names: Sequence[str]) -> tuple[Ints, Floats]:
    """Returns the columns whose names differ only in a number, and those numbers, if they are most of all."""
    stems: dict[tuple[str, str], list[tuple[float, int]]] = {}
    for place, name in enumerate(names):
        if parts := _NUMBERED.fullmatch(name):
            stems.setdefault((parts[1], parts[3]), []).append((float(parts[2].replace(",", ".")), place))
    found = sorted(max([[], *stems.values()], key=lambda columns: len(columns)))
    found = found if 2 * len(found) > len(names) else []
    return np.array([place for _, place in found], np.intp), np.array([number for number, _ in found])


def fit_preparations(
    names: Sequence[str], family: Family, studies: Sequence[Study], usable: Flags
) -> list[Preparation]:
    """Returns each preparation on all the features, and on each range of a spectrum that the sources share."""
    rows = typical_rows(studies)
    spectrum = np.isin(np.arange(len(usable)), family.axis) & usable
    ranges = shared_ranges(studies[1:], spectrum) if family.kind is FeatureKind.SPECTRA else []
    preparations = []
    for shared in [spectrum, *ranges]:
        unshared = spectrum & ~shared
        for name in names:
            preparation = fit_preparation(name, family, rows, usable & ~unshared)
            preparations.append(replace(preparation, unshared=tuple(np.flatnonzero(unshared).tolist())))
    return preparations


def fit_preparation(name: str, family: Family, rows: Floats, usable: Flags) -> Preparation:
    """Returns a preparation whose columns, offsets and knots are settled on these typical rows."""
    steps, chosen = RECIPES[name].steps, usable & family.acts_on.get(name, True)
    columns = np.flatnonzero(chosen if chosen.any() else usable)
    if {Step.SNV, Step.SLOPE, Step.CURVATURE} & set(steps):
        columns = family.axis[usable[family.axis]] if len(family.axis) else columns
    elif {Step.SHARES, Step.LOG} & set(steps):
        columns = columns[family.positive[columns]]
    if len(columns) < (1 if set(steps) <= {Step.LOG, Step.RANKS} else _LEAST_COMBINED):
        raise InputError(f'The preparation "{name}" does not suit these features: too few of them can be prepared so.')
    preparation, values = Preparation(name, tuple(columns.tolist()) if steps else ()), rows[:, columns]
    for step in steps:
        if step is Step.LOG:
            preparation = replace(preparation, offsets=_offsets(values, together=Step.SHARES in steps))
        elif step is Step.RANKS:
            preparation = replace(preparation, knots=_knots(values))
        elif step is Step.SHARES:
            values = preparation.take_step(step, values, np.ones(len(columns), bool))
    return preparation


def _knots(values: Floats) -> Floats:
    """Returns each column's quantiles. Sorting is five times quicker than numpy's search for so many."""
    below, share = np.divmod(RANK_LEVELS * (len(values) - 1), 1)
    low, high = np.sort(values, axis=0)[[below.astype(int), np.minimum(below.astype(int) + 1, len(values) - 1)]]
    return low + share[:, None] * (high - low)


def _offsets(values: Floats, *, together: bool) -> Floats:
    """Returns a low quantile of the positive values: of all of them for shares, and otherwise of each column's own."""
    if together:
        positive = values[values > 0]
        place = int(priors.OFFSET_QUANTILE * (len(positive) - 1))
        return np.full(values.shape[1], np.partition(positive, place)[place])
    zeros = (values <= 0).sum(axis=0)
    places = np.minimum(zeros + priors.OFFSET_QUANTILE * (len(values) - zeros), len(values) - 1).astype(int)
    offsets = np.take_along_axis(np.sort(values, axis=0), places[None], axis=0)[0]
    # With no zeros to lift, a small offset only guards against those of new samples.
    return np.where(offsets > 0, offsets, 1) * np.where(zeros > 0, 1, 0.1)
