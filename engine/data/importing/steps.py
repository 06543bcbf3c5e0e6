"""The steps of an import, in order, with a record of how far they came."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

from engine.base.archive import PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.choices import NeedsChoice
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.notes import import_note
from engine.base.phrases import quoted
from engine.base.progress import SILENT, Progress
from engine.data.columns import guesses
from engine.data.columns.coding import choose_features
from engine.data.columns.profile import Profile
from engine.data.columns.request import ImportRequest
from engine.data.columns.roles import COLUMN_ROLES, ID, OUTCOME, SINGLE_ROLES, STUDY
from engine.data.columns.sample_sheets import Dataset, join
from engine.data.columns.wavelengths import aligned
from engine.data.importing.matrices import assemble
from engine.data.importing.split_studies import StudyRows, check_target, choose_target, split_rows, usable_sources
from engine.data.importing.summary_format import Summary, read_summary
from engine.data.importing.summary_sources import with_summary
from engine.data.importing.table_cache import TableCache, read_inputs, with_evident_sheets
from engine.data.names import study_key
from engine.data.studies import Studies


@dataclass(eq=False)
class Import:
    """Ends with either `studies` or a `problem`. What was understood before a problem is there to be shown."""

    request: ImportRequest
    """With each guess entered as it is made."""
    cache: TableCache
    forgiving: bool = False
    """Whether a name that the files do not hold is guessed anew, as suits choices made before the files changed."""
    profiles: dict[Input, Profile] = field(default_factory=dict)
    datasets: list[Dataset] = field(default_factory=list)
    rows: list[StudyRows] = field(default_factory=list)
    """Of every study in the files."""
    studies: Studies | None = None
    problem: InputError | None = None

    def __post_init__(self) -> None:
        self._given = self.request

    @property
    def asked(self) -> ImportRequest:
        """The request with no guess but those about how to read the inputs."""
        now = self.request
        return replace(self._given, files=now.files, samples=now.samples, summaries=now.summaries)


def run_import(
    request: ImportRequest, progress: Progress = SILENT, cache: TableCache | None = None, *, forgiving: bool = False
) -> Import:
    """Pass an earlier import's `cache` to reuse the tables that it has read."""
    state = Import(request, TableCache(cache), forgiving)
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
    return complete(Import(request, TableCache(keep=False)), progress)


def complete(state: Import, progress: Progress) -> Studies:
    try:
        summaries = _read_summaries(state)
        notes = _read(state, progress.part(0, 0.8))
        if state.forgiving:
            _forget_absent_columns(state)
        files, sheets = ([state.profiles[i] for i in each] for each in (state.request.files, state.request.samples))
        state.datasets = join(files, sheets, state.request)
        notes += [note for dataset in state.datasets for note in dataset.notes]
        notes += _settle_columns(state, summaries)
        rows, on_studies = _settle_studies(state, summaries)
        datasets = list(dict.fromkeys(part.dataset for each in rows for part in each.parts))
        features, on_features = choose_features(datasets, state.request)
        studies = assemble(rows, features, state.request, progress.part(0.8, 1))
        said = (*map(import_note, notes + on_studies + on_features), *studies.notes)
        studies = replace(studies, notes=tuple(dict.fromkeys(said)))
        for source, summary in zip(state.request.summaries, summaries, strict=True):
            studies = with_summary(studies, summary, source.name, progress)
        state.studies = studies
    except MemoryError:
        raise InputError(
            "There is not enough memory for these data. Close other programs, or keep fewer features or samples."
        ) from None
    return state.studies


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
    request = with_evident_sheets(asked, state.profiles)
    if notes := [f"Took {each.name} for a sample sheet." for each in request.samples[len(asked.samples) :]]:
        state.request, state.profiles = request, {}
        read_inputs(request, state.cache, state.profiles, progress.part(1, 1))
    files, samples = (tuple(state.profiles[i].table.input for i in each) for each in (request.files, request.samples))
    for each in files:
        if (files + samples).count(each) > 1:
            raise InputError(f"{each.name} is listed twice.")
    state.request = replace(request, files=files, samples=samples)
    state.profiles = {each.table.input: each for each in state.profiles.values()}
    for each in files[1:]:
        state.profiles[each] = aligned(state.profiles[each], state.profiles[files[0]].columns)
    return notes + [note for each in state.profiles.values() for note in each.table.notes]


def _forget_absent_columns(state: Import) -> None:
    for role in COLUMN_ROLES:
        present = [name for name in role.names(state.request) if any(p.find(name) for p in state.profiles.values())]
        if len(present) < len(role.names(state.request)):
            state.request = role.given(state.request, present or None)


_GUESSES = (
    (STUDY, guesses.guess_study, "the column that names the studies"),
    (OUTCOME, guesses.guess_outcome, "the outcome"),
    (ID, guesses.guess_id, "the sample id: rows with the same id are one sample"),
)


def _settle_columns(state: Import, summaries: list[Summary]) -> Iterator[str]:
    """Afterwards the request names each column as the file spells it."""
    datasets = state.datasets
    if summaries and state.request.outcome is None and datasets[0].find(outcome := summaries[0].outcome):
        state.request = replace(state.request, outcome=outcome)
        yield f"Took {quoted(outcome)} as the outcome, as in the summary."
    for role, guess, meaning in _GUESSES:
        if (name := getattr(state.request, role.key)) is None:
            if name := guess(datasets, state.request):
                yield f"Took {quoted(name)} as {meaning}."
            elif role is STUDY and len(datasets) == 1:
                yield "Found no column that names studies, so all rows were taken as your own study."
        spellings = (column.name for each in datasets if name and (column := each.find(name)))
        state.request = role.given(state.request, next(spellings, name))
    if state.request.id and not any(each.id_column(state.request.id) for each in datasets):
        datasets[0].require(state.request.id, ID.setting)
    for first, second in combinations(SINGLE_ROLES, 2):
        if (names := first.names(state.request)) and names == second.names(state.request) and second.setting:
            cause = f"{quoted(names[0])} cannot be both the {first.label.lower()} and the {second.label.lower()}."
            raise NeedsChoice(cause, second.setting)


def _settle_studies(state: Import, summaries: list[Summary]) -> tuple[list[StudyRows], list[str]]:
    """The target, then the sources that can be used."""
    state.rows, set_aside = split_rows(state.datasets, state.request)
    wanted = study_key(state.request.target or "")
    if wanted not in {study_key(each.name) for each in state.rows}:
        if state.forgiving:
            state.request = replace(state.request, target=None)
        elif state.request.target and wanted in {study_key(each.study) for each in summaries}:
            name = quoted(state.request.target)
            raise InputError(f"{name} is a summary, which can only be a source, not the target.")
    target, on_target = choose_target(state.rows, state.request)
    state.request = replace(state.request, target=target.name)
    check_target(target, state.request.outcome or "", len(state.rows) == 1, set_aside)
    sources, on_sources = usable_sources([each for each in state.rows if each is not target])
    return [target, *sources], set_aside + on_target + on_sources
