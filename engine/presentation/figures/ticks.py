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
    """Positions and labels, at most about `most` of them."""
    if span.axis.categories:
        return list(enumerate(short_names(span.axis.categories)))
    if not span.axis.log:
        return _with_equal_decimals(_round_steps(span.low, span.high, most))
    low, high = span.value(span.low), span.value(span.high)
    decades = range(math.floor(span.low), math.ceil(span.high) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        values = [d * 10.0**e for e in decades for d in digits if low * 0.999 <= d * 10.0**e <= high * 1.001]
        if len(values) <= most:
            break
    if len(values) < 3 and high < 10 * low:
        values = [value for value in _round_steps(low, high, most) if value > 0]
    values = values[:: math.ceil(len(values) / most) or 1]
    return [(math.log10(value), _text(value)) for value in values]


def short_names(names: Sequence[str]) -> list[str]:
    """Long names without what tells them apart least: the first ranks of a lineage, then the words that all share."""
    if max(map(len, names)) <= _SHORT_NAME:
        return list(names)
    short = list(names)
    # A rank that is blank, such as "s__", names nothing.
    lineages = [[r for r in re.split(r"\s*[|;]\s*", name) if r and not r.endswith("__")] or [name] for name in names]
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
    values = [i * step for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    # One tick gives no scale.
    return values if len(values) > 1 or most > MOST_TICKS else _round_steps(low, high, most + 1)
