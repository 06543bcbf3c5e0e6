"""Few, round, plainly written ticks."""

import math
import re
from collections.abc import Sequence
from os.path import commonprefix

from engine.presentation.figures.spans import Span

MOST_TICKS = 7
_SHORT_NAME, _LONGEST_NAME = 28, 56


def _text(value: float) -> str:
    return f"{value + 0.0:,.10g}".replace("-", "−")


def ticks(span: Span, most: int) -> list[tuple[float, str]]:
    """Returns at most about `most` positions, each with its label."""
    if span.axis.categories:
        return list(enumerate(short_names(span.axis.categories)))
    if not span.axis.log:
        return _with_equal_decimals(_round_steps(span.low, span.high, most))
    low, high = span.value(span.low), span.value(span.high)
    decades = range(math.floor(span.low), math.ceil(span.high) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        round_values = (digit * 10.0**decade for decade in decades for digit in digits)
        values = [value for value in round_values if low * 0.999 <= value <= high * 1.001]
        if len(values) <= most:
            break
    if len(values) < 3 and high < 10 * low:
        values = [value for value in _round_steps(low, high, most) if value > 0]
    values = values[:: math.ceil(len(values) / most) or 1]
    return [(math.log10(value), _text(value)) for value in values]


def short_names(names: Sequence[str]) -> list[str]:
    """Shortens long names by what tells them apart least.

    That is the first ranks of a lineage, and then the words that all share.
    """
    if max(map(len, names)) <= _SHORT_NAME:
        return list(names)
    short = list(names)
    lineages = list(map(_ranks, names))
    for ranks in range(max(map(len, lineages)), 0, -1):
        tails = ["; ".join(lineage[-ranks:]) for lineage in lineages]
        short = [tail if tails.count(tail) == 1 else name for tail, name in zip(tails, short, strict=True)]
    spaced = [re.sub(r"\b[a-z]__|_+", " ", name).strip().replace("  ", " ") for name in short]
    short = spaced if all(spaced) and len(set(spaced)) == len(set(short)) else short
    if len(set(short)) > 1 and max(map(len, short)) > _SHORT_NAME:
        shared = re.sub(r"[^\W_]*$", "", commonprefix(short))  # noqa: RUF071
        if 8 < len(shared) < min(map(len, short)):
            short = ["…" + name.removeprefix(shared) for name in short]
    half = _LONGEST_NAME // 2
    return [name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}" for name in short]


def _ranks(name: str) -> list[str]:
    """Returns the ranks of a lineage. One that is blank, such as "s__", names nothing."""
    return [rank for rank in re.split(r"\s*[|;]\s*", name) if rank and not rank.endswith("__")] or [name]


def _with_equal_decimals(values: list[float]) -> list[tuple[float, str]]:
    texts = list(map(_text, values))
    decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
    if not any("e" in text for text in texts):
        texts = [f"{value + 0.0:,.{decimals}f}".replace("-", "−") for value in values]
    return list(zip(values, texts, strict=True))


def _round_steps(low: float, high: float, most: int) -> list[float]:
    least = (high - low) / most
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= least)
    values = [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    # One tick gives no scale.
    return values if len(values) > 1 or most > MOST_TICKS else _round_steps(low, high, most + 1)
