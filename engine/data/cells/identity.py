"""What a feature is, beyond its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

_OTHER_STRAND = str.maketrans("ACGT", "TGCA")
_PLINK_NAME = re.compile(r"(.+)_([acgt]+|0)(?:\(/([acgt]+|0)\)|\.\.([acgt]+)\.)?", re.IGNORECASE)
_LOCUS = re.compile(r"(?:chr)?(\d\d?|[xy]|mt?)[:_](\d+)(?:[:_].*)?")
_SEQUENCE = re.compile(r"[ACGTN]{40,}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Identity:
    counted: str = ""
    """The allele whose copies a marker's values count."""
    alleles: frozenset[str] = frozenset()
    """All the alleles that the marker is known to have."""
    minus: bool = False
    """Whether its file says that those are on the minus strand."""
    sequence: str = ""
    mz: float = 0.0
    rt: float = 0.0
    """The retention time, in the unit of its file."""
    locus: str = ""
    """A marker's chromosome and position, as `locus_of` spells them."""
    unit: str = ""
    """The unit that its cells, or a row under its name, state."""

    @staticmethod
    @lru_cache(maxsize=4096)
    def of_marker(counted: str, *others: str, minus: bool = False) -> "Identity":
        alleles = frozenset(allele.upper() for allele in (counted, *others)) - {"", "0", "."}
        known = counted.upper() in alleles and len(alleles) <= 2 and not "".join(alleles).strip("ACGT")
        return Identity(counted.upper(), alleles, minus) if known else UNKNOWN

    def counting(self, counted: str, *others: str) -> "Identity":
        """Returns the marker on the same strand and at the same locus, with these alleles."""
        marker = Identity.of_marker(counted, *others, minus=self.minus)
        return replace(marker, locus=self.locus) if self.locus else marker


UNKNOWN = Identity()


def complement(allele: str) -> str:
    return allele.translate(_OTHER_STRAND)[::-1]


def locus_of(name: str) -> str:
    """Returns 1:5000 for a name such as chr1:5000 or 1_5000_A_G, and "" for any other."""
    return f"{found[1]}:{found[2]}" if (found := _LOCUS.fullmatch(name.casefold())) else ""


def marker_name(name: str) -> str:
    """Returns a marker's name without the allele that PLINK adds."""
    return found[1] if (found := _PLINK_NAME.fullmatch(name)) else name


def named_identities(names: Sequence[str]) -> dict[str, Identity]:
    """Returns the identities of names that are sequences, or that nearly all end in an allele.

    A lone vitamin_A and vitamin_C are no markers.
    """
    found = {name: Identity(sequence=name.upper()) for name in names if len(name) >= 40 and _SEQUENCE.fullmatch(name)}
    suffixed = {name: parts for name in names if "_" in name and (parts := _PLINK_NAME.fullmatch(name))}
    if 2 * len({parts[1] for parts in suffixed.values()}) <= max(len(suffixed), len(names) - 6):
        return found
    return {name: Identity.of_marker(*filter(None, parts.groups()[1:])) for name, parts in suffixed.items()}
