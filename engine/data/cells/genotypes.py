"""Genotype calls, such as AG, A/G or 0/1, and the single letters A, H and B of a cross."""

import re
from collections.abc import Iterable
from functools import lru_cache

_PAIR = re.compile(r"([A-Z])[/|:_ ]?([A-Z])|(\d)[/|](\d)")
_SINGLE = {"A": "AA", "B": "BB", "H": "AB", "C": "CC", "G": "GG", "T": "TT"}
_IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
NO_CALLS = frozenset({"NN", "N/N", "N", "NC", "NOCALL", "NO CALL", "-/-", "?/?", "??", "U"})


@lru_cache(maxsize=4096)
def read_call(text: str) -> str | None:
    """The call's two alleles, "" for a failed call, or None if the text is no call."""
    text = text.upper()
    if text in NO_CALLS:
        return ""
    if pair := _PAIR.fullmatch(text):
        return "".join(filter(None, pair.groups()))
    return _SINGLE.get(text) or _IUPAC.get(text)


def alleles_of(texts: Iterable[str]) -> frozenset[str]:
    return frozenset("".join(read_call(text) or "" for text in texts))


def calls_among(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if read_call(text) is not None]


def shows_two_alleles(calls: list[str]) -> bool:
    """In two or more pairings, as Yes and No, or Y and N, do not."""
    return len({read_call(text) for text in calls} - {""}) > 1 and len(alleles_of(calls)) == 2


def is_surely_marker(texts: list[str]) -> bool:
    """Country codes, or batches A and B, do not pass."""
    return all(len(text) > 1 and read_call(text) is not None for text in texts) and shows_two_alleles(texts)
