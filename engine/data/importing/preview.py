"""An import as the window shows it: each file's table, each column's role, and the choices on offer."""

from dataclasses import dataclass, replace

from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted
from engine.base.progress import Progress
from engine.data.columns import roles
from engine.data.columns.guesses import standing_apart
from engine.data.columns.profile import Column, Kind
from engine.data.columns.request import NO_COLUMN, ImportRequest
from engine.data.importing.steps import Import, run_import
from engine.data.importing.table_cache import TableCache
from engine.data.reading.read_table import first_lines
from engine.data.reading.table import Table
from engine.data.reading.workbooks import NeedsSheet
from engine.data.studies import Studies

SAMPLE_ID, FEATURE, LEFT_OUT = (role.label.lower() for role in (roles.ID, roles.FEATURE, roles.IGNORE))


@dataclass(frozen=True, eq=False)
class FileView:
    """A file's table or, if it could not be read, its first lines."""

    input: Input
    is_sheet: bool
    table: Table | None = None
    columns: tuple[Column, ...] = ()
    roles: tuple[str, ...] = ()
    lines: tuple[tuple[int, str], ...] = ()
    worksheets: tuple[str, ...] = ()
    is_summary: bool = False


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
    """For each role that takes one name, the names on offer and how each is shown."""
    studies: Studies | None
    problem: InputError | None
    outcome_unconfirmed: bool = False

    @property
    def contents(self) -> str:
        if not self.studies:
            return ""
        count = len(self.studies.all)
        samples = counted(sum(study.size for study in self.studies.all), "sample")
        features = counted(len(self.studies.feature_names), "feature")
        return f"{samples} in {count} {'study' if count == 1 else 'studies'}, with {features}"


def look_over(request: ImportRequest, cache: TableCache | None, forgiving: bool, progress: Progress) -> Overview:
    """Import, and where the outcome is not evident, go on with the likeliest for the user to confirm."""
    state = run_import(request, progress, cache, forgiving=forgiving)
    problem = state.problem
    if isinstance(problem, NeedsChoice) and problem.setting is Setting.OUTCOME and problem.suggestion:
        trial = replace(state.asked, outcome=problem.suggestion)
        state = run_import(trial, progress, state.cache, forgiving=forgiving)
        return replace(_overview(state, progress), outcome_unconfirmed=True)
    return _overview(state, progress)


def _overview(state: Import, progress: Progress) -> Overview:
    columns = list({key: column for each in state.profiles.values() for key, column in each.columns.items()}.values())
    # Among 20,000 genes, the few columns that are not genes come first.
    columns = list(dict.fromkeys([*standing_apart(columns), *columns]))
    request, names = state.request, {column.name: column.name for column in columns}
    sizes = {each.name: each.size for each in state.rows}
    sizes |= {study.name: study.size for study in state.studies.with_rows} if state.studies else {}
    numeric = [column.name for column in columns if column.kind in (Kind.NUMBER, Kind.ROW_NUMBER)]
    choices = {
        "outcome": {name: name for name in (*numeric, *roles.OUTCOME.names(request))},
        "study": {NO_COLUMN: "(each file is a study)" if request.files[1:] else "(none: all one study)"} | names,
        "target": {name: f"{name} ({size:,})" for name, size in sizes.items()},
        "id": {NO_COLUMN: "(none)"} | names | {name: name for name in roles.ID.names(request)},
    }
    unread = next((each for each in state.request.samples + state.request.files if each not in state.profiles), None)
    files = tuple(_file_view(state, each, each == unread, progress) for each in request.inputs)
    return Overview(state.asked, request, state.cache, files, choices, state.studies, state.problem)


def _file_view(state: Import, source: Input, failed: bool, progress: Progress) -> FileView:
    request, is_sheet = state.request, source in state.request.samples
    if source in request.summaries:
        return FileView(source, False, is_summary=True)
    if source not in state.profiles:
        worksheets = state.problem.sheets if failed and isinstance(state.problem, NeedsSheet) else ()
        lines = tuple(first_lines(source, progress)) if failed and not worksheets else ()
        return FileView(source, is_sheet, lines=lines, worksheets=worksheets)
    found = state.profiles[source]
    given = (role for role in reversed(roles.COLUMN_ROLES) if role is not roles.FEATURE)
    uses = {c: role.label.lower() for role in given for name in role.names(request) if (c := found.find(name))}
    uses |= {ids: SAMPLE_ID for each in state.datasets if state.studies and (ids := each.id_column(request.id))}
    asked = set(request.features)
    used = {feature.key for feature in state.studies.features} if state.studies else None

    def role(column: Column) -> str:
        offered = column.name in asked or (column.is_measurement and not is_sheet)
        return uses.get(column) or (FEATURE if offered and (used is None or column.key in used) else LEFT_OUT)

    # Columns with a role come first, where they can be seen.
    columns = tuple(sorted(found.columns.values(), key=lambda column: uses.get(column, LEFT_OUT) == LEFT_OUT))
    return FileView(source, is_sheet, found.table, columns, tuple(map(role, columns)), worksheets=found.table.sheets)
