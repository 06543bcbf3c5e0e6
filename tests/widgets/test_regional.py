from functools import partial

import pytest
from PySide6.QtCore import QLocale

from engine.base.csv_output import CsvStyle
from widgets import regional


@pytest.mark.parametrize(
    ("locale", "windows_lists_with", "marks"),
    [("en_US", "", ",."), ("fr_FR", "", ";,"), ("de_CH", ";", ";."), ("de_DE", ",", ";,")],
)
def test_the_style_follows_the_system(request, monkeypatch, locale, windows_lists_with, marks):
    request.addfinalizer(partial(QLocale.setDefault, QLocale()))
    QLocale.setDefault(QLocale(locale))
    monkeypatch.setattr(regional, "_list_separator", lambda: windows_lists_with)
    assert regional.spreadsheet_style() == CsvStyle(*marks)
