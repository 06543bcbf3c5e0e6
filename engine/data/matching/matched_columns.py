"""Finds the columns of another table that are the target's features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.data.cells import genotypes
from engine.data.cells.identity import UNKNOWN, Identity, named_identities
from engine.data.cells.marks import Marks
from engine.data.cells.units import SAME
from engine.data.columns.coding import Coder, Feature
from engine.data.columns.column import MOST_CATEGORIES, Column, Kind
from engine.data.matching.alleles import Strand
from engine.data.matching.matching import Identities, Matching, match


def column_identity(column: Column) -> Identity:
    """Calls in letters show their own alleles, and count the one that sorts last."""
    if not 0 < len(column.words) <= MOST_CATEGORIES or column.kind is Kind.NUMBER:
        return column.identity
    if not (alleles := genotypes.alleles_of(column.words)) or not min(alleles).isalpha():
        return column.identity
    return column.identity.counting(max(alleles), *alleles, *column.identity.alleles)


def feature_identities(features: Sequence[Feature]) -> dict[str, Identity]:
    """Those of earlier releases have only their names and their codings to show it."""
    named = named_identities([each.column_name for each in features if each.identity == UNKNOWN])

    def identity(feature: Feature) -> Identity:
        if feature.identity == UNKNOWN and (coding := feature.coding).kind is Kind.GENOTYPE:
            return Identity.of_marker(coding.level, *coding.levels)
        return named.get(feature.column_name, feature.identity)

    return {feature.key: identity(feature) for feature in features}


def matched(
    own: Identities, columns: Mapping[str, Column], marks: Marks, ours: Mapping[str, Column] | None = None
) -> tuple[dict[str, Column], Matching]:
    """The columns under the target's keys, and the rest under keys that it lacks. `ours` are the target's columns."""
    theirs = {key: column_identity(column) for key, column in columns.items()}

    def frequencies(key: str, other: str) -> tuple[float, float]:
        return (_frequency(ours[key], own[key]), _frequency(columns[other], theirs[other])) if ours else (0.5, 0.5)

    found = match(own, theirs, frequencies, as_written=marks.as_written)
    taken = {each.key for each in found.values()}
    rest = {f"{key}\t" if key in own else key: column for key, column in columns.items() if key not in taken}
    for key, each in found.items():
        if each.usable:
            column, flipped = columns[each.key], each.strand is Strand.OTHER
            if each.conversion and each.conversion != SAME:
                column = replace(column, conversion=each.conversion)
            rest[key] = replace(column, key=key, flipped=flipped) if flipped or key != column.key else column
    file = next(iter(columns.values())).table.file if columns else ""
    return rest, Matching(file, found, {key: columns[key].name for key in taken}, len(own))


def _frequency(column: Column, identity: Identity) -> float:
    feature = Feature(column.name, column.key, column.name, identity=identity)
    counts = Coder([feature], [column], None).rows(np.arange(min(column.table.size, 2000)))
    return float(counts[known].mean() / 2) if (known := np.isfinite(counts)).any() else 0.5
