"""Published models as sources: tables of feature names and coefficients, such as polygenic scores."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.notes import import_note
from engine.base.phrases import counted, listed, quoted
from engine.data import hints
from engine.data.columns.coding import Feature
from engine.data.columns.column import Column, Kind
from engine.data.columns.outcomes import outcome_values
from engine.data.columns.profile import Profile
from engine.data.columns.wavelengths import Resampling, rounded_alike
from engine.data.names import column_key, study_key, tidy, wavelength
from engine.data.studies import FittedModel, Studies

WIDEST_MODEL = 40
_COEFFICIENT = re.compile(
    r"(?:\w+ )?(?:coef+(?:icient)?s?|betas?|β|estimates?|effect(?: weight| size)?|log ?or)|reg(?:ression)? vector"
)
_PERHAPS_COEFFICIENT = re.compile(r"weights?|b|w|x|s\d|\d|value|score|loading|lambda \w+|column \d")
_RATIO = re.compile(r"or|hr|odds ratio|hazard ratio")
_INTERCEPT = re.compile(r"\(?(?:intercept|const|constant|offset|bias|b0)\)?")
_EFFECT_ALLELE = re.compile(r"(?:effect|risk|counted|tested) ?allele|ea|a1|allele ?1?")
_OTHER_ALLELE = re.compile(r"(?:other|non ?effect|reference) ?allele|oa|nea|a2|allele ?2")
_COUNTED_ALLELE = re.compile(r"(.+)_([acgt]+)(?:\(/[acgt]+\))?")
_OTHER_STRAND = str.maketrans("ACGT", "TGCA")


@dataclass(frozen=True, eq=False)
class _Columns:
    names: Column
    coefficients: Column


def _titled(table: Profile, pattern: re.Pattern[str], *, numbers: bool) -> list[Column]:
    named = (c for c in table.columns.values() if pattern.fullmatch(re.sub(r"[-_. ]+", " ", c.name.casefold())))
    return [column for column in named if (column.kind is Kind.NUMBER) == numbers]


def _marker(key: str) -> tuple[str, str]:
    """PLINK adds the allele that it counts to a marker's name."""
    found = _COUNTED_ALLELE.fullmatch(key)
    return (found[1], found[2].upper()) if found else (key, "")


def _columns(table: Profile, features: Collection[str], *, sure: bool) -> _Columns | None:
    """Unless it is `sure` that the table is a model, its titles or an intercept have to say so."""
    known = {*features, *(_marker(key)[0] for key in features)}
    spectra = 2 * sum(wavelength(key) is not None for key in features) > len(features)

    def matches(column: Column) -> int:
        keys = {column_key(label) for label in column.labels() if label}
        if spectra and (hints.names_features(column.name) or (sure and not column.place)):
            return sum(wavelength(key) is not None for key in keys)
        return len(keys & known) + len(rounded_alike(keys, known))

    titled = _titled(table, _COEFFICIENT, numbers=True) or _titled(table, _RATIO, numbers=True)
    perhaps = _titled(table, _PERHAPS_COEFFICIENT, numbers=True)
    others = [c for c in table.columns.values() if c not in titled and c.kind not in (Kind.ROW_NUMBER, Kind.EMPTY)]
    if not others or not (titled or perhaps or sure or len(table.columns) <= 3):
        return None
    names = max(others, key=matches)
    numeric = [column for column in others if column.kind is Kind.NUMBER and column is not names]
    chosen = titled or [column for column in perhaps if column is not names] or (numeric if len(numeric) == 1 else [])
    evident = sure or titled or any(_INTERCEPT.fullmatch(label.casefold()) for label in names.labels())
    if not evident and (hints.names_samples(names.name) or 2 * matches(names) <= table.table.size):
        return None
    return _Columns(names, chosen[0]) if chosen and (sure or matches(names)) else None


def is_model(table: Profile, features: Collection[str]) -> bool:
    """`table` is as it stands in its file, and `features` holds the keys of the widest file's measurements."""
    return len(table.columns) <= WIDEST_MODEL and _columns(table, features, sure=False) is not None


def model_columns(table: Profile, studies: Studies) -> dict[Column, str]:
    """What each column that is read means."""
    if not (found := _columns(table, [feature.key for feature in studies.features], sure=True)):
        return {}
    alleles = {c: "allele" for each in (_EFFECT_ALLELE, _OTHER_ALLELE) for c in _titled(table, each, numbers=False)[:1]}
    return alleles | {found.names: "feature name", found.coefficients: "coefficient"}


def with_model(studies: Studies, table: Profile) -> Studies:
    file, features = table.table.file, studies.features
    if not (found := _columns(table, [feature.key for feature in features], sure=True)):
        raise InputError(f'{file} is not a model: it needs a column of feature names, and one called "coefficient".')
    values = outcome_values(found.coefficients, None, None)
    if _RATIO.fullmatch(found.coefficients.key.replace("_", " ")):
        values = np.log(np.where(values > 0, values, np.nan))
    labels, rows = found.names.labels(), dict[str, int]()
    for row, label in enumerate(labels):
        counts = label and np.isfinite(values[row]) and not _INTERCEPT.fullmatch(label.casefold())
        if counts and rows.setdefault(column_key(label), row) != row:
            raise InputError(f"{found.names.cell(row)} a second time. A model has one coefficient a feature.")
    coefficients, used, notes = _placed(table, features, rows, values)
    if not coefficients.any():
        theirs, ours = listed([labels[row] for row in rows.values()], 2), listed(studies.feature_names, 2)
        raise InputError(f"{file} has no coefficient for any of your features: it names {theirs}, and you have {ours}.")
    name, taken = tidy(table.table.input.stem), {study_key(study.name) for study in studies.all}
    while study_key(name) in taken:
        name += " (model)"
    said = f"Took {file} for a published model, with {counted(len(used), 'coefficient')} on your features."
    if unused := [labels[row] for row in rows.values() if row not in used and values[row]]:
        notes.append(f"Could not use {counted(len(unused), 'coefficient')} of {file}: {listed(unused)}.")
    sources = sorted([*studies.sources, FittedModel(name, coefficients)], key=lambda each: study_key(each.name))
    return replace(studies, sources=tuple(sources), notes=(*studies.notes, *map(import_note, [said, *notes])))


def _placed(
    table: Profile, features: tuple[Feature, ...], rows: dict[str, int], values: Floats
) -> tuple[Floats, set[int], list[str]]:
    """The coefficients in the features' order, and the rows that gave them."""
    keys = [feature.key for feature in features]
    renamed = rounded_alike(rows, keys)
    rows = {renamed.get(key, key): row for key, row in rows.items()}
    effect, other = (
        [label.upper() for label in titled[0].labels()] if titled else [""] * len(values)
        for titled in (_titled(table, pattern, numbers=False) for pattern in (_EFFECT_ALLELE, _OTHER_ALLELE))
    )
    coefficients, used, notes, assumed = np.zeros(len(features)), set(), [], 0
    for place, feature in enumerate(features):
        marker, suffix = _marker(feature.key)
        own = column_key(feature.name) if feature.coding.kind is Kind.CATEGORY else feature.key
        if (row := rows.get(own, rows.get(marker) if suffix else None)) is None:
            continue
        allele = feature.coding.level if feature.coding.level.isalpha() and own == feature.key else suffix
        assumed += bool(effect[row]) != bool(allele) and not suffix
        if sign := _sign(allele, feature.coding.levels, effect[row], other[row]) if allele and effect[row] else 1:
            coefficients[place] = sign * values[row]
            used.add(row)
    if assumed:
        notes.append(
            f"For {counted(assumed, 'marker')}, {table.table.file} and your table do not both name an allele, so "
            "each coefficient was taken to be for the allele that your table counts."
        )
    spare = [key for key, row in rows.items() if row not in used]
    if resampling := Resampling.between(keys, spare):
        reached = [rows[spare[place]] for place in resampling.places]
        place_of = {key: place for place, key in enumerate(keys)}
        coefficients[[place_of[key] for key in resampling.known]] += resampling.spread(values[reached])
        used.update(reached)
        notes.append(f"Moved the coefficients of {quoted(table.table.file)} onto your wavelengths.")
    return coefficients, used, notes


def _sign(counted_allele: str, alleles: frozenset[str], effect: str, other: str) -> int:
    """Whether the feature counts the effect allele (1) or its only alternative (−1), on either strand."""
    seen, named = alleles | {counted_allele}, {effect, other} - {""}
    if len(seen | named) > 2 and len(seen | {each.translate(_OTHER_STRAND) for each in named}) <= 2:
        effect, named = effect.translate(_OTHER_STRAND), {each.translate(_OTHER_STRAND) for each in named}
    return 1 if counted_allele == effect else -1 if len(seen | named) == 2 else 0
