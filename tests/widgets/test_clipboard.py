import pytest
from PySide6.QtCore import QMimeData

from engine.base.errors import InputError
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies
from widgets.clipboard import EXCEL_FORMAT, Copied

WORKBOOK = """<?xml version="1.0"?>
<?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
 <Worksheet ss:Name="Sheet1"><Table>{}</Table></Worksheet>
</Workbook>\0"""


def cell(value, kind="Number", marks=""):
    return f'<Cell {marks}><Data ss:Type="{kind}">{value}</Data></Cell>'


def row(*cells, marks=""):
    return f"<Row {marks}>{''.join(cells)}</Row>"


@pytest.fixture
def paste(qapp):
    def copy_and_paste(excel=None, page=None):
        copied = QMimeData()
        copied.setText("y\tx\n0.1\t0.2\n")
        if excel:
            copied.setData(EXCEL_FORMAT, WORKBOOK.format(excel).encode())
        if page:
            copied.setHtml(page)
        qapp.clipboard().setMimeData(copied)
        return Copied.now().added_to(ImportRequest(()))

    yield copy_and_paste
    qapp.clipboard().clear()


def cells(request):
    return [line.split("\t") for line in request.files[0].origin.decode().splitlines()]


def test_excels_values_are_analysed_and_no_decimal_is_taken_for_thousands(paste):
    outcomes, counts = [n + 1 / 7 for n in range(6)], [12, 1.234, 56, 987, 2.125, 40]
    body = "".join(row(cell(f"{y:.17g}"), cell(x)) for y, x in zip(outcomes, counts, strict=True))
    target = load_studies(paste(row(cell("y", "String"), cell("count", "String")) + body)).target
    assert dict(zip(target.outcome, target.features[:, 0], strict=True)) == dict(zip(outcomes, counts, strict=True))


def test_excels_cells_keep_their_places_and_hidden_ones_stay_out(paste):
    noted = '<Cell><Comment><ss:Data>a note</ss:Data></Comment><ss:Data ss:Type="String">Zü<B>rich</B></ss:Data></Cell>'
    table = [
        '<Column ss:Index="5" ss:Hidden="1" ss:Span="1"/>',
        row(cell("1100.0999999999999"), noted, cell(1, "Boolean"), cell("2026-03-01T00:00:00.000", "DateTime")),
        row(cell(9), marks='ss:Hidden="1"'),
        row(cell("wide", "String", 'ss:MergeAcross="1"'), cell("#N/A", "Error")),
        row(cell("1.5E-7", marks='ss:Index="4"'), cell(9), cell(9), marks='ss:Index="1000000"'),
    ]
    assert cells(paste("".join(table))) == [
        ["1100.1", "Zürich", "TRUE", "2026-03-01"],
        ["wide", "", "#N/A", ""],
        ["", "", "", "1.5e-07"],
    ]


def test_libreoffices_numbers_are_exact_and_its_dates_stay_dates(paste):
    page = """<table>
    <tr><td rowspan=2 align="left"><b>a &amp; b</b></td><td colspan="2">wide</td><td><br></td></tr>
    <tr><td sdval="0,123456789" sdnum="1031;0;0,00%">12,35%</td>
        <td sdval="46082" sdnum="1031;0;TT.MM.JJJJ">01.03.2026</td>
        <td sdval="2.25" sdnum="1033;0;0.0 &quot;MM&quot;;[RED]-0.0">2.3 MM</td></tr></table>"""
    assert cells(paste(page=page)) == [["a & b", "wide", "", ""], ["a & b", "0.123456789", "01.03.2026", "2.25"]]


def test_a_web_pages_table_is_pasted_as_its_text(paste):
    assert cells(paste(page="<table><tr><td>other</td></tr></table>")) == [["y", "x"], ["0.1", "0.2"]]


def test_cells_that_cannot_be_read_exactly_are_not_pasted_rounded(paste):
    with pytest.raises(InputError, match="Save the workbook"):
        paste("<Row>")
