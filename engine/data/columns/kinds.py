"""Gives each column its kind. Every later step reads that, and does not judge the cells again."""

from collections import Counter
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.data import hints
from engine.data.cells import genotypes
from engine.data.cells.bands import read_band
from engine.data.cells.spelling import CODE, Form, Word, spell_number
from engine.data.cells.table import word_places
from engine.data.columns.column import LEAST_OF_A_LEVEL, MOST_CATEGORIES, Column, Kind, most_levels
from engine.data.names import study_key

_MARKERS_IN_A_PANEL = 10
_LEAST_IDS = 5
"""A column called "animal" or "sample" with fewer labels holds species or tissues."""
_MOST_GRADES = 10
_EXPECTED_TIES = 14
"""Whole numbers that should tie this often all differ by chance less than once in a million columns."""
_UNREADABLE = (Form.TEXT, Form.DATE, Form.NEARLY_NUMBER)


def typed(column: Column, uses: list[int]) -> Column:
    """`column` comes as numbers, with its words, and `uses` counts the cells of each."""
    column = _by_words(column, uses) if column.words else column
    if hints.names_bookkeeping(column.name) or _is_form_status(column):
        return replace(column, kind=Kind.BOOKKEEPING, stray=None)
    if column.kind is Kind.NUMBER and (kind := _kind_of_numbers(column)) is not Kind.NUMBER:
        return replace(column, kind=kind)
    return column


def _is_form_status(column: Column) -> bool:
    """REDCap ends each form with a column in which 2 says that it is complete."""
    if not column.key.endswith(("_complete", "complete?")):
        return False
    labels = {label.casefold() for label in column.distinct()[0]}
    return labels <= {"", "0", "1", "2", "incomplete", "unverified", "complete"} and bool(labels & {"2", "complete"})


def as_kind(column: Column, kind: Kind) -> Column:
    """By the user's choice. A cell that does not fit is named when it is coded."""
    return column if column.kind in (kind, Kind.WITHHELD) else replace(column, kind=kind, stray=None)


def _by_words(column: Column, uses: list[int]) -> Column:
    words, plain = column.words, column.cells[np.isfinite(column.cells)]
    if not len(plain) and len(words) <= MOST_CATEGORIES and genotypes.is_surely_marker(words):
        return replace(column, kind=Kind.GENOTYPE)
    forms: Counter[Form] = Counter({Form.NUMBER: len(plain)})
    for word, count in zip(words, uses, strict=True):
        forms[word.form] += count
    del forms[Form.MISSING]
    numbers = np.unique(np.append(plain, [word.number for word in words if word.form is Form.NUMBER]))
    labels = [word for word in words if word.form in (*_UNREADABLE, Form.BELOW_LIMIT)]
    total, worded = forms.total(), forms[Form.TEXT] + forms[Form.DATE]
    # ND is below a limit among numbers, and North Dakota among words.
    worded += forms[Form.BELOW_LIMIT] * (not len(numbers))
    texts = [word.text for word in labels if word.form is Form.TEXT]
    if not total:
        return replace(column, kind=Kind.EMPTY)
    if 2 * forms[Form.DATE] > total:
        return replace(column, kind=Kind.DATE)
    if _are_bands(labels, numbers):
        return replace(column, kind=Kind.BANDS)
    # Measurements that are mostly "failed" are still measurements, but 1, 2, 3a and 3b are grades.
    graded = len(numbers) + len(texts) <= _MOST_GRADES and not np.any(numbers % 1) and worded >= max(3, total / 20)
    graded = graded and any(text[0].isdigit() for text in texts)
    if not graded and (2 * worded <= total or (len(texts) <= 2 and len(numbers) > 2)):
        unfit = [*_UNREADABLE, *[Form.PERCENT] * bool(forms[Form.PERCENT] and np.any(numbers))]
        unfit += [Form.GROUPED] * bool(forms[Form.GROUPED] and not _are_thousands(words, numbers))
        strays = [place for place, word in zip(column.word_places, words, strict=True) if word.form in unfit]
        return replace(column, stray=int(np.isin(word_places(column.cells), strays).argmax()) if strays else None)
    counts = Counter(
        {word.text: count for word, count in zip(words, uses, strict=True) if word.form is not Form.MISSING}
    )
    return replace(column, kind=_kind_of_labels(column, counts + Counter(map(spell_number, plain.tolist()))))


def _are_bands(labels: list[Word], numbers: Floats) -> bool:
    """Ranges that follow one another, or numbers whose greatest are lumped, as in ages up to 89 and then >89."""
    if not labels or len(labels) > MOST_CATEGORIES or not all(bands := [read_band(word.text) for word in labels]):
        return False
    lows, highs = np.array(sorted({*filter(None, bands), *zip(numbers, numbers, strict=True)})).T
    if len(numbers) > _MOST_GRADES or not np.isfinite(lows + highs)[lows < highs].any():
        # Open bands alone: <0.01 among numbers is a limit of detection, and a far-off >100 may be anything.
        reach = max(1, np.ptp(numbers) / 10) if len(numbers) else np.inf
        return len(lows) > 1 and highs[-1] == np.inf and 0 <= lows[-1] - highs[-2] <= reach
    return len(lows) > 1 and bool(np.all(lows[1:] >= highs[:-1]))


def _kind_of_labels(column: Column, uses: Counter[str]) -> Kind:
    """`uses` counts the cells of each label."""
    size, filled = column.table.size, uses.total()
    if hints.names_samples(column.name) and len(uses) >= min(_LEAST_IDS, size):
        return Kind.ID
    if len(uses) == size > 2:
        return Kind.TEXT if " " in "".join(uses) else Kind.ID
    levels: Counter[str] = Counter()
    for label, count in uses.items():
        levels[study_key(label)] += count
    # A long tail of rare levels can be merged, if the common ones hold most rows.
    common = [count for count in levels.values() if count >= LEAST_OF_A_LEVEL]
    tailed = 2 < len(common) <= most_levels(filled) and sum(common) > 0.75 * filled
    few = len(levels) <= min(MOST_CATEGORIES, max(2, filled // 2))
    return Kind.CATEGORY if (few or tailed) and not hints.names_remarks(column.name) else Kind.TEXT


def _are_thousands(words: tuple[Word, ...], plain: Floats) -> bool:
    """False where 1,234 stands among numbers such as 1.3: there, someone typed the other decimal mark."""
    if not np.any(plain % 1):
        return True
    grouped = np.median([abs(word.number) for word in words if word.form is Form.GROUPED])
    return bool(np.abs(plain).max() >= min(300, grouped / 10))


def _kind_of_numbers(column: Column) -> Kind:
    """Tells measurements from the numbers that only count rows, name samples or stand for dates."""
    name, size = column.name, column.table.size
    unnamed = column.table.headed and not column.named
    dated, names_ids, serial = hints.names_dates(name), hints.names_samples(name), hints.names_serial_numbers(name)
    if not (dated or names_ids or (column.whole and (serial or unnamed or column.words or _all_differ(column)))):
        return Kind.NUMBER
    if not len(distinct := np.unique((numbers := column.numbers())[np.isfinite(numbers)])):
        return Kind.NUMBER
    if dated and distinct[0] > 20_000:
        return Kind.DATE
    if np.any(distinct % 1):
        # Plots 1.1 and 1.10 are ids, but a column called "plant" may as well hold heights.
        return Kind.ID if names_ids and (not column.place or name.casefold().endswith("id")) else Kind.NUMBER
    unique, counts = len(distinct) == size, distinct[0] in (0, 1) and distinct[-1] == distinct[0] + len(distinct) - 1
    if (
        counts
        and not names_ids
        and ((unique and size >= 10) or ((serial or unnamed) and (unique or len(distinct) >= 10)))
    ):
        return Kind.ROW_NUMBER
    coded = any(CODE.fullmatch(word.text) and len(word.text) > 2 for word in column.words)
    # Of n draws from R whole numbers, n²/2R pairs tie.
    dense = unique and size**2 > 2 * _EXPECTED_TIES * (np.ptp(distinct) + 1) and not hints.names_outcome(name)
    # mothur calls its samples groups.
    labels = unique and (serial or column.key == "group")
    return Kind.ID if names_ids or unnamed or coded or dense or labels else Kind.NUMBER


def _all_differ(column: Column) -> bool:
    first = column.cells[:100].tolist()
    return len(set(first[:10])) == 10 and len(set(first)) == len(first)


def with_marker_panel(columns: list[Column]) -> list[Column]:
    """Among many markers, a column of the same calls is one too, even with one allele or three, or single letters."""
    worded = (c for c in columns if c.kind in (Kind.CATEGORY, Kind.TEXT, Kind.GENOTYPE))
    calls = {c: genotypes.calls_among(c.words) for c in worded if len(c.words) <= MOST_CATEGORIES}
    panel = [found for found in calls.values() if genotypes.shows_two_alleles(found)]
    if len(panel) < _MARKERS_IN_A_PANEL:
        return columns
    seen = Counter(word.text.upper() for found in panel for word in found)

    def as_marker(column: Column) -> Column:
        if column.kind is Kind.GENOTYPE or hints.names_studies(column.name) or column.key in ("sex", "gender"):
            return column
        found = [word.text for word in calls.get(column, ())]
        if not any(seen[text.upper()] >= max(2, len(panel) // 200) for text in found):
            return column
        labels, places = column.distinct()
        strays: Ints = np.flatnonzero(np.array([bool(label) and label not in found for label in labels])[places])
        # A word that recurs is a level, as the O of blood groups is.
        if len(strays) > max(2, len(places) / 20):
            return column
        return replace(column, kind=Kind.GENOTYPE, stray=int(strays[0]) if len(strays) else None)

    return list(map(as_marker, columns))
