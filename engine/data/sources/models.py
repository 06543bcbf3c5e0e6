"""Published models as sources: tables of feature names and coefficients, such as polygenic scores."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data import vocabulary
from engine.data.cells.identity import UNKNOWN, Identity, marker_name, named_identities
from engine.data.columns.coding import Feature
from engine.data.columns.column import Column, Kind
from engine.data.columns.outcomes import outcome_values
from engine.data.columns.profile import Profile
from engine.data.matching.matched_columns import feature_identities
from engine.data.matching.matching import Matching, match
from engine.data.matching.wavelengths import Resampling
from engine.data.names import column_key, study_key, tidy, wavelength
from engine.data.sources.loci import listed_loci, locus_columns
from engine.data.studies import FittedModel, Studies

WIDEST_MODEL = 40
_LEAST_USUAL_RATIO = 0.7
"""Most alleles of a score change the odds by less than a factor of 1.4, and so have a logarithm far below this."""
_COEFFICIENT = re.compile(
    r"(?:\w+ )?(?:coef+(?:icient)?s?|betas?|β|estimates?|effect(?: weight| size)?|log ?or)|reg(?:ression)? vector"
)
_PERHAPS_COEFFICIENT = re.compile(r"weights?|b|w|x|s\d|\d|value|score|loading|lambda \w+|column \d")
_RATIO = re.compile(r"or|hr|odds ratio|hazard ratio")
_INTERCEPT = re.compile(r"\(?(?:intercept|const|constant|offset|bias|b0)\)?")
_EFFECT_ALLELE = re.compile(r"(?:effect|risk|counted|tested) ?allele|ea|a1|allele ?1?")
_OTHER_ALLELE = re.compile(r"(?:other|non ?effect|reference) ?allele|oa|nea|a2|allele ?2")
_NOT_ADDITIVE = re.compile(r"is (?:dominant|recessive|haplotype|diplotype|interaction)|dosage \d weight")


@dataclass(frozen=True, eq=False)
class _Columns:
    names: Column
    coefficients: Column


def _titled(table: Profile, pattern: re.Pattern[str], *, numbers: bool) -> list[Column]:
    columns = table.columns.values()
    named = (column for column in columns if pattern.fullmatch(re.sub(r"[-_. ]+", " ", column.name.casefold())))
    return [column for column in named if (column.kind is Kind.NUMBER) == numbers]


def _allele_columns(table: Profile) -> list[Column]:
    """Returns the effect allele's column and any other's. With no header they stand in that order, as in PLINK."""
    if table.table.headed:
        effect, other = (_titled(table, pattern, numbers=False)[:1] for pattern in (_EFFECT_ALLELE, _OTHER_ALLELE))
        return effect + other if effect else []
    worded = (column for column in table.columns.values() if column.words and column.kind is not Kind.NUMBER)
    return [column for column in worded if not "".join(column.distinct()[0]).upper().strip("ACGT")][:2]


def _columns(table: Profile, features: Collection[str], *, sure: bool) -> _Columns | None:
    """Returns a model's two columns.

    Unless it is `sure` that the table is one, its titles or an intercept must say so.
    """
    known = {*features, *map(marker_name, features)}
    spectra = 2 * sum(wavelength(key) is not None for key in features) > len(features)

    def matches(column: Column) -> int:
        keys = {column_key(label) for label in column.labels() if label}
        if spectra and (vocabulary.FEATURE.fits(column.name) or (sure and not column.place)):
            return sum(wavelength(key) is not None for key in keys)
        return len(match(dict.fromkeys(known, UNKNOWN), dict.fromkeys(keys, UNKNOWN)))

    titled = _titled(table, _COEFFICIENT, numbers=True) or _titled(table, _RATIO, numbers=True)
    perhaps = _titled(table, _PERHAPS_COEFFICIENT, numbers=True)
    filled = (column for column in table.columns.values() if column.kind not in (Kind.ROW_NUMBER, Kind.EMPTY))
    others = [column for column in filled if column not in titled]
    if not others or not (titled or perhaps or sure or len(table.columns) <= 3):
        return None
    names = max(others, key=matches)
    if titled and (loci := locus_columns(table)):
        return _Columns(names if matches(names) else loci[0][1], titled[0])
    numeric = [column for column in others if column.kind is Kind.NUMBER and column is not names]
    # With no header, chromosomes and positions are whole numbers and weights are not.
    perhaps = sorted((column for column in perhaps if column is not names), key=lambda column: column.whole)
    chosen = titled or perhaps or (numeric if len(numeric) == 1 else [])
    evident = sure or titled or any(_INTERCEPT.fullmatch(label.casefold()) for label in names.labels())
    if not evident and (vocabulary.SAMPLE.fits(names.name) or 2 * matches(names) <= table.table.size):
        return None
    return _Columns(names, chosen[0]) if chosen and (sure or matches(names)) else None


def is_model(table: Profile, features: Collection[str]) -> bool:
    """Returns whether a table, as it stands in its file, gives coefficients for the measurements with these keys."""
    return len(table.columns) <= WIDEST_MODEL and _columns(table, features, sure=False) is not None


def model_columns(table: Profile, studies: Studies) -> dict[Column, str]:
    """Returns what each column that is read means."""
    if not (found := _columns(table, [feature.key for feature in studies.features], sure=True)):
        return {}
    alleles = dict.fromkeys(_allele_columns(table), "allele")
    return alleles | {found.names: "feature name", found.coefficients: "coefficient"}


def with_model(studies: Studies, table: Profile) -> Studies:
    file, features = table.table.file, studies.features
    if not (found := _columns(table, [feature.key for feature in features], sure=True)):
        raise InputError(f'{file} is not a model: it needs a column of feature names, and one called "coefficient".')
    values = _additive_weights(table, found.coefficients)
    loci, rows = listed_loci(table, feature_identities(features)), dict[str, int]()
    named = [""] * len(loci) if any(found.names in pair for pair in locus_columns(table)) else found.names.labels()
    labels = [label or locus for label, locus in zip(named, loci, strict=True)]
    for row, label in enumerate(labels):
        counts = label and np.isfinite(values[row]) and not _INTERCEPT.fullmatch(label.casefold())
        if counts and rows.setdefault(column_key(label), row) != row:
            raise InputError(f"{found.names.cell(row)} a second time. A model has one coefficient a feature.")
    coefficients, used, matching, notes = _placed(table, features, rows, values, loci)
    if not coefficients.any():
        given, wanted = listed([labels[row] for row in rows.values()], 2), listed(studies.feature_names, 2)
        raise InputError(
            f"{file} has no coefficient for any of your features: it names {given}, and you have {wanted}."
        )
    name, taken = tidy(table.table.input.stem), {study_key(study.name) for study in studies.all}
    while study_key(name) in taken:
        name += " (model)"
    said = f"Took {file} for a published model, with {counted(len(used), 'coefficient')} on your features."
    if unused := [labels[row] for row in rows.values() if row not in used and values[row]]:
        notes.append(f"Could not use {counted(len(unused), 'coefficient')} of {file}: {listed(unused)}.")
    return studies.with_source(FittedModel(name, coefficients), matching, said, *notes)


def _additive_weights(table: Profile, column: Column) -> Floats:
    """Returns the weights with any ratios logged. Most scores that name a ratio list its logarithm, near 0."""
    for flag in _titled(table, _NOT_ADDITIVE, numbers=False) + _titled(table, _NOT_ADDITIVE, numbers=True):
        if rows := [row for row, label in enumerate(flag.labels()) if label.casefold() not in ("", "false", "0")]:
            raise InputError(
                f"{flag.cell(rows[0])}, so that weight is not for each copy of an allele, and Poolwise cannot use it. "
                f"Delete the {counted(len(rows), 'such row')}, or work the score out first and add it as a column."
            )
    values, stated = outcome_values(column, None, None), table.find("weight_type")
    types = stated.labels() if stated else [table.table.weight_type] * len(values)
    ratios = np.array([bool(_RATIO.fullmatch(name.casefold().replace("_", " "))) for name in types])
    near_one = ratios.any() and not np.any(values[ratios] < 0) and np.mean(values[ratios] > _LEAST_USUAL_RATIO) > 0.5
    if _RATIO.fullmatch(column.key.replace("_", " ")):
        ratios[:] = True
    elif not near_one:
        ratios[:] = False
    return np.where(ratios, np.log(np.where(values > 0, values, np.nan)), values)


def _placed(
    table: Profile, features: tuple[Feature, ...], rows: dict[str, int], values: Floats, loci: list[str]
) -> tuple[Floats, set[int], Matching, list[str]]:
    """Returns the coefficients in the features' order, and the rows that gave them."""
    identities, alleles = feature_identities(features), [column.labels() for column in _allele_columns(table)]
    # A level is named with its column.
    keys = [feature.key if feature.name == feature.column_name else column_key(feature.name) for feature in features]
    wanted, named = {key: identities.get(key, UNKNOWN) for key in keys}, named_identities(list(rows))
    given = {
        key: Identity.of_marker(*(labels[row] for labels in alleles)) if alleles else named.get(key, UNKNOWN)
        for key, row in rows.items()
    }
    found = match(wanted, {key: replace(identity, locus=loci[rows[key]]) for key, identity in given.items()})
    coefficients, used, notes, assumed = np.zeros(len(features)), set(), [], 0
    for place, key in enumerate(keys):
        if (pair := found.get(key)) and pair.usable:
            row = rows[pair.key]
            coefficients[place] = values[row] / pair.link.scale
            used.add(row)
            if bool(wanted[key].counted) != bool(given[pair.key].counted):
                assumed += 1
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
    return coefficients, used, Matching(table.table.file, found, {key: key for key in rows}, len(wanted)), notes
