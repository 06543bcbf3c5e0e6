"""Builds each study's matrix: coded, with its gaps filled, and its rows in an order that the file's does not affect."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.choices import Setting
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.columns.coding import Coder, Feature, feature_column
from engine.data.columns.profile import Column
from engine.data.columns.request import ImportRequest
from engine.data.columns.roles import require_column
from engine.data.columns.sample_sheets import Frame
from engine.data.importing.split_studies import Group, Part, check_target, usable_sources
from engine.data.names import id_key
from engine.data.reading.table import blocks
from engine.data.studies import Studies, Study

_LARGEST_VALUE = 1e100


@dataclass(frozen=True, eq=False)
class _Survey:
    """A study without its rows that have no features."""

    group: Group
    measured: Flags
    """For each feature, whether any row has it."""
    marks: Floats
    """For each row, a number that depends only on its features."""


def id_column(frame: Frame, name: str | None) -> Column | None:
    if frame.joined_by or not name:
        return frame.joined_by
    if frame.find(name):
        return require_column(frame, name, Setting.ID)
    # Samples in columns are named by the header, whatever its corner says.
    return frame.own.get("sample") if frame.table.input.options.samples_in_columns else None


def assemble(
    groups: list[Group], features: list[Feature], request: ImportRequest, notes: list[str], progress: Progress
) -> Studies:
    """`groups` starts with the target."""
    frames = list(dict.fromkeys(part.frame for group in groups for part in group.parts))

    def coders() -> dict[Frame, Coder]:
        return {frame: Coder(features, [feature_column(frame, each.key) for each in features]) for frame in frames}

    coder_of = coders()
    surveys = [
        _survey(group, coder_of, features, part)
        for group, part in zip(groups, _shares(groups, progress.part(0, 0.4)), strict=True)
    ]
    if blank := sum(group.size for group in groups) - sum(survey.group.size for survey in surveys):
        notes.append(f"Set aside {counted(blank, 'row')} with no value for any feature.")
    target = surveys[0].group
    check_target(target, request.outcome or "", len(groups) == 1)
    sources = usable_sources([survey.group for survey in surveys], target, notes)
    surveys = [survey for survey in surveys if survey.group is target or survey.group in sources]
    if len(everywhere := _measured_everywhere(surveys, features, notes)) < len(features):
        features = everywhere
        coder_of = coders()

    ids = _ids(frames, request.id)
    shares = _shares([survey.group for survey in surveys], progress.part(0.4, 1))
    studies, gaps = zip(
        *(_study(survey, coder_of, ids, len(features), share) for survey, share in zip(surveys, shares, strict=True)),
        strict=True,
    )
    if sum(gaps):
        percent = 100 * sum(gaps) / sum(study.features.size for study in studies)
        notes.append(
            f"Filled in {counted(sum(gaps), 'missing feature value')} ({percent:.2g}% of all), each with the "
            "feature's mean in its own study."
        )
    return Studies(request.outcome or "", tuple(features), studies[0], studies[1:], tuple(dict.fromkeys(notes)))


def _shares(groups: list[Group], progress: Progress) -> list[Progress]:
    ends = np.cumsum([0, *(group.size for group in groups)]) / sum(group.size for group in groups)
    return [progress.part(start, stop) for start, stop in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True)]


def _survey(group: Group, coder_of: dict[Frame, Coder], features: list[Feature], progress: Progress) -> _Survey:
    weights = 2 + np.sin(np.arange(len(features)))
    measured = np.zeros(len(features), dtype=bool)
    parts, marks = [], []
    for part in group.parts:
        kept, part_marks = np.empty(len(part.rows), dtype=bool), np.empty(len(part.rows))
        for stretch in blocks(len(part.rows), len(part.frame.table.header) + len(features)):
            progress.report(stretch.start / group.size, "Checking the features")
            values = coder_of[part.frame].rows(part.rows[stretch])
            gaps = np.isnan(values)
            measured |= ~gaps.all(axis=0)
            kept[stretch] = ~gaps.all(axis=1)
            values[gaps] = np.pi
            if max(values.max(), -values.min()) > _LARGEST_VALUE:
                row, place = np.argwhere(np.abs(values) > _LARGEST_VALUE)[0]
                raise _too_large(feature_column(part.frame, features[place].key), part.rows[stretch][row])
            values *= weights
            part_marks[stretch] = values.sum(axis=1)
        parts.append(Part(part.frame, part.rows[kept], part.outcome[kept]))
        marks.append(part_marks[kept])
    return _Survey(Group(group.name, tuple(parts)), measured, np.concatenate(marks))


def _too_large(column: Column, row: int) -> InputError:
    return InputError(f"{column.cell(row)}, which is too large to be a measurement. If it marks a gap, leave it empty.")


def _measured_everywhere(surveys: list[_Survey], features: list[Feature], notes: list[str]) -> list[Feature]:
    everywhere = np.logical_and.reduce([survey.measured for survey in surveys])
    lacking = [survey for survey in surveys if not survey.measured.all()]
    if not everywhere.any():
        names = listed([survey.group.name for survey in lacking])
        raise InputError(f"The studies have no shared features: every feature is empty in at least one of {names}.")
    for survey in lacking:
        empty = [features[place].name for place in np.flatnonzero(~survey.measured)]
        notes.append(
            f"Left out {counted(len(empty), 'feature')} that {quoted(survey.group.name)} has no values for: "
            f"{listed(empty)}."
        )
    return [feature for feature, kept in zip(features, everywhere, strict=True) if kept]


def _ids(frames: list[Frame], name: str | None) -> dict[Frame, list[str]] | None:
    """Each row's id, in one spelling for all the spellings that mean it."""
    columns = [id_column(frame, name) for frame in frames]
    if not any(columns):
        return None
    labels = [c.labels() if c else [""] * frame.table.size for frame, c in zip(frames, columns, strict=True)]
    key_of = {label: id_key(label) for label in sorted(set().union(*labels), reverse=True)}
    spelling = {key: label for label, key in key_of.items()}
    return {frame: [spelling[key_of[label]] for label in each] for frame, each in zip(frames, labels, strict=True)}


def _study(
    survey: _Survey, coder_of: dict[Frame, Coder], ids: dict[Frame, list[str]] | None, width: int, progress: Progress
) -> tuple[Study, int]:
    group = survey.group
    labels = [ids[part.frame][row] for part in group.parts for row in part.rows.tolist()] if ids else [""] * group.size
    ranks = np.unique(np.array(labels, dtype=object), return_inverse=True)[1]
    order = np.lexsort((ranks, group.outcome, survey.marks))
    destinations: Ints = np.argsort(order)
    matrix = np.empty((group.size, width))
    done = 0
    for part in group.parts:
        for stretch in blocks(len(part.rows), len(part.frame.table.header) + width):
            progress.report(done / group.size, "Building the studies")
            values = coder_of[part.frame].rows(part.rows[stretch])
            matrix[destinations[done : done + len(values)]] = values
            done += len(values)
    ordered_ids = tuple(labels[row] for row in order.tolist()) if any(labels) else None
    return Study(group.name, matrix, group.outcome[order], ordered_ids), _fill_gaps(matrix, progress)


def _fill_gaps(matrix: Floats, progress: Progress) -> int:
    totals, counts = np.zeros(matrix.shape[1]), np.full(matrix.shape[1], len(matrix))
    holed = []
    for stretch in blocks(*matrix.shape):
        progress.check()
        gaps = np.isnan(matrix[stretch])
        if gaps.any():
            holed.append(stretch)
            counts -= gaps.sum(axis=0)
        totals += (np.where(gaps, 0, matrix[stretch]) if holed and holed[-1] is stretch else matrix[stretch]).sum(
            axis=0
        )
    for stretch in holed:
        np.copyto(matrix[stretch], totals / counts, where=np.isnan(matrix[stretch]))
    return int(matrix.size - counts.sum())
