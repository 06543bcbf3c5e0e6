"""Ordered grades, which a threshold cuts into two classes."""

import re
from collections.abc import Collection

from engine.data.cells.spelling import plain_number

NUMBERS = "numbers"
_NAMED = re.compile(r"(?:grade|stage|class|level|score|g|t)[ _.-]?(?=\d|[ivx]+$)")
_SCALES = (
    ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"),
    (
        "none|absent|normal",
        "very low",
        "low|mild|slight",
        "medium|mid|moderate|intermediate",
        "high|severe",
        "very high",
    ),
    ("very poor", "poor|bad", "fair|average", "good", "very good", "excellent"),
)

Grade = tuple[str, float]
"""A scale, and a place on it. Grades can be compared only within a scale."""


def grade_of(label: str) -> Grade | None:
    """Returns the grade that a label such as 7, "stage III" or "moderate" stands for."""
    text = label.strip().casefold()
    if prefix := _NAMED.match(text):
        text = text[prefix.end() :]
    if (value := plain_number(text)) is not None:
        return NUMBERS, value
    for scale in _SCALES:
        for place, synonyms in enumerate(scale):
            if text in synonyms.split("|"):
                return scale[0], place
    return None


def in_order_of_grade(labels: Collection[str]) -> tuple[str, ...]:
    """Returns the labels from the lowest up if they are all grades of one scale, and otherwise none."""
    grades = {label: grade for label in labels if (grade := grade_of(label))}
    if len(grades) < len(labels) or len({scale for scale, _ in grades.values()}) > 1:
        return ()
    return tuple(sorted(grades, key=grades.__getitem__))


def classes_at(threshold: str) -> tuple[str, str]:
    """Returns the names of the grades below a threshold, and of those from it up."""
    return f"below {threshold}", f"{threshold} or more"


def threshold_of(classes: tuple[str, str]) -> str | None:
    """Returns the grade at which these two classes were cut, in either order, if they were."""
    for name in classes:
        threshold = name.removeprefix("below ")
        if set(classes) == set(classes_at(threshold)):
            return threshold
    return None
