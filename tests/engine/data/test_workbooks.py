import datetime
import io

import openpyxl
import pytest

from engine.base.choices import NeedsChoice
from engine.base.errors import InputError
from tests.engine.data.lab_tables import (
    assert_holds,
    file,
    guess,
    load,
    study_table,
)

TABLE = study_table()
ROWS = [list(TABLE.columns), *TABLE.to_numpy().tolist()]


def workbook(sheets, change=None, **options):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    stream = io.BytesIO()
    book.save(stream)
    return file(stream.getvalue(), "data.xlsx", **options)


def test_the_only_sheet_with_a_table_is_taken():
    assert_holds(load(workbook({"Notes": [["Measured in", 2020]], "Data": ROWS, "Blank": []})), TABLE)


def test_two_tables_are_asked_about():
    sheets = {"First": ROWS[:15], "Second": ROWS}
    with pytest.raises(NeedsChoice, match=r'"First" and "Second".*--sheet'):
        load(workbook(sheets))
    assert_holds(load(workbook(sheets, sheet="second")), TABLE)


def test_worksheets_name_their_studies():
    sheets = {site: [[row[0], *row[2:]] for row in ROWS if row[1] in ("site", site)] for site in ("Zürich", "Lyon")}
    assert_holds(guess(*(workbook(sheets, sheet=name) for name in sheets)), TABLE)


def test_an_offset_table_with_numeric_names_and_merged_labels():
    rows = [[], [None, "Title"], [None, *ROWS[0][:3], *map(int, ROWS[0][3:])], *([None, *row] for row in ROWS[1:])]

    def merge(sheet):
        sheet.merge_cells("C4:C11")
        sheet.merge_cells("C12:C23")

    assert_holds(load(workbook({"Data": rows}, merge)), TABLE)


def test_numbers_typed_as_text_beside_real_ones():
    rows = [ROWS[0], *([*row[:4], str(row[4]).replace(".", ","), *row[5:]] for row in ROWS[1:])]
    assert_holds(load(workbook({"Data": rows})), TABLE)


def test_dates_and_truth_values_are_no_features():
    rows = [
        [*ROWS[0], "when", "ok"],
        *([*row, datetime.date(2020, 1, day), day % 2 == 0] for day, row in enumerate(ROWS[1:], 1)),
    ]
    assert_holds(load(workbook({"Data": rows})), TABLE)


def test_a_number_that_the_spreadsheet_made_a_date_is_named_by_its_row():
    def spoil(sheet):
        sheet["E6"] = datetime.date(2020, 5, 1)

    with pytest.raises(InputError, match='row 6, column "1102", holds "2020-05-01'):
        load(workbook({"Data": ROWS}, spoil))


def test_a_far_cell_is_refused_but_far_formatting_is_not():
    with pytest.raises(InputError, match="stray cells"):
        load(workbook({"Data": ROWS}, lambda sheet: sheet.cell(9000, 16000, "x")))

    def format_far_cell(sheet):
        sheet.cell(9000, 16000).number_format = "0.00"

    assert_holds(load(workbook({"Data": ROWS}, format_far_cell)), TABLE)
