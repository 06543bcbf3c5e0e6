"""Which columns become features, and how their cells become numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data.columns.profile import MOST_CATEGORIES, Column, Kind, find_column
from engine.data.columns.request import ImportRequest
from engine.data.columns.roles import FEATURE, IGNORE, SINGLE_ROLES, Role
from engine.data.columns.sample_sheets import Dataset
from engine.data.names import column_key, is_numeric_name, natural_order, study_key
from engine.data.reading import genotypes
from engine.data.reading.spelling import Form, Word, spell_number
from engine.data.reading.table import Table, word_places

_UNREADABLE = np.inf
_LARGEST_VALUE = 1e100


@dataclass(frozen=True)
class Coding:
    """Numbers stand as they are. Genotypes count the allele `level`. Categories give 1 for `level`, else 0."""

    kind: Kind = Kind.NUMBER
    level: str = ""
    levels: frozenset[str] = frozenset()

    def value(self, word: Word) -> float:
        if self.kind is Kind.CATEGORY and study_key(word.text) in self.levels:
            return study_key(word.text) == self.level
        if word.form is Form.MISSING:
            return np.nan
        if self.kind is Kind.NUMBER:
            return _UNREADABLE if np.isnan(word.number) else word.number
        call = genotypes.read_call(word.text) if self.kind is Kind.GENOTYPE else None
        if call is None or (len(self.levels) > 1 and not self.levels.issuperset(call)):
            return _UNREADABLE
        return call.count(self.level) if call else np.nan


AS_NUMBER = Coding()


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    key: str
    column_name: str
    coding: Coding = AS_NUMBER

    @classmethod
    def numeric(cls, name: str) -> "Feature":
        return cls(name, column_key(name), name)


class Coder:
    """Gives any rows of some columns as features, with NaN for gaps."""

    def __init__(self, features: Sequence[Feature], columns: Sequence[Column]) -> None:
        self._columns = columns
        self._features = features
        batches: dict[tuple[Table, Coding, bool], list[int]] = defaultdict(list)
        for position, (feature, column) in enumerate(zip(features, columns, strict=True)):
            if column.stray is not None and column.kind is feature.coding.kind:
                raise self._unreadable(position, column.stray)
            batches[column.table, feature.coding, bool(column.words) or feature.coding != AS_NUMBER].append(position)
        self._batches = []
        for (table, coding, worded), positions in batches.items():
            places = np.array([columns[position].place for position in positions])
            words = {word.text for position in positions for word in columns[position].words}
            values = [coding.value(word) if word.text in words else np.nan for word in table.words] if worded else []
            decoded = np.array([*values, np.nan]) if worded else None
            self._batches.append((table, coding, np.array(positions), places, decoded))

    def rows(self, rows: Ints) -> Floats:
        coded = np.empty((len(rows), len(self._columns)))
        for table, coding, positions, places, values in self._batches:
            cells = table.cells[rows].take(places, axis=1)
            if values is not None:
                cells = _decode(cells, coding, values)
            if max(np.fmax.reduce(cells, axis=None), -np.fmin.reduce(cells, axis=None)) > _LARGEST_VALUE:
                row, place = np.argwhere(np.abs(cells) > _LARGEST_VALUE)[0]
                if np.isinf(cells[row, place]):
                    raise self._unreadable(positions[place], rows[row])
                cell = self._columns[positions[place]].cell(rows[row])
                raise InputError(f"{cell}, which is too large to be a measurement. If it marks a gap, leave it empty.")
            if len(self._batches) == 1:
                return cells
            coded[:, positions] = cells
        return coded

    def _unreadable(self, position: int, row: int) -> InputError:
        coding = self._features[position].coding
        expected = {
            Kind.NUMBER: "a number like the others",
            Kind.GENOTYPE: f"a genotype of the alleles {', '.join(sorted(coding.levels))}",
            Kind.CATEGORY: f"one of {listed(sorted(coding.levels))}",
        }[coding.kind]
        return NeedsChoice(f"{self._columns[position].cell(row)}, which is not {expected}.", Setting.IGNORE)


def _decode(cells: Floats, coding: Coding, word_values: Floats) -> Floats:
    plain = np.isfinite(cells)
    coded = np.where(plain, cells, word_values[word_places(cells)])
    if coding.kind is not Kind.NUMBER and plain.any():
        numbers, places = np.unique(cells[plain], return_inverse=True)
        coded[plain] = np.array([coding.value(Word(spell_number(n), Form.NUMBER)) for n in numbers.tolist()])[places]
    return coded


def choose_features(datasets: list[Dataset], request: ImportRequest) -> tuple[list[Feature], list[str]]:
    """The features that all the files share, in an order that does not depend on theirs."""
    for name in (*request.ignore, *request.features):
        if not any(dataset.find(name) for dataset in datasets):
            datasets[0].require(name, None)
    # A marker with one allele in one file is known for a marker by the others.
    markers = {key for dataset in datasets for key, column in dataset.own.items() if column.kind is Kind.GENOTYPE}
    offered, remarks = zip(*(_offered(dataset, request, markers) for dataset in datasets), strict=True)
    notes = [note for each in remarks for note in each]
    for dataset, columns in zip(datasets, offered, strict=True):
        if not columns:
            raise InputError(
                f"{dataset.table.file} has no features: apart from the outcome, no column holds numbers or genotypes."
            )
    if len({len(dataset.own) for dataset in datasets if not dataset.table.headed}) > 1:
        raise InputError(
            "The files have no column names and different numbers of columns, so their features cannot be matched."
        )
    shared = [key for key in offered[0] if all(key in others for others in offered[1:])]
    if len(datasets) > 1:
        shared = [key for key in shared if not any(columns[key].repeated for columns in offered)]
        notes += _unshared(datasets, offered, set(shared))
    features = [each for key in sorted(shared, key=natural_order) for each in _coded([c[key] for c in offered])]
    if coded := len(markers.intersection(shared)):
        notes.append(f"Coded the genotypes in {counted(coded, 'column')} as 0, 1 or 2 copies of an allele.")
    return features, notes


def _offered(dataset: Dataset, request: ImportRequest, markers: set[str]) -> tuple[dict[str, Column], list[str]]:
    def keys(*roles: Role) -> set[str]:
        names = (name for role in roles for name in role.names(request))
        return {c.key for name in names for each in (dataset.own, dataset.described) if (c := find_column(each, name))}

    taken, asked = keys(*SINGLE_ROLES, IGNORE), keys(FEATURE)
    offered, left_out, notes = {}, defaultdict(list), []
    for key, column in (dataset.described | dataset.own).items():
        if key in taken or column is dataset.joined_by or not (key in asked or key in dataset.own):
            continue
        if key in asked or column.is_measurement or key in markers:
            offered[key] = column
        elif column.named:
            left_out[column.kind].append(column.name)
        elif column.kind not in (Kind.ROW_NUMBER, Kind.ID):
            notes.append(f"Left out {column.name} of {column.table.file}, which has no name.")
    for kind, names in left_out.items():
        verb = "hold" if len(names) > 1 else "holds"
        notes.append(f"Left {listed(sorted(names))}, which {verb} {kind.value}, out of the features.")
    return offered, notes


def _unshared(datasets: list[Dataset], offered: Sequence[dict[str, Column]], shared: set[str]) -> Iterator[str]:
    spectra = all(2 * sum(map(is_numeric_name, columns)) > len(columns) for columns in offered)
    if len(shared) < min(map(len, offered)) / (2 if spectra else 5):
        described = []
        for dataset, columns in zip(datasets, offered, strict=True):
            keys = sorted(filter(is_numeric_name, columns) if spectra else columns, key=natural_order)
            names = [columns[key].name for key in keys]
            detail = f"from {names[0]} to {names[-1]}" if spectra else f"such as {listed(names[:2])}"
            described.append(f"{dataset.table.file} has {len(names):,}, {detail}")
        remedy = (
            "They seem to be on different wavelength grids: resample them to one grid, or open them one at a time."
            if spectra
            else "Features are matched by name, so give each the same name in every file."
        )
        count = f"only {counted(len(shared), 'shared feature')}" if shared else "no shared features"
        raise InputError(f"The studies have {count}: {'; '.join(described)}. {remedy}")
    for dataset, columns in zip(datasets, offered, strict=True):
        if names := [columns[key].name for key in sorted(columns.keys() - shared, key=natural_order)]:
            yield (
                f"Left out {counted(len(names), 'feature')} of {dataset.table.file} that could not be matched in "
                f"every study: {listed(names)}."
            )


def _coded(columns: list[Column]) -> list[Feature]:
    """The features that one column gives, from its cells in every file."""
    first = columns[0]
    kinds = {column.kind for column in columns} - {Kind.EMPTY}
    if Kind.GENOTYPE in kinds:
        calls = (word.text for column in columns for word in column.words if word.form is not Form.MISSING)
        levels = {allele: allele for allele in genotypes.alleles_of(calls)}
        kind = Kind.GENOTYPE
    elif kinds & {Kind.CATEGORY, Kind.TEXT} or any(c.kind is Kind.DATE and c.words for c in columns):
        spellings = Counter(label for column in columns for label in column.labels() if label)
        levels = {study_key(label): label for label in sorted(spellings, reverse=True)}
        kind = Kind.CATEGORY
        if len(levels) > MOST_CATEGORIES:
            raise InputError(
                f"{quoted(first.name)} cannot be a feature: it has {len(levels):,} different texts, and a column of "
                f"categories may have up to {MOST_CATEGORIES}."
            )
    else:
        return [Feature(first.name, first.key, first.name)]
    # Of two levels, one says all. Of more, each has a feature, so that a penalty treats them alike.
    chosen = sorted(levels)[-1:] if len(levels) <= 2 else sorted(levels)
    plain = kind is Kind.GENOTYPE and len(chosen) == 1
    names = {level: first.name if plain else f"{first.name} = {levels[level]}" for level in chosen}
    return [Feature(names[level], first.key, first.name, Coding(kind, level, frozenset(levels))) for level in chosen]
