"""Genotype calls, such as AG, A/G or 0/1, and the single letters A, H and B of a cross."""

import re
from functools import lru_cache

from engine.data.cells.spelling import Form, Word

_PAIR = re.compile(r"([A-Z])[/|:_ ]?([A-Z])|(\d)[/|](\d)")
_BASES = re.compile(r"[ACGT][/|][ACGT]")
_SINGLE = {"A": "AA", "B": "BB", "H": "AB", "C": "CC", "G": "GG", "T": "TT"}
_IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
NO_CALLS = frozenset({"NN", "N/N", "N", "NC", "NOCALL", "NO CALL", "-/-", "?/?", "??", "U"})


@lru_cache(maxsize=4096)
def read_call(text: str) -> str | None:
    """Returns the call's two alleles, "" for a failed call, or None if the text is no call."""
    text = text.upper()
    if text in NO_CALLS:
        return ""
    if pair := _PAIR.fullmatch(text):
        return "".join(filter(None, pair.groups()))
    return _SINGLE.get(text) or _IUPAC.get(text)


@lru_cache(maxsize=4096)
def alleles_of(words: tuple[Word, ...]) -> frozenset[str]:
    return frozenset("".join(read_call(word.text) or "" for word in words if word.form is not Form.MISSING))


@lru_cache(maxsize=4096)
def calls_among(words: tuple[Word, ...]) -> tuple[Word, ...]:
    return tuple(word for word in words if word.form is not Form.MISSING and read_call(word.text) is not None)


@lru_cache(maxsize=4096)
def shows_two_alleles(words: tuple[Word, ...]) -> bool:
    """Returns whether the words pair two alleles in two or more ways, as Yes and No, or Y and N, do not."""
    return len({read_call(word.text) for word in calls_among(words)} - {""}) > 1 and len(alleles_of(words)) == 2


@lru_cache(maxsize=4096)
def is_surely_marker(words: tuple[Word, ...]) -> bool:
    """Returns whether the words can only be calls, as country codes, or batches A and B, need not be."""
    filled = tuple(word for word in words if word.form is not Form.MISSING)
    if filled and all(_BASES.fullmatch(word.text) for word in filled) and len(alleles_of(words)) > 1:
        return True
    return calls_among(words) == filled and all(len(word.text) > 1 for word in filled) and shows_two_alleles(words)
