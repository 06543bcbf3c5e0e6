import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from engine.base.choices import NeedsChoice
from engine.base.errors import InputError
from engine.base.inputs import Input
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


def test_dates_are_no_features_and_truth_values_are_categories():
    rows = [
        [*ROWS[0], "when", "ok"],
        *([*row, datetime.date(2020, 1, day), day % 2 == 0] for day, row in enumerate(ROWS[1:], 1)),
    ]
    assert_holds(load(workbook({"Data": rows}), ignore=("ok",)), TABLE)
    assert load(workbook({"Data": rows})).feature_names[8:] == ("ok = True",)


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


def test_hidden_rows_and_columns_are_asked_about():
    def hide(sheet):
        sheet.row_dimensions[12].hidden = sheet.column_dimensions["E"].hidden = True

    with pytest.raises(NeedsChoice, match=r"1 hidden or filtered row and 1 hidden column.*--hidden"):
        load(workbook({"Data": ROWS}, hide))
    assert_holds(load(workbook({"Data": ROWS}, hide, use_hidden=True)), TABLE)
    assert_holds(load(workbook({"Data": ROWS}, hide, use_hidden=False)), TABLE.drop(index=10, columns="1102"))


def test_hiding_empty_rows_and_columns_raises_no_question():
    def hide(sheet):
        sheet.row_dimensions[40].hidden = True
        sheet.column_dimensions.group("M", "XFD", hidden=True)

    assert_holds(load(workbook({"Data": ROWS}, hide)), TABLE)


def test_a_formula_with_no_stored_result_says_to_save_in_excel():
    with pytest.raises(InputError, match=r"cell C5.*Open the file in Excel and save it"):
        load(workbook({"Data": ROWS}, lambda sheet: sheet.cell(5, 3, "=D5*2")))


def test_a_huge_duration_is_named_by_its_row():
    def spoil(sheet):
        sheet.cell(6, 5, 1e11).number_format = "[h]:mm:ss"

    with pytest.raises(InputError, match=r"[Rr]ow 6"):
        load(workbook({"Data": ROWS}, spoil))


def open_document(cell_attributes=None, row_attributes=None, tail="", **options):
    """A cell whose attributes are None is covered by a merged one."""

    def cell(value, attributes):
        if attributes is None:
            return "<table:covered-table-cell/>"
        kind = 'value-type="string"' if isinstance(value, str) else f'value-type="float" office:value="{value}"'
        return f"<table:table-cell {attributes} office:{kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row {(row_attributes or {}).get(row, '')}>"
        + "".join(cell(value, (cell_attributes or {}).get((row, place), "")) for place, value in enumerate(values))
        + "</table:table-row>"
        for row, values in enumerate(ROWS)
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="Data">{rows}{tail}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f"<office:document {spaces}><office:body>{table}</office:body></office:document>"
        )
    return file(stream.getvalue(), "data.ods", **options)


def test_merged_study_labels_and_filtered_rows_work_in_ods():
    merged = {(row, 1): None for row in range(1, 21)}
    merged |= {(1, 1): 'table:number-rows-spanned="8"', (9, 1): 'table:number-rows-spanned="12"'}
    assert_holds(load(open_document(merged)), TABLE)
    filtered = {9: 'table:visibility="filter"'}
    with pytest.raises(NeedsChoice, match="hidden or filtered"):
        load(open_document(merged, filtered))
    assert_holds(load(open_document(merged, filtered, use_hidden=False)), TABLE.drop(index=8))


def test_a_far_cell_in_ods_is_refused_but_far_formatting_is_not():
    empty = '<table:table-cell table:number-columns-repeated="16000"/>'
    gap = f'<table:table-row table:number-rows-repeated="1000000">{empty}</table:table-row>'
    assert_holds(load(open_document(tail=gap)), TABLE)
    far = f'<table:table-row>{empty}<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    with pytest.raises(InputError, match="stray cells"):
        load(open_document(tail=gap + far))


def test_a_file_that_excel_has_locked_says_so(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(InputError, match=r"data\.xlsx.*open in Excel"):
        load(Input.from_path(tmp_path / "data.xlsx"))
