"""When two spellings are one name."""

import math
import re
import unicodedata
from functools import lru_cache

_WHOLE = re.compile(r"0*(\d+)(?:[.,]0+)?")
_NUMERIC = re.compile(r"-?\d*[.,]\d+(?:e[-+]\d+)?")
_WAVELENGTH = re.compile(
    r"(?:(?:x|nm|wl|wn|wave(?:length|number)?)[ _.]?)?(\d+(?:[.,]\d+)?)[ _.]?(?:nm|cm-1|cm\.1)?", re.IGNORECASE
)
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\u200b\ufeff]")


def tidy(text: str) -> str:
    """Returns the text without padding, line breaks or invisible characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _CONTROLS.sub("", text))
    return " ".join(text.split())


def id_key(text: str) -> str:
    """Returns one spelling for 007, 7 and 7.0, which programs turn into each other. Plots 1.1 and 1.10 stay two."""
    if text.isascii() and text.isidentifier():
        return text.lower()
    key = unicodedata.normalize("NFKC", tidy(text)).casefold()
    whole = _WHOLE.fullmatch(key)
    return whole[1] if whole else key


def study_key(text: str) -> str:
    return id_key(text).replace(" ", "").rstrip(".")


@lru_cache(maxsize=1 << 16)
def column_key(text: str) -> str:
    key = id_key(text).lstrip("# ") or text.strip()
    return f"{float(key.replace(',', '.')):.12g}" if _NUMERIC.fullmatch(key) else key


def is_numeric_name(key: str) -> bool:
    return key.isdecimal() or bool(_NUMERIC.fullmatch(key))


def wavelength(key: str) -> float | None:
    """Returns the number in a name such as 1100, X1100, nm_1100 or 1100 nm."""
    if is_numeric_name(key):
        digits = key
    elif match := _WAVELENGTH.fullmatch(key):
        digits = match[1]
    else:
        return None
    value = float(digits.replace(",", "."))
    return value if math.isfinite(value) else None


def natural_order(key: str) -> tuple[bool, float, str]:
    """Sorts wavelengths by value, ahead of other names."""
    return (True, 0.0, key) if (value := wavelength(key)) is None else (False, value, key)


def numbered_order(name: str) -> str:
    """Returns a key by which S9 sorts before S10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
