"""An import as the window shows it: each file's table, each column's role, and the choices on offer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted
from engine.base.progress import Progress
from engine.data.cells.table import Table
from engine.data.choices import roles
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column
from engine.data.formats.registry import first_lines, format_of
from engine.data.formats.workbooks import NeedsSheet
from engine.data.importing import Import, run_import
from engine.data.names import wavelength
from engine.data.reading.table_cache import TableCache
from engine.data.sources.models import model_columns
from engine.data.studies import Studies
from engine.data.tasks import Task
from engine.presentation.importing.role_choices import role_choices
from engine.presentation.importing.table_marks import TableMarks, table_marks

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SAMPLE_ID, FEATURE, LEFT_OUT = (role.label.lower() for role in (roles.ID, roles.FEATURE, roles.IGNORE))
COVARIATE = roles.COVARIATE.label.lower()


@dataclass(frozen=True, eq=False)
class FileView:
    """A file's table or, if it could not be read, its first lines."""

    input: Input
    kind: str
    """The field of the request that lists it: "files", "samples", "summaries" or "models"."""
    table: Table | None = None
    columns: tuple[Column, ...] = ()
    roles: tuple[str, ...] = ()
    lines: tuple[tuple[int, str], ...] = ()
    worksheets: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    """The columns as they stand in the file, if it is narrow enough to be a long table."""
    marks: TableMarks | None = None

    @property
    def name(self) -> str:
        name = self.table.file if self.table else self.input.name
        return name + {"samples": " (sample sheet)", "models": " (model)"}.get(self.kind, "")

    @property
    def is_workbook(self) -> bool:
        return bool(self.worksheets or self.input.options.sheet) or self.input.name.lower().endswith(_WORKBOOKS)

    def changeable(self, columns: list[Column], *, to_features: bool) -> list[str]:
        """Returns the columns that can become features, or be left out. Of several, those with a role are spared."""
        role_of = dict(zip(self.columns, self.roles, strict=True))

        def can(column: Column) -> bool:
            usable = column.is_measurement or column.is_label
            return role_of[column] == LEFT_OUT and usable if to_features else role_of[column] in (FEATURE, LEFT_OUT)

        return [column.name for column in columns if len(columns) == 1 or can(column)]

    @property
    def is_stored(self) -> bool:
        """Says whether it can be read in only one way, as a summary, a project's copy or an SPSS file can."""
        return self.kind == "summaries" or (self.table is not None and not format_of(self.input).has_options)


@dataclass(frozen=True, eq=False)
class Overview:
    asked: ImportRequest
    """The user's own choices, with the inputs as they were read. Changes start from this one."""
    request: ImportRequest
    """With every guess filled in."""
    cache: TableCache
    files: tuple[FileView, ...]
    """In the order of `request.inputs`."""
    choices: dict[str, dict[str, str]]
    """For each role of the form that these data call for, the names on offer and how each is shown."""
    studies: Studies | None
    problem: InputError | None
    outcome_unconfirmed: bool = False
    tasks: tuple[Task, ...] = ()
    """One for each target and each outcome or class. The first has the `studies`."""

    @property
    def contents(self) -> str:
        if not self.studies:
            return ""
        count = sum(bool(study.size) for study in self.studies.all)
        samples = counted(sum(study.size for study in self.studies.all), "sample")
        features = counted(len(self.studies.feature_names), "feature")
        return f"{samples} in {count} {'study' if count == 1 else 'studies'}, with {features}"


def look_over(
    request: ImportRequest, cache: TableCache | None, forgiving: bool, progress: Progress, *, cautious: bool = True
) -> Overview:
    """Imports and, where the outcome is not evident, goes on with the likeliest for the user to confirm."""
    state = run_import(request, progress, cache, forgiving=forgiving, cautious=cautious)
    problem = state.problem
    if isinstance(problem, NeedsChoice) and problem.setting is Setting.OUTCOME and problem.suggestion:
        trial = replace(state.trace.asked, outcome=problem.suggestion)
        state = run_import(trial, progress, state.cache, forgiving=forgiving)
        # The outcome stays open through any other change, until the user has named it.
        asked = replace(state.trace.asked, outcome=None)
        return replace(_overview(state, progress), asked=asked, outcome_unconfirmed=True)
    return _overview(state, progress)


def _overview(state: Import, progress: Progress) -> Overview:
    request = state.request
    tables = (*request.samples, *request.files, *request.models)
    failed = next((source for source in tables if source not in state.trace.profiles), None)
    files = tuple(_file_view(state, source, source == failed, progress) for source in request.inputs)
    asked, offers = state.trace.asked, role_choices(state)
    return Overview(asked, request, state.cache, files, offers, state.studies, state.problem, tasks=state.tasks)


def _file_view(state: Import, source: Input, failed: bool, progress: Progress) -> FileView:
    kind = next(kind for kind in ("samples", "summaries", "models", "files") if source in getattr(state.request, kind))
    titles = state.cache.titles(source)
    if source not in state.trace.profiles:
        worksheets = state.problem.sheets if failed and isinstance(state.problem, NeedsSheet) else ()
        lines = tuple(first_lines(source, progress)) if failed and not worksheets else ()
        return FileView(source, kind, lines=lines, worksheets=worksheets, titles=titles)
    profile = state.trace.profiles[source]
    table, columns = profile.table, tuple(profile.columns.values())
    if kind == "models":
        meanings = model_columns(profile, state.studies) if state.studies else {}
        shown = tuple(meanings.get(column, LEFT_OUT) for column in columns)
        return FileView(source, kind, table, columns, shown, worksheets=table.sheets)
    special, features = _special_roles(state, source), _features(state, source, kind)
    apart = set(state.studies.set_apart if state.studies else ())

    def prominence(column: Column) -> tuple[bool, bool]:
        """Columns with a role come first, where they can be seen, and then those that were set apart."""
        return special.get(column, LEFT_OUT) == LEFT_OUT, column.name not in apart

    columns = tuple(sorted(columns, key=prominence))
    uses = dict.fromkeys(features, FEATURE) | special
    shown = tuple(uses.get(column, LEFT_OUT) for column in columns)
    return FileView(source, kind, table, columns, shown, (), table.sheets, titles, table_marks(state, table))


def _special_roles(state: Import, source: Input) -> dict[Column, str]:
    """Returns the role of each of the file's columns that has been given one, other than that of a feature."""
    request, profile = state.request, state.trace.profiles[source]
    uses: dict[Column, str] = {}
    for role in reversed(roles.COLUMN_ROLES):
        if role is not roles.FEATURE:
            uses |= dict.fromkeys(filter(None, map(profile.find, role.names(request))), role.label.lower())
    if state.studies:
        ids = (column for data in state.trace.datasets for column in (*data.joined_by, data.id_column(request.id)))
        places = {column.place for column in ids if column and column.table.input == source}
        uses |= {column: SAMPLE_ID for column in profile.columns.values() if column.place in places}
    for covariate in state.reading.covariates if state.reading else ():
        if column := profile.find(covariate.column_name):
            uses[column] = COVARIATE
    return uses


def _features(state: Import, source: Input, kind: str) -> Iterator[Column]:
    """Yields the file's columns that are features or, while the import has a problem, that could be."""
    asked, is_first = set(state.request.features), source == state.request.files[0]
    used = {feature.key for feature in state.studies.features} if state.studies else set()
    for column in state.trace.profiles[source].columns.values():
        usable = column.is_measurement or column.is_label or column.key in used
        if column.name not in asked and not (usable and kind == "files"):
            continue
        # Another file's spectra are resampled at the first one's wavelengths.
        if not state.studies or column.key in used or (not is_first and wavelength(column.key) is not None):
            yield column
