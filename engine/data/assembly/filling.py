"""Fills the studies' gaps, and keeps count of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.cells.table import blocks
from engine.data.columns.coding import Feature, filling_notes
from engine.data.columns.column import Kind
from engine.data.studies import ColumnGaps, Gaps, Studies, Study, StudyGaps

_MOST_COLUMNS = 12


def with_gaps_filled(
    studies: Studies, no_outcome: Mapping[str, int], progress: Progress
) -> tuple[Studies, list[Finding]]:
    """Fills each gap with its study's mean. `no_outcome` counts each study's rows that have none."""
    every = studies.with_rows
    features = [_fill_gaps(study.features, progress) for study in every]
    covariates = [
        np.zeros(0) if study.covariates is None else _fill_gaps(study.covariates, progress) for study in every
    ]
    gaps = _counted(every, studies.features + studies.covariates, np.hstack([features, covariates]), no_outcome)
    on_covariates = list(_fill_covariates(every, studies.covariates, covariates))
    studies, on_features = _with_absent_features(studies, features)
    return replace(studies, gaps=gaps), [*on_features, *on_covariates]


def _counted(every: Sequence[Study], features: Sequence[Feature], gaps: Floats, no_outcome: Mapping[str, int]) -> Gaps:
    """Returns the gaps by study and by column. The features of one column share theirs, so the first stands for it."""
    firsts = list({feature.column_name: place for place, feature in reversed(list(enumerate(features)))}.values())[::-1]
    sizes, gaps = np.array([study.size for study in every])[:, None], gaps[:, firsts].astype(int)
    lacking = (gaps == sizes) & (sizes > 0)
    filled = np.where(lacking, 0, gaps)
    studies = []
    for study, counts, lacks in zip(every, filled, lacking, strict=True):
        share = counts.sum() / max(study.size * (~lacks).sum(), 1)
        studies.append(StudyGaps(study.name, no_outcome[study.name], int(counts.sum()), share, int(lacks.sum())))
    holed = np.argsort(-filled.sum(axis=0), kind="stable")[: np.count_nonzero(filled.sum(axis=0))]
    columns = []
    for place in holed[:_MOST_COLUMNS]:
        feature, (in_target, *in_sources) = features[firsts[place]], filled[:, place].tolist()
        columns.append(
            ColumnGaps(feature.column_name, in_target, sum(in_sources), feature.coding.kind is Kind.CATEGORY)
        )
    return Gaps(tuple(studies), tuple(columns), len(holed) - len(columns))


def _with_absent_features(studies: Studies, gaps: Sequence[Floats]) -> tuple[Studies, list[Finding]]:
    every, notes = list(studies.with_rows), list[Finding]()
    empty = [counts == study.size for study, counts in zip(every, gaps, strict=True)]
    filled = np.sum([counts * ~flags for counts, flags in zip(gaps, empty, strict=True)], axis=0)
    # A study that is only planned has no features of its own, so it takes those of the first source.
    leader = 0 if studies.target.size else 1
    kept = ~empty[leader]
    on_gaps = filling_notes(studies.features, filled * kept, sum(study.size for study in every), "in its own study")
    if not kept.all():
        lost = _columns(studies, ~kept)
        name = quoted(every[leader].name)
        text = f"Left out {counted(len(lost), 'feature')} that {name} has no values for: {listed(lost)}."
        notes.append(Decision(DecisionKind.UNUSED_COLUMN, text, tuple(lost[:5])))

        def narrowed(study: Study) -> Study:
            return replace(study, features=study.features.compress(kept, axis=1))

        every, rescanned = list(map(narrowed, every)), tuple(map(narrowed, studies.rescanned))
        studies = replace(studies, unmeasured=studies.unmeasured and narrowed(studies.unmeasured), rescanned=rescanned)
    studies = replace(studies, features=tuple(compress(studies.features, kept)))
    for place in range(1, len(every)):
        if (lacks := empty[place][kept]).any():
            every[place].features[:, lacks] = every[leader].features.mean(axis=0)[lacks]
            every[place] = replace(every[place], lacks=lacks)
            lost = _columns(studies, lacks)
            notes.append(
                f"{quoted(every[place].name)} has no values for {counted(len(lost), 'feature')}, and lends only "
                f"the rest. It lacks {listed(lost)}."
            )
    sources = tuple(study for study in every[1:] if study.lacks is None or not study.lacks.all())
    return replace(studies, target=every[0], sources=sources), [*notes, *on_gaps]


def _columns(studies: Studies, flags: Flags) -> list[str]:
    return list(dict.fromkeys(feature.column_name for feature in compress(studies.features, flags)))


def _fill_covariates(every: Sequence[Study], covariates: Sequence[Feature], counts: Sequence[Floats]) -> Iterator[str]:
    """Gives a study that lacks a covariate the mean of the first one with rows, and yields the notes."""
    filled, means = 0, None
    for study, gaps in zip(every, counts, strict=True):
        if study.covariates is None or not study.size:
            continue
        filled += int(gaps[gaps < study.size].sum())
        if empty := list(
            dict.fromkeys(covariate.column_name for covariate in compress(covariates, gaps == study.size))
        ):
            if means is None:
                raise InputError(f"{quoted(study.name)} has no values for the covariate {quoted(empty[0])}.")
            study.covariates[:, gaps == study.size] = means[gaps == study.size]
            yield f"{quoted(study.name)} has no values for {listed(empty)}, so it is not adjusted for that."
        means = study.covariates.mean(axis=0) if means is None else means
    if filled:
        yield f"Filled in {counted(filled, 'missing covariate value')}, each with the mean in its own study."


def _fill_gaps(matrix: Floats, progress: Progress) -> Floats:
    """Gives each gap its column's mean, if that has one. Returns each column's number of gaps."""
    counts = np.zeros(matrix.shape[1])
    holed = np.flatnonzero(np.isnan(matrix.sum(axis=0)))
    for band in blocks(len(holed), len(matrix)):
        progress.check()
        gaps: Flags = np.isnan(values := matrix.take(holed[band], axis=1))
        counts[holed[band]] = missing = gaps.sum(axis=0)
        values[gaps] = 0
        rows, places = np.nonzero(gaps)
        matrix[rows, holed[band][places]] = (values.sum(axis=0) / np.maximum(1, len(matrix) - missing))[places]
    return counts
