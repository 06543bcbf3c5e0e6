"""The choices on how one file is read."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.base.inputs import NO_HEADER, SEPARATORS
from engine.data.formats.delimited_text import ENCODINGS
from engine.presentation.importing.preview import FileView
from widgets.importing.choice_box import ChoiceBox

EVERY_WORKSHEET = "*"
"""No worksheet can have this name."""

_OPTIONS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "sheet": ("Worksheet", "The sheet of the workbook that holds the table.", {}),
    "use_hidden": (
        "Hidden cells",
        "Whether the rows and columns that are hidden or filtered out count.",
        {False: "Leave them out", True: "Use them"},
    ),
    "separator": (
        "Separator",
        "The character between one cell and the next.",
        {character: name.capitalize() for name, character in SEPARATORS.items()},
    ),
    "decimal": (
        "Decimal mark",
        "The character between a number's whole part and its fraction.",
        {".": "Point (1.5)", ",": "Comma (1,5)"},
    ),
    "encoding": ("Encoding", "How the file stores letters; change it if accented names look wrong.", ENCODINGS),
    "header_row": (
        "Header row",
        "The row of the file that holds the column names.",
        {NO_HEADER: "No header"} | {number: f"Row {number}" for number in range(1, 201)},
    ),
    "samples_in_columns": (
        "Samples are in",
        "Whether each sample is a row of the file or, as in many omics tables, a column.",
        {False: "Rows", True: "Columns"},
    ),
    "assays": (
        "Assays are in",
        "In a table with a row for each sample and assay, the column of the assays.",
        {},
    ),
    "values": ("Values are in", "In such a table, the column of the measurements.", {}),
}


class ReadingForm(QWidget):
    chosen = Signal(str, object)
    """A field of `ReadOptions`, and the value picked for it."""
    kind_chosen = Signal(str)
    """A `FileView.kind`."""

    def __init__(self) -> None:
        super().__init__()
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.kind = ChoiceBox(
            "Contents",
            "A data file holds the features; a sample sheet adds each sample's outcome or study to it; "
            "a model lists features and their coefficients.",
        )
        self.kind.add_to(self.form)
        self.kind.chosen.connect(self.kind_chosen.emit)
        self.boxes = {option: ChoiceBox(title, tip, "Automatic") for option, (title, tip, _) in _OPTIONS.items()}
        self.boxes["use_hidden"].setPlaceholderText("Choose…")
        for option, box in self.boxes.items():
            box.add_to(self.form)
            box.chosen.connect(partial(self.chosen.emit, option))

    def show_file(self, view: FileView, among_several: bool) -> None:
        self.kind.offer({"files": "Data", "samples": "A sample sheet", "models": "A published model"}, view.kind)
        self.form.setRowVisible(self.kind, among_several or view.kind != "files")
        for option, box in self.boxes.items():
            current, choices = getattr(view.input.options, option), _OPTIONS[option][2]
            if option == "sheet":
                choices = {name: name for name in view.worksheets}
                choices |= {EVERY_WORKSHEET: "All, each as a study"} if len(choices) > 1 else {}
            if option in ("assays", "values"):
                choices = {"": "(none: a row is a sample)"} if option == "assays" else {}
                choices |= {name: name for name in view.titles}
                current = "" if option == "assays" and view.table and not current else current
            if current is not None and current not in choices:
                choices = choices | {current: str(current)}
            box.offer(choices, current)
        self.form.setRowVisible(self.boxes["sheet"], view.is_workbook)
        asked = view.input.options.use_hidden is not None or not (view.table or view.worksheets)
        self.form.setRowVisible(self.boxes["use_hidden"], view.is_workbook and asked)
        self.form.setRowVisible(self.boxes["assays"], bool(view.titles) and view.kind == "files")
        self.form.setRowVisible(
            self.boxes["values"], bool(view.titles and (view.input.options.assays or not view.table))
        )
        for option in ("separator", "encoding"):
            self.form.setRowVisible(self.boxes[option], not view.is_workbook)
        self.kind.setEnabled(view.kind != "summaries")
        for box in self.boxes.values():
            box.setEnabled(not view.is_stored)
