"""Builds each study's matrix: coded, and with its rows in an order that the file's does not affect."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base.decisions import Decision, DecisionKind, Finding, text_of
from engine.base.errors import InputError
from engine.base.notes import import_note
from engine.base.phrases import counted, listed
from engine.base.progress import Progress
from engine.data.assembly.filling import with_gaps_filled
from engine.data.cells.table import blocks
from engine.data.columns.coding import Coder
from engine.data.columns.column import Column
from engine.data.matching.feature_reader import FeatureReader, described
from engine.data.names import column_key, id_key, natural_order
from engine.data.reading.reading import Offered, Reading, StudyTables
from engine.data.rows.dataset import Dataset
from engine.data.rows.exported_names import place_names
from engine.data.rows.split_studies import Part, StudyRows
from engine.data.rows.target_first import check_target, usable_sources
from engine.data.studies import Studies, Study

_Labels = dict[Dataset, list[str]]


def assemble(reading: Reading, tables: StudyTables, progress: Progress) -> Studies:
    request, rows, builder = reading.request, tables.rows, _Builder.of(reading, tables)
    builder.check_additions()
    notes = list(builder.matching_notes())
    planned = not rows[0].size
    unmeasured, *rescanned = builder.unmeasured(rows, progress.part(0, 0))
    rows = [replace(rows[0], parts=rows[0].unmeasured) if planned else rows[0], *rows[1:]]
    ends = np.cumsum([0, *(study.size for study in rows)]).tolist()
    target, *sources = (
        builder.study(study_rows, progress.part(ends[place] / ends[-1], ends[place + 1] / ends[-1]))
        for place, study_rows in enumerate(rows)
    )
    unmatched = sum(
        len(part.rows) for study in rows for part in study.parts if not builder.readers[part.dataset].shared
    )
    if blank := ends[-1] - unmatched - sum(study.size for study in (target, *sources)):
        text = f"Set aside {counted(blank, 'row')} with no value for any feature."
        notes.append(Decision(DecisionKind.UNUSED_ROWS, text, count=blank))
    if not planned:
        check_target(target, request.outcome or "", len(rows) == 1)
    sources, unusable = usable_sources(sources)
    if not (target.size or sources):
        raise InputError(f"No study has both features and an outcome. {' '.join(map(text_of, unusable))}")
    studies = Studies(request.outcome or "", reading.features, target, tuple(sources))
    studies = replace(studies, unmeasured=unmeasured if unmeasured.size else None, rescanned=tuple(rescanned))
    no_outcome = {study.name: sum(len(part.rows) for part in study.unmeasured) for study in rows}
    studies, on_gaps = with_gaps_filled(replace(studies, covariates=reading.covariates), no_outcome, progress)
    if planned:
        studies = _with_no_target_rows(studies)
    return replace(
        studies,
        notes=tuple(map(import_note, dict.fromkeys([*reading.findings, *notes, *unusable, *on_gaps]))),
        classes=reading.classes,
        survival=reading.survival,
        group=request.group or "",
        set_apart=reading.set_apart,
        confounded=reading.confounded,
        mixed=reading.mixed,
        matchings=tables.matchings,
        insisted=tuple(map(column_key, request.features)),
    )


def assemble_waiting(reading: Reading, tables: StudyTables, progress: Progress) -> Study:
    """Returns the samples of the first study, none of which has an outcome, with NaN for each gap."""
    return _Builder.of(reading, tables).study(tables.rows[0], progress)


@dataclass(frozen=True)
class _Builder:
    reading: Reading
    offered: Offered
    readers: dict[Dataset, FeatureReader]
    covariates: dict[Dataset, Coder]
    ids: _Labels
    groups: _Labels

    @classmethod
    def of(cls, reading: Reading, tables: StudyTables) -> "_Builder":
        request, offered, covariates = reading.request, tables.offered, reading.covariates
        features, below = list(reading.features), request.below_limit_in_force
        return cls(
            reading,
            offered,
            {dataset: FeatureReader(features, columns, below) for dataset, columns in offered.items()},
            {
                dataset: Coder(covariates, [dataset.find(column.column_name) for column in covariates], below)
                for dataset in offered
            },
            _labels({dataset: dataset.id_column(request.id) for dataset in offered}),
            _labels({dataset: dataset.find(request.group) if request.group else None for dataset in offered}),
        )

    def check_additions(self) -> None:
        """Refuses an added file that lacks most of the features, since its rows would be mostly gaps."""
        most = max(reader.shared for reader in self.readers.values())
        for dataset, reader in self.readers.items():
            if dataset.table.input.added_to and reader.shared < most / 2:
                raise InputError(
                    f"{dataset.table.input.name} has only {reader.shared:,} of your study's {most:,} features, so it "
                    "cannot be more of that study. Correct its column names, or add it as another study."
                )

    def matching_notes(self) -> Iterator[Finding]:
        (first, wanted), *others = self.offered.items()

        def names(columns: dict[str, Column]) -> list[str]:
            return [columns[key].name for key in sorted(columns, key=natural_order)]

        for dataset, columns in others:
            reader, file = self.readers[dataset], dataset.table.file
            if not reader.shared:
                cause = (
                    f"{described(first.table.file, names(wanted))}; {described(file, names(columns))}. Features are "
                    "matched by name, sequence or m/z, and spectra where their wavelengths overlap."
                )
                if not any(self.readers[other].shared for other, _ in others):
                    raise InputError(f"The studies have no shared features: {cause}")
                yield f"{file} shares no feature with your study: {cause}"
            elif reader.resampling:
                yield f"Resampled the spectra of {file} onto {reader.shared:,} of your {len(wanted):,} wavelengths."
            elif extra := names({key: columns[key] for key in columns.keys() - wanted.keys() - first.own.keys()}):
                text = f"Left out {counted(len(extra), 'feature')} of {file} that your study lacks: {listed(extra)}."
                yield Decision(DecisionKind.UNUSED_COLUMN, text, tuple(extra[:5]))

    def unmeasured(self, rows: list[StudyRows], progress: Progress) -> list[Study]:
        """Returns the target's samples that no row has an outcome for, and then each source's own rows of those."""

        def labels(part: Part) -> list[str]:
            return [self.ids[part.dataset][row] for row in part.rows.tolist()]

        def only(study: StudyRows, names: set[str], inside: bool) -> Study:
            parts = []
            for part in self._without_repeats([part for part in study.unmeasured if len(part.rows)]):
                parts.append(part.only(np.array([(name in names) == inside for name in labels(part)], bool)))
            return self.study(StudyRows(study.name, tuple(parts)), progress)

        waiting = only(rows[0], {name for part in rows[0].parts for name in labels(part) if name}, False)
        others = [only(source, set(waiting.ids) - {""}, True) for source in rows[1:]] if waiting.ids else []
        return [waiting, *(study for study in others if study.size)]

    def _without_repeats(self, parts: list[Part]) -> list[Part]:
        """Returns the parts without the rows that an added file repeats, with the same id and the same values."""
        if not any(part.dataset.table.input.added_to for part in parts[1:]):
            return parts
        kept, earlier = [], set[tuple[str, bytes]]()
        for part in parts:
            names, values = self.ids[part.dataset], self.readers[part.dataset].rows(part.rows)
            keys = [(names[row], cells.tobytes()) for row, cells in zip(part.rows.tolist(), values, strict=True)]
            is_added = bool(part.dataset.table.input.added_to)
            kept.append(part.only(np.array([not (is_added and key in earlier) for key in keys])))
            earlier.update(keys)
        return kept

    def study(self, rows: StudyRows, progress: Progress) -> Study:
        """Returns the study with NaN for each gap, and without the rows that have nothing else."""
        width = len(self.reading.features)
        matrix, marks, blank = np.empty((rows.size, width)), np.empty(rows.size), np.empty(rows.size, dtype=bool)
        weights, done = 2 + np.sin(np.arange(width)), 0
        covariates = np.empty((rows.size, len(self.reading.covariates)))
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
        prefix = "" if self.reading.shared_groups else f"{rows.name}: "
        return Study(
            rows.name,
            matrix[: len(order)],
            rows.outcome[order],
            tuple(ids[row] for row in order.tolist()) if any(ids) else None,
            groups=tuple(groups[row] and prefix + groups[row] for row in order.tolist()) if any(groups) else None,
            covariates=covariates[order] if self.reading.covariates else None,
            places=places and tuple(places[row] for row in order.tolist()),
            follow_up=np.vstack(timed)[order] if len(timed) == len(rows.parts) > 0 else None,
        )


def _places(rows: StudyRows) -> tuple[str, ...]:
    several = len({part.dataset for part in rows.parts}) > 1
    return tuple(name for part in rows.parts for name in place_names(part.dataset.table, part.rows, with_file=several))


def _labels(columns: dict[Dataset, Column | None]) -> _Labels:
    """Returns each row's label, in one spelling for all the spellings that mean it."""
    labels = {dataset: column.labels() if column else [""] * dataset.table.size for dataset, column in columns.items()}
    key_of = {label: id_key(label) for label in sorted(set().union(*labels.values()), reverse=True)}
    spelling = {key: label for label, key in key_of.items()}
    return {dataset: [spelling[key_of[label]] for label in column_labels] for dataset, column_labels in labels.items()}


def _with_no_target_rows(studies: Studies) -> Studies:
    target = studies.target
    covariates = None if target.covariates is None else target.covariates[:0]
    empty = Study(target.name, target.features[:0], target.outcome[:0], covariates=covariates)
    return replace(studies, target=empty)
