"""Which columns become features and covariates. The target's table decides, and the others lend what they have."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.base.errors import InputError
from engine.base.phrases import counted, listed, number, quoted
from engine.data import hints
from engine.data.cells.bands import read_band
from engine.data.cells.identity import Identity
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import COLUMN_ROLES, FEATURE, Role
from engine.data.columns.coding import Feature
from engine.data.columns.column import Apart, Column, Kind, find_column
from engine.data.columns.families import are_alike
from engine.data.columns.levels import features_of, share_a_level
from engine.data.matching.matched_columns import column_identity, matched
from engine.data.matching.matching import Matching
from engine.data.names import natural_order
from engine.data.rows.dataset import Dataset

Offered = dict[Dataset, dict[str, Column]]
"""The columns of each table that may serve as features, by key."""
Screen = Callable[[list[Column]], dict[Column, Apart]]
"""Finds those of the target's columns that its rows show to be unfit."""


@dataclass(frozen=True, eq=False)
class Selection:
    features: list[Feature]
    covariates: list[Feature]
    set_apart: dict[str, Apart]
    offered: Offered
    matchings: list[Matching]
    mixed: bool
    notes: list[str]


def choose_features(datasets: list[Dataset], request: ImportRequest, screen: Screen) -> Selection:
    """`datasets` starts with the target's. The features' order does not depend on the files'."""
    first = datasets[0]
    _require_columns(datasets, request)
    # A marker with one allele in one file is known for a marker by the others.
    markers = {key for dataset in datasets for key, column in dataset.own.items() if column.kind is Kind.GENOTYPE}
    offered = {dataset: _offered(dataset, request, markers) for dataset in datasets}
    notes = [note for dataset in datasets for note in _unused(dataset, request, offered[dataset])]
    apart = _set_apart(first, offered[first], request, screen)
    own = offered[first] = {key: column for key, column in offered[first].items() if column not in apart}
    for dataset in datasets:
        if not offered[dataset]:
            raise InputError(
                f"{dataset.table.file} has no features: apart from the outcome, no column that can be used holds "
                "numbers, categories or genotypes."
            )
    matchings, identities = [], {key: _own_identity(column) for key, column in own.items()} if datasets[1:] else {}
    for dataset in datasets[1:]:
        lent = {key: column for key, column in offered[dataset].items() if _can_lend(column, own.get(key))}
        offered[dataset], matching = matched(identities, lent, own)
        matchings.append(matching)
        notes += matching.notes()
    features = []
    for key in sorted(own, key=natural_order):
        features += (found := features_of(columns := [each[key] for each in offered.values() if key in each], request))
        notes += _coding_notes(columns, found) if found and any(column.words for column in columns) else ()
    for kind, how in ((Kind.GENOTYPE, "0, 1 or 2 copies of an allele"), (Kind.CATEGORY, "0 or 1 for each level")):
        if coded := len({feature.key for feature in features if feature.coding.kind is kind}):
            notes.append(f"Coded the {kind.value} in {counted(coded, 'column')} as {how}.")
    covariates = list(
        dict.fromkeys(each for name in request.covariates for each in _covariates(datasets, name, request))
    )
    for reason in Apart:
        if names := [column.name for column in apart if apart[column] is reason]:
            notes.append(f"Left out {listed(names, 10)}, {reason.since(len(names))}.")
    # The empty members of a family can be thousands, and are nobody's to decide on one by one.
    named = {column.name: apart[column] for column in first.outside_family(apart)}
    return Selection(
        features, covariates, named, offered, matchings, not (first.profile.family or are_alike([*own.values()])), notes
    )


def _require_columns(datasets: list[Dataset], request: ImportRequest) -> None:
    for name in (name for role in COLUMN_ROLES if role.many for name in role.names(request)):
        column = next(filter(None, (dataset.find(name) for dataset in datasets)), None)
        if not column or (column.kind is Kind.WITHHELD and name not in request.ignore):
            next((each for each in datasets if each.find(name)), datasets[0]).require(name, None)
    if len({len(dataset.own) for dataset in datasets if not dataset.table.headed}) > 1:
        raise InputError(
            "The files have no column names and different numbers of columns, so their features cannot be matched."
        )


def _keys(dataset: Dataset, request: ImportRequest, *roles: Role) -> set[str]:
    names = (name for role in roles for name in role.names(request))
    return {c.key for name in names for each in (dataset.own, dataset.described) if (c := find_column(each, name))}


def _free(dataset: Dataset, request: ImportRequest) -> Iterator[Column]:
    taken = _keys(dataset, request, *(role for role in COLUMN_ROLES if role is not FEATURE))
    taken |= {column.key for column in dataset.joined_by}
    return (column for key, column in (dataset.described | dataset.own).items() if key not in taken)


def _offered(dataset: Dataset, request: ImportRequest, markers: set[str]) -> dict[str, Column]:
    asked = _keys(dataset, request, FEATURE)
    return {
        c.key: c
        for c in _free(dataset, request)
        if c.key in asked or (c.key in dataset.own and (c.is_measurement or c.is_label or c.key in markers))
    }


def _set_apart(dataset: Dataset, own: dict[str, Column], request: ImportRequest, screen: Screen) -> dict[Column, Apart]:
    asked, family = _keys(dataset, request, FEATURE), dataset.profile.family
    unasked = [column for key, column in own.items() if key not in asked]

    def is_unlike(column: Column) -> bool:
        if column.is_label:
            return bool(family) or request.numbers_only or hints.names_handling(column.name)
        return bool(family) and column.kind is Kind.NUMBER and not request.all_features

    apart = dict.fromkeys(filter(is_unlike, dataset.outside_family(unasked)), Apart.UNLIKE)
    return apart if request.numbers_only else apart | screen([column for column in unasked if column not in apart])


def _own_identity(column: Column) -> Identity:
    return column.identity if column.is_label and not column.identity.counted else column_identity(column)


def _can_lend(column: Column, own: Column | None) -> bool:
    """Words cannot stand for the target's numbers, unless they are the same levels, as Yes is 1."""
    if not own:
        return not (column.repeated or column.is_label)
    if column.kind is Kind.CATEGORY and own.kind in (Kind.NUMBER, Kind.BANDS):
        return len(own.distinct()[0]) <= 2 * len(column.words) + 1 and share_a_level(own, column)
    return not (column.repeated or own.repeated)


def _coding_notes(columns: list[Column], features: list[Feature]) -> Iterator[str]:
    name, coding = quoted(columns[0].name), features[-1].coding
    if coding.reach:
        ends = sorted(
            ((band, w) for c in columns for w in c.words if (band := read_band(w.text))), key=lambda each: each[0]
        )
        shown = dict.fromkeys(f"{quoted(w.text)} as {number(coding.value(w), 6)}" for _, w in (ends[0], ends[-1]))
        yield f"Read the bands of {name} by their middles: {', up to '.join(shown)}."
    if coding.kind is Kind.CATEGORY:
        if not coding.level:
            yield f"Merged the rare levels of {name} into one: {listed(sorted(coding.merged), 10)}."
        if files := [
            c.table.file for c in columns[1:] if c.kind is not Kind.EMPTY and not share_a_level(c, columns[0])
        ]:
            yield f"{name} has none of your levels in {listed(files)}. If they mean the same, spell them alike."


def _unused(dataset: Dataset, request: ImportRequest, offered: dict[str, Column]) -> Iterator[str]:
    of_kind: dict[Kind, list[str]] = defaultdict(list)
    of_sheet: dict[str, list[str]] = defaultdict(list)
    for column in _free(dataset, request):
        if column.key in offered:
            continue
        if column.named:
            (of_kind[column.kind] if column.key in dataset.own else of_sheet[column.table.file]).append(column.name)
        elif column.key in dataset.own and column.kind not in (Kind.ROW_NUMBER, Kind.ID, Kind.WITHHELD):
            yield f"Left out {column.name} of {column.table.file}, which has no name."
    for kind, names in of_kind.items():
        verb = "hold" if len(names) > 1 else "holds"
        yield f"Left {listed(sorted(names))}, which {verb} {kind.value}, out of the features."
    for file, names in of_sheet.items():
        yield f"Did not use {listed(names, 10)} of the sample sheet {file}."


def _covariates(datasets: list[Dataset], name: str, request: ImportRequest) -> list[Feature]:
    datasets[0].require(name, None)
    columns = [column.sole() for dataset in datasets if (column := dataset.find(name))]
    # Batches 1, 2 and 3 are names, and not amounts.
    labels = columns[0].whole and (hints.names_groups(name) or hints.names_studies(name))
    features = features_of(columns, request, as_categories=labels)
    # With no penalty to share them out, the first level is left to the intercept.
    return features[1:] or features
