"""The steps of an import, in order, with a record of how far they came."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

from engine.base.archive import PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.notes import import_note
from engine.base.phrases import counted, quoted
from engine.base.progress import SILENT, Progress
from engine.data.columns import guesses
from engine.data.columns.dataset import Dataset
from engine.data.columns.events import with_events_merged
from engine.data.columns.features import Selection, choose_features
from engine.data.columns.outcomes import Classes, choose_classes, class_counts
from engine.data.columns.profile import Profile
from engine.data.columns.request import GAP, LOW, NEW_STUDY, ImportRequest
from engine.data.columns.roles import BELOW_LIMIT, COLUMN_ROLES, COVARIATE, GROUP, ID, OUTCOME, STUDY
from engine.data.columns.sample_sheets import join
from engine.data.columns.wavelengths import aligned
from engine.data.importing.groups import GroupFinder
from engine.data.importing.matrices import assemble
from engine.data.importing.models import with_model
from engine.data.importing.split_studies import (
    StudyRows,
    check_target,
    choose_target,
    outcome_columns,
    split_rows,
    usable_sources,
)
from engine.data.importing.summary_format import Summary, read_summary
from engine.data.importing.summary_sources import with_summary
from engine.data.importing.table_cache import TableCache, read_inputs, with_evident_kinds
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
    classes: Classes | None = None
    studies: Studies | None = None
    problem: InputError | None = None

    def __post_init__(self) -> None:
        self._given = self.request

    @property
    def asked(self) -> ImportRequest:
        """The request with no guess but those about how to read the inputs."""
        now = self.request
        return replace(self._given, files=now.files, samples=now.samples, summaries=now.summaries, models=now.models)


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
        summaries, notes = read_and_settle(state, progress.part(0, 0.8))
        notes += _settle_classes(state)
        rows, on_studies = _settle_studies(state, summaries)
        selection, shared_groups, on_groups = _settle_features(state, rows)
        studies = assemble(rows, selection, state.request, shared_groups, progress.part(0.8, 1))
        said = (*map(import_note, notes + on_studies + on_groups + selection.notes), *studies.notes)
        studies = replace(studies, classes=state.classes, notes=tuple(dict.fromkeys(said)))
        for source in state.request.models:
            studies = with_model(studies, state.profiles[source])
        for source, summary in zip(state.request.summaries, summaries, strict=True):
            studies = with_summary(studies, summary, source.name, progress)
        state.studies = studies
    except MemoryError:
        raise InputError(
            "There is not enough memory for these data. Close other programs, or keep fewer features or samples."
        ) from None
    return state.studies


def read_and_settle(state: Import, progress: Progress) -> tuple[list[Summary], list[str]]:
    """Reads and joins the inputs, and settles which columns are the outcome, the study and the id."""
    if state.request.below_limit not in (None, LOW, GAP):
        raise InputError(f"{BELOW_LIMIT.option} takes {LOW} or {GAP}, not {quoted(state.request.below_limit or '')}.")
    summaries = _read_summaries(state)
    notes = _read(state, progress)
    if state.forgiving:
        _forget_absent_columns(state)
    files, sheets = ([state.profiles[i] for i in each] for each in (state.request.files, state.request.samples))
    state.datasets = join(files, sheets, state.request)
    on_columns = list(_settle_columns(state, summaries))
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


def _forget_absent_columns(state: Import) -> None:
    for role in COLUMN_ROLES:
        present = [name for name in role.names(state.request) if any(p.find(name) for p in state.profiles.values())]
        if len(present) < len(role.names(state.request)):
            state.request = role.given(state.request, present or None)


_EXCLUSIVE = (OUTCOME, STUDY, ID, GROUP, COVARIATE)
_GUESSES = (
    (OUTCOME, guesses.guess_outcome, "the outcome"),
    (STUDY, guesses.guess_study, "the column that names the studies"),
    (ID, guesses.guess_id, "the sample id: rows with the same id are one sample"),
)


def _settle_columns(state: Import, summaries: list[Summary]) -> Iterator[str]:
    """Afterwards the request names each column as the file spells it."""
    datasets = state.datasets
    if summaries and state.request.outcome is None and datasets[0].find(outcome := summaries[0].outcome):
        state.request = replace(state.request, outcome=outcome)
        yield f"Took {quoted(outcome)} as the outcome, as in the summary."
    for role, guess, meaning in _GUESSES:
        if getattr(state.request, role.key) is None:
            if name := guess(datasets, state.request):
                yield f"Took {quoted(name)} as {meaning}."
            elif role is STUDY and len(datasets) == 1:
                yield "Found no column that names studies, so all rows were taken as your own study."
            state.request = role.given(state.request, name)
        if role is OUTCOME:
            state.datasets = datasets = [with_events_merged(each, state.request) for each in datasets]
    for role in _EXCLUSIVE:
        spelt = [next((c.name for d in datasets if (c := d.find(name))), name) for name in role.names(state.request)]
        state.request = role.given(state.request, spelt if role.many else spelt[0]) if spelt else state.request
    request = state.request
    if request.id and not any(each.id_column(request.id) for each in datasets):
        datasets[0].require(request.id, ID.setting)
    for first, second in combinations(_EXCLUSIVE, 2):
        both = sorted(set(first.names(request)).intersection(second.names(request)))
        if both and second.setting and (first, second) != (ID, GROUP):
            cause = f"{quoted(both[0])} cannot be both the {first.label.lower()} and the {second.label.lower()}."
            raise NeedsChoice(cause, second.setting)


def _settle_classes(state: Import) -> list[str]:
    columns = list(outcome_columns(state.datasets, state.request.outcome or "").values())
    positive = state.request.positive
    if state.forgiving and positive and study_key(positive) not in map(study_key, class_counts(columns)):
        positive = None
    state.classes, notes = choose_classes(columns, positive)
    state.request = replace(state.request, positive=state.classes[1] if state.classes else positive)
    return notes


def _settle_studies(state: Import, summaries: list[Summary]) -> tuple[list[StudyRows], list[str]]:
    """The target, then the sources that can be used."""
    state.rows, set_aside = split_rows(state.datasets, state.request, state.classes)
    wanted = study_key(state.request.target or "")
    if wanted and wanted not in {study_key(each.name) for each in state.rows}:
        if state.forgiving:
            state.request = replace(state.request, target=None)
        elif wanted in {study_key(each.study) for each in summaries}:
            name = quoted(state.request.target or "")
            raise InputError(f"{name} is a summary, which can only be a source, not the target.")
    target, on_target = choose_target(state.rows, state.request)
    state.request = replace(state.request, target=target.name if target.parts else NEW_STUDY)
    sources, on_sources = usable_sources([each for each in state.rows if each is not target])
    outcome, planned = state.request.outcome or "", not target.size and bool(sources)
    waiting = {each: sum(len(part.rows) for part in each.unmeasured) for each in state.rows}
    if planned and target.parts:
        on_target.append(f"{quoted(target.name)} has no value for {quoted(outcome)} yet, so it was taken as planned.")
    if count := sum(size for each, size in waiting.items() if not (planned and each is target)):
        set_aside.insert(0, f"Set aside {counted(count, 'row')} with no value for {quoted(outcome)}.")
    if not (target.parts or sources):
        raise NeedsChoice(
            " ".join(["A new study can only be planned from other studies.", *on_sources]), Setting.TARGET
        )
    if not planned:
        check_target(target, outcome, len(state.rows) == 1, set_aside)
    return [target, *sources], set_aside + on_target + on_sources


def _settle_features(state: Import, rows: list[StudyRows]) -> tuple[Selection, bool, list[str]]:
    """Also settles the group, and says whether its labels span the studies."""
    own = sorted(rows[0].parts if rows[0].size else rows[0].unmeasured, key=lambda part: -len(part.rows))
    others = sorted(
        (part for each in rows[1:] for part in each.parts), key=lambda part: state.datasets.index(part.dataset)
    )
    datasets = list(dict.fromkeys(part.dataset for part in own + others))
    selection, notes = choose_features(datasets, state.request), []
    if state.request.group is None:
        state.request = replace(state.request, group=GroupFinder(rows, selection, state.request).guess())
        if group := state.request.group:
            selection = choose_features(datasets, state.request)
            notes.append(
                f"Took {quoted(group)} as the group: rows that share one are alike, so they are held out together."
            )
    if not (group := state.request.group):
        return selection, True, notes
    next((each for each in datasets if each.find(group)), datasets[0]).require(group, GROUP.setting)
    return selection, GroupFinder(rows, selection, state.request).spans_studies(group), notes
