"""An import as the window shows it: each file's table, each column's role, and the choices on offer."""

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
        """Of several columns, those with no other role that can become features, or be left out."""
        role_of = dict(zip(self.columns, self.roles, strict=True))

        def can(column: Column) -> bool:
            usable = column.is_measurement or column.is_label
            return role_of[column] == LEFT_OUT and usable if to_features else role_of[column] in (FEATURE, LEFT_OUT)

        return [column.name for column in columns if len(columns) == 1 or can(column)]

    @property
    def is_stored(self) -> bool:
        """Whether it can be read in only one way, as a summary, a project's copy or an SPSS file can."""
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
    """Import, and where the outcome is not evident, go on with the likeliest for the user to confirm."""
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
    unread = next(
        (each for each in request.samples + request.files + request.models if each not in state.trace.profiles), None
    )
    files = tuple(_file_view(state, each, each == unread, progress) for each in request.inputs)
    offers = role_choices(state)
    return Overview(
        state.trace.asked, request, state.cache, files, offers, state.studies, state.problem, False, state.tasks
    )


def _file_view(state: Import, source: Input, failed: bool, progress: Progress) -> FileView:
    request = state.request
    kind = next(each for each in ("samples", "summaries", "models", "files") if source in getattr(request, each))
    if source not in state.trace.profiles:
        worksheets = state.problem.sheets if failed and isinstance(state.problem, NeedsSheet) else ()
        lines = tuple(first_lines(source, progress)) if failed and not worksheets else ()
        return FileView(source, kind, lines=lines, worksheets=worksheets, titles=state.cache.titles(source))
    found = state.trace.profiles[source]
    if kind == "models":
        meanings, columns = model_columns(found, state.studies) if state.studies else {}, tuple(found.columns.values())
        shown = tuple(meanings.get(column, LEFT_OUT) for column in columns)
        return FileView(source, kind, found.table, columns, shown, worksheets=found.table.sheets)
    given = (role for role in reversed(roles.COLUMN_ROLES) if role is not roles.FEATURE)
    uses = {c: role.label.lower() for role in given for name in role.names(request) if (c := found.find(name))}
    joins = (
        {(c.table.input, c.place) for d in state.trace.datasets for c in (*d.joined_by, d.id_column(request.id)) if c}
        if state.studies
        else ()
    )
    uses |= {column: SAMPLE_ID for column in found.columns.values() if (source, column.place) in joins}
    adjusted = state.reading.covariates if state.reading else ()
    uses |= {c: COVARIATE for covariate in adjusted if (c := found.find(covariate.column_name))}
    asked, apart = set(request.features), set(state.studies.set_apart if state.studies else ())
    used = {feature.key for feature in state.studies.features} if state.studies else None

    def resampled(column: Column) -> bool:
        return source != request.files[0] and wavelength(column.key) is not None

    def role(column: Column) -> str:
        usable = column.is_measurement or column.is_label or column.key in (used or ())
        offered = column.name in asked or (usable and kind == "files")
        return uses.get(column) or (
            FEATURE if offered and (used is None or column.key in used or resampled(column)) else LEFT_OUT
        )

    # Columns with a role come first, where they can be seen.
    columns = tuple(
        sorted(found.columns.values(), key=lambda c: (uses.get(c, LEFT_OUT) == LEFT_OUT, c.name not in apart))
    )
    return FileView(
        source,
        kind,
        found.table,
        columns,
        tuple(map(role, columns)),
        (),
        found.table.sheets,
        state.cache.titles(source),
        table_marks(state, found.table),
    )
