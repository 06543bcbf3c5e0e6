"""Estimates as they are written. A range whose ends would read the same is left out."""

import math
from collections.abc import Callable

from engine.advice.results.estimate import Estimate
from engine.base.phrases import number

Writer = Callable[[float], str]
_NEAR_ONE = 0.985
"""From here up, two decimals could only say 0.99 or 1.00."""


def span(estimate: Estimate, write: Writer) -> str:
    low, high = write(estimate.low), write(estimate.high)
    if low == high:
        return ""
    return f"({low} to {high})" if math.isfinite(estimate.high) else f"(at least {low})"


def with_range(estimate: Estimate, write: Writer | None = None) -> str:
    if math.isnan(estimate.value):
        return "not estimated"
    write = write or telling_apart(estimate.low, estimate.high)
    return f"{write(estimate.value)} {span(estimate, write)}".strip()


def telling_apart(low: float, high: float) -> Writer:
    """Returns a writer with two digits, or more where the ends are close. Ends of like size get the same decimals."""
    if not 1e-4 < low < high < min(4 * low, 1e9):
        return lambda value: number(value, 2 if low != high else 3)
    return to_digits_of(low, digits_apart(low, high))


def digits_apart(low: float, high: float) -> int:
    """Returns the significant digits that tell two positive numbers apart."""
    gap = 1 - low / high if high > low else 0.1
    if gap > 0.2:
        return 2
    return 3 if gap > 0.02 else 4


def to_digits_of(size: float, digits: int) -> Writer:
    """Returns a writer with the decimals that give `size` these digits, so that a column of numbers lines up."""
    if not 1e-4 < size < 1e9:
        return lambda value: number(value, digits)
    return to_decimals(digits - 1 - math.floor(math.log10(size)))


def to_decimals(decimals: int) -> Writer:
    return lambda value: f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}".replace("-", "−")


def samples(value: float) -> str:
    """Writes a forecast number of samples, which is good to two digits."""
    return number(round(value) if math.isfinite(value) else value, 2)


def whole(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float) -> str:
    return f"{round(100 * share)}%".replace("-", "−")


def fine_percent(share: float) -> str:
    """Writes a percentage, with a decimal where it is small."""
    return percent(share) if abs(share) >= 0.03 else f"{number(round(100 * share, 1))}%"


def chance(probability: float) -> str:
    """Writes a probability, but never as 0% or 100%, since nothing here is certain."""
    if probability > 0.99:
        return "over 99%"
    if probability < 0.01:
        return "under 1%"
    return percent(probability)


def decimals_of_share(value: float) -> int:
    """Returns two, or more for a share that is near 1."""
    return 2 if value < _NEAR_ONE or value >= 1 else min(6, math.ceil(-math.log10(1 - value)) + 1)


def r2(value: float) -> str:
    return to_decimals(decimals_of_share(value))(value)


def decimals_of_auc(value: float) -> int:
    """Returns two, or three near 1. A study's few misordered pairs cannot settle a fourth."""
    return 2 if value < _NEAR_ONE else 3


def auc(value: float) -> str:
    return to_decimals(decimals_of_auc(value))(value)


def slope(value: float) -> str:
    return to_digits_of(1, 3)(value)


def mapped(estimate: Estimate, change: Callable[[float], float]) -> Estimate:
    """Returns the estimate after a rising or a falling function."""
    return Estimate(change(estimate.value), *sorted([change(estimate.low), change(estimate.high)]))


def note(level: int) -> str:
    return f"Ranges are {level}% intervals."
