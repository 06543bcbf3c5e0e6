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
    """`frequencies` gives those of a marker's counted allele on each side."""
    found, palindromes, hinted = dict[str, Strand](), [], dict[str, Strand]()
    for key, (own, other) in pairs.items():
        same, flipped = (len(own.alleles | each) <= 2 for each in (other.alleles, set(map(complement, other.alleles))))
        if one_strand:
            found[key] = Strand.SAME if same else Strand.CONFLICT
        elif same and (both := own.alleles | other.alleles) == set(map(complement, both)):
            palindromes.append(key)
        else:
            found[key] = Strand.SAME if same else Strand.OTHER if flipped else Strand.CONFLICT
    for key in palindromes:
        first, second = (share - 0.5 for share in frequencies(key))
        if min(abs(first), abs(second)) > _CLEAR_FREQUENCY:
            agree = (first * second > 0) == (pairs[key][0].counted == pairs[key][1].counted)
            hinted[key] = Strand.SAME if agree else Strand.OTHER

    def unstated(key: str, strand: Strand) -> bool:
        """Whether it is a flip that the files' own word on their strands does not explain."""
        return (strand is Strand.OTHER) != (pairs[key][0].minus != pairs[key][1].minus)

    flips = {unstated(key, strand) for key, strand in found.items() if strand is not Strand.CONFLICT}
    contrary = sum(unstated(*each) for each in hinted.items())
    # Where the other markers are all on one strand, so are these.
    # Frequencies differ between breeds, so they count only where too few markers name both alleles to show a flip.
    telling = sum(max(len(pairs[key][0].alleles), len(pairs[key][1].alleles)) == 2 for key in found)
    alike = len(flips) < 2 and (True in flips or telling >= _LEAST_TELLING or contrary <= _CONTRARY * len(hinted))
    for key in palindromes:
        usual = Strand.OTHER if unstated(key, Strand.SAME) != (True in flips) else Strand.SAME
        found[key] = usual if alike else hinted.get(key, Strand.UNSETTLED)
    return found
