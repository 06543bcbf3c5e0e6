"""Reads a request's inputs, and tells data files from sample sheets, lists of outcomes, models and summaries."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.archive import MODEL_SUFFIX, PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.decisions import Finding
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.cells.identity import marker_name
from engine.data.cells.marks import Marks
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Kind
from engine.data.columns.follow_up import statuses_of
from engine.data.columns.profile import Profile
from engine.data.formats import stored
from engine.data.formats.jcamp.files import in_signal_of, with_spectra_together
from engine.data.formats.vcf import is_vcf
from engine.data.matching.wavelengths import aligned
from engine.data.names import column_key, wavelength
from engine.data.reading.table_cache import TableCache
from engine.data.reading.trace import Trace
from engine.data.rows.target_first import LEAST_TARGET_SIZE
from engine.data.sources.models import WIDEST_MODEL, is_model
from engine.data.sources.summary_format import Summary, read_summary

_WIDEST_SHEET = 100


@dataclass(frozen=True, eq=False)
class Tables:
    choices: ImportRequest
    """The user's own, with the inputs sorted and as they were read."""
    profiles: dict[Input, Profile]
    summaries: list[Summary]
    findings: list[Finding]


def read_tables(choices: ImportRequest, cache: TableCache, trace: Trace, progress: Progress) -> Tables:
    trace.asked = trace.request = listed = _with_summaries_apart(choices)
    summaries = list(map(read_summary, listed.summaries))
    if not listed.files:
        raise InputError(
            "There is no data file, only sample sheets." if listed.samples else "There is no file to read."
        )
    request, profiles = listed, _read(listed, cache, trace, progress)
    # Once a sheet has turned a table, a model may prove to name its features.
    for _ in range(2):
        if (sorted_out := _with_sheets_and_models_apart(listed, profiles, cache)) == request:
            break
        request, profiles = sorted_out, _read(sorted_out, cache, trace, progress.part(1, 1))
    findings: list[Finding] = [
        f"Took {source.name} for a sample sheet." for source in request.samples[len(listed.samples) :]
    ]
    as_read = {source: profile.table.input for source, profile in profiles.items()}
    request = request.with_each(lambda inputs: tuple(as_read.get(source, source) for source in inputs))
    profiles = {profile.table.input: profile for profile in profiles.values()}
    for source in request.files:
        if request.inputs.count(source) > 1:
            raise InputError(f"{source.name} is listed twice.")
    for source in request.files[1:]:
        profiles[source] = aligned(profiles[source], profiles[request.files[0]].columns)
    request = _with_lists_apart(request, profiles)
    trace.asked, trace.request, trace.profiles = request, request, profiles
    findings += [note for profile in profiles.values() for note in profile.table.notes]
    return Tables(request, profiles, summaries, findings)


def _with_summaries_apart(request: ImportRequest) -> ImportRequest:
    for source in request.inputs:
        if source.name.lower().endswith(PROJECT_SUFFIX):
            raise InputError(f"{source.name} is a project, not a table. Open it first, and then add other files to it.")
        if source.name.lower().endswith(MODEL_SUFFIX):
            raise InputError(f"{source.name} is an exported model, which can only predict. Open it by itself.")
    found = tuple(source for source in request.files if source.name.lower().endswith(SUMMARY_SUFFIX))
    tables = tuple(source for source in request.files if source not in found)
    if (found or request.summaries) and not tables:
        raise InputError("A summary can only be a source. Open your own study's table, and add the summary to it.")
    return replace(request, files=with_spectra_together(tables), summaries=request.summaries + found)


def _read(request: ImportRequest, cache: TableCache, trace: Trace, progress: Progress) -> dict[Input, Profile]:
    """Reads the inputs. Sheets come first, since their ids show which way round the data lie."""
    profiles: dict[Input, Profile] = {}
    trace.asked, trace.request, trace.profiles = request, request, profiles
    wanted = {column_key(name) for name in (request.outcome, request.study) if name}
    sample_ids: set[str] = set()
    for source in request.samples:
        profiles[source] = sheet = cache.profile(source, request.marks, wanted, set(), progress.part(0, 0))
        sample_ids.update(*(column.distinct()[0] for column in sheet.columns.values() if column.may_identify))
    for done, source in enumerate(request.files):
        part = progress.part(done / len(request.files), (done + 1) / len(request.files))
        alike = in_signal_of(profiles[request.files[0]].table.input, source) if done else source
        profiles[source] = cache.profile(alike, request.marks, wanted, sample_ids, part)
    for source in request.models:
        profiles[source] = _as_written(source, cache)
    return profiles


def _as_written(source: Input, cache: TableCache) -> Profile:
    return cache.profile(source.with_options(samples_in_columns=False, assays=""), Marks(), set(), set(), SILENT)


def _measured(table: Profile) -> list[str]:
    return [key for key, column in table.columns.items() if column.kind in (Kind.NUMBER, Kind.GENOTYPE)]


def _with_sheets_and_models_apart(
    request: ImportRequest, profiles: dict[Input, Profile], cache: TableCache
) -> ImportRequest:
    def holds_model(source: Input) -> bool:
        """Returns whether its rows name the measurements of a larger table."""
        table = profiles[source].table
        if (table.size if table.input.options.samples_in_columns else len(table.header)) > WIDEST_MODEL:
            return False
        others = [profiles[other] for other in request.files if other != source]
        if stored.is_stored(source) or is_vcf(table) or not others or profiles[source].find(request.outcome or "\n"):
            return False
        return is_model(_as_written(source, cache), _measured(max(others, key=lambda other: other.table.cells.size)))

    models = tuple(filter(holds_model, request.files))[: len(request.files) - 1]
    tables = [source for source in request.files if source not in models]
    widest = max((profiles[source] for source in tables), key=lambda profile: profile.table.cells.size)

    def is_sheet(candidate: Profile) -> bool:
        """Returns whether it is narrow, unlike the widest table, and has no spectra or other measurement of that."""
        if len(candidate.columns) > _WIDEST_SHEET or 2 * candidate.table.cells.size >= widest.table.cells.size:
            return False
        # A list of the first outcomes fills columns that the scans' own file has left all but empty.
        shared = (widest.columns.get(key) for key in _measured(candidate))
        awaited = {column.key for column in shared if column and np.count_nonzero(~column.gaps()) < LEAST_TARGET_SIZE}
        measured = {marker_name(key) for key in _measured(candidate) if key not in awaited}
        if is_vcf(candidate.table) or not measured.isdisjoint(map(marker_name, widest.columns)):
            return False
        alike = 2 * len(widest.columns.keys() & candidate.columns.keys()) > len(widest.columns)
        return not alike and sum(wavelength(key) is not None for key in candidate.columns) < 5

    sheets = tuple(source for source in tables if not stored.is_stored(source) and is_sheet(profiles[source]))
    files = tuple(source for source in tables if source not in sheets)
    return replace(request, files=files, samples=request.samples + sheets, models=request.models + models)


def _with_lists_apart(request: ImportRequest, profiles: dict[Input, Profile]) -> ImportRequest:
    """Moves each added table with none of the features among the sample sheets, as a list of outcomes."""
    if not request.additions:
        return request
    first = profiles[request.files[0]]
    names = (*request.outcomes, *request.ignore, request.status, request.id, request.study)
    roles = {column.key for name in names if name and (column := first.find(name))}
    for time in filter(None, map(first.find, request.more_outcomes)):
        roles.update(status.key for status in statuses_of(time, list(first.columns.values()))[0])
    features = set(first.family or _measured(first)) - roles
    lists = tuple(
        source for source in request.files[1:] if source.added_to and features.isdisjoint(profiles[source].columns)
    )
    return replace(
        request, files=tuple(source for source in request.files if source not in lists), samples=request.samples + lists
    )
