"""One block of a JCAMP-DX file as a spectrum, which can be had as absorbance or as transmittance."""

import re
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.phrases import quoted
from engine.data.formats.jcamp.ordinates import ordinates

_ABSORBANCE = "absorbance"
_SHARES_OF_LIGHT = ("transmittance", "reflectance")
_PERCENT = "% "
_MOST_OF_A_FRACTION = 2
"""A baseline may pass 1 by a little. Values beyond this are percentages."""
_MOST_POINTS = 2_000_000
_IGNORED_IN_A_LABEL = str.maketrans("", "", " \t-/_")
_RECORD = re.compile(r"^[ \t]*##([^=\n]*)=", re.MULTILINE)
_AMOUNT = re.compile(r"\(\s*<?([^,()<>]+)>?\s*,\s*([-+.\deE]+)\s*[,)]")


@dataclass(frozen=True, eq=False)
class Spectrum:
    title: str
    x: Floats
    y: Floats
    x_units: str
    y_units: str
    amounts: dict[str, str]
    """Its concentrations, by name."""

    @property
    def signal(self) -> str:
        """Returns what its values are, or "" unless the file calls them absorbances or shares of the light."""
        for name in _SHARES_OF_LIGHT:
            if name[:7] in self.y_units or self.y_units.replace(" ", "") == f"%{name[0]}":
                return _PERCENT + name if np.fmax.reduce(self.y) > _MOST_OF_A_FRACTION else name
        return _ABSORBANCE if self.y_units.startswith("abs") else ""

    def values_as(self, signal: str, file: str) -> Floats:
        given = self.signal
        if given == signal or not (given and signal):
            return self.y
        if _ABSORBANCE not in (given, signal) and given.removeprefix(_PERCENT) != signal.removeprefix(_PERCENT):
            raise InputError(f"In {file}, {quoted(self.title)} is a {given}, which cannot be compared with a {signal}.")
        if given == _ABSORBANCE:
            share = 10**-self.y  # T = 10^−A
        elif given.startswith(_PERCENT):
            share = self.y / 100
        else:
            share = self.y
        if signal == _ABSORBANCE:
            return -np.log10(np.where(share > 0, share, np.nan))
        return 100 * share if signal.startswith(_PERCENT) else share


def read_spectrum(block: bytes, file: str) -> Spectrum:
    # Ctrl-Z ended a file under DOS, and $$ starts a comment.
    text = re.sub(r"\$\$.*", "", block.decode(errors="replace").partition("\x1a")[0])
    parts, records = _RECORD.split(text), dict[str, str]()
    for label, value in zip(parts[1::2], parts[2::2], strict=True):
        records.setdefault(label.translate(_IGNORED_IN_A_LABEL).upper(), value.strip())
    title = records.get("TITLE", "").partition("\n")[0].strip()
    try:
        x, y = _points(records)
    except (ValueError, LookupError, OverflowError) as error:
        raise InputError(f"In {file}, the spectrum {quoted(title)} is damaged or cut short.") from error
    amounts = {name.strip(): value for name, value in _AMOUNT.findall(records.get("CONCENTRATIONS", ""))}
    return Spectrum(title, x, y, records.get("XUNITS", "").casefold(), records.get("YUNITS", "").casefold(), amounts)


def _points(records: dict[str, str]) -> tuple[Floats, Floats]:
    def number(label: str, default: str = "") -> float:
        return float(records.get(label, default).replace(",", "."))

    if "XYDATA" in records:
        y = np.array(ordinates(records["XYDATA"].splitlines()[1:], _MOST_POINTS))
        x = np.linspace(number("FIRSTX"), number("LASTX"), len(y))
    else:
        pairs = re.sub(r"[,;]", " ", records["XYPOINTS"].partition("\n")[2]).replace("?", "nan")
        x, y = np.array(pairs.split(), float).reshape(-1, 2).T
        x = x * number("XFACTOR", "1")
    if len(y) < 2 or len(y) != number("NPOINTS", str(len(y))):
        raise ValueError
    return x, y * number("YFACTOR", "1")
