"""The kinds of file that hold data, and the system's dialog that picks them."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.base.archive import SUMMARY_SUFFIX
from widgets import places

_TABLES = (
    "*.csv *.CSV *.tsv *.txt *.tab *.dat *.raw *.traw *.vcf *.gct *.shared *.gz *.xlsx *.xlsm *.xls *.ods "
    "*.sav *.zsav *.por *.dta *.sas7bdat *.xpt *.jdx *.JDX *.dx *.DX *.jcm"
)
DATA_PATTERNS = f"{_TABLES} *{SUMMARY_SUFFIX}"
FILE_FILTER = f"Tables ({_TABLES});;All files (*)"


def ask_for_files(parent: QWidget) -> list[Path]:
    return places.ask_to_open_several(parent, "Add files", f"Tables and summaries ({DATA_PATTERNS});;All files (*)")
