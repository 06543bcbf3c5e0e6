"""Builds each study's matrix: coded, with its gaps filled, and its rows in an order that the file's does not affect."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.errors import InputError
from engine.base.notes import import_note
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.cells.table import blocks
from engine.data.columns.coding import Coder, Feature, filling_notes
from engine.data.columns.column import Column
from engine.data.columns.dataset import Dataset
from engine.data.columns.feature_reader import FeatureReader, described
from engine.data.columns.features import Selection
from engine.data.columns.request import ImportRequest
from engine.data.importing.split_studies import Part, StudyRows, check_target, usable_sources
from engine.data.names import column_key, id_key, natural_order
from engine.data.studies import Studies, Study

_Labels = dict[Dataset, list[str]]


def assemble(
    rows: list[StudyRows], selection: Selection, request: ImportRequest, shared_groups: bool, progress: Progress
) -> Studies:
    """`rows` starts with the target's. Unless `shared_groups`, each study has numbered its own groups."""
    builder = _Builder.of(selection, request, shared_groups)
    builder.check_additions(request.own)
    notes = list(builder.matching_notes())
    planned = not rows[0].size
    unmeasured, *rescanned = builder.unmeasured(rows, progress.part(0, 0))
    rows = [replace(rows[0], parts=rows[0].unmeasured) if planned else rows[0], *rows[1:]]
    ends = np.cumsum([0, *(each.size for each in rows)]).tolist()
    target, *sources = (
        builder.study(each, progress.part(ends[place] / ends[-1], ends[place + 1] / ends[-1]))
        for place, each in enumerate(rows)
    )
    unmatched = sum(len(p.rows) for each in rows for p in each.parts if not builder.readers[p.dataset].shared)
    if blank := ends[-1] - unmatched - sum(study.size for study in (target, *sources)):
        notes.append(f"Set aside {counted(blank, 'row')} with no value for any feature.")
    if not planned:
        check_target(target, request.outcome or "", len(rows) == 1)
    sources, unusable = usable_sources(sources)
    if not (target.size or sources):
        raise InputError(f"No study has both features and an outcome. {' '.join(unusable)}")
    studies = Studies(request.outcome or "", tuple(selection.features), target, tuple(sources))
    studies = replace(studies, unmeasured=unmeasured if unmeasured.size else None, rescanned=tuple(rescanned))
    studies, on_features = _with_features_filled(studies, progress)
    on_covariates = list(_fill_covariates(studies, selection.covariates, progress))
    if planned:
        studies = _with_no_target_rows(studies)
    return replace(
        studies,
        notes=tuple(map(import_note, notes + unusable + on_features + on_covariates)),
        covariates=tuple(selection.covariates),
        group=request.group or "",
        set_apart=selection.set_apart,
        mixed=selection.mixed,
        matchings=tuple(selection.matchings),
        insisted=tuple(map(column_key, request.features)),
    )


@dataclass(frozen=True)
class _Builder:
    selection: Selection
    readers: dict[Dataset, FeatureReader]
    covariates: dict[Dataset, Coder]
    ids: _Labels
    groups: _Labels
    shared_groups: bool

    @classmethod
    def of(cls, selection: Selection, request: ImportRequest, shared_groups: bool) -> "_Builder":
        offered, covariates, below = selection.offered, selection.covariates, request.below_limit
        return cls(
            selection,
            {dataset: FeatureReader(selection.features, columns, below) for dataset, columns in offered.items()},
            {each: Coder(covariates, [each.find(c.column_name) for c in covariates], below) for each in offered},
            _labels({each: each.id_column(request.id) for each in offered}),
            _labels({each: each.find(request.group) if request.group else None for each in offered}),
            shared_groups,
        )

    def check_additions(self, added: tuple[str, ...]) -> None:
        """A file that was added to the target must have most of its features, or its rows would be mostly gaps."""
        columns = {dataset.table.input.name: reader.shared for dataset, reader in self.readers.items()}
        most = max(columns.values())
        if lacking := [name for name in added if columns.get(name, most) < most / 2]:
            raise InputError(
                f"{lacking[0]} has only {columns[lacking[0]]:,} of your study's {most:,} features, so it cannot be "
                "more of that study. Correct its column names, or add it as another study."
            )

    def matching_notes(self) -> Iterator[str]:
        (first, own), *others = self.selection.offered.items()

        def names(columns: dict[str, Column]) -> list[str]:
            return [columns[key].name for key in sorted(columns, key=natural_order)]

        for dataset, columns in others:
            reader, file = self.readers[dataset], dataset.table.file
            if not reader.shared:
                cause = (
                    f"{described(first.table.file, names(own))}; {described(file, names(columns))}. Features are "
                    "matched by name, sequence or m/z, and spectra where their wavelengths overlap."
                )
                if not any(self.readers[each].shared for each, _ in others):
                    raise InputError(f"The studies have no shared features: {cause}")
                yield f"{file} shares no feature with your study: {cause}"
            elif reader.resampling:
                yield f"Resampled the spectra of {file} onto {reader.shared:,} of your {len(own):,} wavelengths."
            elif extra := names({k: c for k, c in columns.items() if k not in own and k not in first.own}):
                yield f"Left out {counted(len(extra), 'feature')} of {file} that your study lacks: {listed(extra)}."

    def unmeasured(self, rows: list[StudyRows], progress: Progress) -> list[Study]:
        """The target's samples that no row has an outcome for, and then each source's own rows of those."""

        def labels(part: Part) -> list[str]:
            return [self.ids[part.dataset][row] for row in part.rows.tolist()]

        def only(study: StudyRows, names: set[str], inside: bool) -> Study:
            parts = [part for part in study.unmeasured if len(part.rows)]
            flags = ([(name in names) == inside for name in labels(part)] for part in parts)
            return self.study(StudyRows(study.name, tuple(map(Part.only, parts, map(np.array, flags)))), progress)

        own = only(rows[0], {name for part in rows[0].parts for name in labels(part) if name}, False)
        others = [only(each, set(own.ids) - {""}, True) for each in rows[1:]] if own.ids else []
        return [own, *(each for each in others if each.size)]

    def study(self, rows: StudyRows, progress: Progress) -> Study:
        """With NaN for each gap, and without the rows that have nothing else."""
        width = len(self.selection.features)
        matrix, marks, blank = np.empty((rows.size, width)), np.empty(rows.size), np.empty(rows.size, dtype=bool)
        weights, done = 2 + np.sin(np.arange(width)), 0
        covariates = np.empty((rows.size, len(self.selection.covariates)))
        for part in rows.parts:
            for stretch in blocks(len(part.rows), len(part.dataset.table.header) + width):
                progress.report(done / rows.size, "Building the studies")
                here = slice(done, done := done + stretch.stop - stretch.start)
                matrix[here] = values = self.readers[part.dataset].rows(part.rows[stretch])
                covariates[here] = self.covariates[part.dataset].rows(part.rows[stretch])
                values[gaps := np.isnan(values)] = np.pi
                values *= weights
                marks[here], blank[here] = values.sum(axis=1), gaps.all(axis=1)
        ids, groups = (
            [labels[part.dataset][row] for part in rows.parts for row in part.rows.tolist()]
            for labels in (self.ids, self.groups)
        )
        ranks = np.argsort(sorted(range(rows.size), key=ids.__getitem__))
        order = np.lexsort((ranks, rows.outcome, marks))
        order = order[~blank[order]]
        # A band of columns at a time, so that there is never a second copy of the matrix.
        for band in blocks(width, min(rows.size, 20_000)):
            matrix[: len(order), band] = matrix[order, band]
        timed = [part.follow_up for part in rows.parts if part.follow_up is not None]
        places = None if all(ids) else _places(rows)
        prefix = "" if self.shared_groups else f"{rows.name}: "
        return Study(
            rows.name,
            matrix[: len(order)],
            rows.outcome[order],
            tuple(ids[row] for row in order.tolist()) if any(ids) else None,
            groups=tuple(groups[row] and prefix + groups[row] for row in order.tolist()) if any(groups) else None,
            covariates=covariates[order] if self.selection.covariates else None,
            places=places and tuple(places[row] for row in order.tolist()),
            follow_up=np.vstack(timed)[order] if len(timed) == len(rows.parts) > 0 else None,
        )


def _places(rows: StudyRows) -> tuple[str, ...]:
    """As a spreadsheet numbers them."""
    places = []
    for part in rows.parts:
        table = part.dataset.table
        noun, file = (
            "column" if table.input.options.samples_in_columns else "row",
            f" of {table.file}" * (len(rows.parts) > 1),
        )
        places += [f"{noun} {line}{file}" for line in table.lines[part.rows].tolist()]
    return tuple(places)


def _labels(columns: dict[Dataset, Column | None]) -> _Labels:
    """Each row's label, in one spelling for all the spellings that mean it."""
    labels = {each: column.labels() if column else [""] * each.table.size for each, column in columns.items()}
    key_of = {label: id_key(label) for label in sorted(set().union(*labels.values()), reverse=True)}
    spelling = {key: label for label, key in key_of.items()}
    return {dataset: [spelling[key_of[label]] for label in each] for dataset, each in labels.items()}


def _with_features_filled(studies: Studies, progress: Progress) -> tuple[Studies, list[str]]:
    every, notes = list(studies.with_rows), []
    gaps = [_fill_gaps(study.features, progress) for study in every]
    empty = [counts == study.size for study, counts in zip(every, gaps, strict=True)]
    filled = np.sum([counts * ~flags for counts, flags in zip(gaps, empty, strict=True)], axis=0)
    # A study that is only planned has no features of its own, so it takes those of the first source.
    leader = 0 if studies.target.size else 1
    kept = ~empty[leader]
    on_gaps = filling_notes(studies.features, filled * kept, sum(study.size for study in every), "in its own study")
    if not kept.all():
        lost = _columns(studies, ~kept)
        name = quoted(every[leader].name)
        notes.append(f"Left out {counted(len(lost), 'feature')} that {name} has no values for: {listed(lost)}.")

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
    return replace(studies, target=every[0], sources=sources), notes + on_gaps


def _columns(studies: Studies, flags: Flags) -> list[str]:
    return list(dict.fromkeys(feature.column_name for feature in compress(studies.features, flags)))


def _fill_covariates(studies: Studies, covariates: list[Feature], progress: Progress) -> Iterator[str]:
    """A study that has no value for a covariate takes the mean of the first one with rows."""
    filled, means = 0, None
    for study in studies.with_rows:
        if study.covariates is None or not study.size:
            continue
        gaps = _fill_gaps(study.covariates, progress)
        filled += int(gaps[gaps < study.size].sum())
        if empty := list(dict.fromkeys(each.column_name for each in compress(covariates, gaps == study.size))):
            if means is None:
                raise InputError(f"{quoted(study.name)} has no values for the covariate {quoted(empty[0])}.")
            study.covariates[:, gaps == study.size] = means[gaps == study.size]
            yield f"{quoted(study.name)} has no values for {listed(empty)}, so it is not adjusted for that."
        means = study.covariates.mean(axis=0) if means is None else means
    if filled:
        yield f"Filled in {counted(filled, 'missing covariate value')}, each with the mean in its own study."


def _with_no_target_rows(studies: Studies) -> Studies:
    target = studies.target
    covariates = None if target.covariates is None else target.covariates[:0]
    empty = Study(target.name, target.features[:0], target.outcome[:0], covariates=covariates)
    return replace(studies, target=empty)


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
