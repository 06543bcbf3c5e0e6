"""The stretches of a spectrum that the target shares with sources whose instruments cover less.

Wavelengths are so alike that a fit spreads each effect over all that it has. What a source taught on its own range is
then counted again on the rest of the target's, so fits on the shared range are weighed beside those on the whole.
"""

from collections.abc import Iterable

import numpy as np

from engine.advice import priors
from engine.base.arrays import Flags
from engine.data.studies import Study


def shared_ranges(sources: Iterable[Study], wavelengths: Flags) -> list[Flags]:
    """Returns the shared ranges, the widest first, so that one narrow source cannot take the others' range away."""
    coverages = (wavelengths & ~source.lacks for source in sources if source.lacks is not None)
    ranges, shared = list[Flags](), wavelengths
    for covered in sorted(coverages, key=np.count_nonzero, reverse=True):
        count = (shared & covered).sum()
        if not priors.LEAST_FAMILY <= count < shared.sum():
            continue
        if ranges and count >= priors.SAME_RANGE * shared.sum():
            ranges.pop()
        shared = shared & covered
        ranges.append(shared)
    return ranges[: priors.MOST_RANGES]
