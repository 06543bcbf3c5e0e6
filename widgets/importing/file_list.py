"""The names of the open files, and the dialog that picks more."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.base.archive import SUMMARY_SUFFIX
from engine.presentation.importing.preview import FileView
from widgets import places
from widgets.text import plain_tip

_TABLES = (
    "*.csv *.CSV *.tsv *.txt *.tab *.dat *.raw *.traw *.vcf *.gct *.shared *.gz *.xlsx *.xlsm *.xls *.ods "
    "*.sav *.zsav *.por *.dta *.sas7bdat *.xpt *.jdx *.JDX *.dx *.DX *.jcm"
)
DATA_PATTERNS = f"{_TABLES} *{SUMMARY_SUFFIX}"
FILE_FILTER = f"Tables ({_TABLES});;All files (*)"
_MOST_ROWS = 4


def ask_for_files(parent: QWidget) -> list[Path]:
    return places.ask_to_open_several(parent, "Add files", f"Tables and summaries ({DATA_PATTERNS});;All files (*)")


class FileList(QListWidget):
    """As tall as its few files need."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Files")
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.show_files(())

    def show_files(self, views: Sequence[FileView]) -> None:
        self.clear()
        for view in views:
            name = view.table.file if view.table else view.input.name
            item = QListWidgetItem(name + {"samples": " (sample sheet)", "models": " (model)"}.get(view.kind, ""), self)
            item.setToolTip(plain_tip(str(view.input.path or name)))
        row_height = max(self.sizeHintForRow(0), self.fontMetrics().height())
        self.setFixedHeight(min(_MOST_ROWS, max(1, len(views))) * row_height + 2 * self.frameWidth() + 2)
