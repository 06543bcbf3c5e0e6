"""Finds the column of a file of new samples that gives each of the studies' features."""

from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data.cells.spreadsheet_dates import remark_on_dates
from engine.data.cells.units import SAME
from engine.data.columns.coding import Feature
from engine.data.columns.column import Column
from engine.data.columns.profile import Profile
from engine.data.matching.alleles import Strand
from engine.data.matching.matched_columns import feature_identities, matched
from engine.data.matching.matching import By, Matching
from engine.data.reading.reading import Reading

_NEVER_UNSEEN, _MOST_INDEPENDENT = 1e-6, 10
"""A taxon that so seldom misses all the samples was lost, not unseen. A batch counts as at most so many samples."""


def feature_columns(found: Profile, reading: Reading) -> tuple[list[Column | None], list[Finding]]:
    """Returns each feature's column, or None for an unsettled marker and for what this run did not find."""
    features, request, file = reading.columns, reading.request, found.table.file
    identities = feature_identities(features)
    columns, matching = matched(identities, found.columns, request.marks)
    _check_units(matching)
    # Nobody asked for a site to be adjusted for, so new samples need not give it.
    optional = {covariate.column_name for covariate in reading.covariates}.difference(request.covariates)
    strands = {key: match.strand for key, match in matching.found.items()}
    by_run = 2 * sum(match.by in (By.SEQUENCE, By.PEAK) for match in matching.found.values()) > len(matching.found)
    chosen, absent = [], []
    for feature in features:
        column, identity = columns.get(feature.key), identities[feature.key]
        if not (column or identity.sequence or identity.mz or strands.get(feature.key) is Strand.UNSETTLED):
            # Calls of other alleles are named when they are coded.
            column = found.find(feature.column_name)
            column = column if column and (column.words or feature.key not in strands) else None
        if not (column or by_run or strands.get(feature.key) is Strand.UNSETTLED or feature.column_name in optional):
            absent.append(feature)
        chosen.append(column.sole() if column else None)
    plain = all(
        match.by is By.NAME and match.strand is Strand.SAME and match.link == SAME for match in matching.found.values()
    )
    findings: list[Finding] = [] if plain else list(matching.notes())
    if names := list(dict.fromkeys(feature.column_name for feature in absent)):
        remark = remark_on_dates([*names, *(column.name for key, column in columns.items() if key not in identities)])
        counts = [column for column, feature in zip(chosen, features, strict=True) if column and feature.zeros]
        if remark or not _are_unseen(absent, counts, found, len(matching.found)):
            raise InputError(
                f"{file} lacks {len(names):,} of the studies' features: {listed(names)}. "
                f"New samples need a column of the same name for each, and a marker the same alleles.{remark}"
            )
        lacking = counted(len(names), "feature")
        text = f"{file} lists only what it found, so 0 was taken for the {lacking} that it lacks: {listed(names)}."
        findings.append(Decision(DecisionKind.FILLED, text, tuple(names[:5]), len(names) * found.table.size))
    return chosen, findings


def _check_units(matching: Matching) -> None:
    for match in matching.found.values():
        if not match.conversion:
            raise InputError(
                f"{matching.file} has {quoted(matching.names[match.key])} in {match.units[0]}, which Poolwise cannot "
                f"convert to the studies' {match.units[1]}. Convert it, and state that unit."
            )


def _are_unseen(absent: list[Feature], counts: list[Column], found: Profile, matches: int) -> bool:
    """Returns whether the file names its taxa as the studies do, lists none that is all 0, and lacks only rare ones."""
    rows = min(found.table.size, _MOST_INDEPENDENT)
    if any(feature.zeros**rows < _NEVER_UNSEEN for feature in absent):
        return False
    alike = 2 * matches > sum(column.is_measurement for column in found.columns.values())
    return alike and not any(found.table.extremes[1][column.place] == 0 for column in counts)
