"""What the workbook reader does not report, taken from the file: size, hidden cells, merges and uncomputed formulas."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from xml.etree.ElementTree import fromstring
from xml.parsers import expat

from engine.base.progress import Progress
from engine.data.cells import limits

_DECLARED_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^>]*hidden="(?:1|true)"[^>]*)>')
_FORMULA = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>')
_OVERLAP = 10_000


@dataclass
class SheetState:
    """What a worksheet hides, merges and has not computed. Rows and columns count from 0."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: dict[tuple[int, int], int] = field(default_factory=dict)
    """The last row of each cell that is merged down a column, by its first row and column."""
    uncomputed: str = ""
    """Where the first formula with no stored result is."""
    cells: int = 0
    """The number of cells in the rectangle up to the farthest filled one."""


def sheet_states(archive: zipfile.ZipFile, progress: Progress) -> dict[str, SheetState]:
    members = archive.namelist()
    if "content.xml" in members:
        with archive.open("content.xml") as xml:
            return _OpenDocument().read(xml, progress)
    if "xl/workbook.xml" not in members:
        return {}
    book = archive.read("xl/workbook.xml")
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    states = {}
    for sheet in fromstring(book).iterfind(".//{*}sheet"):
        target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
        with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as xml:
            states[sheet.get("name", "")] = _excel_state(xml, b'fullCalcOnLoad="1"' in book, progress)
    return states


def binary_sheet_states(content: bytes) -> dict[str, SheetState]:
    """Returns the states of an .xls workbook's sheets. A file that xlrd refuses is left to the main reader."""
    import xlrd  # Few users need it.

    def hidden(infos: dict[int, Any]) -> list[range]:
        return [range(place, place + 1) for place, info in infos.items() if info.hidden]

    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    except Exception:  # Damage raises many classes.
        return {}
    return {sheet.name: SheetState(hidden(sheet.rowinfo_map), hidden(sheet.colinfo_map)) for sheet in book.sheets()}


def _stretches(xml: IO[bytes], progress: Progress) -> Iterator[bytes]:
    while stretch := xml.read(1 << 20):
        progress.check()
        yield stretch


def _excel_state(xml: IO[bytes], recomputes: bool, progress: Progress) -> SheetState:
    state, rows, columns, declared, stretch = SheetState(), 0, 0, None, b""
    first_with: dict[bytes, str] = {}
    for fresh in _stretches(xml, progress):
        stretch = stretch[-_OVERLAP:] + fresh
        if declared is None:
            rows, columns = _far_corner(_DECLARED_CORNER.findall(stretch[:4096]))
            # The declared size includes cells that are only formatted, so a large one is checked.
            declared = 0 < rows * columns <= limits.MOST_WORKBOOK_CELLS
            if not declared:
                rows, columns = 0, 0
        if not declared:
            rows, columns = map(max, (rows, columns), _far_corner(_FILLED_CELL.findall(stretch)))
        if rows * columns > limits.MOST_WORKBOOK_CELLS:
            break
        if b"hidden=" in stretch:
            for tag, text in _HIDDEN.findall(stretch):
                ends = [int(number) for number in re.findall(rb'\b(?:r|min|max)="(\d+)"', text)]
                hidden = state.hidden_rows if tag == b"row" else state.hidden_columns
                hidden.append(range(min(ends, default=1) - 1, max(ends, default=0)))
        if b"<f" in stretch:
            for address, stored in _FORMULA.findall(stretch):
                first_with.setdefault(stored if stored in (b"", b"0") else b"other", f"cell {address.decode()}")
    # Programs that compute nothing store nothing, or 0 for every formula, and ask Excel to compute on opening.
    if b"" in first_with:
        state.uncomputed = first_with[b""]
    elif recomputes and b"other" not in first_with:
        state.uncomputed = first_with.get(b"0", "")
    state.cells = rows * columns
    return state


def _far_corner(addresses: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    def column(letters: Iterable[int]) -> int:
        return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(list(letters))))

    rows = max((int(row) for _, row in addresses), default=0)
    return rows, max(map(column, {letters for letters, _ in addresses}), default=0)


class _OpenDocument:
    """A run of equal rows or cells is written once, with its length, so a few bytes can span a billion cells."""

    def __init__(self) -> None:
        self._states: dict[str, SheetState] = {}
        self._begin(SheetState())

    def _begin(self, state: SheetState) -> None:
        self._state, self._rows, self._declared, self._column, self._widest = state, range(0), range(0), 0, 0

    def read(self, xml: IO[bytes], progress: Progress) -> dict[str, SheetState]:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._element
        for stretch in _stretches(xml, progress):
            parser.Parse(stretch)
        return self._states

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        state = self._state
        if tag in ("table:table-cell", "table:covered-table-cell"):
            column, self._column = self._column, self._column + int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "office:value" in attributes or "table:formula" in attributes:
                self._widest = max(self._widest, self._column)
                state.cells = self._widest * self._rows.stop
            if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                state.merged[self._rows.start, column] = self._rows.start + span - 1
            if "table:formula" in attributes and not (state.uncomputed or any("value" in key for key in attributes)):
                state.uncomputed = f"row {self._rows.start + 1}"
        elif tag == "table:table-row":
            self._rows, self._column = _following(self._rows, attributes.get("table:number-rows-repeated")), 0
            if attributes.get("table:visibility", "visible") != "visible":
                state.hidden_rows.append(self._rows)
        elif tag == "table:table-column":
            self._declared = _following(self._declared, attributes.get("table:number-columns-repeated"))
            if attributes.get("table:visibility", "visible") != "visible":
                state.hidden_columns.append(self._declared)
        elif tag == "table:table":
            self._begin(self._states.setdefault(attributes.get("table:name", ""), SheetState()))


def _following(last: range, length: str | None) -> range:
    return range(last.stop, last.stop + int(length or 1))
