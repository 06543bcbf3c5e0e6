"""The steps of an import, in order."""

from dataclasses import replace

from engine.base.archive import PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.errors import OUT_OF_MEMORY, InputError
from engine.base.notes import import_note
from engine.base.phrases import quoted
from engine.base.progress import SILENT, Progress
from engine.data.assembly.assemble import assemble
from engine.data.choices.request import GAP, LOW, ImportRequest
from engine.data.choices.roles import BELOW_LIMIT, chosen_kinds
from engine.data.formats.jcamp_files import with_spectra_together
from engine.data.matching.wavelengths import aligned
from engine.data.reading.confounding import check_batches
from engine.data.reading.resolve import (
    forget_absent_columns,
    settle_classes,
    settle_columns,
    settle_features,
    settle_studies,
)
from engine.data.reading.state import Import
from engine.data.reading.table_cache import TableCache, read_inputs, with_evident_kinds
from engine.data.rows.additions import with_lists_apart
from engine.data.rows.chosen_rows import with_chosen_rows
from engine.data.rows.sample_sheets import join
from engine.data.sources.models import with_model
from engine.data.sources.summary_format import Summary, read_summary
from engine.data.sources.summary_sources import with_summary
from engine.data.studies import Studies

__all__ = ["Import", "complete", "load_studies", "read_and_settle", "run_import"]


def run_import(
    request: ImportRequest,
    progress: Progress = SILENT,
    cache: TableCache | None = None,
    *,
    forgiving: bool = False,
    cautious: bool = True,
) -> Import:
    """Pass an earlier import's `cache` to reuse the tables that it has read."""
    state = Import(request, TableCache(cache), forgiving, cautious)
    try:
        state.request = request.held()
        complete(state, progress)
    except InputError as problem:
        # A traceback would keep every step's arrays alive.
        problem.__context__ = problem.__cause__ = None
        state.problem = problem.with_traceback(None)
    state.cache.close()
    return state


def load_studies(request: ImportRequest, progress: Progress = SILENT) -> Studies:
    """Of a request that has been settled."""
    return complete(Import(request, TableCache(keep=False), cautious=False), progress)


def complete(state: Import, progress: Progress) -> Studies:
    try:
        summaries, notes = read_and_settle(state, progress.part(0, 0.8))
        notes += settle_classes(state)
        rows, on_studies = settle_studies(state, summaries)
        selection, shared_groups, on_groups = settle_features(state, rows)
        confounded = tuple(check_batches(state, rows[0]))
        studies = assemble(rows, selection, state.request, shared_groups, progress.part(0.8, 1))
        said = (*map(import_note, notes + on_studies + on_groups + selection.notes), *studies.notes)
        studies = replace(studies, confounded=confounded, notes=tuple(dict.fromkeys(said)), survival=state.survival)
        studies = replace(studies, classes=None if state.survival else state.classes)
        for source in state.request.models:
            studies = with_model(studies, state.profiles[source])
        for source, summary in zip(state.request.summaries, summaries, strict=True):
            studies = with_summary(studies, summary, source.name, progress)
        state.studies = studies
    except MemoryError:
        raise InputError(OUT_OF_MEMORY) from None
    return state.studies


def read_and_settle(state: Import, progress: Progress) -> tuple[list[Summary], list[str]]:
    """Reads and joins the inputs, and settles which columns are the outcome, the study and the id."""
    if state.request.below_limit not in (None, LOW, GAP):
        raise InputError(f"{BELOW_LIMIT.option} takes {LOW} or {GAP}, not {quoted(state.request.below_limit or '')}.")
    if state.request.lows and not state.request.below_limit:
        state.request = replace(state.request, below_limit=LOW)
    summaries = _read_summaries(state)
    state.request = replace(state.request, files=with_spectra_together(state.request.files))
    notes = _read(state, progress)
    if state.forgiving:
        forget_absent_columns(state)
    kinds = chosen_kinds(state.request)
    if absent := [name for name in kinds if not any(each.find(name) for each in state.profiles.values())]:
        raise InputError(f"There is no column {quoted(absent[0])} to give a kind.")
    state.profiles = {source: each.with_kinds(kinds) for source, each in state.profiles.items()}
    state.request = request = with_lists_apart(state) if state.request.own else state.request
    files = [state.profiles[each] for each in request.files]
    sheets = [state.profiles[each] for each in request.samples if each.name not in request.own]
    state.datasets = state.unchosen = join(files, sheets, state.request)
    state.datasets = with_chosen_rows(state.datasets, state.request.only)
    on_columns = list(settle_columns(state, summaries))
    return summaries, notes + [note for dataset in state.datasets for note in dataset.notes] + on_columns


def _read_summaries(state: Import) -> list[Summary]:
    request = state.request
    for each in request.inputs:
        if each.name.lower().endswith(PROJECT_SUFFIX):
            raise InputError(f"{each.name} is a project, not a table. Open it first, and then add other files to it.")
    found = tuple(each for each in request.files if each.name.lower().endswith(SUMMARY_SUFFIX))
    tables = tuple(each for each in request.files if each not in found)
    state.request = request = replace(request, files=tables, summaries=request.summaries + found)
    if request.summaries and not tables:
        raise InputError("A summary can only be a source. Open your own study's table, and add the summary to it.")
    return [read_summary(each) for each in request.summaries]


def _read(state: Import, progress: Progress) -> list[str]:
    asked = state.request
    if not asked.files:
        raise InputError("There is no data file, only sample sheets." if asked.samples else "There is no file to read.")
    read_inputs(asked, state.cache, state.profiles, progress)
    request = asked
    # Once a sheet has turned a table, a model may prove to name its features.
    for _ in range(2):
        if (sorted_out := with_evident_kinds(asked, state.profiles, state.cache)) == request:
            break
        state.request, state.profiles = (request := sorted_out), {}
        read_inputs(request, state.cache, state.profiles, progress.part(1, 1))
    notes = [f"Took {each.name} for a sample sheet." for each in request.samples[len(asked.samples) :]]
    state.request = request.with_each(
        lambda inputs: tuple(found.table.input if (found := state.profiles.get(each)) else each for each in inputs)
    )
    for each in (files := state.request.files):
        if state.request.inputs.count(each) > 1:
            raise InputError(f"{each.name} is listed twice.")
    state.profiles = {each.table.input: each for each in state.profiles.values()}
    for each in files[1:]:
        state.profiles[each] = aligned(state.profiles[each], state.profiles[files[0]].columns)
    return notes + [note for each in state.profiles.values() for note in each.table.notes]
