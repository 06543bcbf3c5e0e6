"""What kind of measurement the features are, and the preparations that suit it. It never looks at the outcome."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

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
    """An even sample of each study that has every feature."""
    whole = [study for study in studies if study.lacks is None]
    rows = max(min(_MOST_ROWS, _MOST_CELLS // whole[0].features.shape[1]) // len(whole), 20)
    return np.vstack([s.features[np.argsort(s.outcome, kind="stable")[:: -(-s.size // rows)]] for s in whole])


def recognise(rows: Floats, names: Sequence[str], *, mixed: bool = False) -> Family:
    """A `mixed` table has unlike columns, so that each is prepared on its own."""
    axis, wavelengths = _axis(names)
    centred = rows - rows.mean(axis=0)
    spreads = np.sqrt((centred**2).mean(axis=0)) * (np.ptp(rows, axis=0) > 0)
    varying = np.flatnonzero(spreads)
    varying = varying[:: 1 + len(varying) // _MOST_COLUMNS]
    values, scores = rows[:, varying], centred[:, varying] / spreads[varying]
    many = len(varying) >= priors.LEAST_FAMILY and not mixed

    def family(kind: FeatureKind, *offered: str) -> Family:
        return Family(kind, offered, axis, wavelengths, rows.min(axis=0) >= 0)

    if not len(varying):
        return family(FeatureKind.MEASUREMENTS, "none")
    if many and np.isin(values, (-1, 0, 1, 2)).mean() > priors.MOSTLY:
        return family(FeatureKind.GENOTYPES, "none", "unscaled")
    if len(axis) >= priors.LEAST_FAMILY:
        along = centred[:, axis] / np.where(spreads[axis] > 0, spreads[axis], np.inf)
        named = wavelength(column_key(names[axis[0]])) and wavelengths[0] > priors.LEAST_WAVELENGTH
        least = priors.NAMED_NEIGHBOURS if named else priors.NEIGHBOURS
        if np.median((along[:, 1:] * along[:, :-1]).mean(axis=0)) > least:
            return family(FeatureKind.SPECTRA, *_FOR_SPECTRA)
    squares, positive = scores * scores, values.min(axis=0) >= 0
    skews, kurtoses = (squares * scores).mean(axis=0), (squares * squares).mean(axis=0) - 3
    if many and positive.mean() > priors.MOSTLY and (kind := _composition(values[:, positive], np.median(skews))):
        # The total of intensities can be the signal itself, as in the concentration of urine.
        return family(kind, *_FOR_COUNTS, *["ranks"] * (kind is FeatureKind.INTENSITIES))
    # Normal rows have a skewness of 0 ± √(6/n), and a kurtosis of 0 ± √(24/n).
    steps, chance = np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0), axis=0), np.sqrt(6 / len(rows))
    graded = steps > priors.LEAST_STEPS
    skewed = graded & (np.abs(skews) > max(priors.SKEWED_COLUMN, priors.BY_CHANCE * chance))
    tailed = skewed | (graded & (kurtoses > max(priors.HEAVY_TAILS, priors.TAILS_BY_CHANCE * chance)))
    if mixed:
        logged, ranked = (
            np.isin(np.arange(len(names)), varying[each]) for each in (skewed & positive & (skews > 0), tailed)
        )
        offered = ("none", *["log"] * bool(logged.any()), *["ranks"] * bool(ranked.any()))
        return replace(family(FeatureKind.MEASUREMENTS, *offered), acts_on={"log": logged, "ranks": ranked})
    low, high = np.quantile(spreads[varying], [0.25, 0.75])
    suits = {
        "log": np.mean(skewed & positive & (skews > 0)) > priors.SOME_COLUMNS,
        "ranks": np.mean(tailed) > priors.SOME_COLUMNS,
        "unscaled": many and priors.ALIKE_SCALES + chance < high / low < priors.UNLIKE_SCALES,
    }
    return family(FeatureKind.MEASUREMENTS, "none", *(name for name, wanted in suits.items() if wanted))


def _composition(values: Floats, skew: float) -> FeatureKind | None:
    """Values with long right tails, or counts whose totals differ far more than counting alone would make them."""
    totals, whole = values.sum(axis=1), np.mean(values % 1 == 0) > priors.WHOLE
    uneven = values.max() > priors.SMALL_COUNT and totals.var() > priors.UNEVEN_DEPTH * values.var(axis=0).sum()
    if skew < priors.SKEWED_FAMILY and not (whole and uneven):
        return None
    if whole and np.mean(values < priors.SMALL_COUNT) > priors.SOME_SMALL:
        return FeatureKind.COUNTS
    return FeatureKind.SHARES if totals.max() < priors.MOST_IN_SHARES else FeatureKind.INTENSITIES


def _axis(names: Sequence[str]) -> tuple[Ints, Floats]:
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
    """Each on all the features, and on each range of a spectrum that the target shares with the sources."""
    rows, spectrum = typical_rows(studies), np.isin(np.arange(len(usable)), family.axis) & usable
    ranges = shared_ranges(studies[1:], spectrum) if family.kind is FeatureKind.SPECTRA else []
    return [
        replace(
            fit_preparation(name, family, rows, usable & ~unshared), unshared=tuple(np.flatnonzero(unshared).tolist())
        )
        for unshared in (spectrum & ~shared for shared in [spectrum, *ranges])
        for name in names
    ]


def fit_preparation(name: str, family: Family, rows: Floats, usable: Flags) -> Preparation:
    """Settles which columns it acts on, and its offsets and knots, on these typical rows."""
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
    """Each column's quantiles. Sorting is five times quicker than numpy's search for so many."""
    below, share = np.divmod(RANK_LEVELS * (len(values) - 1), 1)
    low, high = np.sort(values, axis=0)[[below.astype(int), np.minimum(below.astype(int) + 1, len(values) - 1)]]
    return low + share[:, None] * (high - low)


def _offsets(values: Floats, *, together: bool) -> Floats:
    """A low quantile of the positive values: of all of them for shares, and otherwise of each column's own."""
    if together:
        place = int(priors.OFFSET_QUANTILE * (len(positive := values[values > 0]) - 1))
        return np.full(values.shape[1], np.partition(positive, place)[place])
    zeros = (values <= 0).sum(axis=0)
    places = np.minimum(zeros + priors.OFFSET_QUANTILE * (len(values) - zeros), len(values) - 1).astype(int)
    offsets = np.take_along_axis(np.sort(values, axis=0), places[None], axis=0)[0]
    # With no zeros to lift, a small offset only guards against those of new samples.
    return np.where(offsets > 0, offsets, 1) * np.where(zeros > 0, 1, 0.1)
