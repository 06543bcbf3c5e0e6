"""Units of measurement as people type them, and the conversions between them."""

import re
from typing import NamedTuple, TypeVar

from engine.base.arrays import Floats
from engine.base.phrases import number, quoted
from engine.data.cells.spelling import is_unit

Values = TypeVar("Values", float, Floats)


class Conversion(NamedTuple):
    scale: float = 1.0
    offset: float = 0.0

    def __call__(self, values: Values) -> Values:
        return values * self.scale + self.offset

    @property
    def inverse(self) -> "Conversion":
        return Conversion(1 / self.scale, -self.offset / self.scale)

    def __str__(self) -> str:
        shift = f" and adding {number(self.offset, 4)}" if self.offset else ""
        return f"multiplying by {number(self.scale, 4)}{shift}"


SAME = Conversion()
FROM_FAHRENHEIT = Conversion(5 / 9, -160 / 9)
INCH, POUND = 0.0254, 453.59237
_PREFIXES = {"": 1, "k": 1e3, "d": 0.1, "c": 0.01, "m": 1e-3, "μ": 1e-6, "u": 1e-6, "mc": 1e-6, "n": 1e-9, "p": 1e-12}
_OTHER_UNITS: dict[str, dict[str, float]] = {
    "g": {"gram": 1, "kilo": 1e3, "kilogram": 1e3, "lb": POUND, "pound": POUND, "oz": POUND / 16, "t": 1e6},
    "m": {"metre": 1, "meter": 1, "in": INCH, "inch": INCH, "inche": INCH, "ft": 12 * INCH, "feet": 12 * INCH},
    "l": {"litre": 1, "liter": 1, "cc": 1e-3},
    "s": {"sec": 1, "second": 1, "min": 60, "minute": 60}
    | dict.fromkeys(("h", "hr", "hour"), 3600)
    | dict.fromkeys(("d", "day"), 86_400)
    | dict.fromkeys(("wk", "week"), 604_800)
    | dict.fromkeys(("mo", "month"), 2_629_800)
    | dict.fromkeys(("y", "yr", "year"), 31_557_600),
    "pa": {"mmhg": 133.322, "bar": 1e5, "mbar": 100, "psi": 6894.76, "mpa": 1e6},
    "j": {"cal": 4.184, "kcal": 4184},
    "iu": {"u": 1, "mu": 1e-3, "ku": 1e3},
    "1": {"%": 0.01, "ppm": 1e-6, "ppb": 1e-9},
    "m2": {"m2": 1, "cm2": 1e-4, "mm2": 1e-6, "ha": 1e4},
}
_SIZES = {
    prefix + base: (base, factor)
    for base in ("g", "m", "l", "s", "mol", "pa", "j", "iu")
    for prefix, factor in _PREFIXES.items()
} | {name: (base, size) for base, sizes in _OTHER_UNITS.items() for name, size in sizes.items()}
"""Each unit's base, and its size in that."""
_TO_CELSIUS = {"c": SAME, "f": FROM_FAHRENHEIT, "k": Conversion(1, -273.15)}
_MOLAR_MASSES = {
    r"gluc": 180.16,
    r"chol|\b[hl]dl\b": 386.65,
    r"trig|\btg\b": 885.7,
    r"creatinine": 113.12,
    r"bili": 584.66,
    r"uric|urate": 168.11,
}
"""These are in g/mol, for the analytes that laboratories report either by mass or by amount."""
_BRACKETED = re.compile(r"(.+?)[ _]?[(\[]([^(\[]+)[)\]]")


def unit_key(text: str) -> str:
    """Returns one spelling for kg, Kg and kgs."""
    key = re.sub(r"[ .^]", "", text.casefold()).replace("²", "2").replace("º", "°")
    return key[:-1] if key not in _SIZES and key.endswith("s") and key[1:] else key


def is_known_unit(text: str) -> bool:
    return bool(_readings(unit_key(text)))


def split_unit(name: str) -> tuple[str, str]:
    """Returns a column's name without the unit in brackets at its end, and that unit or ""."""
    found = _BRACKETED.fullmatch(name) if name.endswith((")", "]")) else None
    return (found[1], found[2]) if found and (is_unit(found[2]) or is_known_unit(found[2])) else (name, "")


def conversion(given: str, wanted: str, name: str) -> Conversion | None:
    """Returns the conversion between two units, or None. A unit that is not stated is taken to be the other one."""
    if not (given and wanted) or (given := unit_key(given)) == (wanted := unit_key(wanted)):
        return SAME
    wanted_bases, given_bases = _readings(wanted), _readings(given)
    if mass := next((mass for analyte, mass in _MOLAR_MASSES.items() if re.search(analyte, name.casefold())), None):
        for readings in (wanted_bases, given_bases):
            if "mol/l" in readings:
                readings["g/l"] = Conversion(readings["mol/l"].scale * mass)
    if not (base := next((base for base in given_bases if base in wanted_bases), None)):
        return None
    back = wanted_bases[base].inverse
    return Conversion(float(f"{given_bases[base].scale * back.scale:.12g}"), back(given_bases[base].offset))


def conversion_text(name: str, file: str, given: str, wanted: str, change: Conversion) -> str:
    return f"Converted {quoted(name)} in {file} from {given} to {wanted}, by {change}."


def _readings(key: str) -> dict[str, Conversion]:
    """Returns the conversion to each base that the unit may have. In lower case, mm is also millimolar."""
    if key.startswith(("°", "deg")) or key == "k":
        return {"°c": _TO_CELSIUS[key[-1]]} if key[-1] in _TO_CELSIUS else {}
    parts = [_SIZES.get(unit_key(part)) for part in key.split("/")]
    if not all(parts):
        return {}
    (base, size), *divisors = filter(None, parts)
    for divisor, divisor_size in divisors:
        base, size = f"{base}/{divisor}", size / divisor_size
    molar = {"mol/l": Conversion(size)} if base == "m" and key[:-1] in _PREFIXES else {}
    return {base: Conversion(size)} | molar
