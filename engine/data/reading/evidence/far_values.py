"""Learns which far-off numbers mark gaps. Such a number is real if the outcomes of its rows bear it out."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.distributions import normal_quantile
from engine.base.likeness import likeness, ranked_within
from engine.base.outcome_line import TIP, evidence_for_real
from engine.base.phrases import counted, listed, quoted
from engine.data import vocabulary
from engine.data.cells.table import Table, blocks
from engine.data.cells.units import SAME
from engine.data.choices.request import ImportRequest
from engine.data.columns.coding import LARGEST_VALUE
from engine.data.columns.column import Column, Kind
from engine.data.columns.gap_codes import FAR, NINES, Blanked, GapCodes
from engine.data.reading.evidence.pooled_rows import PooledRows, indicators
from engine.data.rows.dataset import Dataset

_FAR_UNSEEN = 30
"""In a family that never has it, a run of nines is far off at this many times the largest value."""
_FAR_ZERO = 4
"""Under a name that does not rule out 0, it is far off this many standard deviations below the other values."""
_FEW, _MANY = 0.05, 0.2
"""In few rows, a far-off 0 is likelier a gap than a level of its own. In more than many, only a name makes it one."""
_NO_CALLS, _LEAST_MARKERS = (9.0, 5.0, -1.0), 10
_BORNE_OUT = 0.01
"""The significance with which other columns must single out the rows whose outcome is 0."""
_MOST_LOOKED_AT, _MOST_NAMED = 200, 20


def outcome_nines(datasets: list[Dataset], request: ImportRequest, *, cautious: bool) -> GapCodes:
    """Returns the codes of the outcome and of its status, which have to be known before their classes are."""
    codes = {}
    for name in filter(None, (request.outcome, request.status)):
        columns = [column for dataset in datasets if (column := dataset.find(name)) and column.kind is Kind.NUMBER]
        if columns:
            values = _values(columns)
            far = _far_nines(values)
            if _is_ninth_code(values):
                far.append(9.0)
            codes[columns[0].key] = tuple(far)
    found = GapCodes(codes).without(request.reals)
    for dataset in datasets if cautious else ():
        if (outcome := dataset.find(request.outcome or "")) and -9 in found.of(outcome.key):
            _check_minus_nine(outcome)
    return GapCodes(codes)


def _check_minus_nine(outcome: Column) -> None:
    """Asks about a −9 near the other outcomes, since to drop a real one would lose the most telling sample."""
    values = outcome.numbers()
    rows, others = np.flatnonzero(values == -9), values[np.isfinite(values) & ~np.isin(values, NINES)]
    if len(rows) and len(others) and others.min() + 9 < np.ptp(others):
        raise _question(outcome, int(rows[0]), -9)


def _question(column: Column, row: int, code: float, more: str = "") -> NeedsChoice:
    cause = f"{column.table.place(row, column.name)}, holds {code:.0f}{more}, which could be real or a mark for a gap."
    return NeedsChoice(cause, Setting.CODE, suggestion=f"{column.name}={code:.0f}")


def learn_gap_codes(
    datasets: list[Dataset], request: ImportRequest, pooled: PooledRows, nines: GapCodes, *, cautious: bool
) -> tuple[GapCodes, list[Decision]]:
    """Returns the codes, with the outcome's `nines`, and a decision for each far-off number that proved to be real."""
    by_key: dict[str, list[Column]] = defaultdict(list)
    for dataset in datasets:
        for key, column in dataset.columns.items():
            if column.kind is Kind.NUMBER:
                by_key[key].append(column)
    roles = filter(None, (request.outcome, request.status, request.study, request.id, request.group))
    keys = {name: found.key for name in roles for dataset in datasets if (found := dataset.find(name))}
    codes = {key: nines.by_column.get(key, ()) for key in keys.values()}
    decisions, outcome, name = [], pooled.outcome, request.outcome or ""
    if not request.status and (zeros := outcome == 0).any() and _is_far_zero(outcome, name):
        if are_singled_out(zeros, datasets[0], keys[name], pooled):
            decisions.append(_kept(name, 0, int(zeros.sum()), "the other columns"))
        elif zeros.sum() <= 2 + _FEW * len(zeros):
            codes[keys[name]] += (0.0,)
            outcome = np.where(zeros, np.nan, outcome)
        elif cautious and GapCodes(otherwise=(0.0,)).without(request.reals).of(keys[name]):
            # Whether to drop more than a few outcomes is the user's to say.
            for column in by_key[keys[name]]:
                if len(rows := np.flatnonzero(column.cells == 0)):
                    raise _question(column, int(rows[0]), 0, f", as {zeros.sum() - 1:,} other rows do")
    loose = {column.key for dataset in datasets for column in dataset.loose}
    features = {key: columns for key, columns in by_key.items() if key not in codes}
    family = [column for key, columns in features.items() if key not in loose for column in columns]
    general, singled = _family_codes(family) if family else ((), set())
    for key, columns in features.items():
        if key in loose or key in singled:
            codes[key], kept = _column_codes(columns, pooled, outcome, None if key in loose else general)
            decisions += kept
    return GapCodes(codes, general), decisions


def _values(columns: list[Column]) -> Floats:
    values = np.concatenate(list(map(_with_codes_as_typed, columns)))
    return values[np.abs(values) < LARGEST_VALUE]


def _with_codes_as_typed(column: Column) -> Floats:
    """Returns the numbers with their codes unconverted. In another unit, −999 would not be known for one."""
    if column.conversion == SAME:
        return column.numbers()
    typed = column.table.numbers(column.cells)
    return np.where(np.isin(typed, _far_nines(typed[np.isfinite(typed)])), typed, column.numbers())


def _far_nines(values: Floats) -> list[float]:
    """Returns the runs of nines that lie far from these values, whether or not they are among them."""
    coded = np.isin(values, NINES)
    if len(others := values[~coded]) < 5:
        return []
    low, high, typical = others.min(), others.max(), np.median(np.abs(others[:1000]))
    far = []
    for code in NINES:
        nearest = high if code > 0 else -low
        # A rare taxon may well count 99 or 999 in one sample, but it will not do so twice.
        repeated = np.count_nonzero(values[coded] == code) > 1
        reach = FAR if repeated else max(FAR, nearest / max(typical, 1e-100))
        if abs(code) > reach * nearest and (nearest > 0 or code != 99):
            far.append(code)
    return far


def _is_ninth_code(values: Floats) -> bool:
    """Returns whether 9 stands beside answers of 0 to 2, as questionnaires write it for no answer."""
    nines = np.count_nonzero(values == 9)
    return bool(3 <= nines < len(values) / 2 and np.isin(values, (0, 1, 2, 9)).all() and values.min() < 2)


def _is_far_zero(values: Floats, name: str) -> bool:
    """Returns whether 0 would stand well below these values, which a tail that runs down to it does not."""
    others = values[np.isfinite(values) & (values != 0) & ~np.isin(values, NINES)]
    if not len(others) or others.min() < 0 or len(np.unique(others[:1000])) <= 10:
        return False
    if vocabulary.NEVER_ZERO.fits(name):
        return bool(np.quantile(others, 0.05) > np.median(others) / 5 and others.min() > np.median(others) / 10)
    far = _FAR_ZERO * others.std()
    return bool(others.mean() > far and 2 * others.min() > far)


def _column_codes(
    columns: list[Column], pooled: PooledRows, outcome: Floats, of_family: tuple[float, ...] | None
) -> tuple[tuple[float, ...], list[Decision]]:
    """Returns a column's codes, and decisions on those kept as real.

    Convention and the name give the log odds of a gap, and the rows' outcomes can overturn them.
    """
    name, values = columns[0].name, _values(columns)
    odds = dict.fromkeys(_far_nines(values), TIP)
    if of_family is not None:
        # The other members show what this one could reach in a new sample.
        odds = {code: TIP for code in odds if code in values and code not in of_family}
    elif _is_ninth_code(values):
        odds[9.0] = TIP / 2
    if _is_far_zero(values, name):
        if vocabulary.NEVER_ZERO.fits(name):
            odds[0.0] = TIP
        elif 0 < (share := np.mean(values == 0)) <= _MANY:
            odds[0.0] = TIP / 2 if share <= _FEW else -TIP
    present = [code for code in odds if code in values]
    codes, kept = [*(of_family or ()), *(code for code in odds if code not in present)], []
    numbers = pooled.numbers(columns[0].key) if present else values
    for code in present:
        rows = np.isfinite(numbers + outcome) & ((numbers == code) | ~np.isin(numbers, present))
        suspect = numbers[rows] == code
        evidence = 0.0
        if suspect.any():
            evidence = evidence_for_real(
                numbers[rows], outcome[rows], pooled.studies[rows], suspect, own_level=code == 0
            )
        if evidence < odds[code]:
            codes.append(code)
        elif odds[code] > 0:
            kept.append(_kept(name, code, int(np.sum(values == code)), "the outcomes"))
    return tuple(codes), kept


def _family_codes(family: list[Column]) -> tuple[tuple[float, ...], set[str]]:
    """Returns the codes of the whole family, and the keys of the members that may have others of their own."""
    places: dict[Table, list[int]] = defaultdict(list)
    family = sorted(family, key=lambda column: id(column.table))
    for column in family:
        places[column.table].append(column.place)
    lows, highs = np.hstack([np.take(table.extremes, of_table, axis=1) for table, of_table in places.items()])
    uses = {code: np.count_nonzero((lows == code) | (highs == code)) for code in (*NINES, *_NO_CALLS)}
    low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
    if low in uses or high in uses:
        low, high = _range_without(places, [code for code in uses if uses[code]])
    codes = []
    for code in NINES:
        reach = FAR if uses[code] else _FAR_UNSEEN
        nearest = high if code > 0 else -low
        if abs(code) > reach * nearest and (high > 0 or code != 99):
            codes.append(code)
    # Rare counts would have their 3s and 4s. Markers that are coded −1, 0 and 1 have no 2s, and copy numbers have few.
    if len(family) >= _LEAST_MARKERS and low >= 0 and high == 2:
        codes += [code for code in _NO_CALLS if code > 0 or 0 < uses[code] < 2 * np.count_nonzero(highs >= 2)]
    unsettled = [code for code in NINES if code not in codes]
    suspects = np.isin(lows, unsettled) | np.isin(highs, unsettled)
    # Where many members have zeros, those are counts of none.
    if np.count_nonzero(lows == 0) <= _MOST_LOOKED_AT:
        suspects |= lows == 0
    return tuple(codes), {column.key for column in compress(family, suspects)}


def _range_without(places: dict[Table, list[int]], codes: list[float]) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for table, of_table in places.items():
        for stretch in blocks(table.size, len(of_table)):
            cells = table.cells[stretch].take(of_table, axis=1)
            cells[np.isin(cells, codes)] = np.nan
            low, high = np.fmin.reduce(cells, None, initial=low), np.fmax.reduce(cells, None, initial=high)
    return low, high


def are_singled_out(rows: Flags, dataset: Dataset, outcome: str, pooled: PooledRows) -> bool:
    """Tests the other columns together, and then the likeliest alone, with Bonferroni's correction."""
    columns = (column for column in dataset.own.values() if column.key != outcome)
    usable = [column for column in columns if column.is_measurement or column.is_label]
    others = []
    for column in usable[:: 1 + len(usable) // _MOST_LOOKED_AT]:
        if column.kind is Kind.NUMBER:
            others.append(pooled.numbers(column.key)[:, None])
        else:
            others.append(indicators(pooled.labels(column.key)[1])[:, 1:])
    if not (others and (ranks := ranked_within(np.hstack(others), pooled.studies)).size):
        return False
    studies, labels = indicators(pooled.studies), rows.astype(int)
    if likeness(ranks, labels, studies).z > normal_quantile(1 - _BORNE_OUT):
        return True
    best = np.abs(ranks[rows].sum(axis=0) / (ranks.std(axis=0) + 1e-300)).argmax()
    return bool(likeness(ranks[:, [best]], labels, studies).z > normal_quantile(1 - _BORNE_OUT / ranks.shape[1]))


def _kept(name: str, code: float, count: int, witness: str) -> Decision:
    text = (
        f"Kept {code:.0f} as a real value in {counted(count, 'cell')} of {quoted(name)}. It lies far from the column's "
        f"other values, but {witness} of those rows bear it out."
    )
    return Decision(DecisionKind.REAL_VALUE, text, (name,), count, (Undo("--gap", f"{name}={code:.0f}"),), weighty=True)


def gap_decisions(blanked: Blanked) -> Iterator[Decision]:
    """Yields a decision for each code and column, or one for the code where very many columns have it."""
    for code, counts in blanked.items():
        if len(counts) > _MOST_NAMED:
            yield _gap_decision(code, list(counts), counts.total(), f"{code:.0f}")
        else:
            for name, count in counts.items():
                yield _gap_decision(code, [name], count, f"{name}={code:.0f}")


def _gap_decision(code: float, names: list[str], count: int, mark: str) -> Decision:
    text = (
        f"Read {code:.0f} as a gap in {counted(count, 'cell')} of {listed(names, 3)}. It lies far from the "
        "other values there, and nothing bears it out."
    )
    undo = (Undo("--real", mark),)
    return Decision(DecisionKind.GAP_CODE, text, tuple(names[:_MOST_NAMED]), count, undo, weighty=True)
