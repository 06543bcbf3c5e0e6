"""Which columns become features and covariates. The target's table decides, and the others lend what they have."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from engine.base.decisions import Decision, DecisionKind, Finding, Undo, text_of
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, number, quoted
from engine.data import vocabulary
from engine.data.cells.bands import read_band
from engine.data.cells.identity import Identity
from engine.data.cells.spelling import Form
from engine.data.cells.spreadsheet_dates import remark_on_dates
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import COLUMN_ROLES, FEATURE, Role
from engine.data.columns.coding import Feature
from engine.data.columns.column import Apart, Column, Kind, find_column
from engine.data.columns.families import are_alike, shares_of_zeros
from engine.data.columns.levels import features_of, share_a_level, spelt_levels
from engine.data.matching.matched_columns import column_identity, matched
from engine.data.matching.matching import Matching
from engine.data.names import natural_order
from engine.data.reading.reading import Offered
from engine.data.rows.dataset import Dataset

_MOST_NAMED = 10


@dataclass(frozen=True, eq=False)
class Selection:
    features: list[Feature]
    covariates: list[Feature]
    set_apart: dict[str, Apart]
    offered: Offered
    matchings: list[Matching]
    mixed: bool
    findings: list[Finding]


def choose_features(
    datasets: list[Dataset], request: ImportRequest, apart: Mapping[str, Apart], sites: list[Column]
) -> Selection:
    """Chooses among the columns of the first dataset, the target's. Some are set `apart`, and `sites` adjusted for."""
    first = datasets[0]
    _require_columns(datasets, request)
    # A marker with one allele in one file is known for a marker by the others.
    markers = {key for dataset in datasets for key, column in dataset.own.items() if column.kind is Kind.GENOTYPE}
    adjusted = replace(request, covariates=(*request.covariates, *(site.name for site in sites)))
    offered = {dataset: _offered(dataset, adjusted, markers) for dataset in datasets}
    findings = [finding for dataset in datasets for finding in _unused(dataset, adjusted, offered[dataset])]
    unused = {column: apart[key] for key, column in offered[first].items() if key in apart}
    in_target = offered[first] = {key: column for key, column in offered[first].items() if key not in apart}
    for dataset in datasets:
        if not offered[dataset]:
            raise InputError(
                f"{dataset.table.file} has no features: apart from the outcome, no column that can be used holds "
                "numbers, categories or genotypes."
            )
    matchings, identities = (
        [],
        {key: _own_identity(column) for key, column in in_target.items()} if datasets[1:] else {},
    )
    for dataset in datasets[1:]:
        lent = {key: column for key, column in offered[dataset].items() if _can_lend(column, in_target.get(key))}
        offered[dataset], matching = matched(identities, lent, request.marks, in_target)
        if matching.found and not any(match.conversion for match in matching.found.values()):
            raise InputError(f"{dataset.table.file} has its features in other units. {text_of(next(matching.notes()))}")
        matchings.append(matching)
        findings += matching.notes()
    features, below_limit = [], request.below_limit_in_force
    for key in sorted(in_target, key=natural_order):
        columns = [table[key] for table in offered.values() if key in table]
        features += (found := features_of(columns, below_limit, numbers_only=request.numbers_only))
        if found and any(column.words for column in columns):
            findings += _coding_findings(columns, found)
    zeros = shares_of_zeros(
        [[table[key] for key in first.profile.family if key in table] for table in offered.values()]
    )
    features = [
        replace(feature, zeros=zeros[feature.key]) if zeros.get(feature.key) else feature for feature in features
    ]
    for kind, how in ((Kind.GENOTYPE, "0, 1 or 2 copies of an allele"), (Kind.CATEGORY, "0 or 1 for each level")):
        if coded := len({feature.key for feature in features if feature.coding.kind is kind}):
            findings.append(f"Coded the {kind.value} in {counted(coded, 'column')} as {how}.")
    covariates = dict.fromkeys(
        covariate for name in adjusted.covariates for covariate in _covariates(datasets, name, request)
    )
    # The empty members of a family can be thousands, and are nobody's to decide on one by one.
    named = {column.name: unused[column] for column in first.outside_family(unused)}
    findings += (apart_decision(name, reason) for name, reason in named.items())
    if members := [column.name for column in unused if column.name not in named]:
        text = f"Left out {listed(members, 10)}, for being mostly empty in your study."
        undo = (
            tuple(Undo("--feature", name) for name in members)
            if len(members) <= _MOST_NAMED
            else (Undo("--numbers-only"),)
        )
        findings.append(Decision(DecisionKind.UNUSED_COLUMN, text, tuple(members[:_MOST_NAMED]), 0, undo))
    mixed = not (first.profile.family or are_alike([*in_target.values()]))
    return Selection(features, list(covariates), named, offered, matchings, mixed, findings)


def apart_decision(name: str, reason: Apart) -> Decision:
    text = f"Left out {quoted(name)}, since {reason.reason}."
    return Decision(DecisionKind.SET_APART, text, (name,), 0, (Undo("--feature", name),), weighty=True)


def _require_columns(datasets: list[Dataset], request: ImportRequest) -> None:
    for name in (name for role in COLUMN_ROLES if role.many for name in role.names(request)):
        column = next(filter(None, (dataset.find(name) for dataset in datasets)), None)
        if not column or (column.kind is Kind.WITHHELD and name not in request.ignore):
            next((dataset for dataset in datasets if dataset.find(name)), datasets[0]).require(name, None)
    if len({len(dataset.own) for dataset in datasets if not dataset.table.headed}) > 1:
        raise InputError(
            "The files have no column names and different numbers of columns, so their features cannot be matched."
        )


def _keys(dataset: Dataset, request: ImportRequest, *roles: Role) -> set[str]:
    names = (name for role in roles for name in role.names(request))
    return {
        column.key
        for name in names
        for columns in (dataset.own, dataset.described)
        if (column := find_column(columns, name))
    }


def _free(dataset: Dataset, request: ImportRequest) -> Iterator[Column]:
    taken = _keys(dataset, request, *(role for role in COLUMN_ROLES if role is not FEATURE))
    taken |= {column.key for column in dataset.joined_by}
    return (column for key, column in (dataset.described | dataset.own).items() if key not in taken)


def _offered(dataset: Dataset, request: ImportRequest, markers: set[str]) -> dict[str, Column]:
    asked = _keys(dataset, request, FEATURE)
    return {
        column.key: column
        for column in _free(dataset, request)
        if column.key in asked
        or (column.key in dataset.own and (column.is_measurement or column.is_label or column.key in markers))
    }


def _own_identity(column: Column) -> Identity:
    return column.identity if column.is_label and not column.identity.counted else column_identity(column)


def _can_lend(column: Column, in_target: Column | None) -> bool:
    """Returns whether a source's column can serve. Words cannot stand for the target's numbers."""
    if not in_target:
        return not (column.repeated or column.is_label)
    if column.kind is Kind.CATEGORY and in_target.kind in (Kind.NUMBER, Kind.BANDS, Kind.PAIRS):
        return False
    return not (column.repeated or in_target.repeated)


def _coding_findings(columns: list[Column], features: list[Feature]) -> Iterator[Finding]:
    name, coding = columns[0].name, features[-1].coding
    if coding.reach:
        bands = ((band, word) for column in columns for word in column.words if (band := read_band(word.text)))
        words = [word for _, word in sorted(bands, key=lambda pair: pair[0])]
        ends = dict.fromkeys(
            f"{quoted(word.text)} as {number(coding.value(word), 6)}" for word in (words[0], words[-1])
        )
        text = f"Read the bands of {quoted(name)} by their middles: {', up to '.join(ends)}."
        yield Decision(DecisionKind.CODING, text, (name,), 0, (Undo("--kind", f"{name}=category"),))
    if coding.part:
        text = f"Read each pair of numbers in {quoted(name)} as two features."
        yield Decision(DecisionKind.CODING, text, (name,), 0, (Undo("--kind", f"{name}=text"),))
    if coding.kind is Kind.CATEGORY:
        labels = {word.text: word.form for column in columns for word in column.words}
        if Form.TEXT in labels.values() and (remark := remark_on_dates(labels)):
            yield f"Check the levels of {quoted(name)}.{remark}"
        if not coding.level:
            rare = spelt_levels(columns, coding.merged)
            text = f"Merged the rare levels of {quoted(name)} into one: {listed(rare, 10)}."
            yield Decision(DecisionKind.CODING, text, (name,))
        unlike = (
            column for column in columns[1:] if column.kind is not Kind.EMPTY and not share_a_level(column, columns[0])
        )
        if files := [column.table.file for column in unlike]:
            yield f"{quoted(name)} has none of your levels in {listed(files)}. If they mean the same, spell them alike."


def _unused(dataset: Dataset, request: ImportRequest, offered: dict[str, Column]) -> Iterator[Finding]:
    of_kind: dict[Kind, list[str]] = defaultdict(list)
    of_sheet: dict[str, list[str]] = defaultdict(list)
    for column in _free(dataset, request):
        if column.key in offered:
            continue
        if column.named:
            (of_kind[column.kind] if column.key in dataset.own else of_sheet[column.table.file]).append(column.name)
        elif column.key in dataset.own and column.kind not in (Kind.ROW_NUMBER, Kind.ID, Kind.WITHHELD):
            yield _left_out(f"Left out {column.name} of {column.table.file}, which has no name.", [column.name])
    for kind, names in of_kind.items():
        text = (
            f"Left {listed(sorted(names))}, which {'hold' if names[1:] else 'holds'} {kind.value}, out of the features."
        )
        yield text if kind in (Kind.EMPTY, Kind.WITHHELD) else _left_out(text, sorted(names))
    for file, names in of_sheet.items():
        yield _left_out(f"Did not use {listed(names, 10)} of the sample sheet {file}.", names)


def _left_out(text: str, names: list[str]) -> Decision:
    undo = tuple(Undo("--feature", name) for name in names[:_MOST_NAMED])
    return Decision(DecisionKind.UNUSED_COLUMN, text, tuple(names[:_MOST_NAMED]), 0, undo)


def _covariates(datasets: list[Dataset], name: str, request: ImportRequest) -> list[Feature]:
    datasets[0].require(name, None)
    columns = [column.sole() for dataset in datasets if (column := dataset.find(name))]
    # Batches 1, 2 and 3 are names, and not amounts.
    concepts = (vocabulary.GROUP, vocabulary.STUDY, vocabulary.SITE, vocabulary.REGION)
    labels = columns[0].whole and any(concept.fits(name) for concept in concepts)
    features = features_of(
        columns, request.below_limit_in_force, numbers_only=request.numbers_only, as_categories=labels
    )
    # With no penalty to share them out, the first level is left to the intercept.
    return features if columns[0].kind is Kind.PAIRS else features[1:] or features
