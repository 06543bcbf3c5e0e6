"""Which column is the outcome, which names the studies and which the samples: where the user does not say."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.phrases import listed
from engine.data import hints
from engine.data.columns.profile import Column, Kind
from engine.data.columns.request import NO_COLUMN, ImportRequest
from engine.data.columns.roles import IGNORE, SINGLE_ROLES
from engine.data.columns.sample_sheets import Dataset, may_identify
from engine.data.names import id_key, is_numeric_name, study_key, tidy

_NOT_STUDY_LABELS = {"yes", "no", "true", "false", "y", "n", "m", "f", "male", "female"}


def _common_columns(datasets: list[Dataset], request: ImportRequest) -> list[Column]:
    """The columns that every file has and that have no role yet."""
    first = datasets[0]
    taken = {first.find(name) for role in (*SINGLE_ROLES, IGNORE) for name in role.names(request)}
    others = [dataset.columns for dataset in datasets[1:]]
    return [c for key, c in first.columns.items() if c not in taken and all(key in other for other in others)]


def guess_outcome(datasets: list[Dataset], request: ImportRequest) -> str:
    numeric = [column for column in _common_columns(datasets, request) if column.kind is Kind.NUMBER]
    if not numeric:
        files = listed([dataset.table.file for dataset in datasets])
        shared = " that all of them have" if len(datasets) > 1 else ""
        raise NeedsChoice(
            f"There is no column of numbers in {files}{shared}, so none can be the outcome.", Setting.SEPARATOR
        )
    by_key = {column.key: column for column in numeric}
    for key in hints.OUTCOME_NAMES:
        if key in by_key and not (key == "y" and "x" in by_key):
            return by_key[key].name
    apart = [column for column in numeric if column.key in datasets[0].described] or standing_apart(numeric)
    apart = [column for column in apart if not hints.names_studies(column.name) and column.key != "year"]
    if len(apart) == 1 and not is_numeric_name(apart[0].key):
        return apart[0].name
    likely = apart or numeric
    suggestion = _likeliest_outcome(likely, numeric[-1] if not datasets[0].described else None)
    names = listed([column.name for column in likely]).replace('" and ', '" or ')
    cause = f"It is not evident which column is the outcome: it could be {names}."
    raise NeedsChoice(cause, Setting.OUTCOME, suggestion=suggestion.name)


def _likeliest_outcome(columns: list[Column], last_in_file: Column | None) -> Column:
    """A table's last column or else its first, passing over those that only hold flags."""
    ordered = sorted(columns, key=lambda column: column is not last_in_file)
    graded = (each for each in ordered[:50] if len(np.unique(each.numbers())) > 2)
    return next(graded, ordered[0])


def standing_apart(columns: list[Column]) -> list[Column]:
    """Features come in families, as wavelengths or gene_1, gene_2 do. These columns belong to none."""
    families = [_family(column.key) for column in columns]
    sizes = Counter(families)
    return [column for column, family in zip(columns, families, strict=True) if sizes[family] < 3]


def _family(key: str) -> str:
    return "0" if is_numeric_name(key) else re.sub(r"\d.*", "0", key)


def guess_study(datasets: list[Dataset], request: ImportRequest) -> str:
    columns = _common_columns(datasets, request)
    wanted = study_key(request.target) if request.target else None
    names_a_file = wanted in set(map(study_key, file_study_names(datasets)))
    if names_a_file and len(datasets) > 1:
        return NO_COLUMN
    ranked = []
    for column in columns:
        rank = hints.study_rank(column.name)
        if column.key == "year" and column.key in datasets[0].described:
            rank = len(hints.STUDY_NAMES)
        if rank is None and (column.kind is not Kind.CATEGORY or (wanted is None and hints.names_samples(column.name))):
            continue
        labels = set(map(study_key, set(column.labels()))) - {""}
        if wanted is not None:
            fits = wanted in labels
        elif len(datasets) > 1:
            fits = rank == 0
        else:
            fits = 2 <= len(labels) <= column.table.size // 3 and (rank is not None or not labels <= _NOT_STUDY_LABELS)
        if fits:
            ranked.append((rank is None, rank, column.key, column.name))
    if wanted is not None and not ranked and not names_a_file:
        return guess_study(datasets, replace(request, target=None))
    ranked.sort()
    # With no name to go by, only a lone column of categories is evident.
    return ranked[0][3] if ranked and (not ranked[0][0] or len(ranked) == 1) else NO_COLUMN


def guess_id(datasets: list[Dataset], request: ImportRequest) -> str:
    if datasets[0].id_name:
        return datasets[0].id_name
    candidates = [column for column in _common_columns(datasets, request) if may_identify(column)]
    for column in sorted(candidates, key=lambda each: (not hints.names_samples(each.name), each.key)):
        labels = [label for label in column.labels() if label]
        distinct = set(map(id_key, labels))
        if not hints.names_samples(column.name):
            evident = column.kind is Kind.TEXT and len(distinct) == column.table.size and " " not in "".join(labels)
        else:
            evident = len(distinct) >= min(5, column.table.size)
            if evident and all(key.isdecimal() for key in distinct):
                evident = _numbers_identify(datasets, column.name, request)
        if evident:
            return column.name
    return NO_COLUMN


def _numbers_identify(datasets: list[Dataset], name: str, request: ImportRequest) -> bool:
    """Numbers that start at 1 may only count each study's rows. They are ids if equal ones have equal outcomes."""
    ids = np.concatenate([dataset.require(name, Setting.ID).numbers() for dataset in datasets])
    if np.nanmin(ids) > 1:
        return True
    outcomes = np.concatenate(
        [dataset.require(request.outcome or "", Setting.OUTCOME).numbers() for dataset in datasets]
    )
    known = np.isfinite(ids) & np.isfinite(outcomes)
    distinct = len(np.unique(ids[known]))
    return distinct < known.sum() and len(set(zip(ids[known], outcomes[known], strict=True))) == distinct


def file_study_names(datasets: list[Dataset]) -> list[str]:
    """Each file's stem or, where stems are equal, its worksheet, folder or place in the list."""
    inputs = [dataset.table.input for dataset in datasets]
    stems = [tidy(each.stem) for each in inputs]
    sheets = [each.options.sheet or "" for each in inputs]
    folders = [each.folder for each in inputs]
    names = stems
    for alternatives in (sheets, folders, [f"{stem} {place}" for place, stem in enumerate(stems, 1)]):
        uses = Counter(map(study_key, names))
        names = [
            other or name if uses[study_key(name)] > 1 else name
            for name, other in zip(names, alternatives, strict=True)
        ]
    return names
