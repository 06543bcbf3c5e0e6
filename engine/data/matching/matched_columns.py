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
    """Returns a column's identity. Calls in letters show their own alleles, and count the one that sorts last."""
    if not 0 < len(column.words) <= MOST_CATEGORIES or column.kind is Kind.NUMBER:
        return column.identity
    if not (alleles := genotypes.alleles_of(column.words)) or not min(alleles).isalpha():
        return column.identity
    return column.identity.counting(max(alleles), *alleles, *column.identity.alleles)


def feature_identities(features: Sequence[Feature]) -> dict[str, Identity]:
    """Returns the identities by key. Features that earlier releases saved show theirs only by name and coding."""
    named = named_identities([feature.column_name for feature in features if feature.identity == UNKNOWN])

    def identity(feature: Feature) -> Identity:
        if feature.identity == UNKNOWN and feature.coding.kind is Kind.GENOTYPE:
            return Identity.of_marker(feature.coding.level, *feature.coding.levels)
        return named.get(feature.column_name, feature.identity)

    return {feature.key: identity(feature) for feature in features}


def matched(
    target: Identities, columns: Mapping[str, Column], marks: Marks, target_columns: Mapping[str, Column] | None = None
) -> tuple[dict[str, Column], Matching]:
    """Returns the columns under the target's keys, and the rest under keys that the target lacks."""
    identities = {key: column_identity(column) for key, column in columns.items()}

    def frequencies(key: str, other: str) -> tuple[float, float]:
        if not target_columns:
            return 0.5, 0.5
        return _frequency(target_columns[key], target[key]), _frequency(columns[other], identities[other])

    found = match(target, identities, frequencies, as_written=marks.as_written)
    taken = {pair.key for pair in found.values()}
    renamed = {f"{key}\t" if key in target else key: column for key, column in columns.items() if key not in taken}
    for key, pair in found.items():
        if pair.usable:
            column, flipped = columns[pair.key], pair.strand is Strand.OTHER
            if pair.conversion and pair.conversion != SAME:
                column = replace(column, conversion=pair.conversion)
            renamed[key] = replace(column, key=key, flipped=flipped) if flipped or key != column.key else column
    file = next(iter(columns.values())).table.file if columns else ""
    return renamed, Matching(file, found, {key: columns[key].name for key in taken}, len(target))


def _frequency(column: Column, identity: Identity) -> float:
    feature = Feature(column.name, column.key, column.name, identity=identity)
    counts = Coder([feature], [column], None).rows(np.arange(min(column.table.size, 2000)))
    return float(counts[known].mean() / 2) if (known := np.isfinite(counts)).any() else 0.5
