"""Which columns become features and covariates. The target's table decides, and the others lend what they have."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data import hints
from engine.data.columns.coding import Coder, Coding, Feature, floor_of
from engine.data.columns.dataset import Dataset
from engine.data.columns.families import standing_apart
from engine.data.columns.profile import MOST_CATEGORIES, Column, Kind, find_column
from engine.data.columns.request import LOW, ImportRequest
from engine.data.columns.roles import COLUMN_ROLES, FEATURE, Role
from engine.data.columns.wavelengths import Resampling
from engine.data.names import natural_order, study_key, wavelength
from engine.data.reading import genotypes
from engine.data.reading.spelling import Form


@dataclass(frozen=True, eq=False)
class Selection:
    features: list[Feature]
    covariates: list[Feature]
    set_apart: tuple[str, ...]
    offered: dict[Dataset, dict[str, Column]]
    """The columns of each table that may serve as features, by key."""
    notes: list[str]


def choose_features(datasets: list[Dataset], request: ImportRequest) -> Selection:
    """`datasets` starts with the target's. The features' order does not depend on the files'."""
    first = datasets[0]
    for name in (name for role in COLUMN_ROLES if role.many for name in role.names(request)):
        column = next(filter(None, (dataset.find(name) for dataset in datasets)), None)
        if not column or (column.kind is Kind.WITHHELD and name not in request.ignore):
            next((each for each in datasets if each.find(name)), first).require(name, None)
    if len({len(dataset.own) for dataset in datasets if not dataset.table.headed}) > 1:
        raise InputError(
            "The files have no column names and different numbers of columns, so their features cannot be matched."
        )
    # A marker with one allele in one file is known for a marker by the others.
    markers = {key for dataset in datasets for key, column in dataset.own.items() if column.kind is Kind.GENOTYPE}
    offered = {dataset: _offered(dataset, request, markers) for dataset in datasets}
    notes = [note for dataset in datasets for note in _unused(dataset, request, offered[dataset])]
    own, asked = offered[first], _keys(first, request, FEATURE)
    apart = [] if request.all_features else standing_apart([c for key, c in own.items() if key not in asked])
    for column in apart:
        del own[column.key]
    if apart:
        names = listed([column.name for column in apart], 10)
        notes.append(f"Left out {names}, which {'stand' if apart[1:] else 'stands'} apart from the features.")
    categories = (column for column in _free(first, request) if column.kind is Kind.CATEGORY and column.named)
    apart += [column for column in categories if column.key in first.own and column.key not in own]
    for dataset, columns in offered.items():
        if not columns:
            raise InputError(
                f"{dataset.table.file} has no features: apart from the outcome, no column holds numbers or genotypes."
            )
    for dataset in datasets[1:]:
        offered[dataset] = {k: c for k, c in offered[dataset].items() if not (c.repeated or own.get(k, c).repeated)}
    features = [
        feature
        for key in sorted(own, key=natural_order)
        for feature in _coded([columns[key] for columns in offered.values() if key in columns], request)
    ]
    if coded := len(markers.intersection(own)):
        notes.append(f"Coded the genotypes in {counted(coded, 'column')} as 0, 1 or 2 copies of an allele.")
    covariates = [each for name in request.covariates for each in _covariates(datasets, name, request)]
    return Selection(features, list(dict.fromkeys(covariates)), tuple(c.name for c in apart), offered, notes)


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
        column.key: column
        for column in _free(dataset, request)
        if column.key in asked or (column.key in dataset.own and (column.is_measurement or column.key in markers))
    }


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
    features = _coded(columns, request, as_categories=labels)
    # With no penalty to share them out, the first level is left to the intercept.
    return features[1:] or features


def _coded(columns: list[Column], request: ImportRequest, *, as_categories: bool = False) -> list[Feature]:
    """The features that one column gives, from its cells in every file."""
    first = columns[0]
    kinds = {column.kind for column in columns}
    if Kind.GENOTYPE in kinds:
        calls = (word.text for column in columns for word in column.words if word.form is not Form.MISSING)
        kind, levels = Kind.GENOTYPE, {allele: allele for allele in genotypes.alleles_of(calls)}
    elif as_categories or kinds & {Kind.CATEGORY, Kind.TEXT} or any(c.kind is Kind.DATE and c.words for c in columns):
        spellings = Counter(label for column in columns for label in column.labels() if label)
        kind, levels = Kind.CATEGORY, {study_key(label): label for label in sorted(spellings, reverse=True)}
        if len(levels) > MOST_CATEGORIES:
            raise InputError(
                f"{quoted(first.name)} cannot be used to predict: it has {len(levels):,} different labels, and a "
                f"column of categories may have up to {MOST_CATEGORIES}. If they name groups, make it the group."
            )
    else:
        feature = Feature(first.name, first.key, first.name)
        return [replace(feature, floor=floor_of(columns)) if request.below_limit == LOW else feature]
    # Of two levels, one says all. Of more, each has a feature, so that a penalty treats them alike.
    chosen = sorted(levels)[-1:] if len(levels) <= 2 else sorted(levels)
    plain = kind is Kind.GENOTYPE and len(chosen) == 1
    names = {level: first.name if plain else f"{first.name} = {levels[level]}" for level in chosen}
    return [Feature(names[level], first.key, first.name, Coding(kind, level, frozenset(levels))) for level in chosen]


class FeatureReader:
    """Gives any rows of one table as the target's features, with NaN for gaps and for features that it lacks."""

    def __init__(self, features: list[Feature], offered: dict[str, Column], below_limit: str | None) -> None:
        columns = [offered.get(feature.key) for feature in features]
        self._coder = Coder(features, columns, below_limit)
        absent = [place for place, column in enumerate(columns) if not column]
        self.resampling = Resampling.between(offered, [features[place].key for place in absent]) if absent else None
        self.shared = len(features) - len(absent)
        if self.resampling:
            keys = self.resampling.known
            own = [Feature(key, key, key, floor=floor_of([offered[key]]) * (below_limit == LOW)) for key in keys]
            self._spectra = Coder(own, [offered[key] for key in keys], below_limit)
            self._places = np.array(absent)[self.resampling.places]
            self.shared += len(self._places)

    def rows(self, rows: Ints) -> Floats:
        values = self._coder.rows(rows)
        if self.resampling:
            values[:, self._places] = self.resampling.apply(self._spectra.rows(rows))
        return values


def described(file: str, names: list[str]) -> str:
    """What features a file has, to show why they do not match another's."""
    axis = sorted((name for name in names if wavelength(name) is not None), key=lambda name: wavelength(name) or 0)
    detail = f"from {axis[0]} to {axis[-1]}" if 2 * len(axis) > len(names) else f"such as {listed(names[:2])}"
    return f"{file} has {len(names):,}, {detail}"
