"""The outcome as numbers: a measurement as it stands, and two classes as 0 and 1."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.base.arrays import Floats
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import listed, quoted
from engine.data.columns.class_names import event_lean
from engine.data.columns.coding import Coder, Feature, floor_of
from engine.data.columns.profile import Column, Kind
from engine.data.names import study_key
from engine.data.reading.spelling import Form, spell_number

Classes = tuple[str, str]
"""The other value, then the event."""

# Marks of a gap elsewhere, these are a class beside one other: "-" beside "+", or "none" beside "severe".
_CLASS_OR_GAP = ("-", "–", "none")
_NEGATION = re.compile(r"(?:non?|not|un)[-_ ]?(.+)")


def _holds_numbers(column: Column) -> bool:
    return column.kind is Kind.EMPTY or (column.kind is not Kind.CATEGORY and bool(np.isfinite(column.numbers()).any()))


def class_counts(columns: Sequence[Column]) -> Counter[str]:
    """How often each value occurs, under its commonest spelling. Empty for numbers with more than two values."""
    if all(map(_holds_numbers, columns)):
        numbers = np.concatenate([column.numbers() for column in columns])
        values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        return Counter(
            dict(zip(map(spell_number, values.tolist()), counts.tolist(), strict=True)) if len(values) < 3 else {}
        )
    spellings = Counter(label for column in columns for label in column.labels() if label)
    if len(set(map(study_key, spellings))) == 1:
        spellings += Counter(text for column in columns for text in column.texts() if text.casefold() in _CLASS_OR_GAP)
    found: Counter[str] = Counter()
    names: dict[str, str] = {}
    for label, count in sorted(spellings.items(), key=lambda use: (-use[1], use[0])):
        found[names.setdefault(study_key(label), label)] += count
    return found


def choose_classes(columns: Sequence[Column], positive: str | None) -> tuple[Classes | None, list[str]]:
    """None for a measurement. `positive` names the event, and "" keeps two numbers as numbers."""
    counts, name = class_counts(columns), quoted(columns[0].name)
    numeric = all(map(_holds_numbers, columns))
    if not numeric and len(counts) > 2:
        raise NeedsChoice(
            f"The outcome {name} has {len(counts):,} classes: {listed([each for each, _ in counts.most_common()])}. "
            "Poolwise predicts a number, or one of two classes. Merge them into two, or empty the cells of the others.",
            Setting.OUTCOME,
        )
    if not numeric and len(counts) == 1:
        raise NeedsChoice(f"The outcome {name} is constant: it is always {listed(list(counts))}.", Setting.OUTCOME)
    if len(counts) != 2 and positive:
        raise NeedsChoice(f"The outcome {name} does not have two values, so none is the event.", Setting.OUTCOME)
    if len(counts) != 2 or (numeric and positive == ""):
        return None, []
    first, second = sorted(counts)
    if not positive:
        event, reason = _likely_event(counts)
        other = first if event == second else second
        return (other, event), [f"Took {quoted(event)}{reason} as the event to predict, against {quoted(other)}."]
    for classes in ((first, second), (second, first)):
        if study_key(classes[1]) == study_key(positive):
            return classes, []
    cause = f"The outcome {name} is never {quoted(positive)}. Its values are {listed([first, second])}."
    raise NeedsChoice(cause, Setting.POSITIVE)


def _likely_event(counts: Counter[str]) -> tuple[str, str]:
    keys = {label.casefold(): label for label in counts}
    if set(keys) in ({"0", "1"}, {"1", "2"}, {"-1", "1"}):
        return max(counts, key=float), ""

    def lean(key: str) -> int:
        negated = _NEGATION.fullmatch(key)
        return -1 if negated and negated[1] in keys else event_lean(key)

    other, event = sorted(keys, key=lean)
    if lean(other) < lean(event):
        return keys[event], ""
    return min(counts, key=lambda label: (counts[label], label)), ", the rarer value,"


def outcome_values(column: Column, classes: Classes | None, below_limit: str | None) -> Floats:
    """With NaN for each gap."""
    if classes and not _holds_numbers(column):
        codes = {study_key(label): float(code) for code, label in enumerate(classes)}
        texts, labels = column.texts(), column.labels()
        code_of = {text: codes.get(study_key(text), np.nan) for text in set(texts)}
        values = np.array([code_of[text] for text in texts])
        _refuse_any(column, np.isnan(values) & (np.array(labels) != ""), f"neither of {listed(classes)}")
        return values
    below = {word.text for word in column.words if word.form is Form.BELOW_LIMIT}
    values = column.numbers()
    if column.words:
        unread = np.isnan(values) & np.array([bool(label) and label not in below for label in column.labels()])
        unread[[] if column.stray is None else [column.stray]] = True
        _refuse_any(column, unread, "not a number like the others")
    if below:
        feature = Feature(column.name, column.key, column.name, floor=floor_of([column]))
        values = Coder([feature], [column], below_limit).rows(np.arange(len(values)))[:, 0]
    if not classes:
        return values
    codes = {study_key(label): float(code) for code, label in enumerate(classes)}
    distinct, places = np.unique(values, return_inverse=True)
    coded = np.array([codes.get(study_key(spell_number(each)), np.nan) for each in distinct.tolist()])[places]
    _refuse_any(column, np.isnan(coded) & np.isfinite(values), f"neither of {listed(classes)}")
    return coded


def _refuse_any(column: Column, wrong: np.ndarray, what: str) -> None:
    if wrong.any():
        raise InputError(f"{column.cell(int(wrong.argmax()))}, which is {what}. Correct it, or leave it empty.")
