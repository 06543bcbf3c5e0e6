"""Which feature of each source is which of the target's."""

from engine.base.csv_output import Cell
from engine.base.errors import InputError
from engine.data.matching.alleles import Strand
from engine.data.matching.matching import Match
from engine.data.names import column_key
from engine.data.studies import Studies


def match_table(studies: Studies) -> list[tuple[Cell, ...]]:
    if not studies.matchings:
        raise InputError("There are no matches to list, since all the studies are in one table.")
    rows: list[tuple[Cell, ...]] = [("Source", "Your feature", "Its feature", "Matched by", "Alleles")]
    for matching in studies.matchings:
        found = {}
        for feature in studies.features:
            level = matching.found.get(column_key(feature.name)) if feature.name != feature.column_name else None
            found[feature.name if level else feature.column_name] = level or matching.found.get(feature.key)
        for name, match in found.items():
            in_source = (matching.names[match.key], str(match.by), _alleles(match)) if match else ("", "no match", "")
            rows.append((matching.file, name, *in_source))
    return rows


def _alleles(match: Match) -> str:
    if not match.usable:
        return f"left out: {match.strand}"
    changes = {"other strand": match.strand is Strand.OTHER, "turned to your allele": match.turned}
    return ", ".join(change for change, was_made in changes.items() if was_made)
