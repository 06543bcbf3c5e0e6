"""Numbers and lists as they are written in sentences."""

import math
from collections.abc import Sequence


def number(value: float, digits: int = 3) -> str:
    """Writes a value to this many significant digits, with no exponent for everyday sizes."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "infinite"
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:,.15g}" if 1e-4 <= abs(rounded) < 1e9 else f"{rounded:.{digits}g}"
    return text.replace("-", "−")


def quoted(name: str) -> str:
    return f'"{name}"' if len(name) <= 60 else f'"{name[:57]}…"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def joined(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def listed(names: Sequence[str], most: int = 5) -> str:
    """Returns the first few names in quotes, and how many more there are."""
    items = [quoted(name) for name in names[:most]]
    if len(names) > most:
        items.append(f"{len(names) - most:,} more")
    return joined(items)
