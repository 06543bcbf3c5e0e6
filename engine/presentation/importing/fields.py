"""The drop-down lists of the import: one for each role, and one for each choice on how a file is read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from engine.base.choices import Setting
from engine.base.inputs import NO_HEADER, SEPARATORS
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import COLUMN, COVARIATE, CUT, MORE_TARGETS, ONLY, ROLES, TARGET, Role
from engine.data.formats.delimited_text import ENCODINGS
from engine.presentation.importing.preview import FileView, Overview
from engine.presentation.text.picks import Pick, RequestEdit, RoleChange, TickedNames

_EVERY_WORKSHEET = "*"
"""No worksheet can have this name."""
_READING = "the change to how the file is read"


@dataclass(frozen=True, eq=False)
class Field:
    key: str
    label: str
    tip: str
    offers: Mapping[Any, str]
    """The text for each value."""
    current: object
    change: Callable[[Any], RoleChange | RequestEdit | TickedNames]
    """Returns the change that picking a value asks for."""
    settings: tuple[Setting | None, ...] = ()
    """Those of the problems that it can settle."""
    placeholder: str = "Choose…"
    face: str = ""
    """What stands for the current value in a sentence, where that is not its name."""

    def picks(self) -> list[Pick]:
        return [Pick(text, self.change(value), value == self.current) for value, text in self.offers.items()]


@dataclass(frozen=True)
class _ReadOption:
    label: str
    tip: str
    setting: Setting | None
    offers: Mapping[Any, str]


_READ_OPTIONS = {
    "sheet": _ReadOption("Worksheet", "The sheet of the workbook that holds the table.", Setting.SHEET, {}),
    "use_hidden": _ReadOption(
        "Hidden cells",
        "Whether the rows and columns that are hidden or filtered out count.",
        Setting.HIDDEN,
        {False: "Leave them out", True: "Use them"},
    ),
    "separator": _ReadOption(
        "Separator",
        "The character between one cell and the next.",
        Setting.SEPARATOR,
        {character: name.capitalize() for name, character in SEPARATORS.items()},
    ),
    "decimal": _ReadOption(
        "Decimal mark",
        "The character between a number's whole part and its fraction.",
        Setting.DECIMAL,
        {".": "Point (1.5)", ",": "Comma (1,5)"},
    ),
    "encoding": _ReadOption(
        "Encoding", "How the file stores letters; change it if accented names look wrong.", Setting.ENCODING, ENCODINGS
    ),
    "header_row": _ReadOption(
        "Header row",
        "The row of the file that holds the column names.",
        Setting.HEADER,
        {NO_HEADER: "No header"} | {number: f"Row {number}" for number in range(1, 201)},
    ),
    "samples_in_columns": _ReadOption(
        "Samples are in",
        "Whether each sample is a row of the file or, as in many omics tables, a column.",
        None,
        {False: "Rows", True: "Columns"},
    ),
    "assays": _ReadOption(
        "Assays are in", "In a table with a row for each sample and assay, the column of the assays.", None, {}
    ),
    "values": _ReadOption("Values are in", "In such a table, the column of the measurements.", Setting.VALUES, {}),
}
_ALSO_SETTLES = {"cut": Setting.GRADES, "outcome": Setting.SCANS, "positive": Setting.CLASSES, "status": Setting.TIMED}


def role_fields(overview: Overview) -> Iterator[Field]:
    """Yields a field for each role that these data call for."""
    for role in ROLES.values():
        if role.setting and role.key in overview.choices:
            yield role_field(role, overview)
    if overview.request.samples:
        yield Field(
            "by_row_order",
            "Match by",
            "How each row of a sample sheet finds its sample in the data.",
            {False: "Sample id", True: "Row order"},
            overview.request.by_row_order,
            lambda by_order: RequestEdit("the change of matching", partial(edits.with_matching, by_row_order=by_order)),
            (Setting.ROW_ORDER,),
        )


def role_field(role: Role, overview: Overview) -> Field:
    offers, current = overview.choices.get(role.key, {}), getattr(overview.request, role.key)
    if role.many:
        # The box shows all that are chosen, and picking a name adds it or takes it away.
        names = role.names(overview.request)
        adjusted = overview.studies.covariates if overview.studies and role is COVARIATE else ()
        in_force = dict.fromkeys([*names, *(covariate.column_name for covariate in adjusted)])
        if role is MORE_TARGETS and overview.request.each_target:
            in_force = {"Every study in turn": None}
        shown = ", ".join(in_force) or ("(all rows)" if role is ONLY else "(none)")
        rest = {name: text for name, text in offers.items() if name not in names}
        offers, current = {"": shown} | {name: f"Remove {name}" for name in names} | rest, ""
    elif role is CUT:
        current = current or ""
    label = f"{role.label}s" if role.many and (role.takes == COLUMN or role.follows) else role.label
    return Field(
        role.key,
        "Your study" if role is TARGET else label,
        f"{role.help[0].upper()}{role.help[1:]}.",
        offers,
        current,
        partial(_target_change, overview.request) if role is TARGET else partial(RoleChange, role.key),
        () if role.follows else (role.setting, _ALSO_SETTLES.get(role.key)),
    )


def _target_change(settled: ImportRequest, name: str) -> RequestEdit:
    """Returns the edit that names the target.

    Whoever names their study also confirms the column of its name, so both stand when a file is added.
    """

    def with_target(request: ImportRequest) -> ImportRequest:
        return replace(request, study=request.study or settled.study or request.study, target=name)

    return RequestEdit("the change of your study", with_target)


def reading_fields(view: FileView, among_several: bool) -> Iterator[Field]:
    """Yields a field for each choice that bears on how this file is read."""
    if view.kind != "summaries" and (among_several or view.kind != "files"):
        yield Field(
            "contents",
            "Contents",
            "A data file holds the features; a sample sheet adds each sample's outcome or study to it; "
            "a model lists features and their coefficients.",
            {"files": "Data", "samples": "A sample sheet", "models": "A published model"},
            view.kind,
            lambda kind: RequestEdit(_READING, partial(edits.as_kind, source=view.input, kind=kind)),
        )
    for key, option in _READ_OPTIONS.items():
        if view.is_stored or not _applies(key, view):
            continue
        offers, current = dict(option.offers) or _names_on_offer(key, view), getattr(view.input.options, key)
        if key == "assays" and view.table and not current:
            current = ""
        if current is not None and current not in offers:
            offers[current] = str(current)
        change = partial(_reading_change, view, key)
        placeholder = "Automatic" if view.table else "Choose…"
        yield Field(key, option.label, option.tip, offers, current, change, (option.setting,), placeholder)


def _applies(key: str, view: FileView) -> bool:
    options = view.input.options
    match key:
        case "sheet":
            return view.is_workbook
        case "use_hidden":
            return view.is_workbook and (options.use_hidden is not None or not (view.table or view.worksheets))
        case "separator" | "encoding":
            return not view.is_workbook
        case "assays":
            return bool(view.titles) and view.kind == "files"
        case "values":
            return bool(view.titles and (options.assays or not view.table))
    return True


def _names_on_offer(key: str, view: FileView) -> dict[Any, str]:
    if key == "sheet":
        every = {_EVERY_WORKSHEET: "All, each as a study"} if len(view.worksheets) > 1 else {}
        return {name: name for name in view.worksheets} | every
    none = {"": "(none: a row is a sample)"} if key == "assays" else {}
    return none | {name: name for name in view.titles}


def _reading_change(view: FileView, key: str, value: object) -> RequestEdit:
    if key == "sheet" and value == _EVERY_WORKSHEET:
        return RequestEdit(_READING, partial(edits.with_every_worksheet, source=view.input, names=view.worksheets))
    return RequestEdit(_READING, partial(edits.with_option, source=view.input, option=key, value=value))
