"""Settles, for two studies' markers, which are on the other strand and which cannot be matched."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from engine.data.cells.identity import Identity, complement

_CLEAR_FREQUENCY = 0.1
"""How far from a half both frequencies must lie to tell an A/T or C/G marker's strand, as is usual in meta-analysis."""
_CONTRARY = 0.1
"""The share of such markers whose frequencies may disagree between populations with no strand flipped."""
_LEAST_TELLING = 10
"""A file with a third of its markers flipped would show none among so many in under 2% of cases."""


class Strand(StrEnum):
    SAME = "same"
    OTHER = "other"
    UNSETTLED = "A/T or C/G, with no way to tell the strand"
    CONFLICT = "other alleles"


def strands(
    pairs: Mapping[str, tuple[Identity, Identity]],
    frequencies: Callable[[str], tuple[float, float]],
    *,
    one_strand: bool = False,
) -> dict[str, Strand]:
    """Returns each marker's strand. `frequencies` gives those of its counted allele in the target and in the other."""
    found, palindromes = dict[str, Strand](), []
    for key, (target, other) in pairs.items():
        alleles = target.alleles | other.alleles
        if len(alleles) <= 2 and not one_strand and alleles == set(map(complement, alleles)):
            palindromes.append(key)
        elif len(alleles) <= 2:
            found[key] = Strand.SAME
        elif not one_strand and len(target.alleles | set(map(complement, other.alleles))) <= 2:
            found[key] = Strand.OTHER
        else:
            found[key] = Strand.CONFLICT
    hinted = dict[str, Strand]()
    for key in palindromes:
        first, second = (share - 0.5 for share in frequencies(key))
        if min(abs(first), abs(second)) > _CLEAR_FREQUENCY:
            agree = (first * second > 0) == (pairs[key][0].counted == pairs[key][1].counted)
            hinted[key] = Strand.SAME if agree else Strand.OTHER

    def is_unstated_flip(key: str, strand: Strand) -> bool:
        """Returns whether the strand is not the one that the files' own word on their strands implies."""
        target, other = pairs[key]
        return (strand is Strand.OTHER) != (target.minus != other.minus)

    flips = [is_unstated_flip(key, strand) for key, strand in found.items() if strand is not Strand.CONFLICT]
    contrary = sum(is_unstated_flip(key, strand) for key, strand in hinted.items())
    # Where the other markers are all on one strand, so are these.
    # Frequencies differ between breeds, so they count only where too few markers name both alleles to show a flip.
    telling = sum(max(len(marker.alleles) for marker in pairs[key]) == 2 for key in found)
    flipped = any(flips)
    alike = all(flips) if flipped else telling >= _LEAST_TELLING or contrary <= _CONTRARY * len(hinted)
    for key in palindromes:
        if not alike:
            found[key] = hinted.get(key, Strand.UNSETTLED)
        elif is_unstated_flip(key, Strand.SAME) == flipped:
            found[key] = Strand.SAME
        else:
            found[key] = Strand.OTHER
    return found
