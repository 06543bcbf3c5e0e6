"""The features that one column gives, from its cells in every file."""

from collections import Counter
from collections.abc import Set
from dataclasses import replace

import numpy as np

from engine.base.errors import InputError
from engine.base.phrases import joined, quoted
from engine.data.cells import genotypes
from engine.data.cells.bands import read_band, usual_reach
from engine.data.cells.identity import complement
from engine.data.cells.marks import LOW
from engine.data.cells.pairs import PARTS
from engine.data.cells.spelling import NO_WORDS, YES_WORDS, Form
from engine.data.columns.coding import Coding, Feature, floor_of
from engine.data.columns.column import LEAST_OF_A_LEVEL, MOST_LEVELS, Column, Kind
from engine.data.names import study_key

_SYNONYMS = [set(YES_WORDS), set(NO_WORDS), {"male", "m"}, {"female", "f"}]
_MOST_NAMED = 3


def features_of(
    columns: list[Column], below_limit: str | None, *, numbers_only: bool = False, as_categories: bool = False
) -> list[Feature]:
    first, kinds = columns[0], {column.kind for column in columns}
    feature = Feature(first.name, first.key, first.name, identity=first.identity)
    if first.kind is Kind.NUMBER and first.identity.counted:
        return [feature]
    if Kind.GENOTYPE in kinds:
        alleles = _alleles(columns)
        counted = sorted(alleles)[-1:] if len(alleles) <= 2 else sorted(alleles)
        identity = first.identity
        if not alleles <= {"0", "1"}:
            identity = identity.counting(max(alleles), *sorted(alleles))
        names = [f"{first.name} = {allele}" if len(counted) > 1 else first.name for allele in counted]
        return [
            Feature(name, first.key, first.name, Coding(Kind.GENOTYPE, allele, alleles), identity=identity)
            for name, allele in zip(names, counted, strict=True)
        ]
    if Kind.PAIRS in kinds and not as_categories:
        return [
            replace(feature, name=f"{first.name}, {part}", coding=Coding(part=number))
            for number, part in enumerate(PARTS, 1)
        ]
    if as_categories or any(map(_holds_labels, columns)) or (Kind.BANDS in kinds and numbers_only):
        return _indicators(columns, merge=not numbers_only)
    if Kind.BANDS in kinds:
        bands = {band for column in columns for word in column.words if (band := read_band(word.text))}
        numbers = np.unique(np.concatenate([column.numbers() for column in columns if column.kind is Kind.BANDS]))
        reach = usual_reach([*bands, *((value, value) for value in numbers[np.isfinite(numbers)].tolist())])
        return [replace(feature, coding=Coding(reach=reach))]
    if all(map(_is_flag, columns)):
        return [replace(feature, is_flag=True)]
    return [replace(feature, floor=floor_of(columns)) if below_limit == LOW else feature]


def _is_flag(column: Column) -> bool:
    if not column.whole or any(word.form is not Form.MISSING for word in column.words):
        return False
    lows, highs = column.table.extremes
    return bool(lows[column.place] == 0 and highs[column.place] <= 1) or column.kind is Kind.EMPTY


def _alleles(columns: list[Column]) -> frozenset[str]:
    """Returns the alleles as the first column spells them. A VCF numbers its alleles, and counts the one called 1."""
    found = frozenset[str]()
    for column in columns:
        if alleles := genotypes.alleles_of(column.words):
            numbered = max(alleles).isdigit()
            alleles = frozenset("01") if numbered and column.identity.counted else alleles
            if not found or numbered == max(found).isdigit():
                found |= frozenset(map(complement, alleles)) if column.flipped and not numbered else alleles
    return found


def _holds_labels(column: Column) -> bool:
    worded = column.kind in (Kind.DATE, Kind.ID) and any(word.form in (Form.TEXT, Form.DATE) for word in column.words)
    return worded or column.kind in (Kind.CATEGORY, Kind.TEXT)


def _spellings(columns: list[Column], *, with_none: bool = True) -> Counter[str]:
    found: Counter[str] = Counter()
    for labels, places in (column.levels() if with_none else column.distinct() for column in columns):
        for label, count in zip(labels, np.bincount(places).tolist(), strict=True):
            found[label] += count
    del found[""]
    return found


def _synonyms(key: str) -> set[str]:
    return next((synonyms for synonyms in _SYNONYMS if key in synonyms), {key})


def spelt_levels(columns: list[Column], keys: Set[str]) -> list[str]:
    """Returns the labels that have these keys, as the files spell them."""
    return sorted({study_key(label): label for label in _spellings(columns) if study_key(label) in keys}.values())


def share_a_level(column: Column, other: Column) -> bool:
    keys, other_keys = set(map(study_key, _spellings([column]))), set(map(study_key, _spellings([other])))
    return any(not other_keys.isdisjoint(_synonyms(key)) for key in keys)


def _indicators(columns: list[Column], *, merge: bool) -> list[Feature]:
    """Returns one feature for two levels. Of more, each has its own, so that a penalty treats them alike."""
    first, spellings = columns[0], _spellings(columns, with_none=merge)
    keys, counts, names = set(map(study_key, spellings)), Counter[str](), dict[str, str]()
    members = {key: _synonyms(key) if merge else {key} for key in keys}
    for label, count in sorted(spellings.items(), key=lambda use: (-use[1], use[0])):
        level = min(members[study_key(label)] & keys)
        counts[level] += count
        names.setdefault(level, label)
    rare = sorted(level for level, count in counts.items() if count < LEAST_OF_A_LEVEL)
    if merge and 1 < len(rare) < len(counts):
        labels = [names.pop(level) for level in rare]
        if len(rare) <= _MOST_NAMED:
            names[""] = joined(labels).replace(" and ", " or ")
        else:
            names[""] = f"{len(rare):,} rare levels"
        members[""] = set().union(*(members[level] for level in rare))
    if len(names) > MOST_LEVELS + 1:
        raise InputError(
            f"{quoted(first.name)} cannot be used to predict: it has {len(counts):,} different labels, and a "
            f"column of categories may have up to {MOST_LEVELS}. If they name groups, make it the group."
        )
    levels = frozenset().union(*members.values())
    # The rare levels, whose key is blank, come last.
    counted = sorted(names)[-1:] if len(names) <= 2 else sorted(names, key=lambda level: (not level, level))
    return [
        Feature(
            f"{first.name} = {names[level]}",
            first.key,
            first.name,
            Coding(Kind.CATEGORY, level, levels, frozenset(members[level] - {level})),
        )
        for level in counted
    ]
