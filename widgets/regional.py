"""How the spreadsheet on this computer expects a CSV file to be written."""

import sys

from PySide6.QtCore import QLocale, QSettings

from engine.base.csv_output import COMMA, POINT, CsvStyle


def spreadsheet_style() -> CsvStyle:
    usual = COMMA if QLocale().decimalPoint() == "," else POINT
    listed = _list_separator()
    return CsvStyle(listed, usual.decimal) if len(listed) == 1 and listed != usual.decimal else usual


def _list_separator() -> str:
    """Returns the system's list separator.

    Excel on Windows splits at this, which in Switzerland is a semicolon although the decimal mark is a point.
    """
    if sys.platform != "win32":
        return ""
    regional = QSettings(r"HKEY_CURRENT_USER\Control Panel\International", QSettings.Format.NativeFormat)
    return str(regional.value("sList", ""))
