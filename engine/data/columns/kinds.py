"""Gives each column its kind. Every later step reads that, and does not judge the cells again."""

from collections import Counter
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.data import vocabulary
from engine.data.cells import genotypes
from engine.data.cells.bands import read_band
from engine.data.cells.pairs import read_pair
from engine.data.cells.spelling import CODE, Form, Word, spell_number
from engine.data.cells.table import word_places
from engine.data.columns.column import LEAST_OF_A_LEVEL, MOST_CATEGORIES, MOST_LEVELS, Column, Kind
from engine.data.names import study_key

_MARKERS_IN_A_PANEL = 10
_LEAST_IDS = 5
"""A column called "animal" or "patient" with fewer values holds species, or a flag."""
_MOST_GRADES = 10
_MOST_DAYS = 31
_LEAST_NAMES = 3
"""Fewer different words among whole numbers may all say that a measurement failed."""
_EXPECTED_TIES = 14
"""Whole numbers that should tie this often all differ by chance less than once in a million columns."""
_DAY_NUMBERS = ((20_000, 60_000), (19_000_101, 21_001_231))
"""The dates of living memory, as spreadsheets count them and as YYYYMMDD."""
_UNREADABLE = (Form.TEXT, Form.DATE, Form.NEARLY_NUMBER)


def typed(column: Column, uses: list[int]) -> Column:
    """Returns the column with its kind. It comes as numbers, with its words, and `uses` counts the cells of each."""
    if column.words:
        column = _by_words(column, uses)
    if column.kind is not Kind.NUMBER or column.identity.unit:
        return column
    kind = _kind_of_numbers(column)
    return column if kind is Kind.NUMBER else replace(column, kind=kind)


def as_kind(column: Column, kind: Kind) -> Column:
    """Returns the column with this kind. A cell that does not fit is named when it is coded."""
    if column.kind in (kind, Kind.WITHHELD):
        return column
    if kind is not Kind.NUMBER:
        return replace(column, kind=kind, stray=None)
    unfit = column.table.is_text(column.cells) & np.isnan(column.numbers())
    return replace(column, kind=kind, stray=int(unfit.argmax()) if unfit.any() else None)


def _by_words(column: Column, uses: list[int]) -> Column:
    words, plain = column.words, column.cells[np.isfinite(column.cells)]
    if not len(plain) and len(words) <= MOST_CATEGORIES and genotypes.is_surely_marker(words):
        return replace(column, kind=Kind.GENOTYPE)
    column = replace(column, level_marks=_level_marks(column))
    counts = {word: count for word, count in zip(words, uses, strict=True) if word.form is not Form.MISSING}
    forms: Counter[Form] = Counter({Form.NUMBER: len(plain)})
    for word, count in counts.items():
        forms[word.form] += count
    numbers = np.unique(np.append(plain, [word.number for word in words if word.form is Form.NUMBER]))
    if not forms.total():
        return replace(column, kind=Kind.EMPTY)
    if _are_bands([word for word in words if word.form in (*_UNREADABLE, Form.BELOW_LIMIT)], numbers):
        return replace(column, kind=Kind.BANDS)
    if 2 * forms[Form.DATE] > forms.total():
        return replace(column, kind=Kind.DATE)
    if _are_pairs(column, counts, forms.total()):
        return replace(column, kind=Kind.PAIRS)
    if _are_labels(column, counts, forms, numbers):
        labels = Counter({word.text: count for word, count in counts.items()})
        return replace(column, kind=_kind_of_labels(column, labels + Counter(map(spell_number, plain.tolist()))))
    unfit = list(_UNREADABLE)
    if forms[Form.PERCENT] and np.any(numbers):
        unfit.append(Form.PERCENT)
    if forms[Form.GROUPED] and not _are_thousands(words, numbers):
        unfit.append(Form.GROUPED)
    strays = [place for place, word in zip(column.word_places, words, strict=True) if word.form in unfit]
    return replace(column, stray=int(np.isin(word_places(column.cells), strays).argmax()) if strays else None)


def _level_marks(column: Column) -> tuple[str, ...]:
    """Returns the marks of a gap that are levels here: None, a minus beside a plus, and NA beside EU and SA."""
    texts = {word.text for word in column.words if word.form is not Form.MISSING}
    if "+" in texts:
        return "none", "-", "–"
    longest = 5 if vocabulary.REGION.fits(column.name) else 2
    if texts and all(text.isalpha() and text.isupper() and 2 <= len(text) <= longest for text in texts):
        return "none", "na"
    return ("none",)


def _are_labels(column: Column, counts: dict[Word, int], forms: Counter[Form], numbers: Floats) -> bool:
    """Tells labels, some of which may be numbers, from measurements, some of which may be words such as "failed"."""
    texts = {word.text: count for word, count in counts.items() if word.form is Form.TEXT}
    worded, total = forms[Form.TEXT] + forms[Form.DATE], forms.total()
    if not len(numbers):
        # ND is below a limit among numbers, and North Dakota among words. "1. Yes" and "2. No" are no amounts.
        labels = worded + forms[Form.BELOW_LIMIT]
        if len(counts) <= _MOST_GRADES:
            labels += forms[Form.NEARLY_NUMBER]
        return 2 * labels > total
    if 2 * worded > total and (len(texts) > 2 or len(numbers) <= 2):
        return True
    if np.any(numbers % 1) or not texts:
        return False
    # Grades such as 1, 2, 3a and 3b, or a 0 beside the names of a few checks.
    if len(numbers) + len(texts) <= _MOST_GRADES and worded >= max(3, total / 20):
        return len(texts) > 1 or len(numbers) == 1 or 2 * worded > total or min(texts)[0].isdigit()
    # Varieties that have names, among those that have numbers.
    names = [text for text, count in texts.items() if text[0].isupper() and count > 1]
    labelling = (vocabulary.VARIETY, vocabulary.GROUP, vocabulary.SAMPLE)
    return len(names) >= _LEAST_NAMES or any(concept.fits(column.name) for concept in labelling)


def _are_bands(labels: list[Word], numbers: Floats) -> bool:
    """Returns whether ranges follow one another, or the greatest numbers are lumped, as in ages up to 89 and >89."""
    if not labels or len(labels) > MOST_CATEGORIES or not all(bands := [read_band(word.text) for word in labels]):
        return False
    if all(word.form is Form.DATE for word in labels):
        return False
    lows, highs = np.array(sorted({*filter(None, bands), *zip(numbers, numbers, strict=True)})).T
    if len(numbers) > _MOST_GRADES or not np.isfinite(lows + highs)[lows < highs].any():
        # Open bands alone: <0.01 among numbers is a limit of detection, and a far-off >100 may be anything.
        reach = max(1, np.ptp(numbers) / 10) if len(numbers) else np.inf
        return len(lows) > 1 and highs[-1] == np.inf and 0 <= lows[-1] - highs[-2] <= reach
    return len(lows) > 1 and bool(np.all(lows[1:] >= highs[:-1]))


def _are_pairs(column: Column, counts: dict[Word, int], filled: int) -> bool:
    """Returns whether cells hold two readings, and not a day and month, a case and its year, or two alleles."""
    if not any(read_pair(word.text) for word in column.words[:20]) or vocabulary.SAMPLE.fits(column.name):
        return False
    pairs = {pair: count for word, count in counts.items() if (pair := read_pair(word.text))}
    falling = sum(count for (first, second), count in pairs.items() if first > second > _MOST_DAYS)
    rising = sum(count for (first, second), count in pairs.items() if second > first + 1 > _MOST_DAYS)
    return max(falling, rising) > 0.9 * filled


def _kind_of_labels(column: Column, uses: Counter[str]) -> Kind:
    """Tells categories from ids and text. `uses` counts the cells of each label."""
    size, filled = column.table.size, uses.total()
    if vocabulary.SAMPLE.fits(column.name) and len(uses) >= min(_LEAST_IDS, size):
        return Kind.ID
    if len(uses) == size > 2:
        return Kind.TEXT if " " in "".join(uses) else Kind.ID
    if vocabulary.REMARK.fits(column.name) and " " in "".join(uses):
        return Kind.TEXT
    levels: Counter[str] = Counter()
    for label, count in uses.items():
        levels[study_key(label)] += count
    # A long tail of rare levels can be merged, if the common ones hold most rows.
    common = [count for count in levels.values() if count >= LEAST_OF_A_LEVEL]
    tailed = 2 < len(common) <= MOST_LEVELS and 2 * sum(common) > filled
    few = len(levels) <= min(MOST_CATEGORIES, max(2, filled // 2))
    return Kind.CATEGORY if few or tailed else Kind.TEXT


def _are_thousands(words: tuple[Word, ...], plain: Floats) -> bool:
    """Returns False where 1,234 stands among numbers such as 1.3, since someone typed the other decimal mark."""
    if not np.any(plain % 1):
        return True
    grouped = np.median([abs(word.number) for word in words if word.form is Form.GROUPED])
    return bool(np.abs(plain).max() >= min(300, grouped / 10))


def _kind_of_numbers(column: Column) -> Kind:
    """Tells measurements from the numbers that only count rows, name samples or stand for dates."""
    name, size = column.name, column.table.size
    unnamed = column.table.headed and not column.named
    dated, names_ids = vocabulary.DATE.fits(name), vocabulary.SAMPLE.fits(name)
    serial = column.whole and vocabulary.SERIAL_NUMBER.fits(name)
    if not (dated or names_ids or serial or (column.whole and (unnamed or column.words or _all_differ(column)))):
        return Kind.NUMBER
    numbers = column.numbers()
    if not len(distinct := np.unique(numbers[np.isfinite(numbers)])):
        return Kind.NUMBER
    if dated and any(first <= np.median(distinct) <= last for first, last in _DAY_NUMBERS):
        return Kind.DATE
    if np.any(distinct % 1):
        # Plots 1.1 and 1.10 are ids, but a column called "plant" may as well hold heights.
        return Kind.ID if names_ids and (not column.place or name.casefold().endswith("id")) else Kind.NUMBER
    if names_ids:
        return Kind.ID if len(distinct) >= min(_LEAST_IDS, size) else Kind.NUMBER
    unique, counts_up = len(distinct) == size, distinct[0] in (0, 1) and np.ptp(distinct) == len(distinct) - 1
    if counts_up and (serial or unnamed) and (unique or len(distinct) >= 10):
        return Kind.ROW_NUMBER
    if unnamed or (unique and serial) or any(CODE.fullmatch(word.text) and word.text[2:] for word in column.words):
        return Kind.ID
    # Of n draws from R whole numbers, n²/2R pairs tie.
    stepped = unique and (size**2 > 2 * _EXPECTED_TIES * (np.ptp(distinct) + 1) or (counts_up and size >= 10))
    if not stepped or _are_settings(column, distinct):
        return Kind.NUMBER
    return Kind.ROW_NUMBER if counts_up else Kind.ID


def _are_settings(column: Column, steps: Floats) -> bool:
    """Tells the steps of a designed variable from a numbering, which starts at 1 or 101 or has long numbers."""
    if vocabulary.SETTING.fits(column.name) or vocabulary.OUTCOME.fits(column.name):
        return True
    counts_up = steps[0] >= 0 and steps[0] % 100 <= 1 and np.median(np.diff(steps)) == 1
    return bool(steps[0] < 1000 and not counts_up)


def _all_differ(column: Column) -> bool:
    first = column.cells[:100].tolist()
    return len(set(first[:10])) == 10 and len(set(first)) == len(first)


def with_marker_panel(columns: list[Column]) -> list[Column]:
    """Makes a marker of each column with the calls of many others, even with one allele or three."""
    worded = (column for column in columns if column.kind in (Kind.CATEGORY, Kind.TEXT, Kind.GENOTYPE))
    calls = {column: genotypes.calls_among(column.words) for column in worded if len(column.words) <= MOST_CATEGORIES}
    panel = [found for found in calls.values() if genotypes.shows_two_alleles(found)]
    if len(panel) < _MARKERS_IN_A_PANEL:
        return columns
    seen = Counter(word.text.upper() for found in panel for word in found)

    def as_marker(column: Column) -> Column:
        if column.kind is Kind.GENOTYPE or vocabulary.STUDY.fits(column.name) or vocabulary.SEX.fits(column.name):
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
