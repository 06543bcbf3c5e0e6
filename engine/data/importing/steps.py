"""The steps of an import, in order, with a record of how far they came."""

from dataclasses import dataclass, field, replace

from engine.base.archive import PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.choices import Setting
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import quoted
from engine.base.progress import SILENT, Progress
from engine.data.columns import roles
from engine.data.columns.coding import choose_features
from engine.data.columns.profile import Profile, find_column
from engine.data.columns.request import ImportRequest
from engine.data.columns.sample_sheets import Frame, join
from engine.data.columns.wavelengths import aligned
from engine.data.importing.matrices import assemble, id_column
from engine.data.importing.split_studies import Group, check_target, choose_target, group_rows, usable_sources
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
    frames: list[Frame] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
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
    notes: list[str] = []
    try:
        summaries = _read_summaries(state)
        _read(state, notes, progress.part(0, 0.8))
        if state.forgiving:
            _forget_absent_columns(state)
        files, sheets = (
            [state.profiles[each] for each in part] for part in (state.request.files, state.request.samples)
        )
        state.frames = join(files, sheets, state.request)
        notes += [note for frame in state.frames for note in frame.notes]
        _follow_summaries(state, summaries, notes)
        _settle_columns(state, notes)
        groups = _settle_studies(state, summaries, notes)
        frames = list(dict.fromkeys(part.frame for group in groups for part in group.parts))
        features = choose_features(frames, state.request, notes)
        studies = assemble(groups, features, state.request, notes, progress.part(0.8, 1))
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


def _follow_summaries(state: Import, summaries: list[Summary], notes: list[str]) -> None:
    """A summary knows its outcome, which is better than a guess."""
    if summaries and state.request.outcome is None and state.frames[0].find(outcome := summaries[0].outcome):
        state.request = replace(state.request, outcome=outcome)
        notes.append(f"Took {quoted(outcome)} as the outcome, as in the summary.")


def _read(state: Import, notes: list[str], progress: Progress) -> None:
    asked = state.request
    if not asked.files:
        raise InputError("There is no data file, only sample sheets." if asked.samples else "There is no file to read.")
    read_inputs(asked, state.cache, state.profiles, progress)
    request = with_evident_sheets(asked, state.profiles)
    if request != asked:
        notes += [f"Took {each.name} for a sample sheet." for each in request.samples[len(asked.samples) :]]
        state.request, state.profiles = request, {}
        read_inputs(request, state.cache, state.profiles, progress.part(1, 1))
    files, samples = (
        tuple(state.profiles[each].table.input for each in part) for part in (request.files, request.samples)
    )
    for each in files:
        if (files + samples).count(each) > 1:
            raise InputError(f"{each.name} is listed twice.")
    state.request = replace(request, files=files, samples=samples)
    state.profiles = {each.table.input: each for each in state.profiles.values()}
    for each in files[1:]:
        state.profiles[each] = aligned(state.profiles[each], state.profiles[files[0]].columns)
    notes += [note for each in state.profiles.values() for note in each.table.notes]


def _forget_absent_columns(state: Import) -> None:
    def present(name: str) -> bool:
        return any(find_column(each.columns, name) for each in state.profiles.values())

    request = state.request
    outcome, study, ids = (
        name if not name or present(name) else None for name in (request.outcome, request.study, request.id)
    )
    ignore, features = (tuple(filter(present, names)) for names in (request.ignore, request.features))
    state.request = replace(request, outcome=outcome, study=study, id=ids, ignore=ignore, features=features)


def _settle_columns(state: Import, notes: list[str]) -> None:
    """Afterwards the request names each column as the file spells it."""
    frames = state.frames

    def spelling(name: str) -> str:
        return next((column.name for frame in frames if (column := frame.find(name))), name)

    if state.request.study is None:
        state.request = replace(state.request, study=roles.guess_study(frames, state.request))
        if state.request.study:
            notes.append(f"Took {quoted(state.request.study)} as the column that names the studies.")
        elif len(frames) == 1:
            notes.append("Found no column that names studies, so all rows were taken as your own study.")
    if state.request.outcome is None:
        state.request = replace(state.request, outcome=roles.guess_outcome(frames, state.request))
        notes.append(f"Took {quoted(state.request.outcome or '')} as the outcome.")
    if state.request.id is None:
        state.request = replace(state.request, id=roles.guess_id(frames, state.request))
        if state.request.id:
            notes.append(f"Took {quoted(state.request.id)} as the sample id: rows with the same id are one sample.")
    request = state.request
    if request.id and not any(id_column(frame, request.id) for frame in frames):
        roles.require_column(frames[0], request.id, Setting.ID)
    outcome, study, ids = (spelling(name) if name else "" for name in (request.outcome, request.study, request.id))
    state.request = replace(request, outcome=outcome, study=study, id=ids)
    roles.check_distinct(state.request)


def _settle_studies(state: Import, summaries: list[Summary], notes: list[str]) -> list[Group]:
    """The target, then the sources that can be used."""
    set_aside: list[str] = []
    state.groups = group_rows(state.frames, state.request, set_aside)
    notes += set_aside
    if state.forgiving and study_key(state.request.target or "") not in {study_key(each.name) for each in state.groups}:
        state.request = replace(state.request, target=None)
    summarised = {study_key(each.study) for each in summaries} - {study_key(each.name) for each in state.groups}
    if state.request.target and study_key(state.request.target) in summarised:
        raise InputError(f"{quoted(state.request.target)} is a summary, which can only be a source, not the target.")
    target = choose_target(state.groups, state.request, notes)
    state.request = replace(state.request, target=target.name)
    check_target(target, state.request.outcome or "", len(state.groups) == 1, set_aside)
    return [target, *usable_sources(state.groups, target, notes)]
