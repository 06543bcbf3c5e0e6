"""A report on A4 pages. Each block is cut into strips, and a page ends only between two of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.presentation.report import FIGURE_WIDTH_MM, Block, Figures, Paragraph, Report
from engine.presentation.text.wording import TextTable
from widgets.printing.figure_sheet import figure_sheet
from widgets.printing.lettering import Type
from widgets.printing.marks import segment
from widgets.printing.shapes import BLACK, POINTS_PER_MM, Inset, Shape, Sheet, Stroke, Text
from widgets.theme import LIGHT

_PAGE_WIDTH, _PAGE_HEIGHT = 595, 842
_TOP, _BOTTOM = 48.0, _PAGE_HEIGHT - 56.0
_FIGURE_WIDTH, _GUTTER = FIGURE_WIDTH_MM * POINTS_PER_MM, 12.0
_WIDTH = 2 * _FIGURE_WIDTH + _GUTTER
_LEFT = (_PAGE_WIDTH - _WIDTH) / 2
_LINE_SPACING = 1.38
_CELL_GAP = 14.0
_ROLES = {
    # Size, boldness, colour, and the space above.
    "title": (18, True, BLACK, 0),
    "heading": (12, True, LIGHT.accent, 14),
    "verdict": (12, True, BLACK, 4),
    "body": (10, False, BLACK, 4),
    "muted": (9, False, LIGHT.muted, 4),
    "bullet": (9.5, False, BLACK, 3),
}


@dataclass(frozen=True)
class _Strip:
    shapes: list[Shape]
    height: float
    space_above: float = 0.0
    with_next: bool = False
    """Whether the page must not end below it."""
    header: "_Strip | None" = None
    """What to repeat above it, should it begin a page."""


def report_pages(report: Report) -> list[Sheet]:
    pages: list[list[Shape]] = [[]]
    y = _TOP
    for run in _unbreakable([strip for block in report.blocks for strip in _strips(block)]):
        if y > _TOP and y + sum(strip.space_above + strip.height for strip in run) > _BOTTOM:
            pages.append([])
            y, run = _TOP, [*filter(None, [run[0].header]), *run]
        for strip in run:
            y += strip.space_above * (y > _TOP)
            pages[-1].append(Inset(strip.shapes, _LEFT, y))
            y += strip.height
    for number, shapes in enumerate(pages, 1):
        footer = f"Poolwise report, page {number} of {len(pages)}"
        shapes.append(Text(_PAGE_WIDTH / 2, _PAGE_HEIGHT - 32, footer, 8, "middle", colour=LIGHT.muted))
    return [Sheet(_PAGE_WIDTH, _PAGE_HEIGHT, shapes, report.title) for shapes in pages]


def _unbreakable(strips: Sequence[_Strip]) -> Iterator[list[_Strip]]:
    start = 0
    for stop, strip in enumerate(strips, 1):
        if not strip.with_next or stop == len(strips):
            yield list(strips[start:stop])
            start = stop


def _strips(block: Block) -> list[_Strip]:
    match block:
        case Paragraph():
            return _paragraph(block)
        case TextTable():
            return _table(block)
        case Figures():
            return [_figures(block)]


def _lines(text: str, letters: Type, x: float, y: float, room: float, colour: str = BLACK) -> list[Shape]:
    return [
        Text(x, y + (1 + i * _LINE_SPACING) * letters.size, line, letters.size, bold=letters.bold, colour=colour)
        for i, line in enumerate(letters.wrap(text, room))
    ]


def _paragraph(paragraph: Paragraph) -> list[_Strip]:
    size, bold, colour, space = _ROLES[paragraph.role]
    indent = 12 * (paragraph.role == "bullet")
    lines = Type(size, bold).wrap(paragraph.text, _WIDTH - indent)
    strips = []
    for i, line in enumerate(lines):
        shapes: list[Shape] = [Text(2, size, "•", size)] if indent and i == 0 else []
        shapes.append(Text(indent, size, line, size, bold=bold, colour=colour))
        # No heading ends a page, and no first or last line stands alone on one.
        with_next = bold or (i in (0, len(lines) - 2) and len(lines) > 1)
        strips.append(_Strip(shapes, _LINE_SPACING * size, space * (i == 0), with_next))
    return strips


def _table(table: TextTable) -> list[_Strip]:
    plain, bold = Type(9), Type(9, bold=True)
    columns = zip(table.header, *table.rows, strict=True)
    widths = np.array([max(bold.width(title), *map(plain.width, cells)) + _CELL_GAP for title, *cells in columns])
    # Only the first column holds names, which may be of any length.
    widths[0] = min(widths[0], _WIDTH - widths[1:].sum())
    widths += (_WIDTH - widths.sum()) / len(widths)
    places = list(zip((np.cumsum(widths) - widths).tolist(), (widths - _CELL_GAP + 1).tolist(), strict=True))

    def row(cells: Sequence[str], letters: Type, rule: str) -> _Strip:
        texts = [_lines(cell, letters, x, 2, room) for cell, (x, room) in zip(cells, places, strict=True)]
        height = max(map(len, texts)) * _LINE_SPACING * letters.size + 4
        line = Stroke([segment(0, height, _WIDTH, height)], rule, 0.5)
        return _Strip([*(text for cell in texts for text in cell), line], height)

    header = replace(row(table.header, bold, BLACK), space_above=5, with_next=True)
    rows = [replace(row(cells, plain, LIGHT.border), header=header) for cells in table.rows]
    whole = len(rows) <= 10
    return [header, *(replace(strip, with_next=whole) for strip in rows[:-1]), rows[-1]]


def _figures(block: Figures) -> _Strip:
    body, letters = Type(_ROLES["body"][0]), Type(8)
    shapes = _lines(block.aside, body, 0, 2, _FIGURE_WIDTH - _GUTTER)
    height = len(shapes) * _LINE_SPACING * body.size
    for place, figure in enumerate(block.figures, bool(block.aside)):
        sheet, left = figure_sheet(figure, FIGURE_WIDTH_MM), place * (_FIGURE_WIDTH + _GUTTER)
        caption = _lines(figure.caption, letters, left + 4, sheet.height, _FIGURE_WIDTH - 8, LIGHT.muted)
        shapes += [Inset(sheet.shapes, left), *caption]
        height = max(height, sheet.height + len(caption) * _LINE_SPACING * letters.size)
    return _Strip(shapes, height, space_above=6)
