"""Where the markers of a polygenic score lie, by which they are matched if they have no name in common."""

from engine.data.cells.identity import locus_of
from engine.data.columns.column import Column
from engine.data.columns.profile import Profile
from engine.data.matching.matching import Identities

_TITLES = (("chr_name", "chr_position"), ("hm_chr", "hm_pos"), ("chr", "pos"), ("chr", "bp"), ("chrom", "pos"))


def locus_columns(table: Profile) -> list[tuple[Column, Column]]:
    """Returns each pair of a chromosome and a position. A harmonised score has one for each of two genome builds."""
    pairs = ((table.find(chromosome), table.find(position)) for chromosome, position in _TITLES)
    return [(chromosome, position) for chromosome, position in pairs if chromosome and position]


def listed_loci(table: Profile, features: Identities) -> list[str]:
    """Returns each row's locus or "", in the build that the features share most."""
    wanted = {identity.locus or locus_of(key) for key, identity in features.items()} - {""}
    builds = [
        [locus_of(":".join(place)) for place in zip(chromosome.labels(), position.labels(), strict=True)]
        for chromosome, position in locus_columns(table)
    ]
    return max(builds, key=lambda loci: len(wanted.intersection(loci)), default=[""] * table.table.size)
