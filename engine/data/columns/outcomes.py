"""The outcome as numbers: a measurement as it stands, and two classes as 0 and 1."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.phrases import listed, quoted
from engine.data import vocabulary
from engine.data.cells.spelling import LEVELS_OR_GAPS, Form, spell_number
from engine.data.columns.coding import Coder, Feature, floor_of
from engine.data.columns.column import Column, Kind
from engine.data.columns.grades import NUMBERS, classes_at, grade_of, threshold_of
from engine.data.names import study_key

Classes = tuple[str, str]
"""The other value, then the event."""

MOST_CLASSES = 10
"""Of an outcome or a status that is written as numbers."""
_NEGATION = re.compile(r"(?:non?|not|un)[-_ ]?(.+)")


def holds_numbers(column: Column) -> bool:
    return column.kind is Kind.EMPTY or (column.kind is not Kind.CATEGORY and bool(np.isfinite(column.numbers()).any()))


def _uses(columns: Sequence[Column], spared: tuple[str, ...] = ()) -> Counter[str]:
    found: Counter[str] = Counter()
    for labels, places in (column.distinct(spared) for column in columns):
        found += Counter(dict(zip(labels, np.bincount(places).tolist(), strict=True)))
    del found[""]
    return found


def class_counts(columns: Sequence[Column], most: int = 2) -> Counter[str]:
    """Counts each value under its commonest spelling, or none for numbers with more than `most` values."""
    if all(map(holds_numbers, columns)):
        numbers = np.concatenate([column.numbers() for column in columns])
        values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        return Counter(
            dict(zip(map(spell_number, values.tolist()), counts.tolist(), strict=True)) if len(values) <= most else {}
        )
    spellings = _uses(columns)
    keys = set(map(study_key, spellings))
    # Beside a case and a control, None is Python's gap. Beside mild and severe, it is a third class.
    if len(keys) == 1 or not (len(keys) == 2 and evident_event(spellings)):
        marks = LEVELS_OR_GAPS if len(keys) == 1 else ("none",)
        spellings += _uses(columns, marks) - spellings
    found: Counter[str] = Counter()
    names: dict[str, str] = {}
    for label, count in sorted(spellings.items(), key=lambda use: (-use[1], use[0])):
        found[names.setdefault(study_key(label), label)] += count
    return found


def choose_classes(columns: Sequence[Column], positive: str | None) -> tuple[Classes | None, list[Finding]]:
    """Returns None for a measurement. `positive` names the event, and "" keeps two numbers as numbers."""
    counts, name = class_counts(columns), quoted(columns[0].name)
    numeric = all(map(holds_numbers, columns))
    if not numeric and not positive and (columns[0].may_identify or columns[0].kind is Kind.PAIRS):
        raise NeedsChoice(f"{name} holds {columns[0].kind.value}, which cannot be predicted.", Setting.OUTCOME)
    if not numeric and not positive and len(counts) > 2:
        labels = [label for label, _ in counts.most_common()]
        raise NeedsChoice(
            f"The outcome {name} has {len(counts):,} classes: {listed(labels)}. {_why_not_each(len(counts))}",
            Setting.CLASSES,
            suggestion=f"{columns[0].name}={labels[0]}",
        )
    if not numeric and len(counts) == 1:
        raise NeedsChoice(f"The outcome {name} is constant: it is always {listed(list(counts))}.", Setting.OUTCOME)
    if positive:
        if len(counts := counts or class_counts(columns, MOST_CLASSES)) < 2:
            raise NeedsChoice(f"The outcome {name} does not have classes, so none is the event.", Setting.OUTCOME)
        if study_key(positive) not in map(study_key, counts):
            cause = f"The outcome {name} is never {quoted(positive)}. Its values are {listed(sorted(counts))}."
            raise NeedsChoice(cause, Setting.POSITIVE)
        return classes_with(counts, positive), []
    if len(counts) != 2 or (numeric and positive == ""):
        return None, []
    evident = evident_event(counts)
    other, event = classes = classes_with(counts, evident or min(counts, key=lambda label: (counts[label], label)))
    reason = "" if evident else ", the rarer value,"
    text = f"Took {quoted(event)}{reason} as the event to predict, against {quoted(other)}."
    return classes, [Decision(DecisionKind.ROLE, text, (columns[0].name,), counts[event], (Undo("--positive", other),))]


def _why_not_each(count: int) -> str:
    if count > MOST_CLASSES:
        return f"At most {MOST_CLASSES} can each be set against the rest."
    return "Your study has too few of all but two of them to set each against the rest."


def classes_with(counts: Counter[str], event: str) -> Classes:
    """Returns the event against the other value, or against all the others together."""
    event = next(label for label in counts if study_key(label) == study_key(event))
    others = [label for label in counts if label != event]
    return (others[0], event) if len(others) == 1 else against_the_rest(event)


def against_the_rest(event: str) -> Classes:
    return f"other than {event}", event


def evident_event(counts: Counter[str]) -> str | None:
    """Returns which of two values is the event, if their names say so."""
    keys = {label.casefold(): label for label in counts}
    if set(keys) in ({"0", "1"}, {"1", "2"}, {"-1", "1"}):
        return max(counts, key=float)

    def lean(key: str) -> int:
        negated = _NEGATION.fullmatch(key)
        if (negated and negated[1] in keys) or vocabulary.NON_EVENT.fits(key) or vocabulary.NO.fits(key):
            return -1
        return int(vocabulary.EVENT.fits(key) or vocabulary.YES.fits(key))

    ordered = sorted(keys, key=lean)
    return keys[ordered[-1]] if lean(ordered[0]) < lean(ordered[-1]) else None


def outcome_values(column: Column, classes: Classes | None, below_limit: str | None) -> Floats:
    """Returns each row's outcome, with NaN for each gap."""
    if classes and (threshold := threshold_of(classes)):
        upper = _reaches(column, threshold, below_limit)
        return upper if classes == classes_at(threshold) else 1 - upper
    if classes and not holds_numbers(column):
        spared = [label.casefold() for label in classes]
        if _has_rest(classes):
            spared.append("none")
        texts, places = column.distinct(tuple(spared))
        return _coded(column, texts, places, classes)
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
    distinct, places = np.unique(values, return_inverse=True)
    labels = ["" if np.isnan(value) else spell_number(value) for value in distinct.tolist()]
    return _coded(column, labels, places, classes)


def _reaches(column: Column, threshold: str, below_limit: str | None) -> Floats:
    """Returns 1 for each row whose grade is at least the threshold, 0 for a lower one and NaN for a gap."""
    scale, least = grade_of(threshold) or ("", 0)
    if holds_numbers(column):
        values = outcome_values(column, None, below_limit)
        _refuse_any(column, np.isfinite(values) & (scale != NUMBERS), f"no grade like {quoted(threshold)}")
    else:
        labels, places = column.distinct(("none",))
        by_label = np.full(len(labels), np.nan)
        for place, label in enumerate(labels):
            if label:
                grade = grade_of(label)
                by_label[place] = grade[1] if grade and grade[0] == scale else np.inf
        values = by_label[places]
        _refuse_any(column, np.isinf(values), f"no grade like {quoted(threshold)}")
    return np.where(np.isnan(values), np.nan, values >= least)


def _has_rest(classes: Classes) -> bool:
    return classes == against_the_rest(classes[1])


def _coded(column: Column, labels: list[str], places: Ints, classes: Classes) -> Floats:
    codes = {"": np.nan} | {study_key(label): float(code) for code, label in enumerate(classes)}
    coded = np.array([codes.get(study_key(label), 0.0 if _has_rest(classes) else np.inf) for label in labels])[places]
    _refuse_any(column, np.isinf(coded), f"neither of {listed(classes)}")
    return coded


def _refuse_any(column: Column, wrong: np.ndarray, what: str) -> None:
    if wrong.any():
        raise column.refusal(int(wrong.argmax()), what)
