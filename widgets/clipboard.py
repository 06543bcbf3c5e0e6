"""The table on the clipboard. Its plain text has only the digits on show, so a spreadsheet's own form comes first."""

import csv
import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError, iterparse

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest

EXCEL_FORMAT = 'application/x-qt-windows-mime;value="XML Spreadsheet"'
_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_WITH_COMMA = re.compile(r"[-+]?[\d.]+,\d+")
_Row = dict[int, str]
"""The text of each filled cell, by its column."""


@dataclass(frozen=True)
class Copied:
    """Only the main thread may read the clipboard. The slow part, `table`, can run on any."""

    excel: bytes
    page: str
    text: str

    @classmethod
    def now(cls) -> "Copied":
        copied = QGuiApplication.clipboard().mimeData() or QMimeData()
        if copied.hasFormat(EXCEL_FORMAT):
            return cls(bytes(copied.data(EXCEL_FORMAT).data()).partition(b"\0")[0], "", copied.text())
        return cls(b"", copied.html(), copied.text())

    def _exact_rows(self) -> Iterator["_Row"]:
        """Yields the cells' unrounded values, where the spreadsheet has put them on the clipboard."""
        if self.excel:
            yield from _excel_rows(self.excel)
        elif ' sdval="' in self.page:
            yield from _calc_rows(self.page)

    def table(self) -> Input:
        try:
            rows = [row for row in self._exact_rows() if row]
        except (ParseError, ValueError) as error:
            raise InputError("The copied cells cannot be read. Save the workbook, and open that file.") from error
        text = _tabbed(rows) if rows else self.text
        if not text.strip():
            raise InputError(
                "There is no table on the clipboard. In your spreadsheet, copy the cells with their column names."
            )
        pasted = Input.from_text("The pasted table", text)
        # A sheet can also hold numbers as text. If those have commas, the mark is worked out as it is for a file.
        commas = any("," in cell and _WITH_COMMA.fullmatch(cell) for row in rows for cell in row.values())
        if not rows:
            return pasted
        return pasted.with_options(separator="\t", decimal=None if commas else ".")

    def added_to(self, request: ImportRequest) -> ImportRequest:
        return edits.with_pasted(request, self.table())


def _excel_rows(content: bytes) -> Iterator[_Row]:
    """Yields the rows that Excel copied. Hidden rows and columns are left out, as the user saw them."""
    hidden: set[int] = set()
    columns, line, carried = 0, 0, dict[int, tuple[int, str]]()
    for _, element in iterparse(io.BytesIO(content)):
        if element.tag == f"{_SS}Column":
            first, columns = _extent(element, columns, "Span")
            hidden.update(range(first, columns + 1) if element.get(f"{_SS}Hidden") == "1" else ())
        elif element.tag == f"{_SS}Row":
            line, last = _extent(element, line, "Span")[1], 0
            row = _merged_down(carried, line)
            for cell in element:
                first, last = _extent(cell, last, "MergeAcross")
                if first not in hidden and (data := cell.find(f"{_SS}Data")) is not None:
                    row[first] = _excel_text(data)
                    if down := int(cell.get(f"{_SS}MergeDown", 0)):
                        carried[first] = line + down, row[first]
            yield row if element.get(f"{_SS}Hidden") != "1" else {}
            element.clear()


def _merged_down(carried: dict[int, tuple[int, str]], line: int) -> _Row:
    """Returns the labels that reach this line from above.

    A label that is merged down several rows applies to each. `carried` has its last row and its text.
    """
    return {column: text for column, (last, text) in carried.items() if line <= last}


def _extent(element: Element, before: int, span: str) -> tuple[int, int]:
    """Returns an element's first and last columns. It gives its index only where some are skipped."""
    first = int(element.get(f"{_SS}Index", before + 1))
    return first, first + int(element.get(_SS + span, 0))


def _excel_text(data: Element) -> str:
    text = "".join(data.itertext())
    match data.get(f"{_SS}Type"):
        case "Number":
            return _shortest(text)
        case "Boolean":
            return "TRUE" if text == "1" else "FALSE"
        case "DateTime":
            return text.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
    return text


def _calc_rows(page: str) -> Iterator[_Row]:
    """Yields the rows that LibreOffice copied.

    LibreOffice writes regular HTML, in which `sdval` is a cell's number and `sdnum` ends with its format.
    """
    carried: dict[int, tuple[int, str]] = {}
    for line, markup in enumerate(found[0] for found in re.finditer(r"(?s)<tr\b.*?</tr>", page)):
        row, column = _merged_down(carried, line), 0
        for tag, content in re.findall(r"(?s)<td\b([^>]*)>(.*?)</td>", markup):
            while column in row:
                column += 1
            marks = dict(re.findall(r'(\w+)="?((?<=")[^"]*|\w+)', tag))
            if "sdval" in marks and not _is_date(marks.get("sdnum", "")):
                row[column] = _shortest(marks["sdval"].replace(",", "."))
            elif text := html.unescape(re.sub(r"(?s)<comment>.*?</comment>|<[^>]*>", "", content.replace("<br>", " "))):
                row[column] = text.strip()
            for _ in range(int(marks.get("colspan", 1))):
                carried[column] = line + int(marks.get("rowspan", 1)) - 1, row.get(column, "")
                column += 1
        yield {column: text for column, text in row.items() if text}


def _is_date(number_format: str) -> bool:
    """Says whether a cell's format is that of a date.

    In every language, the format of a date or a time has capitals like YY or D/M outside its brackets and quotes.
    """
    codes = re.sub(r"\[[^]]{3,}]|&quot;.*?&quot;", "", number_format)
    return bool(re.search(r"([A-Z])\1|[A-Z][-/.:][A-Z]", codes))


def _shortest(number: str) -> str:
    return repr(float(number)).removesuffix(".0")


def _tabbed(rows: list[_Row]) -> str:
    columns, text = sorted(set().union(*rows)), io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(
        [row.get(column, "") for column in columns] for row in rows
    )
    return text.getvalue()
